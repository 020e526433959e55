"""Each row's grade, from its score or from a column, as the report may show it."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.config.schema import Config
from audit.data.scored import Scored, measurable
from audit.sections.grades.scale import RatingScale
from audit.sections.privacy.cut_off import above_cut_off, clear_of_cut_off
from audit.sections.privacy.neighbours import ASIDE, segment_pools, shown_codes
from audit.sections.segments.grouping import group_column

# Such names have an order of their own: 7, 10.5, 4a, B or B2. Agency ratings don't, as AA comes before A.
_NUMBERED = re.compile(r"([A-Za-z]?)(\d+(?:\.\d+)?)?((?<=\d)[a-z])?")
_FOLLOWS_THE_SCORE = 0.8


@dataclass(frozen=True)
class Graded:
    names: list[str]  # from the lowest predicted outcome up
    codes: Ints  # each row's position in `names`, or ASIDE
    joined: Bools  # whether each grade holds other grades' rows too
    edge_moved: bool  # a few rows next to the model's cut-off are counted with the next grade


def graded(test: Scored, counted: Bools, config: Config) -> Graded:
    """A declared grade without rows stays on the scale. One with too few of the `counted` rows doesn't."""
    if scale := RatingScale.of(config, test.policy):
        names, own = scale.names, scale.grade_of(test)
    else:
        names, own = _from_column(test, config)
    pooled = shown_codes(own, counted, test.data, config, of_labels=True)
    codes = _away_from_cut_off(pooled, own, test, config)

    def sizes(grades: Ints) -> Ints:
        return np.bincount(grades[counted] + 1, minlength=len(names) + 1)[1:]

    kept, joined = sizes(codes) > 0, sizes(pooled) > sizes(own)
    if scale:
        kept |= (sizes(own) == 0) & (np.arange(len(names)) != scale.beyond)
    shown = [name for name, keep in zip(names, kept, strict=True) if keep]
    if config.grades and config.grades.column in config.report.redact:
        shown = [f"masked {at + 1} of {len(shown)}" for at in range(len(shown))]
    places = np.append(np.where(kept, np.cumsum(kept) - 1, ASIDE), ASIDE)
    return Graded(shown, places[codes], joined[kept], edge_moved=bool((codes != pooled).any()))


def _away_from_cut_off(pooled: Ints, own: Ints, test: Scored, config: Config) -> Ints:
    above = above_cut_off(test)
    if above is None or test.policy.why_unjudged:
        return pooled
    moved = clear_of_cut_off(pooled, above, measurable(test.data), config.report.min_group)
    # Grades that are also a segment's groups stay as that table has them, or the two could be subtracted.
    if (moved == pooled).all() or segment_pools(own, test.data, config, of_labels=True) is not None:
        return pooled
    return moved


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
