"""What the interactions section declares."""

from audit.sections.interactions.result import InteractionsResult
from audit.sections.interactions.tables import TABLES
from audit.sections.section import Need, Section

SECTION = Section(
    name="interactions",
    title="Interactions",
    result=InteractionsResult,
    needs=[Need.MODEL],
    shown=lambda run: run.interactions,
    tables=TABLES,
)
