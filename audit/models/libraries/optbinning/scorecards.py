"""optbinning's Scorecard: a linear model of each selected variable's weight of evidence, and a table of points."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.models.libraries.family import Family, Input, LinearFamily, Term, descends_from, not_fitted
from audit.models.libraries.registry import Families
from audit.models.routes.route import Points
from audit.models.steps import category


class BinningStep(Family):
    """A BinningProcess at the start of a pipeline, which keeps the model's names in a place of its own."""

    def names(self) -> list[str]:
        return [str(name) for name in self.estimator.variable_names]


class CalledScorecard(Family):
    """A scorecard whose estimator can't be read."""

    library = "optbinning"
    picks_by_name = True

    def __init__(self, estimator: Any, inner: Family) -> None:
        super().__init__(estimator)
        self.inner, self.binning = inner, estimator.binning_process_
        self.variables = list(self.binning.variable_names)
        self.selected = [int(at) for at in self.binning.get_support(indices=True)]
        self.classes = getattr(estimator.estimator_, "classes_", None)
        self.says_regression, self.meaning = inner.says_regression, inner.meaning

    def names(self) -> list[str]:
        return [str(name) for name in self.variables]

    def inputs(self, width: int) -> Sequence[Input]:
        return [
            _input(self.binning.get_binned_variable(name))
            if at in self.selected
            else Input("unknown", read=False)
            for at, name in enumerate(self.variables)
        ]

    def interface(self) -> Any:
        # It has all three methods, whichever of them its estimator has, and it doesn't list its classes.
        names = [
            name
            for name in ("predict", "predict_proba", "decision_function")
            if hasattr(self.inner.estimator, name)
        ]
        return SimpleNamespace(
            classes_=self.classes, **{name: getattr(self.estimator, name) for name in names}
        )


class LinearScorecard(CalledScorecard, LinearFamily):
    binned = True
    inner: LinearFamily

    def __init__(self, estimator: Any, inner: LinearFamily) -> None:
        super().__init__(estimator, inner)
        self.link = inner.link
        # What fit was told to give special codes and blanks. Nothing public has it.
        self.metrics = {
            "metric_special": estimator._metric_special,
            "metric_missing": estimator._metric_missing,
        }

    def weights(self) -> tuple[Floats, Floats]:
        return self.inner.weights()

    def values(self, X: Any) -> Floats:
        return self.binning.transform(X[self.variables], **self.metrics).to_numpy(np.float64)

    def column_names(self) -> list[str]:
        return [term.name for term in self.terms()]

    def terms(self) -> list[Term]:
        return [Term(str(self.variables[at]), (at,), (column,)) for column, at in enumerate(self.selected)]

    def raw(self, X: Any) -> Any:
        return (
            self.estimator.decision_function(X)
            if hasattr(self.inner.estimator, "decision_function")
            else super().raw(X)
        )

    def points(self) -> Points | None:
        card = self.estimator
        if card.scaling_method is None or not self._can_score():
            return None
        table = card.table()
        by_bin = [table["Points"][table["Variable"] == name].to_numpy(float) for name in self.column_names()]

        def of(X: Any) -> Floats:
            # This is the look-up that its `score` makes, in which an unseen level has the points of a blank.
            bins = self.binning.transform(X[self.variables], "indices", "empirical", "empirical").to_numpy()
            points = np.zeros((len(X), len(self.variables)))
            for column, at in enumerate(self.selected):
                points[:, at] = by_bin[column][bins[:, column]]
            return points

        return Points(of, float(np.sum(card.intercept_)), 1 if card.reverse_scorecard else -1)

    def _can_score(self) -> bool:
        """Some of the binning's settings make the library's own `score` fail on any row."""
        try:
            self.estimator.score(pd.DataFrame(np.nan, [0], self.variables))
        except (IndexError, TypeError, ValueError):
            return False
        return True


def _input(binned: Any) -> Input:
    if getattr(binned, "dtype", "numerical") == "numerical":
        return Input()
    codes = binned.special_codes
    groups = [
        *binned.splits,
        *(codes.values() if isinstance(codes, dict) else [] if codes is None else [codes]),
    ]
    levels = [level for group in groups for level in (group if np.ndim(group) else [group])]
    return category(np.array(list(dict.fromkeys(levels)), object))


def family(estimator: Any, kind: str) -> Family | None:
    if descends_from(estimator, "BinningProcess"):
        return BinningStep(estimator)
    if not descends_from(estimator, "Scorecard"):
        return None
    if estimator.estimator_ is None:
        raise not_fitted(estimator)
    inner = Families().of(estimator.estimator_)
    if isinstance(inner, LinearFamily) and inner.terms() is None:
        return LinearScorecard(estimator, inner)
    return CalledScorecard(estimator, inner)
