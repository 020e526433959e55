"""What Lorax and SHAP share: choosing the class, and setting the sum beside the model's own output."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.explainers.agnostic import Estimator
from audit.explainers.fidelity import Called, as_seen_by, finite
from audit.models.model import Model
from audit.models.routes.route import Explainer
from audit.results.attribution import Attribution
from audit.results.inputs import Patterns
from audit.results.integrity import Reconciliation
from audit.stats.classes import for_class
from audit.stats.sampling import take


class Attributor(NamedTuple):
    """A method that is ready to explain any rows."""

    explainer: Explainer
    kind: str  # "lorax", or the kind of SHAP values
    model: Model  # as the method sees it


@dataclass(frozen=True)
class Explained:
    """One entry a row, each for that row's class."""

    values: Floats  # (rows, players)
    base: Floats
    output: Floats
    prediction: Floats
    link_residual: Floats | None
    tolerance: float
    link_tolerance: float | None
    # Where the values are estimates: their standard errors, and those of the groups' sums.
    error: Floats | None = None
    group_error: Floats | None = None

    @property
    def residual(self) -> Floats:
        return self.base + self.values.sum(axis=1) - self.output

    def reconcile(self) -> Reconciliation:
        residual = self.residual
        worst = int(np.argmax(np.abs(residual)))  # NaN comes first
        return Reconciliation(
            rows=len(residual),
            base=finite(self.base[worst]),
            total=finite(self.values[worst].sum()),
            output=finite(self.output[worst]),
            residual=finite(residual[worst]),
            tolerance=self.tolerance,
            link_residual=None if self.link_residual is None else finite(np.abs(self.link_residual).max()),
            link_tolerance=self.link_tolerance,
        )

    def attribution(
        self, row: int, names: Sequence[str], groups: Mapping[str, Sequence[int]]
    ) -> Attribution | None:
        """None if a figure isn't finite, which the reconciliation reports as a failure."""
        values = self.values[row]
        residual = self.base[row] + values.sum() - self.output[row]
        if not np.isfinite(residual):
            return None
        return Attribution(
            base=self.base[row],
            contributions=dict(zip(names, values.tolist(), strict=True)),
            groups=dict(zip(groups, by_group(values, groups).tolist(), strict=True)),
            residual=residual,
            errors=_named(names, self.error, row),
            group_errors=_named(groups, self.group_error, row),
        )


def _named(names: Iterable[str], figures: Floats | None, row: int) -> dict[str, float]:
    return {} if figures is None else dict(zip(names, figures[row].tolist(), strict=True))


def explain_rows(
    explainer: Explainer,
    model: Model,
    called: Called,
    classes: Ints,
    groups: Mapping[str, Sequence[int]] | None = None,
) -> Explained:
    """`classes` has a position in the model's classes for each row; a regression ignores it.

    `groups` are those whose sums need standard errors, if the values are estimates.
    """
    called = as_seen_by(model, called)
    count = len(called.X)
    outputs = outputs_of(model, classes)
    values, base = np.empty((count, len(model.players))), np.empty(count)
    members, error, group_error = list((groups or {}).values()), None, None
    if isinstance(explainer, Estimator):
        error, group_error = np.empty_like(values), np.empty((count, len(members)))
    for output in np.unique(outputs).tolist():
        rows = np.flatnonzero(outputs == output)
        X = called.X if len(rows) == count else take(called.X, rows)
        if isinstance(explainer, Estimator):
            assert error is not None and group_error is not None
            values[rows], base[rows], error[rows], group_error[rows] = explainer.estimate(X, output, members)
        else:
            values[rows], base[rows] = explainer(X, output)
    own = (np.arange(count), outputs)
    link_residual = None
    if model.inverse_link:
        rebuilt = called.output.copy()
        rebuilt[own] = base + values.sum(axis=1)
        link_residual = model.inverse_link(rebuilt)[own] - called.prediction[own]
    values = for_class(values, model.task, classes)
    base = for_class(base, model.task, classes, total=model.class_total)
    output, prediction = for_classes(model, called, classes)
    return Explained(
        values=values,
        base=base,
        output=output,
        prediction=prediction,
        link_residual=link_residual,
        tolerance=called.tolerance,
        link_tolerance=called.link_tolerance,
        error=error,
        group_error=group_error,
    )


def outputs_of(model: Model, classes: Ints) -> Ints:
    return classes if model.task == "multiclass" else np.zeros_like(classes)


def for_classes(model: Model, called: Called, classes: Ints) -> tuple[Floats, Floats]:
    """Each row's output and prediction for its class."""
    own = (np.arange(len(classes)), outputs_of(model, classes))
    return (
        for_class(called.output[own], model.task, classes, total=model.class_total),
        for_class(called.prediction[own], model.task, classes, total=model.probabilistic),
    )


def classes_to_explain(model: Model, X: pd.DataFrame, fixed: int | None, decided: Ints | None = None) -> Ints:
    """The one class asked for, or else each row's predicted class."""
    if fixed is not None or model.decide is None:
        return np.full(len(X), fixed or 0)
    return model.decide(X) if decided is None else decided


def pattern_columns(patterns: Patterns, names: Sequence[str]) -> dict[str, list[int]]:
    position = {name: at for at, name in enumerate(names)}
    return {
        group: [position[name] for name in members] for group, members in patterns.members.items() if members
    }


def groups_in(model: Model, groups: Mapping[str, Sequence[int]]) -> dict[str, list[int]]:
    """The groups without any derived features that this view of the model lacks."""
    players = len(model.players)
    kept = {name: [at for at in members if at < players] for name, members in groups.items()}
    return {name: members for name, members in kept.items() if members}


def by_group(values: Floats, groups: Mapping[str, Sequence[int]]) -> Floats:
    """Sums over the last axis's members."""
    sums = np.empty((*values.shape[:-1], len(groups)))
    for at, members in enumerate(groups.values()):
        sums[..., at] = values[..., list(members)].sum(axis=-1)
    return sums


def why_no_lorax(model: Model) -> str:
    return f"Lorax needs a model's trees or linear terms. {model.why_opaque or ''}".strip()
