"""The rows with which an adverse decision is compared."""

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.data.scored import score
from audit.errors import InputError
from audit.explainers.background import Candidates
from audit.explainers.shapley import as_explained
from audit.models.model import Model
from audit.models.routes.population import Background, Population
from audit.stats.policy import Policy
from audit.stats.sampling import draw_background, pick, take

_TIED = 1e-12  # as a share of a score: equal rows can differ by this much in different batches
_NONE_ACCEPTED = (
    "reasons.reference is near_threshold, but the model accepts no row. "
    "Check model.threshold and model.adverse, or use 'all'."
)


def reference_rows(model: Model, policy: Policy, audited: Candidates, config: Config) -> Background:
    """An additive model's reference is never a sample, so its reasons don't depend on the seed."""
    assert config.reasons
    count, everyone = config.shap.background_rows, config.reasons.reference == "all"
    if as_explained(model, config.shap.of).route.whole_background:
        return audited.whole if everyone else _nearest_with_ties(model, policy, audited, count)
    data = audited.pooled
    if everyone:
        return draw_background(data.X, data.weight, count, config.seed)
    accepted, margins = _accepted(model, policy, data)
    if not len(accepted):
        raise InputError(_NONE_ACCEPTED)
    # Many rows may tie at the cut-off, so they are shuffled first: the file's order mustn't choose.
    accepted = np.random.default_rng(config.seed).permutation(accepted)
    nearest = accepted[np.argsort(margins[accepted], kind="stable")[:count]]
    return draw_background(take(data.X, nearest), pick(data.weight, nearest), count, config.seed)


def _nearest_with_ties(model: Model, policy: Policy, audited: Candidates, count: int) -> Population:
    """Of all the accepted rows, the `count` nearest the cut-off and any that tie with the last of them."""
    X, weights, margins = None, np.empty(0), np.empty(0)
    for batch in audited.batches:
        accepted, found = _accepted(model, policy, batch)
        if not len(accepted):
            continue
        X = pd.concat([X, take(batch.X, accepted)], ignore_index=True)
        weights = np.append(
            weights, np.ones(len(accepted)) if batch.weight is None else batch.weight[accepted]
        )
        margins = np.append(margins, found[accepted])
        last = np.sort(margins)[:count][-1]
        kept = np.flatnonzero(margins <= last + _TIED * abs(last))
        X, weights, margins = take(X, kept), weights[kept], margins[kept]
    if X is None:
        raise InputError(_NONE_ACCEPTED)
    return Population(lambda: [(X, weights)], len(weights))


def _accepted(model: Model, policy: Policy, data: Dataset) -> tuple[Ints, Floats]:
    """The accepted rows that have any weight, and for every row a number that is lower towards the adverse end."""
    scored = score(model, data, model.predict(data.X), policy)
    assert scored.adverse is not None
    accepted = np.flatnonzero(~scored.adverse & (True if data.weight is None else data.weight > 0))
    scores = scored.scores if policy.points_cut_off is None else scored.deciding_order
    return accepted, -towards_adverse(policy) * scores


def towards_adverse(policy: Policy) -> int:
    return 1 if policy.adverse == "high" else -1
