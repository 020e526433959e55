"""Whether the score that would be explained ranks the rows closely enough to the model's own prediction."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.models.maps import Map, mixed
from audit.models.model import Model
from audit.models.predicting import only_called
from audit.results.integrity import LEAST_RANK_CORRELATION
from audit.stats.sampling import evenly_spread

_FEWEST_ROWS, _MOST_ROWS = 50, 2_000  # with fewer, the correlation is mostly noise
_ROUNDING = 1e-9
_FALLS = "Its prediction doesn't always move the same way as the score of the model inside it."

Learn = Callable[[Model, pd.DataFrame], Model]


def to_be_ranked(model: Model) -> Model:
    """The model, set to judge its map on the first rows that it learns from. Later rows don't change that."""
    return replace(model, learn=partial(_learned_and_ranked, model.learn))


def _learned_and_ranked(learn: Learn | None, model: Model, rows: pd.DataFrame) -> Model:
    model = replace(model, learn=learn).learned(rows)
    made = model.map
    if not (made and made.predict):
        return model
    rows = rows.iloc[evenly_spread(len(rows), _MOST_ROWS)]
    if not made.averages:
        return only_called(model, _FALLS) if model.task == "regression" and _falls(made, rows) else model
    if len(rows) < _FEWEST_ROWS:
        return model
    found = _rank_correlation(made, made.scores(rows))
    if found is not None and found < LEAST_RANK_CORRELATION:
        return only_called(
            model,
            f"Its members' mean score has a rank correlation of only "
            f"{np.floor(found * 1000) / 1000:.3f} with its prediction, and needs {LEAST_RANK_CORRELATION} "
            "to be explained in its place.",
        )
    return replace(model, map=replace(made, rank_correlation=found, ranked_rows=len(rows)))


def _falls(made: Map, rows: pd.DataFrame) -> bool:
    """Whether a higher output ever gives a lower prediction, as it does for the square of a negative number."""
    assert made.predict
    scores = made.scores(rows)
    ordered = made.predict(scores[np.argsort(mixed(scores, made.mix)[:, 0])])[:, 0]
    return bool((np.diff(ordered) < -_ROUNDING * np.abs(ordered).max()).any())


def _rank_correlation(made: Map, scores: Floats) -> float | None:
    """Spearman's, and the lowest of the classes'. None if either side is the same for all rows."""
    assert made.predict
    output = mixed(scores, made.mix)
    if output.shape[1] > 1:
        # A class's probability depends on the other classes' scores too. So it is compared with the
        # probability that would follow if every member gave the mean scores.
        output = made.predict(mixed(output, np.sign(made.mix).T))
    ours, theirs = (pd.DataFrame(side).rank() for side in (output, made.predict(scores)))
    varies = (ours.nunique() > 1) & (theirs.nunique() > 1)
    return float(ours.loc[:, varies].corrwith(theirs.loc[:, varies]).min()) if varies.any() else None
