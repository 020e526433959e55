"""A model that is ready to explain rows, and checks every answer against the model's own output."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit.api import arguments
from audit.arrays import Floats, Ints
from audit.errors import InputError
from audit.explainers.attribution import Attributor, Explained, classes_to_explain, explain_rows
from audit.explainers.fidelity import Called, spot_check
from audit.models.model import Model
from audit.models.sharing import FEW_ROWS, sharing
from audit.results.base import Unsteady
from audit.results.integrity import UNSTEADY, Reconciliation

# Takes the model and the rows to explain. Gives the method, and whether it would serve any other rows too.
Choosing = Callable[[Model, pd.DataFrame], tuple[Attributor, bool]]


class Answer(NamedTuple):
    explained: Explained
    method: Attributor
    classes: Ints
    data: pd.DataFrame  # the players' values
    class_names: Mapping[str, str] = {}  # what a config calls the classes


@dataclass
class Answerer:
    """Explains rows in the quickest of three ways whose values prove to add up to the model's own output."""

    model: Model
    choose: Choosing
    _method: Attributor | None = None  # kept once one is found that serves any rows
    _tolerance: float = np.inf  # the strictest that the fuller check has set for any small table

    def explain(self, X: pd.DataFrame, fixed_class: int | None) -> Answer:
        # First, for a few rows: call the model once, and rely on what earlier rows have shown.
        if len(X) <= FEW_ROWS:
            with sharing():
                if answer := self._quickly(X, fixed_class):
                    return answer
        model, classes = self.model, classes_to_explain(self.model, X, fixed_class)
        # Then: compare the trees or terms, as they were read, with the model on a sample of the rows.
        if model.route.rebuilds and (called := spot_check(model, X)):
            answer = self._answer(model, called, classes)
            if answer.explained.reconcile().holds:
                if len(X) <= FEW_ROWS:
                    self._tolerance = min(self._tolerance, called.tolerance)
                return answer
        # Last: compare them on every row, and fall back to the model's predictions if they disagree.
        model, called = arguments.proven(model, X)
        answer = self._answer(model, called, classes)
        require_additive(answer.explained.reconcile(), model.unsteady)
        return answer

    def _quickly(self, X: pd.DataFrame, fixed_class: int | None) -> Answer | None:
        """Calls the model once, for the output that the values must add up to. None if anything is in doubt.

        Earlier rows have shown how precise that output is, and that the prediction follows from it.
        """
        model, method = self.model, self._method
        if not (method and method.model is model and self._tolerance < np.inf):
            return None
        if model.map and model.map.inferred:  # someone's own class may treat any row in its own way
            return None
        output = model.output(X)
        classes = classes_to_explain(model, X, fixed_class, self._clear_winners(output))
        prediction = model.inverse_link(output) if model.inverse_link else output
        answer = self._answer(model, Called(X, prediction, output, self._tolerance, None), classes)
        return answer if (np.abs(answer.explained.residual) <= self._tolerance).all() else None

    def _clear_winners(self, output: Floats) -> Ints | None:
        """Each row's predicted class, read off a multiclass model's output to save calling it. None if any is close."""
        if self.model.task != "multiclass" or self.model.map:
            return None
        second, first = np.sort(output, axis=1)[:, -2:].T
        return output.argmax(axis=1) if (first - second > self._tolerance).all() else None

    def _answer(self, model: Model, called: Called, classes: Ints) -> Answer:
        method = self._method if model is self.model else None
        if method is None:
            method, lasting = self.choose(model, called.X)
            if lasting and model is self.model:
                self._method = method
        explained = explain_rows(method.explainer, method.model, called, classes)
        return Answer(explained, method, classes, method.model.player_values(called.X))


def require_additive(found: Reconciliation, unsteady: Unsteady | None = None) -> None:
    """Raises if the contributions don't add up. An audit would show a failed check, but there is none here."""
    if unsteady and not found.holds:
        raise InputError(f"{UNSTEADY[unsteady]} So no contributions add up to its output.")
    if not found.holds:
        raise ArithmeticError(f"The contributions don't add up to the model's own output: {found}")
