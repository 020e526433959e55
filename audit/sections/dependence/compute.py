"""Which features an audit draws dependence for, and on which rows."""

import numpy as np

from audit.arrays import Ints
from audit.errors import listing
from audit.results.absence import Absence
from audit.sections.codes import special_codes
from audit.sections.dependence.result import DependenceResult
from audit.sections.dependence.sweep import Sweep
from audit.sections.importance.leading import best_ranking, on_inputs
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.subject import ModelSubject, weighted_rows
from audit.stats.correlation import MOST_PAIRS, STRONG, strongest_partners
from audit.stats.sampling import pick

_DEFAULT_FEATURES = 8


def compute(subject: ModelSubject, results: Results) -> Computed | Absence:
    config, settings = subject.config, subject.config.dependence
    chosen = settings.features
    if chosen is None:
        # With importance skipped, the model's own order is all there is to go by.
        entries = on_inputs(best_ranking(results.importance).entries, results.model.derived)
        ranked = [entry.feature for entry in entries] or subject.model.names
        chosen = ranked[:_DEFAULT_FEATURES]
    features = list(dict.fromkeys([*chosen, *config.expect]))
    if not features and not settings.pairs:
        return Absence(
            part="dependence", cause="not_asked", reason="The config lists no features for dependence."
        )

    side = subject.side(settings.data)
    most = settings.max_rows or subject.model.default_rows("dependence")
    rows = subject.capped("Partial dependence", weighted_rows(side.data), most)
    sweep = sweep_of(subject, settings.data, rows)

    alone = _known_to_be_uncorrelated(results) if side is subject.test else set()
    partners = strongest_partners(side.data.X, config.seed, set(features) - alone)
    curves = []
    for curve in sweep.curves(features, settings.grid, config.seed):
        partner, correlation = partners.get(curve.feature, ("", 0.0))
        ale = sweep.local_effects(curve, partner, correlation) if abs(correlation) >= STRONG else None
        curves.append(curve.model_copy(update={"ale": ale}))
    pairs = {names: sweep.pair(*names) for names in settings.pairs}
    drawn = {curve.feature for curve in curves}
    withheld = [name for name in features if name not in drawn]
    withheld += [" with ".join(names) for names, pair in pairs.items() if not pair]
    found = DependenceResult(dependence=curves, pairs=[pair for pair in pairs.values() if pair])
    if not withheld:
        return Computed(found)
    reason = (
        f"No dependence is drawn for {listing(withheld)}: it would show values that fewer than "
        f"{config.report.min_group} rows have (report.min_group)."
    )
    return Computed(found, [Absence(part="dependence.withheld", cause="withheld", reason=reason)])


def _known_to_be_uncorrelated(results: Results) -> set[str]:
    """The features for which the importance section sought a strong partner in the audited rows, and found none."""
    pairs, searched = results.evidence.correlations, results.evidence.correlations_of
    if not results.importance.shap or len(pairs) >= MOST_PAIRS:
        return set()
    paired = {name for pair in pairs for name in pair.features}
    return set(results.model.features if searched is None else searched) - paired


def sweep_of(subject: ModelSubject, source: str, rows: Ints) -> Sweep:
    """Over these of the "test" or "train" rows."""
    side = subject.side(source)
    watched = subject.test.policy.positive
    if subject.model.task == "multiclass":
        assert side.decided is not None
        commonest = int(np.bincount(side.decided).argmax())
        watched = commonest if subject.explained_class is None else subject.explained_class
    called = subject.calls[source].take(rows)
    return Sweep(
        model=subject.model,
        whole=side.data.X,
        X=called.X,
        weight=pick(side.data.weight, rows),
        prediction=called.prediction,
        watched=watched,
        dates=subject.date_features,
        min_rows=subject.config.report.min_group,
        codes=subject.once(special_codes),
    )
