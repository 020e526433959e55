"""The rating scale that the config declares, and each score's grade on it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from audit.arrays import Floats, Ints
from audit.config.schema import Config
from audit.data.scored import Scored
from audit.stats.policy import Policy
from audit.stats.ties import settled


@dataclass(frozen=True)
class RatingScale:
    """Grades in the order of the outcome that they predict, lowest first.

    Scores above the highest cut-off have a grade of their own, so that none is put in a grade that excludes it.
    """

    names: list[str]
    cut_offs: Floats  # ascending, on the scale of `Scored.scores`, or in a scorecard's points
    falling: bool
    in_points: bool

    @classmethod
    def of(cls, config: Config, policy: Policy) -> Self | None:
        """None unless the config gives cut-offs. A grade that comes from a column doesn't follow from a score."""
        if not config.grades or not (highest := config.grades.highest):
            return None
        names = sorted(highest, key=highest.__getitem__)
        unit = 100 if config.model.scores == "percentages" else 1
        cut_offs = settled(np.array([highest[name] / unit for name in names]))
        names.append(f"(above {names[-1]})")
        card = policy.points if policy.points and policy.points.grades else None
        falling = card.falling if card else policy.falling
        return cls(names[::-1] if falling else names, cut_offs, falling, in_points=bool(card))

    @property
    def beyond(self) -> int:
        """The position of the grade for scores above every cut-off, which is usually empty."""
        return 0 if self.falling else len(self.cut_offs)

    def range_of(self, name: str) -> dict[str, float | None]:
        """A grade's two ends, as `Grade` names them."""
        at = (self.names[::-1] if self.falling else self.names).index(name)
        ends = [None, *self.cut_offs.tolist(), None]
        return {"above": ends[at], "highest": ends[at + 1]}

    def grade_of(self, rows: Scored) -> Ints:
        """Each row's position in `names`. A score that equals a cut-off has that cut-off's grade."""
        scores = rows.points if self.in_points else rows.scores
        assert scores is not None
        places = np.searchsorted(self.cut_offs, settled(scores))
        return len(self.cut_offs) - places if self.falling else places
