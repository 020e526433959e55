"""python -m benchmarks [GROUP...] [--only TEXT] [--avx2] prints Markdown tables, and fails if an answer disagrees."""

import argparse
import os
import platform
import sys
import time
import warnings
from contextlib import nullcontext
from importlib.metadata import version

from benchmarks import (
    avx2,
    commands,
    estimates,
    functions,
    housing,
    interactions,
    one_row,
    partitions,
    peers,
    real_models,
    weak_spots,
)
from benchmarks.timing import HEADER

CASES = (
    functions.CASES
    | real_models.CASES
    | interactions.CASES
    | estimates.CASES
    | one_row.CASES
    | weak_spots.CASES
    | partitions.CASES
    | housing.CASES
    | commands.CASES
)
_AT_TWO_SIZES = ("scale", "rows", "shapes")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(CASES)}; default: all")
    parser.add_argument("--only", default="", metavar="TEXT", help="only inputs whose name holds this text")
    parser.add_argument("--avx2", action="store_true", help="time our kernels again without AVX-512")
    asked = parser.parse_args()
    if unknown := set(asked.groups) - set(CASES):
        parser.error(f"no such group: {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore")
    versions = ", ".join(f"{name} {version(name)}" for name in ("numba", "scikit-learn", "shap", "shapiq"))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {versions}")
    with avx2.second_process() if asked.avx2 else nullcontext():
        peers.compile_kernels()
        avx2.result_of(peers.compile_kernels)
        agreed = [_print_group(group, asked.only) for group in asked.groups or CASES]
    return 0 if all(agreed) else 1


def _print_group(group: str, only: str) -> bool:
    """Whether all its answers agreed with the peers'."""
    start, agreed = time.perf_counter(), True
    print(f"\n## {group}\n\n{commands.SCALE_HEADER if group in _AT_TWO_SIZES else HEADER}")
    for case, name in CASES[group]:
        for row in case(name) if only in name else ():
            print(row, flush=True)
            agreed &= "DISAGREES" not in row
    print(f"\nThe group took {time.perf_counter() - start:.0f} s.", flush=True)
    return agreed


sys.exit(main())
