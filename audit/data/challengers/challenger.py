"""A challenger's scores, turned to mean what the audited scores mean."""

from dataclasses import dataclass, replace

import numpy as np

from audit.arrays import Bools
from audit.config.schema import ChallengerConfig, Config, ModelConfig, ScoreKind
from audit.data.dataset import Dataset
from audit.data.exposure import Totals
from audit.data.scored import Scored
from audit.data.stored_scores import kind_of_scores, stored_scores
from audit.errors import InputError
from audit.results.origin import ChallengerSource
from audit.stats.policy import Policy
from audit.stats.ties import reaches, settled


@dataclass(frozen=True)
class Challenger:
    name: str
    source: ChallengerSource
    # Of all the audited rows, with their labels. A higher score always makes the audited positive class more
    # likely, and a row without a score has NaN.
    scored: Scored
    # With a cut-off of its own: the rows that it puts on the side of the higher `scored.order`.
    above_cut_off: Bools | None = None
    libraries: tuple[str, ...] = ()

    @property
    def covered(self) -> Bools:
        """Whether each row has a score."""
        scores = self.scored.scores
        return np.asarray(~np.isnan(scores.reshape(len(scores), -1)[:, 0]))


def challengers_kind(
    settings: ChallengerConfig, config: Config, policy: Policy, rows: Dataset
) -> ScoreKind | None:
    """As `kind_of_scores`. Counts that were taken for rates would be multiplied by the exposure again, and lose."""
    own = config.model_copy(update={"model": ModelConfig(scores=settings.scores)})
    try:
        kind = kind_of_scores(own, policy, [rows])
    except InputError as error:
        raise InputError(*(text.replace("this key", "model.scores") for text in error.problems)) from None
    if settings.scores or rows.y is None or rows.exposure is None or policy.predicts != "mean":
        return kind
    if Totals(stored_scores(rows), rows.X, rows.y, rows.exposure, rows.weight).shows() == "outcomes":
        raise InputError(
            "Its scores add up to the outcomes as they stand, without the exposure. If they are counts, set "
            "model.scores to counts; if they are per unit of exposure, set it to rates."
        )
    return kind


def turned(
    name: str, source: ChallengerSource, own: Scored, settings: ChallengerConfig, audited: Scored
) -> Challenger:
    """`own` has the challenger's scores under its own policy, with the classes in the audited order."""
    policy, scores, second = own.policy, own.scores, own.second
    reverse = policy.falling != (policy.positive != audited.policy.positive)
    cut_scores, cut_off, backwards = settled(scores), policy.threshold, reverse
    if policy.points and own.points is not None:
        cut_scores, cut_off, backwards = own.points, policy.points.cut_off, reverse != policy.points.falling
    if settings.adverse:
        _check_adverse(high_is_adverse=(settings.adverse == "high") != backwards, audited=audited)
    above = None if cut_off is None else reaches(cut_scores, cut_off) != backwards
    if reverse:
        scores, second = (settled(1 - scores), scores) if policy.probabilistic else (-scores, None)
    common = replace(
        audited.policy, probabilistic=policy.probabilistic, falling=False, decides=False, points=None
    )
    return Challenger(name, source, Scored(audited.data, common, scores, None, second), above)


def _check_adverse(high_is_adverse: bool, audited: Scored) -> None:
    policy = audited.policy
    if policy.adverse is None:
        raise InputError("Its adverse end is stated, and the audited scores' isn't. State both, or neither.")
    if high_is_adverse != ((policy.adverse == "high") != policy.falling):
        raise InputError(
            "By model.adverse, it counts against the very outcome that the audited scores favour. "
            "Check that key, and which class its score is for."
        )
