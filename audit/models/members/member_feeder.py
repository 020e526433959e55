"""Feeds one member of several, so that the steps that they share run once for them all."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from audit.models.feeder import Feeder, from_polars
from audit.models.sharing import once
from audit.models.wrappers import Selection, through


class MemberFeeder(Feeder):
    shared = 0  # how many of the steps, from the first, also feed other members

    @classmethod
    def beside(cls, feeder: Feeder, steps: Sequence[Any], shared: int) -> "MemberFeeder":
        """One that takes rows as `feeder` does, and puts them through these steps."""
        twin = cls.__new__(cls)
        vars(twin).update(vars(feeder), steps=steps, shared=shared)
        return twin

    def encoded(self, work: Callable[[Any], Any], rows: pd.DataFrame) -> Any:
        if not self.shared:
            return super().encoded(work, rows)
        first, own = self.steps[: self.shared], self.steps[self.shared :]
        chunks = once(partial(self._chunks, first), tuple(map(id, first)), rows)

        def on_chunk(places: pd.DataFrame) -> Any:
            X = chunks[places.index[0]]
            return work(from_polars(through(own, _own_copy(X, own))))

        # The caller cuts any frame of this length into the same chunks.
        return self.caller(on_chunk, pd.DataFrame(index=range(len(rows))))

    def _chunks(self, steps: Sequence[Any], rows: pd.DataFrame) -> dict[int, Any]:
        """What the steps make of each chunk of the rows, by the position of its first row."""
        made = self.each(partial(through, steps), rows)
        return dict(zip(np.cumsum([0, *(np.shape(X)[0] for X in made[:-1])]).tolist(), made, strict=True))


def _own_copy(X: Any, steps: Sequence[Any]) -> Any:
    """A step may write to its input, which the other members have yet to read. A selection is a copy already."""
    return X.copy() if steps and not isinstance(steps[0], Selection) and hasattr(X, "copy") else X
