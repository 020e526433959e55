"""The features through which a model takes a protected column: itself, its dummies, copies and bands."""

import numpy as np
import pandas as pd

from audit.data.dataset import Dataset
from audit.models.model import Model
from audit.sections.importance.result import Importances
from audit.sections.segments.relations import related_features
from audit.sections.segments.result import ProtectedInput

# Next to the leading feature's SHAP values, smaller ones may be nothing but rounding.
ROUNDING = 1e-6


def protected_inputs(
    data: Dataset, protected: list[str], importance: Importances, model: Model | None
) -> list[ProtectedInput]:
    assert data.segments is not None
    idle = {entry.feature for entry in importance.shap if entry.mean <= ROUNDING * importance.shap[0].mean}
    related = list(related_features(data.X, {name: data.segments[name] for name in protected}))
    features = {feature for feature, _, _ in related}
    # An input can have no value of its own and still act through a derived feature.
    idle -= {model.features[at].name for made in model.derived for at in made.inputs} if model else set()
    discarded = {name for name in features if model and _discards(model, name, data.X, name in idle)}
    related.sort(key=lambda found: protected.index(found[1]))
    return [
        ProtectedInput(protected=name, feature=feature, how=how)
        for feature, name, how in related
        if feature not in discarded
    ]


def _discards(model: Model, name: str, X: pd.DataFrame, idle: bool) -> bool:
    """Whether the pipeline drops the feature. Where its steps can't be read, the scores tell."""
    at = model.names.index(name)
    if model.features[at].dropped:
        return True
    if None not in (used := [model.route.uses(player) for player in model.players_of([at])]):
        return not any(used)
    codes, levels = pd.factorize(X[name], use_na_sentinel=False)
    if not idle or len(levels) < 2:
        return False
    changed = X.assign(**{name: pd.Series(levels.take((codes + 1) % len(levels)), dtype=X[name].dtype)})
    return np.array_equal(model.output(X), model.output(changed))
