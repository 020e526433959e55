"""Ranks the pairs on as many rows as the model's size allows, and sweeps the strongest."""

from collections.abc import Sequence

import numpy as np

from audit.arrays import Ints
from audit.explainers.attribution import classes_to_explain
from audit.explainers.interactions import EffectSizes, effect_sizes, why_no_interactions
from audit.models.model import Model
from audit.models.routes.pair_terms import PairTerms
from audit.results.absence import Absence, Cause
from audit.sections.dependence.compute import sweep_of
from audit.sections.dependence.result import PairDependence
from audit.sections.explanations import background_from, background_source, candidates
from audit.sections.interactions.result import (
    SHOWN_PAIRS,
    InteractionsResult,
    InteractionSummary,
    PairStrength,
)
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.subject import ModelSubject, weighted_rows
from audit.stats.sampling import pick, take

_ROW_COUNTS = (2_000, 1_000, 500, 200)
# A row costs a step for each node and each feature above it, and about twenty for each pair.
_STEPS, _STEPS_PER_PAIR = 2_000_000_000, 20
_MOST_PAIRS = 2_000_000  # each takes about 400 bytes while it is ranked
_STORED_PAIRS = 500
_ROUNDING = 1e-9  # of the largest effect


def compute(subject: ModelSubject, results: Results) -> Computed | Absence:
    model, config, test = subject.model, subject.config, subject.test
    background = None
    if model.route.needs_background and not model.route.calls_only:
        source = background_source(model, config) or "test"
        background = background_from(subject.once(candidates)[source], model, config)
    terms = model.route.interactions(background)
    if terms is None:
        return _absent("not_applicable", why_no_interactions(model))
    if terms.alone.all():
        return Computed(InteractionsResult(interactions=InteractionSummary()))
    if len(terms.pairs) > _MOST_PAIRS:
        reason = f"Interactions aren't ranked: over {_MOST_PAIRS:,} pairs of features meet in the model."
        return _absent("not_applicable", reason)
    weighted, most = weighted_rows(test.data), affordable_rows(model, terms)
    most = min(most, config.shap.max_rows or most)
    if min(len(weighted), most) < config.report.min_group:
        reason = (
            f"No interactions are shown for fewer than {config.report.min_group} rows (report.min_group)."
        )
        return _absent("withheld", reason)

    rows, fixed = subject.capped("Interactions", weighted, most), subject.explained_class
    classes = classes_to_explain(model, test.data.X, fixed, test.decided)[rows]
    sizes = effect_sizes(terms, model, take(test.data.X, rows), classes, pick(test.data.weight, rows))
    found = _summary(terms, sizes, model.players)
    known = {
        "rows": len(rows),
        "label": None if fixed is None else model.classes[fixed],
        "dependence": _strongest_drawable(subject, found.pairs[:SHOWN_PAIRS], rows),
    }
    return Computed(InteractionsResult(interactions=found.model_copy(update=known)))


def affordable_rows(model: Model, terms: PairTerms) -> int:
    """It depends on the model's size alone, so it is the same on any machine."""
    size = model.route.size
    above = min(size.depth or 0, int(terms.alone.sum()))
    steps = (size.nodes or 0) * above + _STEPS_PER_PAIR * len(terms.pairs)
    return next((count for count in _ROW_COUNTS if count * steps <= _STEPS), _ROW_COUNTS[-1])


def _absent(cause: Cause, reason: str) -> Absence:
    """Under a part's name, so that the report lists the reason although it has no such section."""
    return Absence(part="interactions.values", cause=cause, reason=reason)


def _summary(terms: PairTerms, sizes: EffectSizes, players: Sequence[str]) -> InteractionSummary:
    main = {players[terms.pairs[at, 0]]: float(sizes.mean[at]) for at in np.flatnonzero(terms.alone)}
    real = np.flatnonzero(~terms.alone & (sizes.mean > _ROUNDING * sizes.mean.max()))
    pairs = [
        PairStrength(
            features=(players[terms.pairs[at, 0]], players[terms.pairs[at, 1]]),
            mean=sizes.mean[at],
            error=sizes.error[at],
        )
        for at in real[np.argsort(-sizes.mean[real], kind="stable")[:_STORED_PAIRS]]
    ]
    return InteractionSummary(
        main_effects=main, pairs=pairs, pair_count=len(real), pair_total=sizes.mean[real].sum()
    )


def _strongest_drawable(
    subject: ModelSubject, pairs: Sequence[PairStrength], rows: Ints
) -> PairDependence | None:
    """A derived feature can't be set to a value, and a feature with only rare values has no grid."""
    sweep, inputs = sweep_of(subject, "test", rows), set(subject.model.names)
    swept = (sweep.pair(*pair.features) for pair in pairs if inputs.issuperset(pair.features))
    return next(filter(None, swept), None)
