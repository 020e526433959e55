"""A column that can be read in more than one way, and what one such way is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.data.feeding.dtypes import cast
from audit.data.feeding.trials import objects
from audit.data.parsing.samples import CellSample
from audit.data.parsing.spelling import Spelling

Cells = Sequence[str | None]
DATES = np.dtype("datetime64[ns]")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?")


@dataclass(frozen=True)
class Reading:
    """One way to turn a column's cells into the values that the model gets."""

    spelling: Spelling | None  # None: the cells are numbers
    dtype: Any = None  # the type in which the model gets them, if it isn't float64 or objects


@dataclass(frozen=True)
class DoubtfulColumn:
    """A feature whose levels or type the model doesn't state."""

    sample: CellSample
    usual: Reading  # the one that stands unless the model shows otherwise
    numbers: Callable[[Cells], Floats]  # parses cells by the file's decimal and thousands marks
    may_respell: bool  # False where the source keeps its text exactly, or the config says how to read it
    may_retype: bool  # False where the model states that it takes text

    def values(self, cells: Cells, reading: Reading) -> pd.Series:
        if reading.spelling:
            column = objects([reading.spelling.read(cell) for cell in cells])
        else:
            column = pd.Series(self.numbers(cells))
        return pd.Series(cast(column, reading.dtype))

    def differences(self, one: Reading, other: Reading) -> tuple[pd.Series, pd.Series]:
        """What each reading makes of the sampled cells on which the two disagree."""
        first, second = (self.values(self.sample.distinct, each) for each in (one, other))
        differing = [repr(a) != repr(b) for a, b in zip(first, second, strict=True)]
        return first[differing], second[differing]

    @property
    def filled_cells(self) -> list[str]:
        return [cell for cell in self.sample.distinct if cell]

    @property
    def has_leading_zeros(self) -> bool:
        return any(re.match(r"\s*0\d", cell) for cell in self.filled_cells)

    @property
    def repeats_values(self) -> bool:
        return 2 * len(set(self.sample.head)) <= len(self.sample.head)

    @property
    def holds_plain_numbers(self) -> bool:
        cells = [cell for cell in self.filled_cells if Spelling().read(cell)]
        return not self.has_leading_zeros and not np.isnan(self.numbers(cells)).any()

    @property
    def may_be_dates(self) -> bool:
        cells = [bare for cell in self.filled_cells if (bare := Spelling().read(cell))]
        return self.may_retype and self.may_respell and bool(cells) and all(map(_ISO_DATE.fullmatch, cells))
