"""How many rows have levels that the model never saw, which mostly means that a column was recoded."""

import pandas as pd

from audit.data.samples import TRIAL_ROWS
from audit.data.trials import Trial, alike, objects
from audit.models.base import Feature, Model

MOST_ROWS = 0.5
_MOST_TRIED = 40  # levels
_MOST_KEPT_TRIED = 200
_USED = 0.01  # of the impurity importance


def unseen_shares(model: Model, X: pd.DataFrame, unstated: set[str]) -> dict[str, float]:
    """By category feature, the share of its filled rows. One that the model ignores is left out.

    `unstated` names the features whose type the model left open: numbers there may be codes for text.
    """
    trial, shares = Trial(model, X.iloc[:TRIAL_ROWS]), {}
    for at, feature in enumerate(model.features):
        if feature.dropped or not (feature.kind == "category" or feature.name in unstated):
            continue
        filled = X[feature.name].dropna()
        if filled.empty:
            continue
        if feature.levels:
            share = float((~filled.isin(feature.levels)).mean())
            if share <= MOST_ROWS or _moves_scores(trial, feature, filled):
                shares[feature.name] = share
        elif feature.kind == "category" or filled.iloc[:1000].nunique() <= _MOST_TRIED:
            used = model.impurity is not None and model.impurity[at] >= _USED
            if _knows_none(trial, feature.name, filled, used):
                shares[feature.name] = 1.0
            elif feature.kind == "category":
                shares[feature.name] = 0.0
    return shares


def _moves_scores(trial: Trial, feature: Feature, filled: pd.Series) -> bool:
    unseen = filled[~filled.isin(feature.levels)].iloc[0]
    scores = trial.scores(feature.name, objects([unseen, *feature.levels[:_MOST_KEPT_TRIED]]))
    return scores is None or not alike(scores, scores[0]).all()


def _knows_none(trial: Trial, name: str, filled: pd.Series, used: bool) -> bool:
    """For a model that lists no levels. Trees also ignore some that they saw, so one known level clears the column."""
    values = pd.Series(filled.value_counts().index[:_MOST_TRIED], dtype=filled.dtype)
    scores = trial.scores(name, values) if len(values) > 1 else None
    if scores is None or not alike(scores, scores[0]).all():
        return False
    unseen = trial.unseen_scores(name)
    if unseen is None or not alike(unseen, scores[0]).all():
        return False
    kept = [level for level in trial.model.kept_levels() if level]
    if values.isin(kept).any():
        return False
    if used:
        return True
    with_kept = trial.scores(name, objects(kept[:_MOST_KEPT_TRIED])) if kept else None
    return with_kept is not None and not alike(with_kept, scores[0]).all()
