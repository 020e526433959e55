"""What the checks section declares."""

from audit.sections.checks.revisions import REVISIONS
from audit.sections.checks.tables import TABLES
from audit.sections.results import Results
from audit.sections.section import Section, Supply


def _has_gates(results: Results) -> bool:
    return any(check.kind == "gate" for check in results.checks)


def _gates_on_performance(results: Results) -> bool:
    gates = results.provenance.settings.get("gates", [])
    return any(gate["measure"] in results.performance for gate in gates)


SECTION = Section(
    name="checks",
    title="All checks",
    required=True,
    tables=TABLES,
    supplies={
        "gates": Supply("limits on measures (gates)", _has_gates),
        "performance_gates": Supply("limits on measures of performance (gates)", _gates_on_performance),
        "findings": Supply("findings and waivers", lambda run: run.checks),
    },
    revisions=REVISIONS,
)
