"""Every row's contributions, for scripts and notebooks. They come from the same code as an audit's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from audit.api import arguments
from audit.api.html import table_html
from audit.data.align import align_frame
from audit.errors import InputError
from audit.explainers.attribution import Explained, Explainer, classes_to_explain, explain_rows
from audit.explainers.fidelity import spot_check
from audit.explainers.lorax import lorax_explainer, why_no_lorax
from audit.explainers.shapley import needs_background, shap_explainer
from audit.models.model import Model
from audit.results.base import Units, Unsteady
from audit.results.integrity import UNSTEADY
from audit.stats.sampling import draw_background

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DEFAULT_BACKGROUND = 100


@dataclass(frozen=True)
class Explanation:
    """For each row, base + values = output + residual."""

    values: pd.DataFrame
    base: pd.Series
    output: pd.Series  # the model's own
    residual: pd.Series
    classes: pd.Series | None  # the class explained
    units: Units
    kind: str  # "lorax", or how the SHAP values were computed
    data: pd.DataFrame

    def _repr_html_(self) -> str:
        about = pd.concat([self.classes, self.output, self.base], axis=1)
        method = "Lorax contributions" if self.kind == "lorax" else "SHAP values"
        return table_html(
            f"{method}; units: {self.units.replace('_', '-')}", pd.concat([about, self.values], axis=1)
        )

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """A swarm of the leading features' contributions or, for a single row, a waterfall."""
        from audit.api.plots import plot_explanation

        return plot_explanation(self, ax)

    def to_shap(self) -> Any:
        """A `shap.Explanation`, for that library's plots."""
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
) -> Explanation:
    """Every row's contributions, proven to add up to the model's own output.

    Without `pred_class`, a binary model is explained for its second class, and a multiclass model for each
    row's predicted class.
    """
    if method not in ("shap", "lorax"):
        raise InputError(f"method is {method!r}. Use 'shap' or 'lorax'.")
    seed = arguments.require_seed(seed)
    if method == "lorax" and background is not None:
        raise InputError("Lorax takes no background. Leave it out, or use method='shap'.")
    adapted, rows = arguments.aligned(model, X)
    classes = classes_to_explain(adapted, rows, arguments.chosen_class(adapted, pred_class))
    explained = None
    if adapted.route.rebuilds and (called := spot_check(adapted, rows)):
        explainer, kind = _explainer(adapted, rows, method, background, seed)
        explained = explain_rows(explainer, adapted, called, classes)
    if explained is None or not explained.reconcile().holds:
        adapted, called = arguments.proven(adapted, rows)
        explainer, kind = _explainer(adapted, rows, method, background, seed)
        explained = explain_rows(explainer, adapted, called, classes)
        require_additive(explained, adapted.unsteady)
    index = arguments.index_of(X, len(rows))
    return Explanation(
        values=pd.DataFrame(explained.values, index, adapted.names),
        base=pd.Series(explained.base, index, name="base"),
        output=pd.Series(explained.output, index, name="output"),
        residual=pd.Series(explained.residual, index, name="residual"),
        classes=pd.Series(np.array(adapted.classes)[classes], index, name="class")
        if adapted.classes
        else None,
        units=adapted.units,
        kind=kind,
        data=rows.set_axis(index),
    )


def require_additive(explained: Explained, unsteady: Unsteady | None = None) -> None:
    """A function has no report to show a failed check in, so it refuses to return the numbers."""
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
    if explainer := lorax_explainer(model):
        return explainer, method
    raise InputError(f"{why_no_lorax(model)} Use method='shap'.")


def _background(model: Model, X: pd.DataFrame, given: Any, seed: int) -> pd.DataFrame | None:
    if given is not None:
        return align_frame(model, given, "background")[1]
    if not needs_background(model):
        return None
    if len(X) < 2:
        raise InputError("This model's SHAP values compare a row with others. Give those as background=.")
    return X if model.route.whole_background else draw_background(X, None, _DEFAULT_BACKGROUND, seed)
