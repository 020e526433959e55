"""Settles how a table's columns are given to a model: their spellings, their types and their precision."""

import copy
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from audit.arrays import Floats
from audit.config.schema import ReadConfig
from audit.data.feeding.clues import Clues
from audit.data.feeding.doubts import Cells, DoubtfulColumn, Reading
from audit.data.feeding.dtypes import cast, types_that_matter, with_dtypes
from audit.data.feeding.objects import LongIntegers, PythonObjects
from audit.data.feeding.precision import single_precision_types
from audit.data.feeding.settling import settle
from audit.data.feeding.trials import ModelTrial, alike
from audit.data.parsing.cells import ColumnParser
from audit.data.parsing.remarks import Remarks
from audit.data.parsing.samples import TRIAL_ROWS, CellSample
from audit.data.parsing.spelling import VERBATIM
from audit.data.sources.table import from_pandas, text_of
from audit.errors import listing
from audit.models.model import Feature, Model
from audit.stats.sampling import evenly_spread, take

_DECIMAL_ROWS = 2000


class Feeding:
    """The choices made for one table. Spellings are passed on to `columns`, and types are kept here."""

    def __init__(self, columns: ColumnParser, read: ReadConfig) -> None:
        self.columns, self.read = columns, read
        self.dtypes: dict[str, Any] = {}
        self.choices: list[tuple[str, str]] = []  # a sentence, and the column that it is true of
        self.problems: list[str] = []

    def settle(self, model: Model, X: pd.DataFrame, stored: Mapping[str, Any]) -> bool:
        """Chooses spellings and types, and says whether the rows must be read again.

        `stored` has the types that the data itself shows.
        """
        if self.read.float32:
            stored = {**stored, **dict.fromkeys(X.select_dtypes(np.float64), np.dtype(np.float32))}
        self.dtypes = types_that_matter(model, {**stored, **self._long_types(X, stored)})
        self._settle_objects(model, X)
        doubts = {f.name: doubt for f in model.features if (doubt := self._doubt(f, X))}
        if not doubts:
            return False
        settled = settle(Clues(model, _in_types(X.iloc[:TRIAL_ROWS], self.dtypes), doubts))
        self.choices += settled.notes  # the table may be read again, and earlier choices still stand
        if unsettled := settled.unsettled:
            setting = ", ".join(f"{name!r}: true" for name in unsettled)
            self.problems.append(
                f"{self.columns.table.title}: the scores depend on the spelling of {listing(map(repr, unsettled))} "
                "(leading zeros, spaces, or a word such as NA), and the model doesn't show what it was trained "
                f"on. Set data.read.verbatim to {{{setting}}} to give it the cells as typed, with false for "
                "those to tidy; or use Parquet."
            )
        if settled.ordered and not self.columns.table.typed:
            self.problems.append(
                f"{self.columns.table.title}: the model numbers the levels of {listing(map(repr, settled.ordered))} "
                "by their order as a pandas category, which this file can't hold. Give the rows as Parquet or "
                "a DataFrame, with the categories in their training order (sorted, if it was trained on text)."
            )
        again = False
        for name, reading in settled.readings.items():
            self.dtypes.pop(name, None)
            self.dtypes |= {} if reading.dtype is None else {name: reading.dtype}
            if reading.spelling and reading.spelling != doubts[name].usual.spelling:
                self.columns.respell(name, reading.spelling)
                again = True
        return again

    def _long_types(self, X: pd.DataFrame, stored: Mapping[str, Any]) -> dict[str, Any]:
        types = {}
        for name in self.columns.long:
            dtype = stored.get(name)
            if not self.columns.table.typed and self.columns.spelled.get(name) == np.int64:
                # As pandas reads a text file: signed if they fit, and floats if there is a blank.
                dtype = pd.to_numeric(X[name], errors="coerce").dtype if dtype else np.dtype(float)
            if dtype is not None and pd.api.types.is_numeric_dtype(dtype):
                types[name] = LongIntegers(dtype)
        return types

    def _settle_objects(self, model: Model, X: pd.DataFrame) -> None:
        """Python objects go to the model as they were stored, unless it takes them only as text or floats."""
        objects = {name: dtype for name, dtype in self.dtypes.items() if isinstance(dtype, PythonObjects)}
        if not objects:
            return
        # Decimals are slow and raise an error on division by zero, so floats stand in where they score the same.
        decimals = [name for name in objects if objects[name].form == "decimal" and X[name].dtype != object]
        rows = take(X, evenly_spread(len(X), _DECIMAL_ROWS if decimals else TRIAL_ROWS))

        def without(names: Collection[str]) -> dict[str, Any]:
            return {name: dtype for name, dtype in self.dtypes.items() if name not in names}

        @cache
        def scores(*plain: str) -> Floats | None:
            return ModelTrial(model, _in_types(rows, without(plain))).own_scores

        options = ((), decimals, objects, *([name, *decimals] for name in objects))
        plain = next((names for names in options if scores(*names) is not None), ())
        first, second = scores(*plain), scores(*plain or decimals)
        if first is not None and second is not None and alike(first, second).all():
            plain = plain or decimals
        self.dtypes = without(plain)
        trial = ModelTrial(model, _in_types(X.iloc[:TRIAL_ROWS], self.dtypes))
        for name, dtype in objects.items():
            if name not in plain and dtype.examples:
                self._require_restored(trial, name, dtype)

    def _require_restored(self, trial: ModelTrial, name: str, dtype: PythonObjects) -> None:
        """Some objects can't be told from their text, such as 12 beside "12". That matters to some models."""
        own = pd.Series(dtype.examples, dtype=object)
        texts = text_of(from_pandas(own)).to_pylist()
        given = dtype.restored(pd.Series(texts if name in self.columns.texts else self._numbers(name, texts)))
        lost = own.map(repr) != given.map(repr)
        if not lost.any() or (wanted := trial.scores(name, own[lost])) is None:
            return
        found = trial.scores(name, given[lost])
        if found is None or not alike(wanted, found).all():
            self.problems.append(
                f"{self.columns.table.title}: '{name}' holds Python objects that the model tells from their "
                f"text, such as {own[lost].iloc[0]!r:.60}, and the audit can't keep them. Give the column one "
                "plain type, such as text, and convert it in the model's first step."
            )

    def settle_precision(self, model: Model, X: pd.DataFrame) -> None:
        if self.read.float32 is None and (single := single_precision_types(model, X, self.dtypes)):
            self.dtypes |= single
            note = "The model's thresholds show that it was trained on float32, so these were given that way"
            self.choices += [(note, name) for name, dtype in single.items() if dtype == np.float32]

    def fitted(self, model: Model) -> Model:
        """The model as it takes this table's columns, with each kind that it left open decided."""

        def typed(feature: Feature) -> Feature:
            if feature.kind != "unknown":
                return feature
            return replace(feature, kind="category" if feature.name in self.columns.texts else "number")

        return replace(with_dtypes(model, self.dtypes), features=tuple(map(typed, model.features)))

    def _doubt(self, feature: Feature, X: pd.DataFrame) -> DoubtfulColumn | None:
        name, columns = feature.name, self.columns
        if feature.kind == "number" or feature.levels or feature.dropped:
            return None
        is_text, sample = feature.kind == "category" or name in columns.texts, columns.samples.get(name)
        if columns.table.typed:
            # Such a source keeps its values exactly, but not whether a blank was None or NaN.
            restored = isinstance(self.dtypes.get(name), PythonObjects | LongIntegers | pd.PeriodDtype)
            if feature.kind == "category" or restored or not is_text or not X[name].hasnans:
                return None
            head = [None if pd.isna(value) else value for value in X[name].iloc[:TRIAL_ROWS]]
            sample = CellSample(head, has_blanks=True)
        assert sample
        spelling = VERBATIM if columns.table.typed else columns.spelling(feature)
        return DoubtfulColumn(
            sample=sample,
            usual=Reading(spelling if is_text else None, self.dtypes.get(name)),
            numbers=partial(self._numbers, name),
            may_respell=not columns.table.typed and name not in self.read.verbatim,
            may_retype=feature.kind == "unknown",
        )

    def _numbers(self, name: str, cells: Cells) -> Floats:
        """Parses with a copy, so that a trial doesn't change what the reader has learned of the file."""
        remarks = Remarks(self.columns.table)
        remarks.places = np.arange(len(cells))
        return copy.deepcopy(self.columns.numbers).read(pa.array(cells, pa.string()), name, remarks)[0]


def _in_types(rows: pd.DataFrame, dtypes: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame({name: cast(column, dtypes.get(name)) for name, column in rows.items()})
