"""Which features an audit draws dependence for, and on which rows."""

import numpy as np

from audit.methods.correlation import STRONG, strongest_partners
from audit.methods.leading import best_ranking
from audit.methods.sampling import default_rows, pick
from audit.methods.subject import Subject
from audit.methods.sweep import Sweep
from audit.results.explanations import Dependence, ImportanceResults, PairDependence

_DEFAULT_FEATURES = 8


def dependence(
    subject: Subject, importance: ImportanceResults
) -> tuple[list[Dependence], list[PairDependence]]:
    config, settings = subject.config, subject.config.dependence
    chosen = settings.features
    if chosen is None:
        chosen = [entry.feature for entry in best_ranking(importance)[0][:_DEFAULT_FEATURES]]
    features = list(dict.fromkeys([*chosen, *config.expect]))
    if not features and not settings.pairs:
        subject.gaps["dependence"] = "The config lists no features for dependence."
        return [], []

    side = subject.side(settings.data)
    most = settings.max_rows or default_rows(subject.model, "dependence")
    rows = subject.capped("Partial dependence", side.counting, most)
    watched = subject.test.scored.policy.positive
    if subject.model.task == "multiclass":
        assert side.scored.decided is not None
        commonest = int(np.bincount(side.scored.decided).argmax())
        watched = commonest if subject.explained_class is None else subject.explained_class
    called = side.called.take(rows)
    sweep = Sweep(
        subject.model, side.data.X, called.X, pick(side.data.weight, rows), called.prediction, watched
    )

    partners = strongest_partners(side.data.X, config.seed)
    curves = []
    for curve in sweep.curves(features, settings.grid, config.seed):
        partner, correlation = partners.get(curve.feature, ("", 0.0))
        ale = sweep.local_effects(curve, partner, correlation) if abs(correlation) >= STRONG else None
        curves.append(curve.model_copy(update={"ale": ale}))
    return curves, [sweep.pair(*pair) for pair in settings.pairs]
