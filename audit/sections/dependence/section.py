"""What the dependence section declares."""

from functools import partial

from audit.config.schema import Config
from audit.sections.dependence import checks
from audit.sections.dependence.result import DependenceResult
from audit.sections.dependence.revisions import REVISIONS
from audit.sections.dependence.tables import TABLES
from audit.sections.section import Bearing, Finding, Need, Section, Supply


def _findings(config: Config) -> list[Finding]:
    return [
        Finding(
            f"expect.{feature}",
            Bearing.FIT,
            partial(checks.expectation, feature=feature, direction=direction),
            "Train with a monotone constraint, or find out why the expectation is wrong.",
        )
        for feature, direction in config.expect.items()
    ]


SECTION = Section(
    name="dependence",
    title="Partial dependence",
    result=DependenceResult,
    needs=[Need.MODEL],
    tables=TABLES,
    findings=_findings,
    supplies={"dependence": Supply("dependence curves", lambda run: run.dependence)},
    revisions=REVISIONS,
)
