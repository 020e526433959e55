"""Every chart, as a function from results to panels. Each section has a module, and none imports another."""

from audit.report.charts import (
    comparison,
    dependence,
    drift,
    examples,
    importance,
    performance,
    segments,
    trends,
)

# What templates know as `charts`.
CHARTS = {
    "permutation": importance.permutation,
    "magnitudes": importance.magnitudes,
    "beeswarm": importance.beeswarm,
    "shown": importance.shown,
    "dependence": dependence.dependence,
    "pairs": dependence.pairs,
    "example": examples.example_figures,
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
