"""A column's cells as the values that its role calls for."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from audit.arrays import Bools, Floats, Ints
from audit.config.schema import ReadConfig
from audit.config.typed import as_text
from audit.data.parsing.dates import Dates, wall_clock, with_repeated_hours
from audit.data.parsing.levels import LONG, Levels
from audit.data.parsing.numbers import PANDAS_BLANKS, SPELLED_MISSING, Numbers, flags
from audit.data.parsing.remarks import Remarks
from audit.data.parsing.samples import CellSample
from audit.data.parsing.spelling import MISSING_WORDS, VERBATIM, Spelling
from audit.data.sources.table import Batch, Table, is_labelled, is_mixed, is_text, text_of
from audit.errors import listing, suggest
from audit.models.model import Feature

Objects = NDArray[np.object_]

_ABSENT = "list it under data.read.missing"
_ANY_CASE_MISSING = {spelling.lower() for spelling in PANDAS_BLANKS}
_MANY_VALUES = 20
_MOST_NON_ASCII = 500
_LONG_TRIED = 1000
_SHAPES = {np.dtype(np.int64): r"^[-+]?\d+$", np.dtype(bool): r"(?i)^(true|false)$"}
# In a segment column, NA and None stay as group names: NA may be North America.
_AS_GROUPS = Spelling(words=frozenset({"NA", "None"}))


class ColumnParser:
    """Holds every decision about a table's types, so that all batches and passes share them."""

    def __init__(self, table: Table, read: ReadConfig, texts: set[str], audited: bool) -> None:
        self.table, self.verbatim = table, read.verbatim
        self.texts = texts  # the columns of unstated type that turned out to hold text
        self._audited = audited  # only the audited rows decide the types that the model is given
        self.numbers = Numbers(read, table.separator)
        self.dates = Dates(read.day_first)
        self.remarks = Remarks(table)
        self._levels: dict[str, Levels] = {}
        self._as_numbers: set[str] = set()
        self._spellings: dict[str, Spelling] = {}  # those that the model has settled
        self._sampling = False
        self.samples: dict[str, CellSample] = {}  # of the features whose levels the model doesn't list
        self.spelled: dict[str, Any] = {}  # the type that a text file's cells all look like, or None
        self.gappy: set[str] = set()  # of the observed columns, those that have blanks
        self.long: set[str] = set()  # the features that are held as text, since floats would lose digits
        self.non_ascii: dict[str, set[str]] = {}  # by feature, the values that depend on a guessed encoding
        self.numbered_ids: set[str] = set()  # the ID columns that are stored as numbers

    def begin(self, sampling: bool) -> None:
        """Starts a pass over the table. One that is `sampling` replaces the samples."""
        self.remarks, self._as_numbers, self._sampling = Remarks(self.table), set(), sampling
        if sampling:
            self.samples = {}

    def turn_to(self, batch: Batch) -> None:
        """Comes before the batch's cells are read."""
        self.remarks.places = batch.places
        self.numbers.separator = batch.separator or self.table.separator
        if self.dates.day_first is None and (shown := self.table.day_first()) is not None:
            self.dates.day_first, self.dates.order_is_given = shown, True

    def revised(self) -> bool:
        """Whether later rows changed a decision that earlier rows of this pass were read by."""
        return any([self.numbers.revised(), self.dates.revised(), bool(self._as_numbers & self.texts)])

    def feature(self, cells: pa.Array, feature: Feature) -> Floats | Objects:
        name = feature.name
        if feature.kind == "number":
            return self.number(cells, name, finite=False)
        if self._sampling and self.table.guessed_encoding:
            self._keep_non_ascii(cells, name)
        if feature.levels:
            return self._category(cells, name, feature.levels)
        if self._sampling and not self.table.typed:
            text = text_of(cells)
            marked = pc.is_in(
                pc.utf8_trim_whitespace(text), pa.array(self.numbers.missing(name), pa.string())
            )
            self.samples.setdefault(name, CellSample()).add(pc.if_else(marked, None, text))
        if self.verbatim.get(name, is_labelled(cells)) or (self.table.typed and is_text(cells)):
            self.texts.add(name)
        if feature.kind == "unknown" and (values := self._either(cells, name, codes=False)) is not None:
            return values
        if getattr(cells.type, "tz", None):
            cells = with_repeated_hours(text_of(cells), cells)
        return self._text(cells, name, self.spelling(feature))

    def spelling(self, feature: Feature) -> Spelling:
        """For a feature whose levels the model doesn't list."""
        if self.verbatim.get(feature.name, self.table.typed):
            return VERBATIM
        # A model that says it takes text takes no missing value, so NA and None can only be levels.
        usual = Spelling(words=MISSING_WORDS) if feature.kind == "category" else Spelling()
        return self._spellings.get(feature.name, usual)

    def respell(self, name: str, spelling: Spelling) -> None:
        self._spellings[name] = spelling
        self.texts.add(name)
        self.numbers.forget(name)

    def observe(self, cells: pa.Array, name: str) -> None:
        """Notes whether a column holds only whole numbers or only booleans, as pandas would find."""
        if self.spelled.get(name, "unseen") is None:
            return
        text = pc.utf8_trim_whitespace(text_of(cells))
        text = text.filter(
            pc.invert(pc.is_in(text, pa.array([*PANDAS_BLANKS, *self.numbers.missing(name)])))
        ).drop_null()
        if len(text) < len(cells):
            self.gappy.add(name)
        if len(text):
            fits = (
                t for t, shape in _SHAPES.items() if pc.all(pc.match_substring_regex(text, shape)).as_py()
            )
            found = next(fits, None)
            self.spelled[name] = found if self.spelled.get(name, found) is found else None

    def observe_blanks(self, values: Floats | Objects, name: str) -> None:
        """For a feature from a source that keeps types, once its cells have been read."""
        if (values.dtype == np.float64 or name in self.long) and pd.isna(values).any():
            self.gappy.add(name)

    def segment(self, cells: pa.Array, name: str) -> Floats | Objects:
        values = None if is_labelled(cells) else self._either(cells, name, codes=True)
        spelling = Spelling(words=MISSING_WORDS) if self.table.typed else _AS_GROUPS
        return self._text(cells, name, spelling) if values is None else values

    def number(self, cells: pa.Array, name: str, finite: bool = True) -> Floats:
        """An infinity is a fault if `finite`. Features allow it, since the model may take it."""
        return self._checked(*self.numbers.read(cells, name, self.remarks), cells, name, finite)

    def amount(self, cells: pa.Array, name: str, role: str) -> Floats:
        """Weights and exposures."""
        values, bad = self.numbers.read(cells, name, self.remarks)
        enough, least = (values >= 0, "of 0 or more") if role == "weight" else (values > 0, "above 0")
        why = f"but every {role} must be a finite number {least}. Correct or remove the row."
        self.remarks.fault(name, bad | ~enough | np.isinf(values), cells, why)
        return values

    def label(self, cells: pa.Array, name: str, classes: tuple[str, ...]) -> Floats:
        levels = self._levels.setdefault(name, Levels(classes))
        codes, _, found = self._match(cells, name, levels, _ANY_CASE_MISSING)
        positions = np.array([*(-1 if at is None else at for at in found), np.nan])[codes]
        self.remarks.fault(
            name,
            positions == -1,
            cells,
            lambda text: (
                f"which is not one of the model's classes, {listing(map(repr, classes))}."
                f"{suggest(text, classes)} If it means no label, {_ABSENT}."
            ),
        )
        return positions

    def identifier(self, cells: pa.Array, name: str, required: bool) -> Objects:
        text = pc.utf8_trim_whitespace(text_of(cells)).fill_null("")
        stored = cells.field(1) if is_mixed(cells) else cells
        if not is_text(stored) and stored.null_count < len(stored):
            self.numbered_ids.add(name)
        if required:
            why = "but every row needs an ID. Fill it in, or leave data.id out to number the rows."
            self.remarks.fault(name, flags(pc.equal(text, "")), text, why)
        return np.asarray(text.to_numpy(zero_copy_only=False))

    def date(self, cells: pa.Array, name: str) -> NDArray[np.datetime64]:
        if pa.types.is_timestamp(cells.type) and not self.numbers.missing(name):
            cells = pa.array(wall_clock(cells).astype("datetime64[D]"))  # far fewer to spell out than moments
        text = pa.array(self._text(cells, name, Spelling()), pa.string(), from_pandas=True)
        return self.dates.read(text, name, self.remarks)

    def _keep_non_ascii(self, cells: pa.Array, name: str) -> None:
        kept, distinct = self.non_ascii.setdefault(name, set()), pc.unique(text_of(cells))
        found = distinct.filter(pc.invert(pc.string_is_ascii(distinct)))
        kept.update(found[: _MOST_NON_ASCII - len(kept)].to_pylist())

    def _checked(self, values: Floats, bad: Bools, cells: pa.Array, name: str, finite: bool) -> Floats:
        def why(text: str) -> str:
            if text.endswith("%"):
                return "which is ambiguous: 12% may be 12 or 0.12 to the model. Save it as a plain number."
            if not text.lstrip("-+").strip("0123456789., ") and any(map(str.isdigit, text)):
                return "which is not written like the other numbers. Correct it, or check data.read.decimal."
            return f"which is not a number. Correct it or, if it means a missing value, {_ABSENT}."

        self.remarks.fault(name, bad, cells, why)
        if finite:
            infinite = f"which is not finite. Correct it or, if it means a missing value, {_ABSENT}."
            self.remarks.fault(name, np.isinf(values), cells, infinite)
        return values

    def _either(self, cells: pa.Array, name: str, codes: bool) -> Floats | None:
        """The cells as numbers, or None if the column is text. With `codes`, 007 and True count as text."""
        if name not in self.texts:
            values, bad = self.numbers.read(cells, name, self.remarks)
            if codes:
                worded = is_text(cells) or is_mixed(cells) or pa.types.is_boolean(cells.type)
                numeric = not bad.any() and not (worded and _has_codes(text_of(cells)))
            else:
                # A few words among many different numbers are mistakes, not levels.
                few = bad.sum() <= max(1, len(bad) // 50)
                numeric = not bad.any() or (few and len(np.unique(values)) > _MANY_VALUES)
                may_be_long = self._audited and not bad.any() and name not in self.verbatim
                if may_be_long and _loses_digits(cells, values):
                    numeric = False
                    self.long.add(name)
            if numeric:
                self._as_numbers.add(name)
                return self._checked(values, bad, cells, name, finite=codes)
            self.texts.add(name)
            self.numbers.forget(name)
            self.remarks.forget(name)
        if not codes and name not in self.long:
            self.remarks.note("The model doesn't state the type of these, which were read as text", name)
        return None

    def _text(self, cells: pa.Array, name: str, spelling: Spelling) -> Objects:
        (codes, typed), listed = _coded(text_of(cells)), self.numbers.missing(name)
        values = [spelling.read(None if text.strip() in listed else text) for text in typed]
        worded = [value is None and bool(text.strip()) for text, value in zip(typed, values, strict=True)]
        self.remarks.note(SPELLED_MISSING, name, np.array([*worded, False])[codes].sum())
        return _objects([np.nan if value is None else value for value in [*values, spelling.blank]])[codes]

    def _category(self, cells: pa.Array, name: str, known: tuple[Any, ...]) -> Objects:
        if name not in self._levels:
            self._levels[name] = Levels(known)
        levels = self._levels[name]
        codes, seen, found = self._match(cells, name, levels, {""} if self.table.typed else _ANY_CASE_MISSING)
        unknown = np.array([*(at is None for at in found), False])[codes]
        self.remarks.note("These have levels that the model wasn't trained on", name, unknown.sum())
        values = [value if at is None else levels.values[at] for value, at in zip(seen, found, strict=True)]
        return _objects([*values, np.nan])[codes]

    def _match(
        self, cells: pa.Array, name: str, levels: Levels, gaps: Collection[str]
    ) -> tuple[Ints, list[Any], list[int | None]]:
        """Each row's place among the distinct values (-1 if missing), those values, and the level of each.

        The words in `gaps` are missing values unless they are levels.
        """
        if levels.numbers and not _labels_are_levels(cells, levels):
            values, bad = self.numbers.read(cells, name, self.remarks)
            mixed = _boxed(values)
            if bad.any():
                mixed[bad] = text_of(cells.filter(pa.array(bad))).to_pylist()
            exact = levels.has_long_integers and _loses_digits(cells, values)
            if exact:
                filled = ~np.isnan(values)
                mixed[filled] = list(map(int, text_of(cells.filter(pa.array(filled))).to_pylist()))
            codes, distinct = pd.factorize(mixed)
            found = [levels.find(str(value)) if exact else levels.numbers.get(value) for value in distinct]
            textual = isinstance(levels.values[0], str)
            return codes, [as_text(value) if textual else value for value in distinct], found
        text = text_of(cells)
        codes, spellings = _coded(text if self.table.typed else text.fill_null(""))
        found = [levels.find(text) for text in spellings]
        seen = [text.strip() for text in spellings]
        listed = self.numbers.missing(name)
        absent = [
            text in listed or (at is None and text.lower() in gaps)
            for text, at in zip(seen, found, strict=True)
        ]
        codes = self._without(codes, absent, seen, name)
        respelled = [
            at is not None and text not in levels.exact for text, at in zip(spellings, found, strict=True)
        ]
        what = "Values were matched to the model's despite spaces, letter case or typesetting"
        self.remarks.note(what, name, np.array([*respelled, False])[codes].sum())
        return codes, seen, found

    def _without(self, codes: Ints, absent: list[bool], spellings: list[str], name: str) -> Ints:
        gaps = np.array([*absent, False])
        worded = np.array([*map(bool, spellings), False])
        self.remarks.note(SPELLED_MISSING, name, (gaps & worded)[codes].sum())
        return np.where(gaps[codes], -1, codes)


def _labels_are_levels(cells: pa.Array, levels: Levels) -> bool:
    """Value labels can be numbers themselves, as when the code 1 is labelled 2019."""
    if not (is_labelled(cells) and isinstance(levels.values[0], str)):
        return False
    return set(pc.unique(text_of(cells)).drop_null().to_pylist()) <= levels.exact.keys()


def _loses_digits(cells: pa.Array, values: Floats) -> bool:
    """Whether the cells are whole numbers, such as 64-bit hashes, that differ from their floats in `values`."""
    long = np.flatnonzero(np.abs(values) >= LONG)[:_LONG_TRIED]
    if not len(long) or pa.types.is_floating(cells.type):
        return False
    text = text_of(cells)
    if not pc.all(pc.match_substring_regex(text.filter(~np.isnan(values)), r"^\s*[-+]?\d{1,40}\s*$")).as_py():
        return False
    return list(map(int, text.take(long).to_pylist())) != values[long].tolist()


def _has_codes(text: pa.Array) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, r"(?i)^\s*(0\d|true|false|\d{16,}$)")).as_py())


def _coded(text: pa.Array) -> tuple[Ints, list[str]]:
    coded = pc.dictionary_encode(text)
    return coded.indices.fill_null(-1).to_numpy(), coded.dictionary.to_pylist()


def _objects(values: list[Any]) -> Objects:
    return np.fromiter(values, object, len(values))


def _boxed(values: Floats) -> Objects:
    """As objects, with whole numbers as integers."""
    codes, distinct = pd.factorize(values)
    whole = [int(value) if value.is_integer() else value for value in distinct.tolist()]
    return _objects([*whole, np.nan])[codes]
