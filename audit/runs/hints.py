"""The comments in which a first config offers the keys of a review, fitted to the user's own files."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from audit.arrays import Floats
from audit.data.inputs import Inputs
from audit.data.points import has_points, points_fall, total_points
from audit.text import fold

_PROTECTED = re.compile(
    r"((applicant|borrower|customer|driver)_)?"
    r"(sex|gender|age|race|ethnicity|religion|nationality|disability|marriage|marital(_status)?)"
    r"(_(band|group|years))?"
)
_AUDITED = re.compile(r"(?<![a-z])(test|holdout|valid(ation)?)(?![a-z])")


def protected_columns(columns: Iterable[str]) -> list[str]:
    """Those named like a characteristic that laws often protect."""
    return [name.strip() for name in columns if _PROTECTED.fullmatch(fold(name))]


def training_file(data: Path) -> Path | None:
    """The file beside the audited one whose name has 'train' in place of a word such as 'test'."""
    beside = data.parent / _AUDITED.sub("train", data.name)
    return beside if beside != data and beside.is_file() else None


def points_hints(inputs: Inputs) -> tuple[list[str], str] | None:
    """For a scorecard with points: the lines under `model`, and grades that each hold about a third of the rows."""
    if not has_points(inputs.model):
        return None
    points = total_points(inputs.model, inputs.test.X)
    return hints_for_points(points, points_fall(inputs.model, inputs.positive))


def hints_for_points(points: Floats, falling: bool) -> tuple[list[str], str] | None:
    """The same for any points. If `falling`, more of them make the positive class less likely."""
    low, high, top = np.ceil(np.quantile(points, [1 / 3, 2 / 3, 1])).astype(int).tolist()
    if not 1 < low < high < top:
        return None
    cut_off, side, adverse = (low, "with fewer", "low") if falling else (high, "with as many or more", "high")
    lines = [
        f"  # threshold: {cut_off:<10} # your cut-off in points; a row {side} is positive",
        f"  # adverse: {adverse:<12} # only with that threshold: which end of the points counts against a person",
    ]
    first, last = "CA" if falling else "AC"
    return lines, f"{{{first}: {low}, B: {high}, {last}: {top}}}"
