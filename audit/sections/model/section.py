"""What the model section declares."""

from audit.sections.model import checks
from audit.sections.model.result import ModelResult
from audit.sections.model.tables import TABLES
from audit.sections.section import Bearing, Finding, Section, Supply

SECTION = Section(
    name="model",
    title="The model",
    result=ModelResult,
    required=True,
    tables=TABLES,
    findings=lambda config: [
        Finding(
            "model.repeatable",
            Bearing.TRUST,
            checks.repeatable,
            "Fix the seed, and fit any step that uses the batch's own statistics.",
        )
    ],
    supplies={
        "purpose": Supply("the purpose (about.purpose)", lambda run: run.about.purpose, by_owner=True),
        "owner": Supply("the owner (about.owner)", lambda run: run.about.owner, by_owner=True),
        "version": Supply("the version (about.version)", lambda run: run.about.version, by_owner=True),
        "limitations": Supply(
            "limitations (about.limitations)", lambda run: run.about.limitations, by_owner=True
        ),
    },
)
