"""What an encoded column means, found by setting it beside the feature that it is made from."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.data.scored import weights
from audit.errors import listing
from audit.models.specification.encoded import Encoded
from audit.sections.model.discretion import Discretion
from audit.sections.subject import ModelSubject
from audit.stats.columns import MISSING, is_number
from audit.stats.sampling import sample

_MOST_ROWS, _MOST_CELLS = 10_000, 10_000_000  # of each data set
_CLOSE = 1e-5  # of a column's range, which allows for single precision


class Sample:
    """Some of the audited rows, and then some of any training rows."""

    def __init__(self, subject: ModelSubject) -> None:
        self.model, self.rules = subject.model, Discretion(subject)
        most = min(_MOST_ROWS, _MOST_CELLS // len(self.model.features))
        self.sides: dict[str, slice] = {}
        self._chosen, start = [], 0
        for name in ("test", "train") if subject.train else ("test",):
            data = subject.side(name).data
            rows = sample(len(data), most, 0)
            self._chosen.append((data, rows))
            self.sides[name], start = slice(start, start + len(rows)), start + len(rows)
        self.weight = np.concatenate([weights(data)[rows] for data, rows in self._chosen])

    @cached_property
    def X(self) -> pd.DataFrame:
        return pd.concat([data.X.iloc[rows] for data, rows in self._chosen], ignore_index=True)

    @cached_property
    def players(self) -> pd.DataFrame:
        return self.model.player_values(self.X)

    def sources(self, inputs: Sequence[str]) -> list[str]:
        """The feature, or the derived features, that a column with these inputs may stand for."""
        names = self.model.names
        if len(inputs) == 1:
            return [name for name in inputs if name in self.X]
        return [made.name for made in self.model.derived if {names[at] for at in made.inputs} == set(inputs)]

    def numbers(self, player: str) -> Floats | None:
        """Its values, if they are amounts."""
        if player in self.X:
            cells = self.X[player]
            return None if self.rules.is_category(player) or not is_number(cells) else cells.to_numpy(float)
        return self.players[player].to_numpy(float) if is_number(self.players[player]) else None


class Sense(NamedTuple):
    name: str
    scale: Any  # as in Coefficient
    unit: float | None = None
    source: str | None = None  # the player whose values settle it


def sense_of(columns: Encoded, at: int, rows: Sample) -> Sense:
    """What the column at `at` is: an amount in some unit, an indicator, something else, or too private to name."""
    values, inputs, rules = columns.column(at), columns.inputs[at], rows.rules
    if rules.hides(inputs or None):
        return Sense("", "withheld")
    sources = rows.sources(inputs)
    for source in sources:
        if (amounts := rows.numbers(source)) is not None and (unit := _unit(amounts, values)):
            return _amount(source, unit, amounts, rules.least)
    label = _plain(columns.names[at])
    if _is_rare(values, inputs, rows) or _names_private_level(label, rules):
        return Sense("", "withheld")
    low, high = values.min(), values.max()
    flags = values == high
    is_flag = len(inputs) == 1 and sources and low < high and (flags | (values == low)).all()
    if is_flag and (held := rules.held(sources[0], rows.X[sources[0]], flags)):
        unit = None if (low, high) == (0, 1) else float(f"{1 / (high - low):.7g}")
        return Sense(f"{sources[0]}{' is' if held == MISSING else ':'} {held}", "indicator", unit, sources[0])
    if len(sources) == 1 and columns.inputs.count(inputs) == 1:
        return Sense(label if _is_formula(label) else sources[0], "encoded", source=sources[0])
    if not label or (re.search(r"(^|\W)x\d+(\W|_|$)", label) and "x0" not in rules.names):
        label = f"Column {at + 1}" + (f", from {listing(inputs, 4)}" if inputs else "")
    elif len(inputs) == 1 and inputs[0] not in label:  # such as a word
        label = f"{inputs[0]}: {label}"
    return Sense(label, "encoded")


def trend(amounts: Floats, values: Floats) -> int:
    """1 if the values never fall as the amounts rise, -1 if they never rise, and 0 if they do both or neither."""
    filled = ~np.isnan(amounts) & ~np.isnan(values)
    steps = np.diff(values[filled][np.argsort(amounts[filled], kind="stable")])
    return int((steps > 0).any()) - int((steps < 0).any())


def _unit(amounts: Floats, values: Floats) -> float | None:
    """How many of the amounts make one of the values, if those are a straight line of them."""
    filled = np.isfinite(amounts)
    x, y = amounts[filled], values[filled]
    if not len(x) or not np.isfinite(y).all():
        return None
    if x.any() and np.allclose(y, x, rtol=1e-6, atol=0):
        return 1.0
    low, high = x.argmin(), x.argmax()
    # Any function of two values is a straight line, so an indicator of one of them is left to be called that.
    if y[high] == y[low] or (np.isin(y, (0, 1)).all() and np.isin(x, x[[low, high]]).all()):
        return None
    unit = (x[high] - x[low]) / (y[high] - y[low])
    straight = np.abs(y[low] + (x - x[low]) / unit - y).max() <= _CLOSE * abs(y[high] - y[low])
    return float(f"{unit:.7g}") if straight else None


def _amount(name: str, unit: float, amounts: Floats, least: int) -> Sense:
    """A unit of two standard deviations or more may be a range or a maximum, and so one row's value."""
    is_round = np.log10(abs(unit)) % 1 == 0
    if least > 1 and not is_round and abs(unit) >= 2 * amounts[np.isfinite(amounts)].std():
        return Sense(name, "scaled", source=name)
    return Sense(name, "amount", unit, name)


def _is_rare(values: Floats, inputs: Sequence[str], rows: Sample) -> bool:
    """Whether it sets too few rows apart, as a rare level's or a rare word's column does."""
    apart, rules = values != np.median(values), rows.rules
    if rules.least == 1 or any(apart[side].sum() >= rules.least for side in rows.sides.values()):
        return False
    # A large file may have enough such rows where the sample hasn't.
    name = inputs[0] if len(inputs) == 1 and inputs[0] in rows.X else None
    return not (name and apart.any() and rules.is_common(name, rows.X[name].iloc[apart.argmax()]))


def _names_private_level(label: str, rules: Discretion) -> bool:
    bracketed = re.findall(r"\[(?:[A-Z]\.)?(.*?)\]", label)
    return any(level in rules.private_levels for level in bracketed)


def _plain(label: str) -> str:
    """Without the names of the branches that it came through."""
    return re.sub(r"^(?:[\w-]+?__)+", "", label)


def _is_formula(label: str) -> bool:
    return bool(re.search(r"[(:\[]", label))
