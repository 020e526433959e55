"""Partial dependence, for scripts and notebooks. It runs the same code as an audit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from audit.api import arguments
from audit.arrays import Floats
from audit.data.date_features import date_features
from audit.data.names import locate
from audit.errors import InputError, suggest
from audit.models.model import Model
from audit.results.base import Task
from audit.sections.dependence.grids import Grid, make_grid
from audit.sections.dependence.sweep import ice_curves, pair_predictions

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class PartialDependence:
    """One feature's curves, from `audit.partial_dependence`.

    For a multiclass model, `average` and `ice` have one more axis in front, for the classes.

    Attributes
    ----------
    grid : ndarray
        The values that the feature was set to. If it has missing values, the last point is NaN.
    average : ndarray
        The mean prediction at each point.
    ice : ndarray
        Each row's own curve (its individual conditional expectation), rows by points.
    feature : str
        The feature's name.
    classes : sequence of str
        The model's classes. Empty for a regression.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = LinearRegression().fit(X, y)
    >>> curves = audit.partial_dependence(model, X, "sex")["sex"]
    >>> curves.grid.shape, curves.ice.shape
    ((2,), (442, 2))
    """

    grid: Any
    average: Floats
    ice: Floats
    feature: str = ""
    classes: Sequence[str] = ()

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draws the average over up to 30 rows' own curves.

        For a multiclass model, it draws the averages of the classes that move most.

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
        >>> from sklearn.linear_model import LinearRegression
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = LinearRegression().fit(X, y)
        >>> figure = audit.partial_dependence(model, X, "bmi")["bmi"].plot()
        >>> title = figure.axes[0].set_title("My own title")
        """
        from audit.api.plots import plot_dependence

        return plot_dependence(self, ax)


@dataclass(frozen=True)
class TwoWayDependence:
    """A pair's grid of average predictions, from `audit.partial_dependence`.

    For a multiclass model, `average` has one more axis in front, for the classes.

    Attributes
    ----------
    grids : tuple of ndarray
        The values that each feature was set to. If it has missing values, its last point is NaN.
    average : ndarray
        The mean prediction, with the first feature's points down and the second's across.
    features : tuple of str
        The features' names.
    classes : sequence of str
        The model's classes. Empty for a regression.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = LinearRegression().fit(X, y)
    >>> audit.partial_dependence(model, X, [("sex", "bmi")])["sex", "bmi"].average.shape
    (2, 50)
    """

    grids: tuple[Any, Any]
    average: Floats
    features: tuple[str, str]
    classes: Sequence[str] = ()

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draws the averages as shaded cells; for a multiclass model, those of the class that moves most.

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
        >>> from sklearn.linear_model import LinearRegression
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = LinearRegression().fit(X, y)
        >>> figure = audit.partial_dependence(model, X, [("age", "bmi")], 10)["age", "bmi"].plot()
        """
        from audit.api.plots import plot_two_way

        return plot_two_way(self, ax)


def partial_dependence(
    model: Any,
    X: Any,
    features: str | int | Sequence[str | int | tuple[str | int, str | int]],
    grid: int = 50,
    *,
    sample_weight: Any = None,
    task: Task | None = None,
    classes: Sequence[Any] | None = None,
) -> dict[Any, Any]:
    """Predicts every row with one feature, or two, set to each value of a grid, and averages the predictions.

    For a binary model, the prediction is the score of its second class.

    Parameters
    ----------
    model : estimator
        A fitted model or pipeline.
    X : DataFrame, array or sparse matrix
        The rows. Columns are matched by name, or taken in order if the model stores no names.
    features : str, int or a sequence of them
        Names or positions. Each feature gets its own curves. A pair in the sequence, as in
        `[("age", "income")]`, gets a grid of both features' values.
    grid : int, default 50
        The most values to try for each feature, besides a missing one.
    sample_weight : array-like, optional
        Each row's weight in the average.
    task : {"regression", "binary", "multiclass"}, optional
        What the model predicts, if it doesn't say so itself. The same as `model.task` in a config.
    classes : sequence, optional
        The labels of a classifier that doesn't list them, in the order of its scores.

    Returns
    -------
    dict
        The keys are the `features` as they were given. A feature has a PartialDependence, and a pair a
        TwoWayDependence.

    Raises
    ------
    InputError
        If the model, the rows or an argument can't be used.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = LinearRegression().fit(X, y)
    >>> curve = audit.partial_dependence(model, X, ["bmi", "age"])["bmi"].average
    >>> bool(curve[-1] > curve[0])
    True
    """
    size = arguments.require_count("grid", grid, 2)
    adapted, rows = arguments.aligned(model, X, task=task, classes=classes)
    adapted, called = arguments.proven(arguments.examined(adapted, rows), rows)
    weight = arguments.weights(sample_weight, len(called.X))
    asked = [features] if isinstance(features, str | int | np.integer) else list(features)
    keys = [tuple(each) if isinstance(each, list) else each for each in asked]
    names = {key: _feature_names(adapted, key) for key in keys}
    dates = date_features(adapted, called.X)
    grids = {
        name: make_grid(called.X[name], size, dated=name in dates) for one in names.values() for name in one
    }
    found: dict[tuple[str, ...], Any] = {}
    singles = {one[0]: grids[one[0]] for one in names.values() if len(one) == 1}
    for name, predictions in zip(singles, ice_curves(adapted, called.X, singles), strict=True):
        ice = predictions.T if adapted.task == "multiclass" else predictions[..., 0].T
        average = np.average(ice, axis=-2, weights=weight)
        found[name,] = PartialDependence(grids[name].points, average, ice, name, adapted.classes)
    for pair in set(names.values()) - set(found):
        found[pair] = _two_way(adapted, called.X, {name: grids[name] for name in pair}, weight)
    return {key: found[one] for key, one in names.items()}


def _two_way(
    model: Model, X: pd.DataFrame, grids: dict[str, Grid], weight: Floats | None
) -> TwoWayDependence:
    (first, down), (second, across) = grids.items()
    means = [np.average(batch, axis=1, weights=weight) for batch in pair_predictions(model, X, grids)]
    by_output = np.concatenate(means).T.reshape(model.outputs, len(down.points), len(across.points))
    average = by_output if model.task == "multiclass" else by_output[0]
    return TwoWayDependence((down.points, across.points), average, (first, second), model.classes)


def _feature_names(model: Model, asked: Any) -> tuple[str, ...]:
    if not isinstance(asked, tuple):
        return (_feature_name(model, asked),)
    names = tuple(_feature_name(model, feature) for feature in asked)
    if len(names) != 2 or names[0] == names[1]:
        raise InputError(f"{asked!r} isn't a pair. Give two different features, or one without brackets.")
    return names


def _feature_name(model: Model, feature: Any) -> str:
    if isinstance(feature, str | int | np.integer) and str(feature) in model.names:
        return str(feature)
    if isinstance(feature, int | np.integer) and 0 <= feature < len(model.names):
        return model.names[feature]
    if len(found := locate([str(feature)], model.names)[str(feature)]) == 1:
        return model.names[found[0]]
    raise InputError(f"The model has no feature {feature!r}.{suggest(str(feature), model.names)}")
