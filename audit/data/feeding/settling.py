"""Where a column can be read in more than one way and the scores differ, the model settles which is meant.

The reading wins under which the model knows more of the values, that is, scores them unlike a level that it
has never seen. Failing that, the levels kept inside the model decide.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.data.feeding.dtypes import Boxed, cast
from audit.data.feeding.trials import ModelTrial, alike, objects
from audit.data.parsing.levels import Levels
from audit.data.parsing.samples import CellSample
from audit.data.parsing.spelling import MISSING_WORDS, VERBATIM, Spelling
from audit.models.model import Model

Cells = Sequence[str | None]
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_DATES = np.dtype("datetime64[ns]")


@dataclass(frozen=True)
class Reading:
    spelling: Spelling | None  # None: the cells are numbers
    dtype: Any = None  # the type in which the model gets them, if it isn't float64 or objects


class Rival(NamedTuple):
    reading: Reading
    note: str  # for the report, if it wins
    # Who wins when the model knows the values both ways. None: nobody can tell.
    tie: Literal["rival", "usual"] | None


@dataclass(frozen=True)
class Doubt:
    """A feature whose levels or type the model doesn't state."""

    sample: CellSample
    usual: Reading
    numbers: Callable[[Cells], Floats]
    respell: bool  # False where the source keeps its text exactly, or the config says how to read it
    retype: bool  # False where the model states that it takes text

    def values(self, cells: Cells, reading: Reading) -> pd.Series:
        spelling = reading.spelling
        column = (
            objects([spelling.read(cell) for cell in cells]) if spelling else pd.Series(self.numbers(cells))
        )
        return pd.Series(cast(column, reading.dtype))


class Settlement:
    """Each doubtful column's reading, the notes that state them, and the columns that nothing settles."""

    def __init__(self, model: Model, rows: pd.DataFrame, doubts: Mapping[str, Doubt]) -> None:
        """`rows` are the first rows, in the types that the model is given."""
        self.model, self.rows, self.doubts = model, rows, doubts
        self.readings = {name: doubt.usual for name, doubt in doubts.items()}
        self.notes: list[tuple[str, str]] = []
        self.unsettled: list[str] = []
        self.trial = self._trial(self.readings)
        if self.trial.own_scores is None:
            self._find_what_it_takes()
        first, again = (self._trial(self.readings).own_scores for _ in range(2))
        # Scores that change by themselves say nothing of the readings.
        if first is not None and again is not None and alike(first, again).all():
            # Plain numbers that the model tells apart are read rightly already.
            plain = {
                name: doubt.values([cell for cell in doubt.sample.distinct if cell], self.readings[name])
                for name, doubt in doubts.items()
                if not self.readings[name].spelling and _are_plain_numbers(doubt)
            }
            known = self.trial.telling_apart({name: values.dropna() for name, values in plain.items()})
            for name in [name for name in doubts if name not in known]:
                self._settle(name)

    @cached_property
    def _kept(self) -> dict[str | None, None]:
        return dict.fromkeys(self.model.kept_levels())

    @cached_property
    def _kept_text(self) -> Levels:
        return Levels([level for level in self._kept if level])

    def _trial(self, readings: Mapping[str, Reading]) -> ModelTrial:
        columns = {
            name: self.doubts[name].values(self.doubts[name].sample.head, readings[name])
            if name in readings
            else column
            for name, column in self.rows.items()
        }
        return ModelTrial(self.model, pd.DataFrame(columns))

    def _settle(self, name: str) -> None:
        tried: set[str] = set()
        while rival := next(
            (each for each in self._rivals(name, self.readings[name]) if repr(each[1:]) not in tried), None
        ):
            tried.add(repr(rival[1:]))
            if self._wins(name, rival):
                self.readings[name] = rival.reading
                self.notes.append((rival.note, name))
                self.trial = self._trial(self.readings)

    def _wins(self, name: str, rival: Rival) -> bool:
        usual, (before, after) = self.readings[name], self._differing(name, rival.reading)
        if not len(after) or (new := self.trial.scores(name, after)) is None:
            return False
        if (old := self.trial.scores(name, before)) is None:
            return self.trial.knows(name, after)
        if alike(old, new).all():
            # These few rows may not reach the splits on a level, so text still goes by the kept levels.
            return usual.spelling is not None and self._count_kept(after) > self._count_kept(before)
        unseen = self.trial.unseen_scores(name)
        hashes = unseen is not None and not alike(unseen[0], unseen[1])
        lead = 0
        if unseen is not None and not hashes:
            lead = int(alike(old, unseen[0]).sum()) - int(alike(new, unseen[0]).sum())
        # Plain digits may be kept as another column's levels, so that proves nothing of a column of numbers.
        if not lead and (usual.spelling or rival.tie is None):
            lead = self._count_kept(after) - self._count_kept(before)
        if lead:
            return lead > 0
        if rival.tie is None or (hashes and rival.tie == "rival"):
            self.unsettled.append(name)
            return False
        return rival.tie == "rival"

    def _count_kept(self, values: pd.Series) -> int:
        return sum(isinstance(value, str | None) and value in self._kept for value in values)

    def _rivals(self, name: str, reading: Reading) -> Iterator[Rival]:
        """The readings that differ from this one in one respect."""
        doubt = self.doubts[name]
        cells, spelling = [cell for cell in doubt.sample.distinct if cell], reading.spelling
        if spelling is None:
            yield from _for_numbers(doubt, cells, self._kept_text)
            return
        if doubt.respell:
            for change, note, tie in self._respellings(spelling, cells):
                yield Rival(replace(reading, spelling=replace(spelling, **change)), note, tie)
        if _may_be_dates(doubt):
            yield Rival(replace(reading, dtype=_DATES), "Dates were given as dates, not as text", "usual")
        if doubt.retype:
            yield Rival(replace(reading, dtype=Boxed.NONE_FOR_BLANK), "Blanks were given as None", "usual")

    def _respellings(
        self, spelling: Spelling, cells: Sequence[str]
    ) -> Iterator[tuple[dict[str, Any], str, Any]]:
        yield {"trimmed": False}, "Spaces around values were kept", "rival"
        for word in sorted(MISSING_WORDS.intersection(cell.strip() for cell in cells) - spelling.words):
            yield {"words": spelling.words | {word}}, f"'{word}' was read as a level, not as missing", "rival"
        yield {"python_booleans": False}, "TRUE and FALSE were kept in capitals", "rival"
        yield {"plain_numbers": True}, "Codes were read without leading zeros or decimals", "usual"
        for blank in ("", "nan"):  # what fillna("") and astype(str) make of a blank
            if spelling.blank is None:
                yield {"blank": blank}, f"Blanks were read as the level '{blank}'", "usual"
        note = "Values were matched to levels kept in the model despite spaces, letter case or typesetting"
        yield {"like": self._kept_text}, note, "usual"

    def _find_what_it_takes(self) -> None:
        """The model refuses the usual readings, perhaps of several columns at once."""
        for by_spelling in (self._usual, self._as_kept, self._as_typed):
            spelled = {name: by_spelling(name) for name in self.doubts}
            dated = {name: self._with_dates(name, reading) for name, reading in spelled.items()}
            if self._accepts(spelled) or self._accepts(dated):
                return
        usual = self.readings
        for start in (usual, dated):
            for name in self.doubts:
                for rival in self._rivals(name, start[name]):
                    readings = start | {name: rival.reading}
                    if self._knows_new_text(name, readings) and self._accepts(readings):
                        return
        self._accepts({name: replace(reading, dtype=None) for name, reading in usual.items()})

    def _knows_new_text(self, name: str, readings: dict[str, Reading]) -> bool:
        """A model may merely put up with text in the wrong column, so the text must be levels that it knows."""
        values = self._differing(name, readings[name])[1]
        if not any(isinstance(value, str) for value in values):
            return len(values) > 0
        return self._trial(readings).knows(name, values)

    def _accepts(self, readings: dict[str, Reading]) -> bool:
        """If the model takes these readings, those that it needs are kept."""
        changed = [name for name in readings if len(self._differing(name, readings[name])[0])]
        if not changed or (scores := self._trial(readings).own_scores) is None:
            return False
        kept = self.readings | {name: readings[name] for name in changed}
        for name in changed:
            without = kept | {name: self.readings[name]}
            others = self._trial(without).own_scores
            if others is not None and alike(scores, others).all():
                kept = without
            else:
                how = "as dates" if readings[name].dtype is _DATES else "untidied, as the file has them"
                self.notes.append((f"The model takes these only {how}", name))
        self.readings, self.trial = kept, self._trial(kept)
        return True

    def _differing(self, name: str, reading: Reading) -> tuple[pd.Series, pd.Series]:
        """The values that the column's present reading and another give the cells on which they differ."""
        doubt = self.doubts[name]
        before, after = (doubt.values(doubt.sample.distinct, each) for each in (self.readings[name], reading))
        differing = [repr(one) != repr(other) for one, other in zip(before, after, strict=True)]
        return before[differing], after[differing]

    def _usual(self, name: str) -> Reading:
        return self.doubts[name].usual

    def _as_kept(self, name: str) -> Reading:
        """As typed if the model has kept more of the values that way."""
        doubt, usual = self.doubts[name], self._usual(name)
        words = MISSING_WORDS.intersection(self._kept)
        typed = Reading(replace(VERBATIM, words=words)) if doubt.respell else usual
        cells = doubt.sample.distinct
        return max(usual, typed, key=lambda reading: self._count_kept(doubt.values(cells, reading)))

    def _as_typed(self, name: str) -> Reading:
        doubt = self.doubts[name]
        is_text = doubt.usual.spelling or _has_leading_zeros(doubt.sample.distinct)
        return Reading(VERBATIM) if doubt.respell and is_text else doubt.usual

    def _with_dates(self, name: str, reading: Reading) -> Reading:
        doubt = self.doubts[name]
        return replace(reading, dtype=_DATES) if reading.spelling and _may_be_dates(doubt) else reading


def _may_be_dates(doubt: Doubt) -> bool:
    cells = [bare for cell in doubt.sample.distinct if (bare := Spelling().read(cell))]
    return doubt.retype and doubt.respell and bool(cells) and all(map(_ISO_DATE.fullmatch, cells))


def _for_numbers(doubt: Doubt, cells: Sequence[str], kept: Levels) -> Iterator[Rival]:
    numbers = doubt.numbers(cells)
    fractions = (numbers[np.isfinite(numbers)] % 1).any()
    if not doubt.respell or (fractions and not _has_leading_zeros(cells)):
        return
    note = "Digits were read as text, not as numbers"
    yield Rival(Reading(Spelling()), note, None if _has_leading_zeros(cells) else "usual")
    if any((at := kept.find(cell)) is not None and kept.values[at] != cell for cell in cells):
        yield Rival(Reading(Spelling(like=kept)), "Digits were matched to codes kept in the model", "usual")
    yield Rival(Reading(None, Boxed.WHOLE_NUMBERS), "Whole numbers were given as integers", "usual")
    yield Rival(Reading(None), "Whole numbers were given as decimals", "usual")


def _are_plain_numbers(doubt: Doubt) -> bool:
    cells = [cell for cell in doubt.sample.distinct if Spelling().read(cell)]
    return not _has_leading_zeros(cells) and not np.isnan(doubt.numbers(cells)).any()


def _has_leading_zeros(cells: Cells) -> bool:
    return any(re.match(r"\s*0\d", cell or "") for cell in cells)
