"""How the checks section's results have changed, from the oldest change on."""

from audit.sections.results import Results
from audit.sections.revision import Revision


def _stricter_gates(old: Results, new: Results) -> set[str]:
    """The gates with a case that lacks evidence, and those on a ratio between groups."""
    settings = new.provenance.settings["gates"]
    ratios = {
        f"gate.{gate['name'] or gate['measure']}" for gate in settings if gate["measure"].endswith("_ratio")
    }
    gates = [check for check in new.checks if check.kind == "gate" and check.cases]
    return {
        gate.code for gate in gates if gate.code in ratios or any(case.value is None for case in gate.cases)
    }


REVISIONS = [
    # 0.2.0: a gate passes only on evidence, a group that isn't shown counts, and a ratio is also turned round.
    Revision(["checks", "comparison.checks"], names=_stricter_gates),
]
