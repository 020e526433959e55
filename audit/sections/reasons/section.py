"""What the reasons section declares."""

from audit.sections.reasons.result import ReasonsResult
from audit.sections.reasons.revisions import REVISIONS
from audit.sections.reasons.tables import TABLES
from audit.sections.section import Need, Section, Supply

SECTION = Section(
    name="reasons",
    title="Reasons for adverse decisions",
    result=ReasonsResult,
    needs=[Need.MODEL],
    tables=TABLES,
    supplies={
        "reasons": Supply(
            "reasons for adverse decisions (reasons)", lambda run: run.reasons and run.reasons.explained_rows
        )
    },
    revisions=REVISIONS,
)
