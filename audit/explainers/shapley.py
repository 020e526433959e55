"""SHAP values, by the exact route wherever the model has one."""

from functools import partial

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.explainers.agnostic import ENUMERATED_FEATURES, agnostic_shap
from audit.explainers.attribution import Explainer
from audit.models.model import Linear, Model, Trees
from audit.results.attribution import ShapKind
from audit.trees import paths
from audit.trees.interventional import interventional
from audit.trees.shap import path_dependent


def needs_background(model: Model) -> bool:
    """Only trees carry their own record of the training data."""
    return not (model.trees or model.library_shap)


def shap_explainer(model: Model, background: pd.DataFrame | None, seed: int) -> tuple[Explainer, ShapKind]:
    if background is None:
        if model.trees:
            return partial(tree_shap, model.trees, None), "path_dependent"
        assert model.library_shap
        return model.library_shap, "library"
    if model.trees:
        return partial(tree_shap, model.trees, background), "interventional"
    if model.linear:
        return partial(_linear_shap, model.linear, background), "linear"
    exact = len(model.features) <= ENUMERATED_FEATURES
    return partial(agnostic_shap, model, background, seed), "enumerated" if exact else "estimated"


def tree_shap(
    trees: Trees, background: pd.DataFrame | None, X: pd.DataFrame, output: int, by_column: bool = False
) -> tuple[Floats, float]:
    """By feature or, with `by_column`, with each encoded column as a player of its own."""
    ensemble, encoded = trees.ensemble, trees.encode(X)
    players = (np.arange(len(trees.owner)), len(trees.owner)) if by_column else (trees.owner, X.shape[1])
    if background is None:
        return path_dependent(ensemble, encoded, output, *players), ensemble.base(output)
    behind = trees.encode(background)
    base = float(paths.predict(ensemble, behind)[:, output].mean())
    return interventional(ensemble, encoded, behind, output, *players), base


def _linear_shap(
    linear: Linear, background: pd.DataFrame, X: pd.DataFrame, output: int
) -> tuple[Floats, float]:
    means = linear.terms(background, output).mean(axis=0)
    return linear.terms(X, output) - means, float(linear.intercept[output] + means.sum())
