"""The other ways to read a doubtful column, each differing from the present way in one respect."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from audit.data.feeding.doubts import DATES, DoubtfulColumn, Reading
from audit.data.feeding.dtypes import Boxed
from audit.data.feeding.objects import LongIntegers
from audit.data.parsing.levels import Levels
from audit.data.parsing.spelling import MISSING_WORDS, Spelling

_AS_DECIMALS = "Whole numbers were given as decimals"


class OnTie(Enum):
    """What a rival does when the scores differ, but the model seems to know the values either way."""

    WINS = auto()  # it is closer to the cells as typed
    LOSES = auto()
    ASKS = auto()  # neither is likelier, so the user has to say


class Rival(NamedTuple):
    reading: Reading
    note: str  # for the report, if it wins
    on_tie: OnTie = OnTie.LOSES


def rivals(doubt: DoubtfulColumn, present: Reading, kept: Levels) -> Iterator[Rival]:
    """In the order in which to try them. `kept` is the text found inside the model."""
    if present.spelling is None:
        yield from _for_numbers(doubt, kept)
        return
    if isinstance(present.dtype, LongIntegers):
        if doubt.may_respell:
            yield _digits_as_text(doubt)
            yield Rival(replace(present, dtype=LongIntegers(np.dtype(float))), _AS_DECIMALS)
        return
    if doubt.may_respell:
        yield from _respellings(doubt, present.spelling, present.dtype, kept)
    if doubt.may_be_dates:
        yield Rival(replace(present, dtype=DATES), "Dates were given as dates, not as text")
    if doubt.may_retype:
        yield Rival(replace(present, dtype=Boxed.NONE_FOR_BLANK), "Blanks were given as None")


def _respellings(doubt: DoubtfulColumn, spelling: Spelling, dtype: Any, kept: Levels) -> Iterator[Rival]:
    def changed(**change: Any) -> Reading:
        return Reading(replace(spelling, **change), dtype)

    yield Rival(changed(trimmed=False), "Spaces around values were kept", OnTie.WINS)
    words = MISSING_WORDS.intersection(cell.strip() for cell in doubt.filled_cells)
    for word in sorted(words - spelling.words):
        note = f"'{word}' was read as a level, not as missing"
        yield Rival(changed(words=spelling.words | {word}), note, OnTie.WINS)
    yield Rival(changed(python_booleans=False), "TRUE and FALSE were kept in capitals", OnTie.WINS)
    yield Rival(changed(plain_numbers=True), "Codes were read without leading zeros or decimals")
    if spelling.blank is None:
        for blank in ("", "nan"):  # what fillna("") and astype(str) make of a blank
            yield Rival(changed(blank=blank), f"Blanks were read as the level '{blank}'")
    note = "Values were matched to levels kept in the model despite spaces, letter case or typesetting"
    yield Rival(changed(like=kept), note)


def _for_numbers(doubt: DoubtfulColumn, kept: Levels) -> Iterator[Rival]:
    if not doubt.may_respell:
        return
    cells = doubt.filled_cells
    numbers = doubt.numbers(cells)
    in_model = {cell: kept.values[at] for cell in cells if (at := kept.find(cell)) is not None}
    # Most decimals are amounts. They may be codes, such as 250.1, if they repeat or the model holds them as text.
    has_fractions = (numbers[np.isfinite(numbers)] % 1).any()
    if has_fractions and not (doubt.has_leading_zeros or doubt.repeats_values or in_model):
        return
    yield _digits_as_text(doubt)
    if any(cell != level for cell, level in in_model.items()):
        yield Rival(Reading(Spelling(like=kept)), "Digits were matched to codes kept in the model")
    if doubt.has_leading_zeros or not has_fractions:
        yield Rival(Reading(None, Boxed.WHOLE_NUMBERS), "Whole numbers were given as integers")
        yield Rival(Reading(None), _AS_DECIMALS)


def _digits_as_text(doubt: DoubtfulColumn) -> Rival:
    on_tie = OnTie.ASKS if doubt.has_leading_zeros else OnTie.LOSES
    return Rival(Reading(Spelling()), "Digits were read as text, not as numbers", on_tie)
