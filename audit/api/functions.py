"""Single methods, for scripts and notebooks. They run the same code as an audit."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from audit.api import arguments
from audit.arrays import Floats
from audit.data.align import align_frame, align_target, class_position
from audit.data.date_features import date_features
from audit.data.names import locate
from audit.data.scored import labelled_rows, policy_for
from audit.errors import InputError, suggest
from audit.explain.attribution import Explained, Explainer, classes_to_explain, explain_rows
from audit.explain.fidelity import spot_check
from audit.explain.lorax import lorax_explainer, why_no_lorax
from audit.explain.permutation import permute
from audit.explain.shapley import needs_background, shap_explainer
from audit.models.model import Model
from audit.results.base import Units, Unsteady
from audit.results.integrity import UNSTEADY
from audit.sections.dependence.grids import make_grid
from audit.sections.dependence.sweep import ice_curves
from audit.stats.sampling import draw_background, pick
from audit.stats.scorers import default_metric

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
        return _html(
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


@dataclass(frozen=True)
class PermutationImportance:
    mean: pd.Series
    std: pd.Series
    repeats: pd.DataFrame  # features by repeats
    metric: str
    score: float  # with nothing shuffled

    def _repr_html_(self) -> str:
        table = pd.concat([self.mean, self.std], axis=1).sort_values("mean", ascending=False, kind="stable")
        return _html(f"Drop in {self.metric} from {self.score:.4g}", table)

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """The leading features' bars, with one standard deviation over the shuffles."""
        from audit.api.plots import plot_importance

        return plot_importance(self, ax)


@dataclass(frozen=True)
class PartialDependence:
    """A multiclass model's `average` and `ice` have one more axis in front, for the classes."""

    grid: Any
    average: Floats  # (points,)
    ice: Floats  # (rows, points)
    feature: str = ""
    classes: Sequence[str] = ()  # the model's; none for a regression

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """The average and some rows' own curves; for multiclass, the averages of the classes that move most."""
        from audit.api.plots import plot_dependence

        return plot_dependence(self, ax)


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
    classes = classes_to_explain(adapted, rows, _class(adapted, pred_class))
    explained = None
    if (adapted.trees or adapted.linear) and (called := spot_check(adapted, rows)):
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


def permutation_importance(
    model: Any,
    X: Any,
    y: Any,
    metric: str | None = None,
    repeats: int = 10,
    seed: int = 42,
    *,
    sample_weight: Any = None,
    positive_class: Any = None,
) -> PermutationImportance:
    """The drop in a scikit-learn scorer when each column is shuffled. Rows without a label are left out."""
    repeats, seed = arguments.require_count("repeats", repeats, 1), arguments.require_seed(seed)
    if not isinstance(metric, str | None):
        raise InputError("metric takes the name of a scikit-learn scorer, such as 'f1'.")
    adapted, called = arguments.proven(*arguments.aligned(model, X))
    target, weight = align_target(adapted, y), arguments.weights(sample_weight, len(called.X))
    if len(target) != len(called.X):
        raise InputError(
            f"X has {len(called.X):,} rows and y has {len(target):,}. Give one label for each row."
        )
    rows = labelled_rows(target)
    if len(rows) < 2:
        raise InputError("Permutation importance needs at least two rows with a label.")
    called = called.take(rows)
    policy = policy_for(adapted, _class(adapted, positive_class))
    metric = metric or default_metric(policy)
    alone = {name: [at] for at, name in enumerate(adapted.names)}
    found = permute(
        adapted,
        policy,
        called.X,
        target[rows],
        alone,
        metric,
        repeats,
        seed,
        called.prediction,
        pick(weight, rows),
    )
    drops = pd.DataFrame(found.drops, adapted.names)
    mean, std = drops.mean(axis=1).rename("mean"), drops.std(axis=1, ddof=0).rename("std")
    return PermutationImportance(mean, std, drops, metric, found.score)


def partial_dependence(
    model: Any,
    X: Any,
    features: str | int | Sequence[str | int],
    grid: int = 50,
    *,
    sample_weight: Any = None,
) -> dict[str | int, PartialDependence]:
    """The prediction, or a binary model's for its second class, as each feature is set to each grid value.

    Features go by name or by position, and the result has them as they were given.
    """
    size = arguments.require_count("grid", grid, 2)
    adapted, called = arguments.proven(*arguments.aligned(model, X))
    weight = arguments.weights(sample_weight, len(called.X))
    asked = [features] if isinstance(features, str | int | np.integer) else list(features)
    names = {feature: _feature_name(adapted, feature) for feature in asked}
    dates = date_features(adapted, called.X)
    grids = {name: make_grid(called.X[name], size, dated=name in dates) for name in names.values()}
    curves = {}
    for (name, points), predictions in zip(grids.items(), ice_curves(adapted, called.X, grids), strict=True):
        ice = predictions.T if adapted.task == "multiclass" else predictions[..., 0].T
        average = np.average(ice, axis=-2, weights=weight)
        curves[name] = PartialDependence(points.points, average, ice, feature=name, classes=adapted.classes)
    return {feature: curves[name] for feature, name in names.items()}


def require_additive(explained: Explained, unsteady: Unsteady | None = None) -> None:
    """A function has no report to show a failed check in, so it refuses to return the numbers."""
    found = explained.reconcile()
    if unsteady and not found.holds:
        raise InputError(f"{UNSTEADY[unsteady]} So no contributions add up to its output.")
    if not found.holds:
        raise ArithmeticError(f"The contributions don't add up to the model's own output: {found}")


def _html(caption: str, table: pd.DataFrame) -> str:
    return f"<p>{escape(caption)}</p>{table.to_html(max_rows=30, max_cols=30)}"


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
    return X if model.linear else draw_background(X, None, _DEFAULT_BACKGROUND, seed)


def _class(model: Model, label: Any) -> int | None:
    if label is not None:
        return class_position(model, label)
    return 1 if model.task == "binary" else None


def _feature_name(model: Model, feature: Any) -> str:
    if isinstance(feature, str | int | np.integer) and str(feature) in model.names:
        return str(feature)
    if isinstance(feature, int | np.integer) and 0 <= feature < len(model.names):
        return model.names[feature]
    if isinstance(feature, tuple | list):
        raise InputError(
            "This gives one curve for each feature. For a pair, use dependence.pairs in audit.run."
        )
    if len(found := locate([str(feature)], model.names)[str(feature)]) == 1:
        return model.names[found[0]]
    raise InputError(f"The model has no feature {feature!r}.{suggest(str(feature), model.names)}")
