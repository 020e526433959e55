"""The two clues to how a model had its columns: how it scores a reading, and the text kept inside it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from audit.data.feeding.doubts import DoubtfulColumn, Reading
from audit.data.feeding.trials import ModelTrial
from audit.data.parsing.levels import Levels
from audit.models.model import Model

Readings = dict[str, Reading]  # one for each doubtful column


@dataclass(frozen=True)
class Clues:
    model: Model
    rows: pd.DataFrame  # the first rows, in the types that the model is given
    doubts: Mapping[str, DoubtfulColumn]

    @property
    def usual(self) -> Readings:
        return {name: doubt.usual for name, doubt in self.doubts.items()}

    def trial(self, readings: Readings) -> ModelTrial:
        """The model on the first rows, with each doubtful column read this way."""
        columns = dict(self.rows.items())
        for name, doubt in self.doubts.items():
            columns[name] = doubt.values(doubt.sample.head, readings[name])
        return ModelTrial(self.model, pd.DataFrame(columns))

    @cached_property
    def kept(self) -> dict[str | None, None]:
        """An ordered set. Nothing tells which column each entry belongs to."""
        return dict.fromkeys(self.model.kept_levels())

    @cached_property
    def kept_text(self) -> Levels:
        return Levels([level for level in self.kept if level])

    def count_kept(self, values: pd.Series) -> int:
        return sum(isinstance(value, str | None) and value in self.kept for value in values)
