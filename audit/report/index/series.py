"""The measures that the index follows, each over a model's runs."""

from collections.abc import Sequence
from typing import NamedTuple

from audit.monitoring.entry import GateReading, IndexEntry
from audit.monitoring.timeline import PastRun
from audit.sections.prose import capital
from audit.sections.wording import measure_name


class Trend(NamedTuple):
    code: str | None  # its gate's
    newest: GateReading
    readings: list[GateReading | None]  # one for each run


def trends_of(runs: Sequence[PastRun]) -> list[Trend]:
    """Each gate of the last run, and then the headline measure and the score's PSI, unless a gate has them."""
    entries = [run.entry for run in runs]
    gated = list(entries[-1].gates.items())
    subjects = {reading.subject for _, reading in gated}
    if any(reading.measure == "gini" and not any(reading.subject[1:]) for _, reading in gated):
        subjects.add(("roc_auc", None, (), None, False))  # the same curve on another scale
    # The newest runs may still lack their labels.
    usual = {key: _ungated(entry, key) for entry in entries for key in entry.measures}
    ungated = [(None, reading) for reading in usual.values() if reading.subject not in subjects]
    return [
        Trend(code, newest, [_reading(entry, code, newest) for entry in entries])
        for code, newest in [*gated, *ungated]
    ]


def _ungated(entry: IndexEntry, key: str) -> GateReading:
    name = "PSI of the score" if key == "psi" else capital(measure_name(key))
    return GateReading(name=name, measure=key, estimate=entry.measures[key])


def _reading(entry: IndexEntry, code: str | None, like: GateReading) -> GateReading | None:
    """A gate's line goes on when it is renamed, and reaches back to before it was set."""
    alike = {own: reading for own, reading in entry.gates.items() if reading.subject == like.subject}
    if code and alike:
        return alike.get(code) or next(iter(alike.values()))
    usual = _ungated(entry, like.measure) if like.measure in entry.measures else None
    return usual if usual and usual.subject == like.subject else None
