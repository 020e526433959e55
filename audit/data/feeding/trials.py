"""Scoring a few rows with one column's values replaced, to learn which values the model knows."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats
from audit.errors import InputError
from audit.models.model import Model
from audit.threads import slices

# No model was trained on these. They differ in length and letters, so that hashing them gives two results.
_NEVER_SEEN = ("\u16a0\u16a2\u16a6", "\u2c00\u2c01\u2c02\u2c03\u2c04\u2c05\u2c06")
_FEW_VALUES = 3
_CELLS = 2_000_000  # in one call
_ROUNDING = 1e-6  # of the largest score: a model may compute in float32


class ModelTrial:
    """A model and a few `rows` to try values in. The rows are in the types that the model is given."""

    def __init__(self, model: Model, rows: pd.DataFrame) -> None:
        self.model, self.rows = model, rows.reset_index(drop=True)

    @cached_property
    def own_scores(self) -> Floats | None:
        """None if the model can't score the rows."""
        return self._predict(self.rows)

    def scores(self, name: str, values: pd.Series) -> Floats | None:
        """For each value, the scores of all rows with that value; None if the model refuses any."""
        found = self._predict(self._with(name, values))
        return None if found is None else found.reshape(len(values), -1)

    def telling_apart(self, values: Mapping[str, pd.Series]) -> set[str]:
        """The columns whose given values don't all score alike. Columns share a call, as calls can be slow."""
        names, found = [name for name in values if len(values[name]) > 1], set()
        for batch in slices(len(names), max(_CELLS // (_FEW_VALUES * self.rows.size), 1)):
            parts = [self._with(name, values[name].iloc[:_FEW_VALUES]) for name in names[batch]]
            if (scores := self._predict(pd.concat(parts, ignore_index=True))) is None:
                continue
            ends = np.cumsum([len(part) for part in parts])
            for name, part in zip(names[batch], np.split(scores, ends[:-1]), strict=True):
                by_value = part.reshape(len(part) // len(self.rows), -1)
                if not alike(by_value, by_value[0]).all():
                    found.add(name)
        return found

    def knows(self, name: str, values: pd.Series) -> bool:
        """Whether the model takes the values, and doesn't score them all as it scores an unseen level."""
        scores, unseen = self.scores(name, values), self.unseen_scores(name)
        return scores is not None and (unseen is None or not alike(scores, unseen[0]).all())

    def unseen_scores(self, name: str) -> Floats | None:
        """The scores for two levels that the model has never seen."""
        return self.scores(name, objects(_NEVER_SEEN))

    def _with(self, name: str, values: pd.Series) -> pd.DataFrame:
        rows = self.rows.iloc[np.tile(np.arange(len(self.rows)), len(values))].reset_index(drop=True)
        rows[name] = values.repeat(len(self.rows)).reset_index(drop=True)
        return rows

    def _predict(self, rows: pd.DataFrame) -> Floats | None:
        try:
            return self.model.predict(rows)
        except InputError:
            return None


def alike(first: Floats, second: Floats) -> Bools:
    """For each value that was tried, whether its two sets of scores are the same."""
    scale = max(np.abs(first).max(), np.abs(second).max())
    return np.asarray(np.abs(first - second).max(axis=-1) <= _ROUNDING * scale)


def objects(values: Sequence[Any]) -> pd.Series:
    """As `Dataset.X` holds a category, with NaN for None."""
    return pd.Series([np.nan if value is None else value for value in values], dtype=object)
