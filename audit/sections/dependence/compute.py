"""Which features an audit draws dependence for, and on which rows."""

from collections.abc import Collection

import numpy as np

from audit.errors import listing
from audit.explain.budgets import default_rows
from audit.sections.dependence.result import Dependence, PairDependence
from audit.sections.dependence.sweep import Sweep
from audit.sections.importance.leading import best_ranking
from audit.sections.importance.result import ImportanceResults
from audit.sections.subject import Subject
from audit.stats.correlation import STRONG, strongest_partners
from audit.stats.sampling import pick

_DEFAULT_FEATURES = 8


def dependence(
    subject: Subject, importance: ImportanceResults, dates: Collection[str]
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
        model=subject.model,
        whole=side.data.X,
        X=called.X,
        weight=pick(side.data.weight, rows),
        prediction=called.prediction,
        watched=watched,
        dates=dates,
        min_rows=config.report.min_group,
    )

    partners = strongest_partners(side.data.X, config.seed)
    curves = []
    for curve in sweep.curves(features, settings.grid, config.seed):
        partner, correlation = partners.get(curve.feature, ("", 0.0))
        ale = sweep.local_effects(curve, partner, correlation) if abs(correlation) >= STRONG else None
        curves.append(curve.model_copy(update={"ale": ale}))
    pairs = {names: sweep.pair(*names) for names in settings.pairs}
    drawn = {curve.feature for curve in curves}
    withheld = [name for name in features if name not in drawn]
    withheld += [" with ".join(names) for names, pair in pairs.items() if not pair]
    if withheld:
        subject.gaps["dependence.withheld"] = (
            f"No dependence is drawn for {listing(withheld)}: it would show values that fewer than "
            f"{config.report.min_group} rows have (report.min_group)."
        )
    return curves, [pair for pair in pairs.values() if pair]
