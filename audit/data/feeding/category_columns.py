"""Which of a table's columns hold the levels that a model lists without saying whose they are."""

from dataclasses import replace
from decimal import Decimal
from functools import cache
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from audit.data.names import locate
from audit.data.parsing.levels import Levels, loose
from audit.data.sources.table import Table, text_of
from audit.models.model import Model

_TRIAL_ROWS = 2_000
_MOST_VALUES = 50
# A column that is stored as a category is this much less likely to have been a number in training.
_TYPED = 0.25


def with_category_columns(model: Model, table: Table) -> Model:
    """For a model whose features have their names, before any is left out."""
    if not model.placed:
        return model
    found = locate(model.names, table.columns)
    places = {at: found[name][0] for at, name in enumerate(model.names) if len(found[name]) == 1}
    complete = all(at in places or feature.dropped for at, feature in enumerate(model.features))
    batch = next(iter(table.batches(sorted(set(places.values())))), None) if complete else None
    if batch is None:  # reading the table will say what it lacks
        return model
    dtypes = table.dtypes(list(places.values()))

    @cache
    def shares(at: int) -> dict[str, float]:
        cells = pc.utf8_trim_whitespace(text_of(batch.cells[places[at]][:_TRIAL_ROWS])).to_pandas()
        return cells[cells != ""].value_counts(normalize=True)[:_MOST_VALUES].to_dict()

    def strays(at: int, values: list[Any] | range) -> float:
        if at not in places:
            return 0.0
        if isinstance(values, range):
            outside = sum(share for text, share in shares(at).items() if not _within(text, values))
            return outside + _TYPED * isinstance(dtypes.get(places[at]), pd.CategoricalDtype)
        levels = Levels(values)
        return sum(share for text, share in shares(at).items() if levels.find(text) is None)

    placed = model.placed(strays) or model
    return replace(placed.renamed(model.names), notes=model.notes, placed=None)


def _within(text: str, numbers: range) -> bool:
    number = loose(text)
    return isinstance(number, Decimal) and numbers.start <= number <= numbers.stop - 1
