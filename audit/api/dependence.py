"""Partial dependence, for scripts and notebooks. It runs the same code as an audit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from audit.api import arguments
from audit.arrays import Floats
from audit.data.date_features import date_features
from audit.data.names import locate
from audit.errors import InputError, suggest
from audit.models.model import Model
from audit.sections.dependence.grids import make_grid
from audit.sections.dependence.sweep import ice_curves

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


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
