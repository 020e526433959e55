"""Whether a column's numbers are amounts, to be cut into bands, or codes, each of which is a group."""

import re
from itertools import pairwise
from typing import Literal

import numpy as np

from audit.arrays import Floats
from audit.results.numbers import places
from audit.sections.privacy.values import Crowd
from audit.stats.columns import label_text

MOST_GROUPS = 1_000
# With this many distinct values or fewer, each is a group, whether it is a code or an amount.
FEW_VALUES = 12
# A list of countries or occupations is about this long.
MOST_UNNAMED_CODES = 250
_CODE_WORDS = re.compile(
    r"code|cd|id|group|band|class|category|type|zip|zipcode|postcode|race|ethnicity|nationality|country"
    r"|origin|language|religion|region|state|county|district|branch|occupation"
)
_AMOUNT_WORDS = re.compile(
    r"age|year|month|week|day|hour|tenure|duration|term|income|salary|wage|amount|amt|balance|limit|price"
    r"|cost|score|count"
)

# likely_amounts: only the spread of the values suggests an amount, so each value is also judged alone.
Kind = Literal["codes", "amounts", "likely_amounts"]


def kind_of(name: str, levels: Floats, rows: int) -> Kind:
    """`levels` are the column's distinct numbers, in ascending order."""
    if len(levels) <= FEW_VALUES:
        return "codes"
    whole = bool(np.isfinite(levels).all() and (levels == np.round(levels)).all())
    words = [word.lower().removesuffix("s") for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    words += re.findall(r"[a-z]+", name.lower())
    if whole and len(levels) <= MOST_GROUPS and any(map(_CODE_WORDS.fullmatch, words)):
        return "codes"
    if any(map(_AMOUNT_WORDS.fullmatch, words)):
        return "amounts"
    if not whole or len(levels) > min(MOST_UNNAMED_CODES, rows / 2):
        return "likely_amounts"
    # Codes are counted from about 1, or are far apart. Ages and years are a long run that starts higher.
    run = len(levels) > 20 and levels[0] > FEW_VALUES and np.median(np.diff(levels)) == 1
    round_sums = not (levels % 100).any()
    return "likely_amounts" if run or round_sums else "codes"


def quantile_edges(values: Floats, bands: int, min_group: int) -> list[float]:
    """Edges that cut the values into bands of about equal size, rounded so that none reveals one row's value."""
    crowd = Crowd.of(values, min_group)
    lowest, second = crowd.values[:2]
    cuts = np.quantile(values[np.isfinite(values)], np.arange(1, bands) / bands, method="higher")
    # A cut at the smallest value would leave nothing below it.
    cuts = np.maximum(cuts, second)
    decimals = places(np.diff(np.unique([lowest, *cuts])).min(), 2)
    return sorted({round(crowd.within(cut), decimals) for cut in cuts})


def band_names(edges: list[float]) -> list[str]:
    texts = [label_text(edge) for edge in edges]
    return [f"under {texts[0]}", *(f"{a} to under {b}" for a, b in pairwise(texts)), f"{texts[-1]} and over"]
