"""Every chart, as a function from results to panels."""

from audit.report.charts import changes, dependence, examples, importance, performance, populations

# What templates know as `charts`.
CHARTS = {
    "permutation": importance.permutation,
    "magnitudes": importance.magnitudes,
    "beeswarm": importance.beeswarm,
    "dependence": dependence.dependence,
    "pairs": dependence.pairs,
    "example": examples.example_figures,
    "performance": performance.performance,
    "ratios": populations.ratios,
    "stability": populations.stability,
    "score_shift": populations.score_shift,
    "curve_changes": changes.curve_changes,
    "example_changes": changes.example_changes,
    "trends": changes.trends,
    "MOST_EXAMPLES": changes.MOST_EXAMPLES,
    "shown": importance.shown,
    "MOST_GROUPS": populations.MOST_GROUPS,
}
