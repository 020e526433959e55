"""Clocks, and the table that they fill."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

HEADER = (
    "| Work | Input | model-audit | Peer | Peer's time | Times as fast | With AVX2 | Its times as fast "
    "| Largest difference |\n|" + "---|" * 9
)

# A process inherits its parent's peak memory, so a small one stands in between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Timed:
    seconds: float
    answer: Any = None
    megabytes: float = 0.0
    with_avx2: "Timed | None" = None


def timed(work: Callable[[], Any], patience: float = 2.0) -> Timed:
    """The best of one to seven tries, stopping when `patience` seconds have gone."""
    times: list[float] = []
    while not times or (len(times) < 7 and sum(times) < patience):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return Timed(min(times), answer)


def extended(fewer: tuple[int, float], more: tuple[int, float], count: int) -> float:
    """The seconds for `count` units of work, from two smaller counts and theirs. A fixed cost is counted once."""
    (few, short), (many, long) = fewer, more
    return long + max(long - short, 0) / (many - few) * (count - many)


def process(command: Sequence[Any], folder: Path) -> Timed:
    """The wall time and peak memory of one command, which must succeed."""
    # An ordinary install has its bytecode cached.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(launch, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stdout + done.stderr)
    seconds, kilobytes = map(float, done.stdout.split()[-2:])
    return Timed(seconds, megabytes=kilobytes / 1024)


def duration(seconds: float) -> str:
    return (
        f"{seconds * 1000:.3g} ms"
        if seconds < 0.9995
        else f"{seconds:.3g} s"
        if seconds < 999
        else f"{seconds:,.0f} s"
    )


def _times(ratio: float) -> str:
    return f"{ratio:,.{2 if ratio < 3 else 0 if ratio > 20 else 1}f}"


def line(work: str, subject: str, ours: Timed, peer: str, theirs: Timed, tolerance: float = 1e-9) -> str:
    """A row of the table. A peer's answer may cover just the first rows; it must agree with ours."""
    gap, narrow = "", ours.with_avx2
    if theirs.answer is not None:
        expected = np.asarray(theirs.answer)
        answers = [np.asarray(each.answer)[: len(expected)] for each in (ours, narrow) if each]
        difference = np.abs(np.array(answers) - expected).max()
        gap = f"{difference:.0e}" + ("" if difference <= tolerance else " DISAGREES")
    cells = (
        work,
        subject,
        duration(ours.seconds),
        peer,
        duration(theirs.seconds),
        _times(theirs.seconds / ours.seconds),
        duration(narrow.seconds) if narrow else "",
        _times(theirs.seconds / narrow.seconds) if narrow else "",
        gap,
    )
    return f"| {' | '.join(cells)} |"
