"""SHAP interaction values, for scripts and notebooks. They come from the same code as an audit's."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import psutil

from audit.api import arguments
from audit.api.html import table_html
from audit.arrays import Floats, Ints
from audit.data.align import align_frame
from audit.errors import InputError
from audit.explainers.attribution import classes_to_explain
from audit.explainers.interactions import effects, why_no_interactions
from audit.models.model import Model
from audit.models.routes.pair_terms import PairTerms
from audit.results.base import Task, Units

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class Interactions:
    """What `audit.interactions` returns.

    Attributes
    ----------
    values : ndarray
        Rows by features by features, laid out as `shap` does. Half of a pair's interaction is on each side of the
        diagonal, and the main effects are on it. Summing over the last axis gives the SHAP values.
    features : list of str
        The names along the last two axes: the model's features, and then any that its steps derive.
    pairs : Series
        The mean absolute value of each pair's whole interaction, strongest first. Its index has both names.
    main_effects : Series
        The mean absolute value of each feature's main effect.
    classes : Series or None
        The class that each row is explained for. None for a regression.
    units : str
        Those of the values, as in `audit.explain`.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = DecisionTreeRegressor(max_depth=2).fit(X, y)
    >>> i = audit.interactions(model, X)
    >>> i.values.shape, i.pairs.index[0]
    ((442, 10, 10), ('bmi', 's5'))
    """

    values: Floats
    features: list[str]
    pairs: pd.Series
    main_effects: pd.Series
    classes: pd.Series | None
    units: Units

    def _repr_html_(self) -> str:
        caption = f"Mean absolute SHAP interaction values; units: {self.units.replace('_', '-')}"
        return table_html(caption, self.pairs.to_frame())

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draws the strongest pairs as bars, under the largest main effect.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.figure.Figure
            The figure that holds the axes.

        Examples
        --------
        >>> import audit
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.tree import DecisionTreeRegressor
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = DecisionTreeRegressor(max_depth=4).fit(X, y)
        >>> figure = audit.interactions(model, X).plot()
        """
        from audit.api.plots import plot_interactions

        return plot_interactions(self, ax)


def interactions(
    model: Any,
    X: Any,
    background: Any = None,
    pred_class: Any = None,
    *,
    task: Task | None = None,
    classes: Sequence[Any] | None = None,
) -> Interactions:
    """Splits each row's SHAP values into main effects and the interactions of pairs.

    These are exact SHAP interaction values (Lundberg, Erion and Lee, arXiv:1802.03888). They are in the units in
    which the model adds up, such as log-odds, so a link or a calibrator makes no interaction.

    Parameters
    ----------
    model : estimator
        A fitted model or pipeline, made of trees or additive terms.
    X : DataFrame, array or sparse matrix
        The rows. Columns are matched by name, or taken in order if the model stores no names.
        One row can also be a Series or a dict.
    background : DataFrame or array, optional
        The rows that additive terms are compared with; by default, `X`. Trees always use the training counts
        that they store.
    pred_class : label, optional
        The class to explain. By default, a binary model's second class, or a multiclass model's predicted
        class for each row.
    task : {"regression", "binary", "multiclass"}, optional
        What the model predicts, if it doesn't say so itself. The same as `model.task` in a config.
    classes : sequence, optional
        The labels of a classifier that doesn't list them, in the order of its scores.

    Returns
    -------
    Interactions
        Its `values` are rows by features by features, and its `pairs` rank the pairs.

    Raises
    ------
    InputError
        If the model, the rows or an argument can't be used, or the values would take over half of the memory.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = DecisionTreeRegressor(max_depth=4).fit(X, y)
    >>> i = audit.interactions(model, X)
    >>> bool(abs(i.values.sum(axis=2) - audit.explain(model, X).values.to_numpy()).max() < 1e-9)
    True
    """
    adapted, rows = arguments.aligned(model, X, task=task, classes=classes)
    adapted = arguments.examined(adapted, rows)
    _require_room(len(rows), len(adapted.players))
    adapted, _ = arguments.proven(adapted, rows)
    terms = _terms(adapted, rows, background)
    positions = classes_to_explain(adapted, rows, arguments.chosen_class(adapted, pred_class))
    values, sizes = _laid_out(terms, adapted, rows, positions)
    names = pd.Index(adapted.players)
    first, second = np.triu_indices(len(names), 1)
    index = pd.MultiIndex([names, names], [first, second], names=["first", "second"])
    pairs = pd.Series(sizes[first, second], index, name="interaction")
    labels = None
    if adapted.classes:
        labels = pd.Series(
            np.array(adapted.classes)[positions], arguments.index_of(X, len(rows)), name="class"
        )
    return Interactions(
        values=values,
        features=adapted.players,
        pairs=pairs.sort_values(ascending=False, kind="stable"),
        main_effects=pd.Series(sizes.diagonal().copy(), names, name="main_effect"),
        classes=labels,
        units=adapted.units,
    )


def _terms(model: Model, X: pd.DataFrame, given: Any) -> PairTerms:
    background = None if given is None else align_frame(model, given, "background")[1]
    if background is None and not model.route.calls_only:
        background = arguments.default_background(model, X, seed=42)
    terms = model.route.interactions(background)
    if terms is None:
        raise InputError(
            f"{why_no_interactions(model)} audit.partial_dependence shows a pair for any model: "
            "give it [(first, second)]."
        )
    if given is not None and not model.route.needs_background:
        raise InputError("Trees' interaction values use their training counts. Leave background out.")
    return terms


def _laid_out(terms: PairTerms, model: Model, X: pd.DataFrame, classes: Ints) -> tuple[Floats, Floats]:
    """The values in `shap`'s layout, and a matrix of their mean sizes that is empty below its diagonal."""
    count, (first, second) = len(model.players), terms.pairs.T
    values, sizes = np.zeros((len(X), count, count)), np.zeros((count, count))
    for rows, found in effects(terms, model, X, classes):
        sizes[first, second] += np.abs(found).sum(axis=1) / len(X)
        halved = np.multiply(found.T, np.where(terms.alone, 1.0, 0.5), order="C")
        for cells in (first * count + second, second * count + first):
            values.reshape(len(X), -1)[rows[:, None], cells] = halved
    return values, sizes


def _require_room(rows: int, features: int) -> None:
    each, room = 8 * features**2, _memory() / 2
    if rows * each > room:
        raise InputError(
            f"The interaction values of {rows:,} rows and {features:,} features take {rows * each / 1e9:,.1f} GB, "
            f"over half of this machine's memory. Give at most {int(room // each):,} rows at a time."
        )


def _memory() -> float:
    """The machine's memory in bytes, or a container's limit, which psutil doesn't know."""
    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text(encoding="ascii")))
    return min(limits)
