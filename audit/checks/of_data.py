"""Findings about the audited rows against the training rows."""

import math

from audit.checks.of_performance import lost_skill, skill
from audit.checks.phrases import Outcome, absent, first_few, label, quiet, warn
from audit.methods.drift import MODERATE
from audit.results.numbers import counted, fixed, percent
from audit.results.profiles import Shift
from audit.results.run import Results

NO_TRAIN = "There are no training rows to compare with."
OVERLAP_SHARE = 0.01
IN_SAMPLE_NOTE = (
    "The score's PSI says little of drift here: the model fits its training rows so closely that their scores "
    "are unlike those of any other rows."
)


def memorises(results: Results) -> bool:
    """Whether training scores are unlike any that fresh rows would get."""
    model, lost = results.model, lost_skill(results)
    fitted = skill(results, results.evidence.train_performance) or 0
    if model.route != "linear" and fitted > 0.99:
        return True
    deep = (model.depth or 0) > 10
    return deep if lost is None else lost >= 0.05 or (deep and model.averaged)


def _moved(shifts: list[Shift]) -> list[Shift]:
    return [shift for shift in shifts if shift.band != "stable"]


def score_shift_is_doubtful(results: Results) -> bool:
    """The score has moved, but no feature has, and the model's fit to its own rows would explain it."""
    found = results.evidence.drift
    if not found or found.score.band == "stable":
        return False
    return memorises(results) and not _moved(found.features)


def drift(results: Results) -> Outcome:
    found = results.evidence.drift
    if not found:
        return absent(results, "drift", NO_TRAIN)
    moved = _moved(found.features if memorises(results) else [found.score, *found.features])
    of_score = f"The {found.score.feature}'s is {fixed(found.score.psi.value, 3)}."
    if moved:
        names = [f"the {s.feature}" if s is found.score else label(results, s.feature) for s in moved]
        cases = [f"{name}, {fixed(s.psi.value, 2)}" for name, s in zip(names, moved, strict=True)]
        return warn(f"The audited rows differ from the training rows (PSI: {first_few(cases, 4)}).")
    largest = found.features[0]
    chance = "" if (largest.psi.value or 0) < MODERATE else ", which chance can give on so few rows"
    return quiet(
        f"No feature has moved materially and beyond sampling noise: the largest PSI is "
        f"{fixed(largest.psi.value, 3)}, for {label(results, largest.feature)}{chance}. "
        f"{IN_SAMPLE_NOTE if score_shift_is_doubtful(results) else of_score}"
    )


def overlap(results: Results) -> Outcome:
    found, test, train = results.evidence.overlap, results.evidence.test, results.evidence.train
    if not found or not test or not train:
        return absent(results, "drift", NO_TRAIN)
    ids = f" IDs in both: {found.ids:,}." if found.ids else ""
    if not found.rows:
        return quiet(f"No audited row repeats a training row.{ids}")
    repeats = f"A training row is repeated in {counted(found.rows, 'audited row')} ({percent(found.share)})"
    # Twins come in pairs, which doubles the variance of their share in the training rows.
    noise = math.sqrt(found.chance * (1 - found.chance) * (1 / test.rows + 2 / train.rows))
    if found.share - found.chance <= 3 * noise:
        return quiet(f"{repeats}, about what coincidence would give ({percent(found.chance)}).{ids}")
    if found.share - found.chance < OVERLAP_SHARE:
        return quiet(f"{repeats}, too few to flatter performance.{ids}")
    coincidence = f", where coincidence would give {percent(found.chance)}" if found.chance else ""
    return warn(f"{repeats}{coincidence}, so performance on new rows is likely to be worse than shown.{ids}")
