"""An axis's limits, and ticks whose labels have room."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import pairwise

from matplotlib.dates import AutoDateLocator, date2num, num2date
from matplotlib.ticker import Formatter, MaxNLocator

from audit.charts.style import SMALL
from audit.charts.text import widest
from audit.results.base import Value
from audit.results.numbers import fixed, number, places

Limits = tuple[float, float]
STEPS = [1, 2, 5, 10]
_GAP = 7  # between two labels


def limits(values: Iterable[float | None], margin: float = 0.03) -> Limits:
    """The values' range with a margin. Values that are all alike get a range around them."""
    known = [x for x in values if x is not None] or [0.0]
    low, high = min(known), max(known)
    if high - low <= 1e-12 * max(abs(low), abs(high), 1e-200):
        low, high = (low - abs(low) / 10, high + abs(high) / 10) if abs(low) > 1e-200 else (0, 1)
    return low - margin * (high - low), high + margin * (high - low)


def positions(grid: Sequence[Value], dates: bool) -> list[float]:
    """Where a grid's points lie on an axis of numbers or of time. The missing value has no place there."""
    if dates:
        moments = [datetime.fromisoformat(at) for at in grid if isinstance(at, str)]
        # As written, whatever the time zone, so that the axis agrees with the sentences about it.
        return [float(date2num(moment.replace(tzinfo=None))) for moment in moments]
    return [at for at in grid if isinstance(at, int | float)]


class NumberLabels(Formatter):
    """Labels each tick with its whole value, so that the axis needs no offset or multiplier."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return number(x, 4)

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        if len(values) < 2:
            return [self(x) for x in values]
        step, largest = min(abs(b - a) for a, b in pairwise(values)), max(map(abs, values))
        return [_label(x, step, largest) for x in values]


def _label(x: float, step: float, largest: float) -> str:
    if abs(x) < step / 1e6:
        return "0"
    for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if 2 * size <= largest < 1e13 and step >= 5e3:
            return fixed(x / size, places(1.01 * step / size, 1)) + suffix
    text = fixed(x, places(1.01 * step, 1))
    return text.replace(",", "") if largest < 1e4 else text  # four digits may be a year


def number_ticks(span: Limits, length: float, upright: bool = False, whole: bool = False) -> dict[float, str]:
    """Round numbers and their labels, for an axis that is `length` points long."""
    low, high = span
    for bins in range(max(round(length / (17 if upright else 30)), 4), 0, -1):
        found = MaxNLocator(bins, steps=STEPS, integer=whole).tick_values(low, high)
        slack = (high - low) * 1e-9
        ticks = [float(at) for at in found if low - slack <= at <= high + slack]
        labels = NumberLabels().format_ticks(ticks)
        needed = _GAP + (SMALL if upright else widest(labels, SMALL))
        if (found[1] - found[0]) / (high - low) * length >= needed:
            return dict(zip(ticks, labels, strict=True))
    return {ticks[0]: labels[0]}


def date_ticks(span: Limits, length: float) -> dict[float, str]:
    """Round dates, as ISO text without the parts that are zero in all of them."""
    low, high = span
    first, last = num2date(low, UTC), num2date(high, UTC)
    found = AutoDateLocator(UTC, minticks=3).get_locator(first, last).tick_values(first, last)
    ticks = [float(at) for at in found if low <= at <= high] or [low, high]
    texts = [num2date(at, UTC).replace(tzinfo=None).isoformat(" ", "microseconds") for at in ticks]
    zero = "0000-01-01 00:00:00.000000"
    end = next(end for end in (4, 7, 10, 16, 19, 23, 26) if all(text[end:] == zero[end:] for text in texts))
    labels = [text[:end] for text in texts]
    needed = (_GAP + widest(labels, SMALL)) / length * (high - low)
    return spaced(dict(zip(ticks, labels, strict=True)), needed)


def spaced(ticks: Mapping[float, str], needed: float, keep_last: bool = False) -> dict[float, str]:
    """The ticks, from the lowest up, without any that is nearer than `needed` to the last one kept."""
    if keep_last and ticks:
        last = max(ticks)
        before = {at: label for at, label in ticks.items() if last - at >= needed}
        return spaced(before, needed) | {last: ticks[last]}
    kept: dict[float, str] = {}
    for at, label in ticks.items():
        if not kept or at - max(kept) >= needed:
            kept[at] = label
    return kept
