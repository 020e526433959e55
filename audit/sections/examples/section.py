"""What the examples section declares."""

from audit.sections.examples import checks
from audit.sections.examples.result import ExamplesResult
from audit.sections.examples.revisions import REVISIONS
from audit.sections.examples.tables import TABLES
from audit.sections.section import Bearing, Finding, Need, Section, Supply

SECTION = Section(
    name="examples",
    title="Individual examples",
    result=ExamplesResult,
    needs=[Need.MODEL],
    tables=TABLES,
    findings=lambda config: [
        Finding(
            "explanations.disagree",
            Bearing.READING,
            checks.disagree,
            "Rely on the SHAP values, and look at how the features interact.",
        ),
        Finding(
            "examples.outside_data",
            Bearing.READING,
            checks.outside_data,
            "Check the value, and send such cases to a person.",
        ),
    ],
    supplies={
        "examples": Supply(
            "explained examples", lambda run: any(each.shap or each.lorax for each in run.examples)
        )
    },
    revisions=REVISIONS,
)
