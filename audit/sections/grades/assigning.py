"""Each row's grade, from its score or from a column, as the report may show it."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.config.schema import Config
from audit.data.scored import Scored
from audit.sections.grades.scale import RatingScale
from audit.sections.privacy.neighbours import ASIDE, shown_codes
from audit.sections.segments.grouping import group_column

# Such names have an order of their own: 7, 10.5, 4a, B or B2. Agency ratings don't, as AA comes before A.
_NUMBERED = re.compile(r"([A-Za-z]?)(\d+(?:\.\d+)?)?((?<=\d)[a-z])?")
_FOLLOWS_THE_SCORE = 0.8


@dataclass(frozen=True)
class Graded:
    names: list[str]  # from the lowest predicted outcome up
    codes: Ints  # each row's position in `names`, or ASIDE
    joined: Bools  # whether each grade holds other grades' rows too


def graded(test: Scored, counted: Bools, config: Config) -> Graded:
    """A declared grade without rows stays on the scale. One with too few of the `counted` rows doesn't."""
    if scale := RatingScale.of(config, test.policy):
        names, own = scale.names, scale.grade_of(test)
    else:
        names, own = _from_column(test, config)
    codes = shown_codes(own, counted, test.data, config, of_labels=True)
    before, after = (np.bincount(each[counted] + 1, minlength=len(names) + 1)[1:] for each in (own, codes))
    kept = after > 0
    if scale:
        kept |= (before == 0) & (np.arange(len(names)) != scale.beyond)
    names = [name for name, keep in zip(names, kept, strict=True) if keep]
    if config.grades and config.grades.column in config.report.redact:
        names = [f"masked {at + 1} of {len(names)}" for at in range(len(names))]
    places = np.append(np.where(kept, np.cumsum(kept) - 1, ASIDE), ASIDE)
    return Graded(names, places[codes], (after > before)[kept])


def _from_column(test: Scored, config: Config) -> tuple[list[str], Ints]:
    assert config.grades and test.data.segments is not None
    groups = group_column(test.data.segments[config.grades.column], [], config.report.min_group)
    names = [label.name for label in groups.labels if not label.blank]
    ranks = pd.Series(test.order).rank().to_numpy()
    mean_ranks = np.bincount(groups.codes, ranks) / groups.sizes
    order = _order(names, mean_ranks[: len(names)], groups.sizes[: len(names)])
    return [names[at] for at in order], np.append(np.argsort(order), ASIDE)[groups.codes]


def _order(names: list[str], mean_ranks: Floats, sizes: Ints) -> Ints:
    """By the names, if they have an order and the scores follow it; otherwise by the rows' mean rank in score.

    Outcomes play no part, or no grade could be found out of order.
    """
    by_score = np.argsort(mean_ranks, kind="stable")
    parts = [found.groups("") for name in names if (found := _NUMBERED.fullmatch(name))]
    if len(parts) < max(len(names), 3):
        return by_score
    keys = [(letter.upper(), float(number or 0), suffix) for letter, number, suffix in parts]
    by_name = np.array(sorted(range(len(names)), key=keys.__getitem__))
    moments = np.cov(np.argsort(by_name), np.argsort(by_score), aweights=sizes, ddof=0)
    agreement = moments[0, 1] / np.sqrt(moments[0, 0] * moments[1, 1])
    return by_score if abs(agreement) < _FOLLOWS_THE_SCORE else by_name if agreement > 0 else by_name[::-1]
