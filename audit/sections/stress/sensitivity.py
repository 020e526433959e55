"""What happens when one feature moves five percentiles, or goes blank."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.data.scored import Scored, masses, weights
from audit.errors import InputError
from audit.explainers.what_if import replaced
from audit.sections.codes import special_codes
from audit.sections.stress.changing import amounts, predicted, with_columns
from audit.sections.stress.deciding import decisions_of
from audit.sections.stress.result import OUTERMOST, STEP, ChangeEffect, FeatureSensitivity, Sensitivity
from audit.sections.subject import ModelSubject
from audit.stats import intervals
from audit.stats.columns import is_number
from audit.stats.policy import class_scores, decisions
from audit.stats.sampling import take

_CHECKED_ROWS = 64
_AGREEMENT = 1e-5  # of the largest prediction: float32 libraries round by less


def sensitivity(subject: ModelSubject, features: list[str], rows: Ints) -> Sensitivity:
    responder, codes = Responder(subject, rows), subject.once(special_codes)
    X, ties = responder.X, np.random.default_rng(subject.config.seed).random(len(rows))
    ordered = [name for name in features if is_number(X[name])]

    def moved(step: float) -> dict[str, Floats]:
        return {name: shifted(X[name], codes.get(name, {}), responder.weight, ties, step) for name in ordered}

    found: dict[Literal["down", "up", "blank"], dict[str, ChangeEffect | None]] = {
        "down": responder.responses(moved(-STEP)),
        "up": responder.responses(moved(STEP)),
        "blank": responder.responses({name: np.full(len(X), np.nan) for name in features}, unproved=True),
    }
    entries = [
        FeatureSensitivity(
            feature=name,
            ordered=name in ordered,
            down=found["down"].get(name),
            up=found["up"].get(name),
            blank=found["blank"][name],
            refused=[change for change, each in found.items() if name in each and each[name] is None],
        )
        for name in features
    ]
    return Sensitivity(rows=len(rows), features=entries)


def shifted(
    column: pd.Series, codes: Mapping[float, Any], weight: Floats, ties: Floats, step: float
) -> Floats:
    """Each amount replaced by the one that lies `step` of the weight further along.

    Equal values are ranked by `ties`, so that a count moves for some of its rows rather than for none.
    Every new value occurs in the column, so whole numbers stay whole. Blanks and codes stay as they are.
    """
    values, real = column.to_numpy(np.float64, copy=True), np.flatnonzero(amounts(column, codes))
    order = real[np.lexsort((ties[real], values[real]))]
    if not len(order):
        return values
    ranked, reach = values[order], np.cumsum(weight[order])
    target = (reach - weight[order] / 2) / reach[-1] + step
    # Without this limit the top twentieth would all land on the column's one largest value.
    target = np.clip(target, OUTERMOST, 1 - OUTERMOST)
    found = ranked[np.searchsorted((reach / reach[-1]).round(12), target.round(12))]
    values[order] = np.maximum(ranked, found) if step > 0 else np.minimum(ranked, found)
    return values


class Responder:
    """Scores some of the audited rows again, with one column changed at a time."""

    def __init__(self, subject: ModelSubject, rows: Ints) -> None:
        self.model, self.test, self.rows = subject.model, subject.test, rows
        test = subject.test
        self.X = take(test.data.X, rows)
        self.weight, self.mass = weights(test.data)[rows], masses(test.data)[rows]
        self.decided = decisions_of(test)
        # A classifier can have a cut-off of its own, which only its predict knows. One in points is no score.
        self.follows_scores = test.decided is None or (
            test.policy.points_cut_off is None
            and np.array_equal(test.decided, decisions(test.scores, test.policy))
        )

    def responses(self, columns: Mapping[str, Any], unproved: bool = False) -> dict[str, ChangeEffect | None]:
        """None for a column whose values the model refuses.

        `unproved` values are unlike those on which the audit's copy of the model was checked.
        """
        own, head = {}, self.X.iloc[:_CHECKED_ROWS]
        for name, values in columns.items() if unproved else ():
            with suppress(InputError):
                own[name] = self.model.predict(with_columns(head, {name: values[:_CHECKED_ROWS]}))
        taken = {name: values for name, values in columns.items() if name in own or not unproved}
        quick, found = self._by_kernels(taken), dict[str, ChangeEffect | None].fromkeys(columns)
        for name, values in taken.items():
            rows, prediction = with_columns(self.X, {name: values}), quick.get(name)
            with suppress(InputError):
                if prediction is None or not _agrees(prediction, own.get(name)):
                    prediction = predicted(self.model, rows)
                found[name] = self._response(name, rows, prediction)
        return found

    def _by_kernels(self, columns: Mapping[str, Any]) -> dict[str, Floats]:
        """Empty if the model has none, or its steps refuse all the changes at once."""
        if not (columns and self.model.route.rebuilds):
            return {}
        groups, own_row = [[self.model.names.index(name)] for name in columns], np.arange(len(self.X))[None]
        try:
            found = replaced(self.model, self.X, groups, with_columns(self.X, columns), own_row)
            return {name: each[0] for name, each in zip(columns, found, strict=True)}
        except (InputError, ValueError):
            return {}

    def _response(self, name: str, rows: pd.DataFrame, prediction: Floats) -> ChangeEffect:
        data, policy = self.test.data, self.test.policy
        # A row whose value stays has no change, however the kernels round.
        touched = (rows[name].ne(self.X[name]) & self.X[name].notna()).to_numpy()
        scores = class_scores(prediction, policy)
        moved = np.abs(scores - self.test.scores[self.rows]).reshape(len(rows), -1).max(axis=1)
        size = intervals.positive_mean(moved * touched, self.mass).estimate
        if self.decided is None:
            return ChangeEffect(score_change=size)
        now: Ints | None
        if not self.follows_scores and self.model.decide:
            now = self.model.decide(rows)
        else:
            now = decisions_of(
                Scored(data, policy, scores, decisions(scores, policy) if policy.classes else None)
            )
        changed = intervals.share((now != self.decided[self.rows]) & touched, self.weight).estimate
        return ChangeEffect(changed_decisions=changed, score_change=size)


def _agrees(prediction: Floats, own: Floats | None) -> bool:
    """Whether the kernels' predictions are finite, and start as the model's own do."""
    if not np.isfinite(prediction).all():
        return False
    return own is None or bool(np.abs(prediction[: len(own)] - own).max() <= _AGREEMENT * np.abs(own).max())
