"""Readings that a model accepts, when it raises an error on the usual ones."""

from collections.abc import Iterator
from dataclasses import replace

from audit.data.feeding.clues import Clues, Readings
from audit.data.feeding.doubts import DATES, DoubtfulColumn, Reading
from audit.data.feeding.rivals import rivals
from audit.data.feeding.trials import alike
from audit.data.parsing.spelling import MISSING_WORDS, VERBATIM


def accepted_changes(clues: Clues) -> Readings:
    """The columns that need another reading, each with that reading. Empty if nothing helps."""
    for candidate in _candidates(clues):
        changes = {
            name: reading
            for name, reading in candidate.items()
            if len(clues.doubts[name].differences(clues.doubts[name].usual, reading)[0])
        }
        if not changes or (scores := clues.trial(candidate).own_scores) is None:
            continue
        # A change is dropped if the scores are the same without it.
        for name in list(changes):
            others = {other: reading for other, reading in changes.items() if other != name}
            without = clues.trial(clues.usual | others).own_scores
            if without is not None and alike(scores, without).all():
                changes = others
        return changes
    return {}


def _candidates(clues: Clues) -> Iterator[Readings]:
    # First all columns at once, since the model may be refusing several.
    doubts = clues.doubts
    yield from (clues.usual, _with_dates(clues, clues.usual))
    as_kept = {name: _as_kept(clues, doubt) for name, doubt in doubts.items()}
    yield from (as_kept, _with_dates(clues, as_kept))
    as_typed = {name: _as_typed(doubt) for name, doubt in doubts.items()}
    yield from (as_typed, _with_dates(clues, as_typed))
    # Then one change to one column.
    for start in (clues.usual, _with_dates(clues, as_typed)):
        for name, doubt in doubts.items():
            for rival in rivals(doubt, start[name], clues.kept_text):
                candidate = start | {name: rival.reading}
                if _is_plausible(clues, name, candidate):
                    yield candidate
    # Last, without the types that the data suggested.
    yield {name: replace(reading, dtype=None) for name, reading in clues.usual.items()}


def _is_plausible(clues: Clues, name: str, candidate: Readings) -> bool:
    """A model may accept text in the wrong column and ignore it, so new text must be levels that it knows."""
    doubt = clues.doubts[name]
    _, new = doubt.differences(doubt.usual, candidate[name])
    if any(isinstance(value, str) for value in new):
        return clues.trial(candidate).knows(name, new)
    return len(new) > 0


def _as_kept(clues: Clues, doubt: DoubtfulColumn) -> Reading:
    """The cells as typed, if more of them are then found inside the model."""
    words = MISSING_WORDS.intersection(clues.kept)
    typed = Reading(replace(VERBATIM, words=words)) if doubt.may_respell else doubt.usual
    cells = doubt.sample.distinct
    return max(doubt.usual, typed, key=lambda reading: clues.count_kept(doubt.values(cells, reading)))


def _as_typed(doubt: DoubtfulColumn) -> Reading:
    is_text = doubt.usual.spelling or doubt.has_leading_zeros
    return Reading(VERBATIM) if doubt.may_respell and is_text else doubt.usual


def _with_dates(clues: Clues, readings: Readings) -> Readings:
    return readings | {
        name: replace(reading, dtype=DATES)
        for name, reading in readings.items()
        if reading.spelling and clues.doubts[name].may_be_dates
    }
