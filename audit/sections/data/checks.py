"""Findings about what the audited rows hold."""

import math
from collections.abc import Mapping

from audit.results.checks import Case
from audit.results.inputs import MOSTLY_UNSEEN
from audit.results.numbers import counted, percent
from audit.sections.data.result import OVERLAP_SHARE
from audit.sections.judgement import Judgement, absent, fail, not_applicable, passed, warn
from audit.sections.prose import first_few
from audit.sections.results import Results


def levels(results: Results) -> Judgement:
    if results.model.absent:
        return not_applicable("Only the model could show which levels it knows.")
    return judge_levels(results.data.unseen_levels, results.data.labels)


def judge_levels(shares: Mapping[str, float], labels: Mapping[str, str]) -> Judgement:
    """`shares` has, by feature, the share of its filled rows whose level the model never saw."""
    if not shares:
        return not_applicable("The model reads no important feature as a category, all-blank ones aside.")
    cases = [
        Case(name=name, message=f"{labels.get(name, name)} in {percent(share, 0)} of its filled rows")
        for name, share in sorted(shares.items(), key=lambda item: -item[1])
        if share > MOSTLY_UNSEEN
    ]
    if not cases:
        return passed(
            "No feature that matters to the scores was found to consist mostly of levels that the model never saw."
        )
    return fail(
        f"The model doesn't know the levels of {first_few([case.message for case in cases])}. "
        "Its scores there are a fallback: the values may have been recoded, or be new since training.",
        cases,
    )


MUCH_OVERLAP = 0.10


def overlap(results: Results) -> Judgement:
    found, test, train = results.evidence.overlap, results.evidence.test, results.evidence.train
    if not found or not test or not train:
        part = "data.overlap" if train else "data.train"
        return absent(results, part, "There are no training rows to compare with.")
    ids = f" IDs in both: {found.ids:,}." if found.ids else ""
    if not found.rows:
        return passed(f"No audited row repeats a training row.{ids}")
    if found.tells_nothing(results.model.absent):
        return not_applicable(
            "No audited row has the ID of a training row. The listed inputs are too coarse to show any other "
            "repeats."
        )
    repeats = (
        f"Repeats of training rows make up {counted(found.rows, 'audited row')} ({percent(found.share)})"
    )
    # A repeat within the training rows counts both of its rows, which doubles the variance of their share.
    noise = math.sqrt(found.chance * (1 - found.chance) * (1 / test.rows + 2 / train.rows))
    if found.share - found.chance <= 3 * noise:
        return passed(
            f"{repeats}, not clearly more than coincidence would give ({percent(found.chance)}).{ids}"
        )
    if found.share - found.chance < OVERLAP_SHARE:
        return passed(f"{repeats}, under one percentage point more than coincidence would give.{ids}")
    coincidence = f", where coincidence would give {percent(found.chance)}" if found.chance else ""
    message = f"{repeats}{coincidence}, so performance on new rows may be worse than shown.{ids}"
    return warn(
        message,
        [Case(name="repeated rows", message=f"{repeats}{coincidence}.")],
        "high" if found.share - found.chance >= MUCH_OVERLAP else "medium",
    )
