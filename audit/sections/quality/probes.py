"""What a code, a blank or an outlier does to its rows' scores, found by scoring them again without it."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.errors import InputError
from audit.explainers.what_if import replaced
from audit.sections.dependence.grids import donors_for
from audit.sections.subject import ModelSubject
from audit.stats.policy import class_scores
from audit.stats.sampling import sample, take

_MOST_ROWS = 200
# A probe's cost grows with the number of features, so the more there are, the fewer are probed.
_MOST_PROBES_TIMES_FEATURES = 500_000
_FEWEST_PROBED = 50  # features, for each kind of probe
_DONORS = 4  # for each row
_ALONGSIDE = 0.9  # of a blank's rows, which are blank in another feature too
# The two points in the gap, as shares of the way to the code. Trees split at the start of the gap or half way
# across it, so they have no slope between these.
_INTO_GAP = np.array([1 / 8, 1 / 4])
_ROUNDING = 1e-6  # of the scores' standard deviation


class Probes:
    """Each answer is in standard deviations of the score, and so the same for any kind of model."""

    def __init__(self, subject: ModelSubject) -> None:
        self.model, self.seed, self.test = subject.model, subject.config.seed, subject.test
        self.X = subject.test.data.X
        self.deviation = float(np.max(np.std(subject.test.scores, axis=0))) or np.inf

    def affordable(self, candidates: Mapping[str, Bools]) -> set[str]:
        """The features to probe, given each one's rows: all, or those whose rows' scores stand out most.

        Features that the model's trees never split on come last, and heavier use breaks a tie.
        """
        most = max(_FEWEST_PROBED, _MOST_PROBES_TIMES_FEATURES // self.X.shape[1])
        if len(candidates) <= most:
            return set(candidates)
        scores = self.test.scores.reshape(len(self.X), -1)
        centred, impurity = scores - scores.mean(axis=0), self.model.impurity
        uses = {} if impurity is None else dict(zip(self.model.players, impurity, strict=False))

        def strength(name: str) -> tuple[bool, float, float]:
            rows, use = candidates[name], uses.get(name, 1.0)
            error = np.sqrt(max(rows.sum() * (1 - rows.mean()), 1))
            return use > 0, float(np.abs(centred[rows].sum(axis=0)).max() / error), use

        return set(sorted(candidates, key=strength, reverse=True)[:most])

    def as_amount(self, feature: str, code: float, nearest: float) -> float | None:
        """How far the code moves scores, if the model takes it as an amount. None if it doesn't.

        The code's rows are scored at the `nearest` real value, at two points in the gap, and at the code. A model that
        takes the code as an amount has a slope in the gap, which runs on to the code.
        """
        rows = self._some(self.X[feature].to_numpy() == code)
        between = nearest + _INTO_GAP * (code - nearest)
        if not (code % 1 or nearest % 1) and abs(code - nearest) >= 1 / _INTO_GAP[0]:
            between = between.round()
        try:
            start, near, further, whole = self._at(rows, feature, np.array([nearest, *between, code]))
        except (InputError, ValueError):  # a model that refuses the values in the gap has no slope there
            return None
        step, rest = further - near, whole - further
        slopes = (np.abs(step) > _ROUNDING) & (step * rest >= 0)
        return float(np.abs(whole - start).max(axis=1).mean()) if slopes.any(axis=1).mean() > 0.5 else None

    def of_blank(self, feature: str, label: str | None) -> float:
        """How far being blank raises the score. Features that are blank alongside are filled in too."""
        blank = self.X[feature].isna().to_numpy()
        rows = self._some(blank)
        group = np.flatnonzero(take(self.X, rows).isna().mean().to_numpy() >= _ALONGSIDE).tolist()
        donors = take(self.X, self._some(~blank))
        picks = np.random.default_rng(self.seed).integers(len(donors), size=(_DONORS, len(rows)))
        gaps = self._own(rows) - self._scores(rows, group, donors, picks)
        return float(gaps[..., 0 if label is None else self.test.policy.classes.index(label)].mean())

    def of_size(self, feature: str, far: Bools, usual: float) -> float:
        """How far the scores move, on average, when the far values are cut down to the usual size."""
        rows = self._some(far)
        values = np.clip(self.X[feature].to_numpy()[rows], -usual, usual)
        (capped,) = self._at(rows, feature, values, np.arange(len(rows))[None])
        return float(np.abs(self._own(rows) - capped).max(axis=1).mean())

    def _some(self, chosen: Bools) -> Ints:
        rows = np.flatnonzero(chosen)
        return rows[sample(len(rows), _MOST_ROWS, self.seed)]

    def _own(self, rows: Ints) -> Floats:
        return self.test.scores[rows].reshape(len(rows), -1) / self.deviation

    def _at(self, rows: Ints, feature: str, values: Floats, picks: Ints | None = None) -> Floats:
        donors = donors_for(self.X, {feature: values})
        return self._scores(rows, [self.model.names.index(feature)], donors, picks)

    def _scores(self, rows: Ints, group: Sequence[int], donors: pd.DataFrame, picks: Ints | None) -> Floats:
        """(replacements, rows, scores)."""
        (predictions,) = replaced(self.model, take(self.X, rows), [group], donors, picks)
        scores = class_scores(predictions, self.test.policy)
        return scores.reshape(*predictions.shape[:2], -1) / self.deviation
