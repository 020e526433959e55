"""The benchmarks are fitted again in a replay, and another version of a library fits them a little differently."""

from collections.abc import Iterator, Sequence

from audit.config.schema import BENCHMARKS, Gate
from audit.record.replay.excuses import Excuse
from audit.record.verifying import Verification
from audit.sections.challengers.checks import MATERIAL
from audit.sections.challengers.result import Contest
from audit.sections.results import Results
from audit.sections.segments.limits import gate_code

_FITTED_WITH = ("scikit-learn", "scipy", "numpy")
_MEASURE = "benchmark_lead"


def refitted_benchmarks(
    recorded: Results, replayed: Results, gates: Sequence[Gate], found: Verification
) -> Iterator[Excuse]:
    """Excuses their own figures and what follows from those, but only if they came out about the same."""
    old, new = recorded.provenance.libraries, replayed.provenance.libraries
    before, now = ([each for each in run.challengers if each.fit] for run in (recorded, replayed))
    if all(old.get(name) == new.get(name) for name in _FITTED_WITH) or before == now:
        return
    if not before or len(before) != len(now) or not all(map(_about_the_same, before, now)):
        return
    found.notes.append(
        "Replay: the benchmarks were fitted again with other library versions and came out about the same, "
        "so their figures and the checks on them weren't compared further."
    )
    own = [f"challengers.{field}" for field in ("measures", "difference", "curve")]
    yield Excuse("challengers", fields=own, names=BENCHMARKS)
    codes = ["challenger.better", *(gate_code(gate) for gate in gates if gate.measure == _MEASURE)]
    yield Excuse("challengers", fields=["comparison.details"], checks=codes, names=[_MEASURE])


def _about_the_same(before: Contest, now: Contest) -> bool:
    """Whether the lead has moved by less than a material gap, or else than its own margin of error."""
    was, lead = before.lead, now.lead
    if not was or not lead or was.value is None or lead.value is None:
        return was == lead
    return abs(lead.value - was.value) <= max(MATERIAL, 0 if lead.high is None else lead.high - lead.value)
