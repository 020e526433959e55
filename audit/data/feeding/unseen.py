"""How many rows have levels that the model never saw, which mostly means that a column was recoded."""

from typing import Any

import numpy as np
import pandas as pd

from audit.data.feeding.level_counts import LevelCounts
from audit.data.feeding.trials import ModelTrial, alike, objects
from audit.data.parsing.samples import TRIAL_ROWS
from audit.models.model import Feature, Model
from audit.results.inputs import MOSTLY_UNSEEN

_MOST_TRIED = 40  # levels
_MOST_KEPT_TRIED = 200
# Of the scores' standard deviation. A shift this large would add about 2% to their variance.
_NEGLIGIBLE = 0.15
_USED = 0.01  # of the impurity importance


def unseen_shares(model: Model, X: pd.DataFrame, counted: LevelCounts) -> dict[str, float]:
    """For each category feature, the share of its filled rows whose level the model never saw.

    A feature that is mostly unseen is left out if its levels hardly change the scores anyway.
    `X` has the table's first rows, and `counted` the levels of all of them.
    """
    trial, shares = ModelTrial(model, X.iloc[:TRIAL_ROWS]), {}
    commonest: dict[str, pd.Series] = {}  # of the features whose levels the model doesn't list
    for feature in model.features:
        name = feature.name
        if not (counts := counted.by_feature.get(name)):
            continue
        if feature.levels:
            known, filled = set(feature.levels), counted.filled[name]
            share = (filled - sum(counts[level] for level in known)) / filled
            if share <= MOSTLY_UNSEEN or _matters(trial, feature, next(x for x in counts if x not in known)):
                shares[name] = share
        else:
            commonest[name] = pd.Series([x for x, _ in counts.most_common(_MOST_TRIED)], dtype=X[name].dtype)
            if feature.kind == "category":
                shares[name] = 0.0
    known = trial.telling_apart(commonest)
    return shares | {
        name: 1.0
        for name, values in commonest.items()
        if name not in known and _knows_none(trial, name, values)
    }


def _matters(trial: ModelTrial, feature: Feature, unseen: Any) -> bool:
    """Whether any level that the model knows would shift the scores noticeably from those of an unseen one."""
    scores = trial.scores(feature.name, objects([unseen, *feature.levels[:_MOST_KEPT_TRIED]]))
    if scores is None:
        return True
    if alike(scores, scores[0]).all():
        return False
    if len(feature.levels) > _MOST_KEPT_TRIED:  # a level that wasn't tried may matter more
        return True
    by_row = scores.reshape(len(scores), len(trial.rows), -1)
    largest_shift = np.sqrt(((by_row - by_row[0]) ** 2).mean(axis=(1, 2)).max())
    return bool(largest_shift > _NEGLIGIBLE * np.sqrt(by_row[0].var(axis=0).mean()))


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
