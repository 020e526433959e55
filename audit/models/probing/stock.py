"""The values to try in each input: the rows' own, and made-up ones that later rows may bring."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from audit.errors import InputError
from audit.models.model import Feature
from audit.models.probing.encoding import Cells, Encoder, Unlearnable, differ, picked, stacked
from audit.models.probing.kept_values import Kept
from audit.stats.sampling import evenly_spread

_NUMBERS, _LEVELS, _WRITTEN = 48, 2_000, 48  # the most of each to try in one input
_FEW_VALUES = 12  # an input with no more than these says little of its scale
_LADDER = np.outer(10.0 ** np.arange(-2, 7), [1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9]).ravel().round(3)
_REACH = 1_000  # times its own size, and no further, as a step may loop over a count such as a loan's months
_WORDS_IN_A_TEXT = 200
_REAL_ROWS = 16
_MOST_CALLS = 48  # to find out which made-up values the steps refuse
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?=$|[ T]\d\d)")
_DAYS = (np.datetime64("1999-12-31") + np.arange(48) * 239).astype(str)  # every weekday and month

ALL_KINDS, TAME_KINDS = 4, 2  # see `_kinds`

Offer = tuple[int, np.ndarray]  # an input's position, and values for it


def own_values(cells: Cells) -> Cells:
    """Each input's distinct values, or some from end to end if they are many; and a blank if it has any."""
    stock = []
    for values in cells:
        distinct = pd.unique(values)
        blank = pd.isna(distinct)
        filled = distinct[~blank] if values.dtype == object else np.sort(distinct[~blank])
        most = _LEVELS if values.dtype == object else _NUMBERS
        stock.append(np.concatenate([filled[evenly_spread(len(filled), most)], distinct[blank][:1]]))
    return stock


def united(first: Cells, second: Cells) -> Cells:
    return [pd.unique(values) for values in stacked([first, second])]


def made_up(
    encode: Encoder, features: Sequence[Feature], cells: Cells, own: Cells, kept: Kept, kinds: int
) -> Cells:
    """For each input, further values that the steps take without complaint.

    All are offered at once. If the steps refuse an offer, each half of it is offered in turn.
    """
    by_input = [list(_kinds(feature, values, kept)) for feature, values in zip(features, own, strict=True)]
    offers = [
        (at, new)
        for kind in list(zip(*by_input, strict=True))[:kinds]
        for at, values in enumerate(kind)
        if not features[at].dropped and len(new := _absent(values, own[at]))
    ]
    real = picked(cells, evenly_spread(len(cells[0]), _REAL_ROWS))
    usual, found, waiting = encode(real), [values[:0] for values in own], [offers] if offers else []
    for _ in range(_MOST_CALLS):
        if not waiting:
            break
        tried = waiting.pop()
        if _taken(encode, real, usual, tried):
            for at, values in tried:
                found[at] = np.concatenate([found[at], values])
        elif len(tried) > 1:
            waiting += [tried[len(tried) // 2 :], tried[: len(tried) // 2]]
    return found


def _absent(values: Sequence[Any], own: np.ndarray) -> np.ndarray:
    """The distinct values that aren't among `own`, which itself has no value twice."""
    return pd.unique(np.concatenate([own, np.array(values, own.dtype)]))[len(own) :]


def _taken(encode: Encoder, real: Cells, usual: Any, offers: list[Offer]) -> bool:
    """Whether the steps take the offered values, and still encode the real rows beside them as usual.

    They may not: one blank can turn a whole column's 1 into 1.0.
    """
    given: dict[int, list[np.ndarray]] = {}
    for at, values in offers:
        given.setdefault(at, []).append(values)
    columns = [np.concatenate(given.get(at, [values])) for at, values in enumerate(real)]
    count, random = max(map(len, columns)), np.random.default_rng(0)
    # Each value meets several others: 0 / 0 is a blank, which an imputer takes, and 1 / 0 is refused.
    tried = [random.permutation(np.resize(values, count)) for _ in range(2) for values in columns]
    try:
        encoded = encode(stacked([real, tried[: len(real)], tried[len(real) :]]))
    except (InputError, Unlearnable):
        return False
    return not differ(usual, encoded[: len(real[0])])


def _kinds(feature: Feature, own: np.ndarray, kept: Kept) -> Iterator[Sequence[Any]]:
    """Four lists of values, from the likeliest to be taken to the least.

    They are the known levels; positive whole numbers, dates or text from the steps' code; other numbers or
    unseen text; and a blank.
    """
    filled, is_text = own[~pd.isna(own)], own.dtype == object
    wanted = (lambda value: isinstance(value, str)) if is_text else (lambda value: not isinstance(value, str))
    known = set(filled.tolist()) - {0, 1}
    shared = [value for values in kept.lists if not known.isdisjoint(values) for value in values]
    levels = feature.levels or list(filter(wanted, shared))
    yield levels[:_LEVELS] if is_text or all(map(wanted, levels)) else []
    written = list(filter(wanted, kept.written))[:_WRITTEN]
    if not is_text:
        yield from _numbers(filled[np.isfinite(filled)], written, kept)
    elif len(filled) and isinstance(filled[0], str) and _DATE.match(filled[0]):
        time = filled[0][10:]
        yield [f"{day}{time and f'{time[0]}{at % 24:02}{time[3:]}'}" for at, day in enumerate(_DAYS)]
        yield []
    else:
        yield written
        words = [word for values in kept.lists for word in values if isinstance(word, str)]
        starts = range(0, min(len(words), _WORDS_IN_A_TEXT * _LEVELS), _WORDS_IN_A_TEXT)
        yield ["\u16a0\u16a2\u16a6", *(" ".join(words[at : at + _WORDS_IN_A_TEXT]) for at in starts)]
    yield [np.nan]


def _numbers(own: np.ndarray, written: list[float], kept: Kept) -> Iterator[Sequence[float]]:
    """Numbers above zero, and then the rest, which logarithms and counts refuse."""
    low, high = (own.min(), own.max()) if len(own) else (0.0, 1.0)
    parts: list[Any] = [[0, 1, -1, low - 1, high + 1, low / 2, 2 * high, 100 * high, -high]]
    parts += [np.add.outer(np.array(written, np.float64), [0, -1, 1]).ravel()]
    if len(own) <= _FEW_VALUES:
        edges = [value for values in kept.lists for value in values if not isinstance(value, str)]
        scales = np.concatenate([_LADDER, np.array(edges[: 4 * _NUMBERS], np.float64)])
        parts += [scales[np.abs(scales) <= _REACH * max(abs(low), abs(high), 1)]]
    numbers = np.concatenate(parts)
    numbers = numbers[np.abs(numbers) < 1e15]
    if len(own) > _FEW_VALUES and (own % 1 == 0).all():
        numbers = numbers.round()
    whole = numbers % 1 == 0
    yield numbers[(numbers > 0) & whole].tolist()
    yield numbers[(numbers <= 0) | ~whole].tolist()


def other_values(random: np.random.Generator, values: np.ndarray, stock: np.ndarray) -> np.ndarray:
    """For each cell a value from the stock that differs from its own, so that no row escapes a trial."""
    places = random.integers(len(stock), size=len(values))
    drawn = stock[places]
    same = np.flatnonzero((drawn == values) | ((drawn != drawn) & (values != values)))
    drawn[same] = stock[(places[same] + 1) % len(stock)]
    return drawn
