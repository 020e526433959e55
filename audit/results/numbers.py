"""Numbers as they are printed: with the digits that they deserve, whatever the locale."""

import math
from collections.abc import Iterable
from datetime import UTC, date, datetime

from audit.results.base import Estimate, Value
from audit.results.measures import MEASURES, Measure

ABSENT = "–"
_PLAIN_NUMBER = Measure("", None, "")  # for a figure that is no declared measure
# The standard library's names follow the locale.
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


def places(size: float, digits: int = 3) -> int:
    """The decimal places that show a number of this size to so many significant digits."""
    return max(0, digits - 1 - math.floor(math.log10(abs(size)))) if size else 0


def shared_places(numbers: Iterable[float | None], digits: int = 3) -> int:
    """Decimal places for numbers that are read together."""
    return places(max((abs(x) for x in numbers if x is not None), default=0), digits)


def scientific(x: float | None, digits: int = 2) -> str:
    if not x:
        return ABSENT if x is None else "0"
    mantissa, exponent = f"{x:.{digits - 1}e}".split("e")
    return f"{mantissa}e{int(exponent)}".replace("-", "−")


def fixed(x: float | None, decimals: int, signed: bool = False) -> str:
    if x is None:
        return ABSENT
    plus = "+" if signed and round(x, decimals) > 0 else ""
    if decimals > 9 or abs(x) >= 1e15:
        digits = decimals + 1 + math.floor(math.log10(abs(x))) if x and decimals > 9 else 3
        return plus + scientific(x, min(max(digits, 3), 15))
    return plus + f"{x:z,.{decimals}f}".replace("-", "−")


def number(x: float | None, digits: int = 3, signed: bool = False) -> str:
    return ABSENT if x is None else fixed(x, places(x, digits), signed)


def score(x: float, cut_off: float | None = None, decimals: int | None = None) -> str:
    """A prediction, with enough digits that it doesn't seem to lie on the other side of the cut-off.

    It has at least `decimals`, or by default four significant digits.
    """
    # Decisions are made on scores rounded to twelve digits, so the comparison uses the same.
    decimals, settled = places(x, 4) if decimals is None else decimals, float(f"{x:.12g}")
    while (
        cut_off is not None
        and decimals < places(x, 12)
        and (round(x, decimals) >= cut_off) != (settled >= cut_off)
    ):
        decimals += 1
    return fixed(x, decimals)


def counted(n: int | None, noun: str = "", plural: str = "") -> str:
    """'1,200', or with a noun '1 row' and '1,200 rows'."""
    return ABSENT if n is None else f"{n:,} {noun if n == 1 or not noun else plural or noun + 's'}".strip()


def percent(share: float | None, decimals: int = 1) -> str:
    """A share as a percentage. A tiny one reads '<0.1%' and never '0.0%', and likewise near 100%."""
    if share is None:
        return ABSENT
    step = 10**-decimals
    if 0 < 100 * share < step / 2:
        return f"<{fixed(step, decimals)}%"
    if 100 - step / 2 <= 100 * share < 100 - 1e-9:
        return f">{fixed(100 - step, decimals)}%"
    return fixed(100 * share, decimals) + "%"


def value(x: Value, digits: int = 6) -> str:
    """A value from the data: without padding, and without a separator in four digits, which may be a year."""
    if x is None or isinstance(x, str):
        return "missing" if x is None else x
    most = places(x, digits)
    text = fixed(x, next(fewer for fewer in range(most + 1) if round(x, fewer) == round(x, most)))
    return text.replace(",", "") if abs(x) < 10_000 else text


def _decimals(estimate: Estimate, measure: Measure) -> int:
    """Enough for two significant digits of the interval's width, or without an interval for three of the value."""
    scale = 100 if measure.share else 1
    size = abs(estimate.value or 0) * scale
    # One decimal of a percentage is enough for an estimate. An exact share may break a small limit by less.
    if measure.share and not (measure.exact and size):
        size = max(size, 10)
    if measure.whole:
        return 0
    if estimate.low is not None and estimate.high is not None and estimate.high > estimate.low:
        spread = (estimate.high - estimate.low) * scale
        return min(places(spread, 2), places(max(size, spread), 4))
    return places(size) if size else 3


def _parts(estimate: Estimate, key: str, signed: bool, like: Estimate | None) -> list[str]:
    """The value with its unit, and its two bounds. With `like`, they get that estimate's digits, to line up."""
    measure = MEASURES.get(key, _PLAIN_NUMBER)
    decimals = _decimals(estimate if like is None or like.value is None else like, measure)
    scale = 100 if measure.share else 1
    figures = (estimate.value, estimate.low, estimate.high)
    text, *bounds = (ABSENT if x is None else fixed(x * scale, decimals, signed) for x in figures)
    if measure.share and estimate.value is not None:
        text = f"{text} pp" if signed else percent(estimate.value, decimals)
    return [text, *bounds]


def point(
    estimate: Estimate | None, measure: str = "", signed: bool = False, like: Estimate | None = None
) -> str:
    return _parts(estimate, measure, signed, like)[0] if estimate else ABSENT


def interval(
    estimate: Estimate | None, measure: str = "", signed: bool = False, like: Estimate | None = None
) -> str:
    """'0.770 to 0.792', or nothing if there is no interval."""
    if estimate is None or estimate.low is None or estimate.high is None:
        return ""
    return " to ".join(_parts(estimate, measure, signed, like)[1:])


def with_interval(estimate: Estimate | None, measure: str = "", signed: bool = False) -> str:
    bounds = interval(estimate, measure, signed)
    return point(estimate, measure, signed) + (f" ({bounds})" if bounds else "")


def day(when: date) -> str:
    return f"{when.day} {_MONTHS[when.month - 1]} {when.year}"


def moment(when: datetime) -> str:
    when = when.astimezone(UTC) if when.tzinfo else when
    return f"{day(when)}, {when:%H:%M:%S} UTC"
