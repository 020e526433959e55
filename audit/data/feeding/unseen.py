"""How many rows have levels that the model never saw, which mostly means that a column was recoded."""

import pandas as pd

from audit.data.feeding.trials import ModelTrial, alike, objects
from audit.data.parsing.samples import TRIAL_ROWS
from audit.models.model import Feature, Model
from audit.results.inputs import MOSTLY_UNSEEN

_MOST_TRIED = 40  # levels
_MOST_KEPT_TRIED = 200
_USED = 0.01  # of the impurity importance


def unseen_shares(model: Model, X: pd.DataFrame, unstated: set[str]) -> dict[str, float]:
    """For each category feature, the share of its filled rows whose level the model never saw.

    A feature that is mostly unseen is left out if the model ignores it anyway.

    `unstated` names the features whose type the model left open: numbers there may be codes for text.
    """
    trial, shares = ModelTrial(model, X.iloc[:TRIAL_ROWS]), {}
    commonest: dict[str, pd.Series] = {}  # of the features whose levels the model doesn't list
    for feature in model.features:
        name, is_category = feature.name, feature.kind == "category"
        if feature.dropped or not (is_category or name in unstated) or (filled := X[name].dropna()).empty:
            continue
        if feature.levels:
            share = float((~filled.isin(feature.levels)).mean())
            if share <= MOSTLY_UNSEEN or _moves_scores(trial, feature, filled):
                shares[name] = share
        elif is_category or filled.iloc[:1000].nunique() <= _MOST_TRIED:
            commonest[name] = pd.Series(filled.value_counts().index[:_MOST_TRIED], dtype=filled.dtype)
            if is_category:
                shares[name] = 0.0
    known = trial.telling_apart(commonest)
    return shares | {
        name: 1.0
        for name, values in commonest.items()
        if name not in known and _knows_none(trial, name, values)
    }


def _moves_scores(trial: ModelTrial, feature: Feature, filled: pd.Series) -> bool:
    unseen = filled[~filled.isin(feature.levels)].iloc[0]
    scores = trial.scores(feature.name, objects([unseen, *feature.levels[:_MOST_KEPT_TRIED]]))
    return scores is None or not alike(scores, scores[0]).all()


def _knows_none(trial: ModelTrial, name: str, values: pd.Series) -> bool:
    """Whether a model that lists no levels uses the column, but scores all these values as unseen.

    Trees also ignore some levels that they saw, so the answer is no as soon as one value is known.
    """
    scores = trial.scores(name, values) if len(values) > 1 else None
    if scores is None or not alike(scores, scores[0]).all():
        return False
    unseen = trial.unseen_scores(name)
    if unseen is None or not alike(unseen, scores[0]).all():
        return False
    kept = [level for level in trial.model.kept_levels() if level]
    if values.isin(kept).any():
        return False
    impurity = trial.model.impurity
    if impurity is not None and impurity[trial.model.names.index(name)] >= _USED:
        return True
    with_kept = trial.scores(name, objects(kept[:_MOST_KEPT_TRIED])) if kept else None
    return with_kept is not None and not alike(with_kept, scores[0]).all()
