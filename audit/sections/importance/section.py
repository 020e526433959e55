"""What the importance section declares."""

from audit.results.measures import FigureKey
from audit.sections.importance import checks, leaks
from audit.sections.importance.result import IMPORTANCE_MEASURES, ImportanceResult
from audit.sections.importance.revisions import REVISIONS
from audit.sections.importance.tables import TABLES
from audit.sections.section import Bearing, Finding, Need, Section, Supply

SECTION = Section(
    name="importance",
    title="Feature importance",
    result=ImportanceResult,
    needs=[Need.MODEL],
    measures=IMPORTANCE_MEASURES,
    figures=lambda run: {
        **{FigureKey("importance", entry.feature): entry.estimate for entry in run.importance.test},
        **{FigureKey("gini_alone", entry.feature): entry.gini for entry in run.importance.alone},
    },
    tables=TABLES,
    findings=lambda config: [
        Finding(
            "importance.dominant",
            Bearing.TRUST,
            leaks.dominant,
            "Find out when the feature becomes known. If that is after the outcome, retrain without it.",
        ),
        Finding(
            "importance.overfit",
            Bearing.READING,
            checks.overfit,
            "Drop the feature, or regularise the model.",
        ),
        Finding(
            "importance.impurity_bias",
            Bearing.READING,
            checks.impurity_bias,
            "Rank by permutation importance, and correct any document that quotes the other.",
        ),
        Finding(
            "importance.correlated",
            Bearing.READING,
            checks.correlated,
            "Group the features in a pattern, and read the group's importance.",
        ),
        Finding("patterns.unused", Bearing.READING, checks.unused_patterns, "Correct or remove the pattern."),
    ],
    supplies={
        "importance": Supply("feature importance", lambda run: run.importance.test or run.importance.shap)
    },
    revisions=REVISIONS,
)
