"""Every chart, as a function from results to panels. Each section has a module, and none imports another."""

from audit.report import trends
from audit.sections.comparison import charts as comparison
from audit.sections.dependence import charts as dependence
from audit.sections.drift import charts as drift
from audit.sections.examples import charts as examples
from audit.sections.importance import charts as importance
from audit.sections.performance import charts as performance
from audit.sections.segments import charts as segments

# What templates know as `charts`.
CHARTS = {
    "permutation": importance.permutation,
    "magnitudes": importance.magnitudes,
    "beeswarm": importance.beeswarm,
    "shown": importance.shown,
    "dependence": dependence.dependence,
    "pairs": dependence.pairs,
    "example": examples.example,
    "performance": performance.performance,
    "ratios": segments.ratios,
    "MOST_GROUPS": segments.MOST_GROUPS,
    "stability": drift.stability,
    "score_shift": drift.score_shift,
    "curve_changes": comparison.curve_changes,
    "example_changes": comparison.example_changes,
    "MOST_EXAMPLES": comparison.MOST_EXAMPLES,
    "trends": trends.trends,
}
