"""Lets the model settle how to read each doubtful column.

Each column starts with its usual reading, or with one that the model accepts. Its rivals then challenge that
reading one by one. The model "knows" a value if it scores it unlike a level that it has never seen, and the
reading with more known values wins. If that doesn't decide, the text kept inside the model does.
"""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from audit.data.feeding.accepted import accepted_changes
from audit.data.feeding.clues import Clues, Readings
from audit.data.feeding.doubts import DATES, Reading
from audit.data.feeding.rivals import OnTie, Rival, rivals
from audit.data.feeding.trials import ModelTrial, alike, objects

_MOST_ORDERED = 12  # levels


@dataclass
class Settlement:
    readings: Readings
    notes: list[tuple[str, str]] = field(default_factory=list)  # a sentence, and the column it is true of
    unsettled: list[str] = field(default_factory=list)  # the columns whose spelling the user has to give
    ordered: list[str] = field(default_factory=list)  # those whose scores depend on the order of their levels


def settle(clues: Clues) -> Settlement:
    settled = Settlement(clues.usual)
    if clues.trial(settled.readings).own_scores is None:
        for name, reading in accepted_changes(clues).items():
            how = "as dates" if reading.dtype is DATES else "untidied, as the file has them"
            settled.readings[name] = reading
            settled.notes.append((f"The model takes these only {how}", name))
    trial, repeat = clues.trial(settled.readings), clues.trial(settled.readings)
    first, second = trial.own_scores, repeat.own_scores
    # Scores that change from call to call say nothing about the readings.
    if first is None or second is None or not alike(first, second).all():
        return settled
    certain = _working_numbers(clues, settled.readings, trial)
    for name in clues.doubts:
        if name not in certain:
            trial = _challenge(clues, settled, name, trial)
    settled.ordered = [name for name in clues.doubts if _goes_by_level_order(clues, settled, name, trial)]
    return settled


def _working_numbers(clues: Clues, readings: Readings, trial: ModelTrial) -> set[str]:
    """The columns of plain numbers whose values change the scores. They are read rightly already."""
    numbers = {
        name: doubt.values(doubt.filled_cells, readings[name]).dropna()
        for name, doubt in clues.doubts.items()
        if not readings[name].spelling and doubt.holds_plain_numbers
    }
    return trial.telling_apart(numbers)


def _challenge(clues: Clues, settled: Settlement, name: str, trial: ModelTrial) -> ModelTrial:
    """Tries each other reading of the column against the best so far, and returns the trial with the winner."""
    tried: set[str] = set()
    while True:
        challengers = rivals(clues.doubts[name], settled.readings[name], clues.kept_text)
        rival = next((each for each in challengers if each.note not in tried), None)
        if rival is None:
            return trial
        tried.add(rival.note)
        winner = _winner(clues, trial, name=name, present=settled.readings[name], rival=rival)
        if winner == "rival":
            settled.readings[name] = rival.reading
            settled.notes.append((rival.note, name))
            trial = clues.trial(settled.readings)
        elif winner == "unknown" and name not in settled.unsettled:
            settled.unsettled.append(name)


def _winner(
    clues: Clues, trial: ModelTrial, *, name: str, present: Reading, rival: Rival
) -> Literal["present", "rival", "unknown"]:
    """Which of two readings the model was trained on, going by the cells on which they differ."""
    before, after = clues.doubts[name].differences(present, rival.reading)
    if not len(after) or (new := trial.scores(name, after)) is None:
        return "present"  # the rival changes nothing, or the model refuses it
    if (old := trial.scores(name, before)) is None:
        return "rival" if trial.knows(name, after) else "present"
    more_kept = clues.count_kept(after) - clues.count_kept(before)
    if alike(old, new).all():
        # These few rows may not reach a tree's splits on the level, so for text the kept levels still decide.
        return "rival" if present.spelling and more_kept > 0 else "present"

    # A model that hashes its text scores two unseen levels differently, and so seems to know every value.
    unseen = trial.unseen_scores(name)
    hashes = unseen is not None and not alike(unseen[0], unseen[1])
    lead = 0  # how many more of the rival's values the model knows
    if unseen is not None and not hashes:
        lead = int(alike(old, unseen[0]).sum()) - int(alike(new, unseen[0]).sum())
    # Digits found inside the model may be another column's levels, so they count only with leading zeros.
    if not lead and (present.spelling or rival.on_tie is OnTie.ASKS):
        lead = more_kept
    if lead:
        return "rival" if lead > 0 else "present"
    if rival.on_tie is OnTie.LOSES:
        return "present"
    return "unknown" if rival.on_tie is OnTie.ASKS or hashes else "rival"


def _goes_by_level_order(clues: Clues, settled: Settlement, name: str, trial: ModelTrial) -> bool:
    """Whether the model makes text a pandas category, and uses each level's position in it.

    pandas then sorts the levels, which need not be the order that they had in training.
    """
    doubt, reading = clues.doubts[name], settled.readings[name]
    if not (doubt.may_retype and reading.spelling) or reading.dtype is DATES:
        return False
    levels = sorted(set(doubt.values(doubt.filled_cells, reading).dropna()))[:_MOST_ORDERED]
    if len(levels) < 2:
        return False
    as_text = trial.scores(name, objects(levels))
    backwards = trial.scores(name, pd.Series(pd.Categorical(levels, levels[::-1])))
    if as_text is None or backwards is None or alike(as_text, backwards).all():
        return False
    forwards = trial.scores(name, pd.Series(pd.Categorical(levels, levels)))
    return forwards is not None and bool(alike(as_text, forwards).all())
