"""Numbers that are codes and not amounts, such as −9 for "no record" or 999 for "never"."""

import re
from collections.abc import Mapping

import numpy as np

from audit.arrays import Floats, Ints
from audit.results.numbers import value as value_text

CODE = "code "  # starts the name of a code that stands among numbers
FEWEST_ROWS = 5  # a value in fewer rows isn't repeated enough to be a code
_MOST_AT_AN_END = 6  # distinct values
_FAR = 3  # times the range of the other values: any repeated value this far out is a code
_VARIED = 10  # distinct values, from which a column is no short scale
_LONG = 15  # distinct values, from which −1 is no natural start for a scale
_TOGETHER = 0.8  # of a value's rows, which hold it as a code in another column
_CONVENTIONAL = re.compile(r"9+[5-9]?|7{2,}|8{2,}")


def find_codes(columns: Mapping[str, Floats], least: int) -> dict[str, list[float]]:
    """The codes of each column that has any. A code has at least `least` rows, and is never zero.

    Each column is first judged by its own extreme values. A code found in one column then also counts in any other
    that has it in mostly the same rows, as happens when a whole record is missing.
    """
    least = max(least, FEWEST_ROWS)
    found: dict[str, set[float]] = {}
    repeated: dict[str, Floats] = {}
    for name, column in columns.items():
        values, rows = np.unique(column[np.isfinite(column)], return_counts=True)
        found[name], repeated[name] = set(_at_the_ends(values, rows, least)), values[rows >= least]
    # Only the columns that repeat a code are searched for it, as there may be as many codes as columns.
    repeating: dict[float, list[str]] = {code: [] for code in set().union(*found.values())}
    for name, values in repeated.items():
        for code in repeating.keys() & values.tolist():
            repeating[code].append(name)
    for code, names in repeating.items():
        known = np.logical_or.reduce([columns[name] == code for name in names if code in found[name]])
        if known.mean() > 0.5:  # with so many rows coded, any value would seem to go with them
            continue
        for name in names:
            if known[columns[name] == code].mean() >= _TOGETHER:
                found[name].add(code)
    return {name: sorted(codes) for name, codes in found.items() if codes}


def code_name(code: float) -> str:
    """'code −9'."""
    return CODE + value_text(code, 7)


def as_stored(code: float, column: Floats) -> float:
    """The code as the column holds it: 99999999 is 100000000 after a stay in float32."""
    with np.errstate(over="ignore"):
        rounded = float(np.float32(code))
    return rounded if rounded != code and code not in column and rounded in column else code


def _at_the_ends(values: Floats, rows: Ints, least: int) -> list[float]:
    """The column's lowest and highest values that look like codes, going by that column alone."""
    below = _negatives(values, rows, least)
    high = _apart(values[below:], rows[below:], least)
    stop = len(values) - high
    low = below or _apart(-values[:stop][::-1], rows[:stop][::-1], least)
    # A far code at the low end widens the range, which can hide one at the high end.
    stop = min(stop, len(values) - _apart(values[low:], rows[low:], least))
    ends = [*range(low), *range(stop, len(values))]
    return [float(values[at]) for at in ends if rows[at] >= least and values[at]]


def _negatives(values: Floats, rows: Ints, least: int) -> int:
    """How many of the lowest values are negative codes, in a column that is otherwise never negative."""
    count = int((values < 0).sum())
    negative, rest = values[:count], values[count:]
    if not 0 < count <= _MOST_AT_AN_END or len(rest) < 3 or (negative % 1).any():
        return 0
    if not _mostly_repeated(rows[:count], least):
        return 0
    if negative[-1] <= -3:
        # A scale such as −10, −5, 0, 5 keeps its step below zero.
        steps = np.diff(rest)
        return count if np.ptp(steps) > 0 or (negative % steps[0]).any() or steps[0] == 1 else 0
    # A scale that only happens to pass zero thins out towards its end. A code doesn't.
    abrupt = rows[negative.searchsorted(-2)] >= np.median(rows[count : count + 5]) / 2
    stray = (negative[:-1] > -7) & (negative[:-1] < -2)
    return count if abrupt and len(rest) >= _LONG and not stray.any() else 0


def _apart(values: Floats, rows: Ints, least: int) -> int:
    """How many of the highest values stand apart from the rest as codes do."""
    if not (rows[-_MOST_AT_AN_END:] >= least).any():
        return 0
    for count in range(min(_MOST_AT_AN_END, len(values) - 3), 0, -1):
        top, rest = values[-count:], values[:-count]
        if not _mostly_repeated(rows[-count:], least):
            continue
        repeated = rows[-count:] >= least
        gap = top[0] - rest[-1]
        if gap >= _FAR * (rest[-1] - rest[0]) and len(rest) >= _VARIED:
            return count
        conventional = all(map(_is_conventional, top[repeated])) and _is_conventional(top[0])
        if conventional and _is_no_cap(top[0], rows[-count:].sum(), rest, rows[:-count]):
            return count
    return 0


def _mostly_repeated(rows: Ints, least: int) -> bool:
    return bool(rows[rows >= least].sum() >= 0.8 * rows.sum())


def _is_conventional(value: float) -> bool:
    """Whether it is written as codes usually are: 9, 98, 999, 888 or 999.9, of either sign."""
    text = f"{abs(value):.7g}" if value % 1 else f"{abs(value):.0f}"
    return bool(_CONVENTIONAL.fullmatch(text.replace(".", ""))) or abs(value) in (1e8, 1e9, 1e10)


def _is_no_cap(value: float, held: int, rest: Floats, rows: Ints) -> bool:
    """Whether next to no rows lead up to the value, as they would to a cap or to the end of a scale."""
    if value - rest[-1] < 3 * np.median(np.diff(rest)):
        return False
    if rows[np.floor(np.abs(rest)) % 10 == 9].sum() > rows.sum() / 2:  # prices, such as 199 and 499
        return False
    median = rest[np.searchsorted(np.cumsum(rows), rows.sum() / 2)]
    leading_up = rows[rest > value - (value - median) / 4].sum()
    return bool(leading_up <= min(held / 20, rows.sum() / 200))
