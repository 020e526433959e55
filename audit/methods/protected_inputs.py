"""The features through which a model takes a protected column: itself, its dummies, copies and bands."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.data.dataset import Dataset
from audit.data.levels import loose
from audit.methods.banding import MOST_UNNAMED_CODES
from audit.methods.columns import is_number
from audit.models.base import Model, label_text
from audit.results.explanations import ImportanceResults
from audit.results.segments import ProtectedInput

# Nearly every feature is ruled out on so many rows, and only the rest are tried on all.
SCREENED_ROWS = 500
# One column follows from another if it has no exception where chance would give this many.
EXCEPTIONS_BY_CHANCE = 10
# A feature with more levels, such as a postcode, gives a group away as a proxy does.
MOST_SOURCE_LEVELS = 20


def protected_inputs(
    data: Dataset, protected: list[str], importance: ImportanceResults, model: Model | None
) -> list[ProtectedInput]:
    assert data.segments is not None
    idle = {entry.feature for entry in importance.shap if entry.mean == 0}
    found = []
    for name in protected:
        for feature in data.X:
            # Another protected column is reported under its own name.
            if feature == name or feature not in protected:
                how = "itself" if feature == name else _relation(data.segments[name], data.X[feature])
                if how and not (model and _discards(model, feature, data.X, feature in idle)):
                    found.append(ProtectedInput(protected=name, feature=feature, how=how))
    return found


def _discards(model: Model, name: str, X: pd.DataFrame, idle: bool) -> bool:
    """Whether the pipeline drops the feature. Where its steps can't be read, the scores tell."""
    at = model.names.index(name)
    if model.features[at].dropped:
        return True
    if model.trees:
        return at not in model.trees.owner
    codes, levels = pd.factorize(X[name], use_na_sentinel=False)
    if not idle or len(levels) < 2:
        return False
    changed = X.assign(**{name: pd.Series(levels.take((codes + 1) % len(levels)), dtype=X[name].dtype)})
    return np.array_equal(model.output(X), model.output(changed))


def _relation(column: pd.Series, feature: pd.Series) -> Literal["dummy", "derived", "source"] | None:
    if _named_for_a_level(column, feature):
        return "dummy"
    if _follows(column, feature, MOST_UNNAMED_CODES):
        return "derived"
    return "source" if _follows(feature, column, MOST_SOURCE_LEVELS) else None


def _named_for_a_level(column: pd.Series, feature: pd.Series) -> bool:
    """As in sex_F, sex=F and C(sex)[T.F]. This finds a dummy that too few rows set for its values to tell."""
    name = re.escape(str(column.name))
    match = re.search(rf"(?i)(?:^|[\W_]){name}\)?(?:\[T\.|[\W_]+)(.+?)\]?$", str(feature.name))
    if not match or feature.nunique() > 2:
        return False
    return loose(match[1]) in {loose(label_text(level)) for level in column.dropna().unique()}


def _in_order(first: pd.Series, second: pd.Series) -> tuple[Floats, Floats]:
    """Both as numbers, sorted by the first. Rows with a blank are left out, as it may have been filled in."""
    x, y = (
        column.to_numpy(dtype=float) if is_number(column) else _numbered(column) for column in (first, second)
    )
    rows = np.flatnonzero(~np.isnan(x) & ~np.isnan(y))
    rows = rows[np.argsort(x[rows], kind="stable")]
    return x[rows], y[rows]


def _numbered(column: pd.Series) -> Floats:
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)


def _is_orderly(y: Floats) -> bool:
    """Whether the values turn at most twice, or none comes back: a rescaling, a band's dummy, or bands."""
    runs = y[np.append(True, y[1:] != y[:-1])] if len(y) else y
    rising = runs[1:] > runs[:-1]
    few_bands = len(runs) == len(np.unique(runs)) <= min(MOST_SOURCE_LEVELS, len(y) / 2)
    return bool(few_bands or np.count_nonzero(rising[1:] != rising[:-1]) <= 2)


def _follows(first: pd.Series, second: pd.Series, most_levels: int) -> bool:
    """Whether the second is a function of the first, and not just because few values are repeated."""
    for step in (len(first) // SCREENED_ROWS + 1, 1):
        x, y = _in_order(first.iloc[::step], second.iloc[::step])
        tied = x[1:] == x[:-1]
        by_value = y[np.append(True, ~tied)] if len(y) else y
        few, orderly = len(by_value) <= most_levels, is_number(first) and _is_orderly(by_value)
        if (tied & (y[1:] != y[:-1])).any() or not (few or orderly):
            return False
    by_repeats = _off_the_commonest(y[1:][tied]) if few else 0
    by_order = _off_the_commonest(by_value) if orderly else 0
    return max(by_repeats, by_order) >= EXCEPTIONS_BY_CHANCE


def _off_the_commonest(values: Floats) -> int:
    return len(values) - int(np.unique(values, return_counts=True)[1].max(initial=0))
