"""Every row's contributions, for scripts and notebooks. They come from the same code as an audit's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from audit.api import arguments
from audit.api.html import table_html
from audit.data.align import align_frame
from audit.errors import InputError
from audit.explainers.attribution import Explained, classes_to_explain, explain_rows, why_no_lorax
from audit.explainers.fidelity import spot_check
from audit.explainers.shapley import shap_explainer
from audit.models.model import Model
from audit.models.routes.route import Explainer
from audit.results.base import Task, Units, Unsteady
from audit.results.integrity import UNSTEADY
from audit.stats.sampling import draw_background

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DEFAULT_BACKGROUND = 100


@dataclass(frozen=True)
class Explanation:
    """What `audit.explain` returns. For each row, base + the sum of its values = output + residual.

    Attributes
    ----------
    values : DataFrame
        The contributions, rows by features, with the index of `X`.
    base : Series
        The output before any feature contributes.
    output : Series
        The model's own output, in `units`.
    residual : Series
        What rounding leaves over.
    classes : Series or None
        The class that each row is explained for. None for a regression.
    units : str
        "value", "probability", "log_odds", "log" or "margin".
    kind : str
        "lorax", or how the SHAP values were computed: "path_dependent", "interventional", "linear",
        "library", "enumerated" or "estimated".
    data : DataFrame
        The features' values in each row.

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


def explain(
    model: Any,
    X: Any,
    method: Literal["shap", "lorax"] = "shap",
    background: Any = None,
    pred_class: Any = None,
    *,
    seed: int = 42,
    task: Task | None = None,
    classes: Sequence[Any] | None = None,
) -> Explanation:
    """Splits each row's output into one contribution for each feature.

    Parameters
    ----------
    model : estimator
        A fitted model or pipeline.
    X : DataFrame, array or sparse matrix
        The rows. Columns are matched by name, or taken in order if the model stores no names.
        One row can also be a Series or a dict.
    method : {"shap", "lorax"}, default "shap"
        SHAP values, or Lorax contributions, which credit each split on a row's path to the split's feature.
        Lorax needs trees or a linear model.
    background : DataFrame or array, optional
        For SHAP, the rows to compare with. All are used. By default, trees use the training counts that they
        store, a linear model uses `X`, and any other model uses up to 100 rows of `X`.
    pred_class : label, optional
        The class to explain. By default, a binary model's second class, or a multiclass model's predicted
        class for each row.
    seed : int, default 42
        Fixes the default background, and the sampling where SHAP values are estimated.
    task : {"regression", "binary", "multiclass"}, optional
        What the model predicts, if it doesn't say so itself. The same as `model.task` in a config.
    classes : sequence, optional
        The labels of a classifier that doesn't list them, in the order of its scores.

    Returns
    -------
    Explanation
        Its `values` are rows by features.

    Raises
    ------
    InputError
        If the model, the rows or an argument can't be used.
    ArithmeticError
        If the contributions don't add up to the model's own output.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = LinearRegression().fit(X, y)
    >>> e = audit.explain(model, X)
    >>> bool(abs(e.base + e.values.sum(axis=1) - model.predict(X)).max() < 1e-9)
    True
    """
    if method not in ("shap", "lorax"):
        raise InputError(f"method is {method!r}. Use 'shap' or 'lorax'.")
    seed = arguments.require_seed(seed)
    if method == "lorax" and background is not None:
        raise InputError("Lorax takes no background. Leave it out, or use method='shap'.")
    adapted, rows = arguments.aligned(model, X, task=task, classes=classes)
    adapted = arguments.examined(adapted, rows)
    positions = classes_to_explain(adapted, rows, arguments.chosen_class(adapted, pred_class))
    explained = None
    if adapted.route.rebuilds and (called := spot_check(adapted, rows)):
        explainer, kind = _explainer(adapted, rows, method, background, seed)
        explained = explain_rows(explainer, adapted, called, positions)
    if explained is None or not explained.reconcile().holds:
        adapted, called = arguments.proven(adapted, rows)
        explainer, kind = _explainer(adapted, rows, method, background, seed)
        explained = explain_rows(explainer, adapted, called, positions)
        require_additive(explained, adapted.unsteady)
    index = arguments.index_of(X, len(rows))
    labels = np.array(adapted.classes)[positions] if adapted.classes else None
    return Explanation(
        values=pd.DataFrame(explained.values, index, adapted.players),
        base=pd.Series(explained.base, index, name="base"),
        output=pd.Series(explained.output, index, name="output"),
        residual=pd.Series(explained.residual, index, name="residual"),
        classes=labels if labels is None else pd.Series(labels, index, name="class"),
        units=adapted.units,
        kind=kind,
        data=adapted.player_values(rows).set_axis(index),
    )


def require_additive(explained: Explained, unsteady: Unsteady | None = None) -> None:
    """Raises if the contributions don't add up. An audit would show a failed check, but there is none here."""
    found = explained.reconcile()
    if unsteady and not found.holds:
        raise InputError(f"{UNSTEADY[unsteady]} So no contributions add up to its output.")
    if not found.holds:
        raise ArithmeticError(f"The contributions don't add up to the model's own output: {found}")


def _explainer(
    model: Model, X: pd.DataFrame, method: str, background: Any, seed: int
) -> tuple[Explainer, str]:
    if method == "shap":
        return shap_explainer(model, _background(model, X, background, seed), seed)
    if explainer := model.route.lorax():
        return explainer, method
    raise InputError(f"{why_no_lorax(model)} Use method='shap'.")


def _background(model: Model, X: pd.DataFrame, given: Any, seed: int) -> pd.DataFrame | None:
    if given is not None:
        return align_frame(model, given, "background")[1]
    if not model.route.needs_background:
        return None
    if len(X) < 2:
        raise InputError("This model's SHAP values compare a row with others. Give those as background=.")
    return X if model.route.whole_background else draw_background(X, None, _DEFAULT_BACKGROUND, seed)
