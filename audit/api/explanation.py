"""Every row's contributions, for scripts and notebooks. They come from the same code as an audit's."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from audit.api.answering import Answer
from audit.api.html import table_html
from audit.results.base import Units

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Explanation:
    """What `audit.explain` returns. For each row, base + the sum of its values = output + residual.

    Attributes
    ----------
    values : DataFrame
        The contributions, rows by features, with the index of `X`. Features that the model's steps derive from
        several inputs come last.
    base : Series
        The output before any feature contributes.
    output : Series
        The model's own output, in `units`.
    residual : Series
        What rounding leaves over.
    classes : Series or None
        The class that each row is explained for. None for a regression.
    units : str
        "value", "probability", "log_odds", "log" or "margin"; or, for a model that holds others, the units of
        their score, such as "uncalibrated_log_odds".
    kind : str
        "lorax", or how the SHAP values were computed: "path_dependent", "interventional", "linear",
        "additive", "library", "enumerated" or "estimated".
    data : DataFrame
        The features' values in each row.
    error : DataFrame or None
        The standard errors of `values`, where `kind` is "estimated". They cover the sampling within the
        background, and not the choice of background.
    class_names : dict
        What the report calls each class, if the explainer was made from a config. `plot` uses these names.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = LinearRegression().fit(X, y)
    >>> e = audit.explain(model, X)
    >>> e.values.shape, e.units, e.kind
    ((442, 10), 'value', 'linear')
    """

    values: pd.DataFrame
    base: pd.Series
    output: pd.Series
    residual: pd.Series
    classes: pd.Series | None
    units: Units
    kind: str
    data: pd.DataFrame
    error: pd.DataFrame | None = None
    class_names: dict[str, str] = field(default_factory=dict)

    def _repr_html_(self) -> str:
        about = pd.concat([self.classes, self.output, self.base], axis=1)
        method = "Lorax contributions" if self.kind == "lorax" else "SHAP values"
        return table_html(
            f"{method}; units: {self.units.replace('_', '-')}", pd.concat([about, self.values], axis=1)
        )

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draws a swarm of the leading features' contributions or, for a single row, a waterfall.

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
        >>> figure = audit.explain(model, X).plot()
        >>> title = figure.axes[0].set_title("My own title")
        """
        from audit.api.plots import plot_explanation

        return plot_explanation(self, ax)

    def to_shap(self) -> Any:
        """Converts the result for the `shap` library's plots.

        Returns
        -------
        shap.Explanation
            A copy of the values, bases and data.

        Examples
        --------
        >>> import audit
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.linear_model import LinearRegression
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = LinearRegression().fit(X, y)
        >>> audit.explain(model, X).to_shap().shape
        (442, 10)
        """
        import shap

        return shap.Explanation(
            self.values.to_numpy(copy=True),
            self.base.to_numpy(copy=True),
            self.data.to_numpy(copy=True),
            feature_names=list(self.values.columns),
        )


@lru_cache(maxsize=32)
def _labels(classes: tuple[str, ...]) -> Any:
    """In pandas' own type for text, which is slow to make for each row."""
    return pd.Series(np.array(classes)).array


def explanation(answer: Answer, index: pd.Index) -> Explanation:
    explained, (_, kind, model) = answer.explained, answer.method
    players = answer.data.columns
    labels = _labels(model.classes).take(answer.classes) if model.classes else None
    return Explanation(
        values=pd.DataFrame(explained.values, index, players, copy=False),
        base=pd.Series(explained.base, index, name="base", copy=False),
        output=pd.Series(explained.output, index, name="output", copy=False),
        residual=pd.Series(explained.residual, index, name="residual", copy=False),
        classes=labels if labels is None else pd.Series(labels, index, name="class", copy=False),
        units=model.units,
        kind=kind,
        data=answer.data.set_axis(index),
        error=None if explained.error is None else pd.DataFrame(explained.error, index, players),
        class_names=dict(answer.class_names),
    )
