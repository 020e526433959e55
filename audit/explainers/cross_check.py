"""A sum can't see credit given to the wrong feature, so the `shap` library explains a few rows too."""

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.explainers.attribution import outputs_of
from audit.explainers.fidelity import SINGLE, Called, agreement, merge
from audit.explainers.shapley import tree_shap
from audit.models.model import Model
from audit.models.routes.shap_reference import shap_reference
from audit.results.integrity import Agreement
from audit.stats.classes import for_class
from audit.stats.sampling import take

ROWS = 3
# shap weighs paths in float32 in some modes; this many roundings of the largest value cover deep trees.
_SINGLE_ROUNDINGS = 64


def cross_check(
    model: Model, called: Called, classes: Ints, values: Floats, background: pd.DataFrame | None
) -> Agreement | str:
    """Compares `values`, the very ones reported for these rows, or says why `shap` is no judge of them."""
    if not (model.trees or model.linear):
        source = (
            "the model's own library" if model.library_shap and background is None else "the shap library"
        )
        return f"The SHAP values come from {source}, so there is no second computation to compare."
    values = for_class(values, model.task, classes)  # back to the model's own output
    outputs, parts = outputs_of(model, classes), []
    for output in np.unique(outputs):
        rows = np.flatnonzero(outputs == output)
        part = _compare(model, take(called.X, rows), int(output), values[rows], background, called)
        if isinstance(part, str):
            return part
        parts.append(part)
    merged = merge(parts)
    assert merged
    return merged


def _compare(
    model: Model, X: pd.DataFrame, output: int, ours: Floats, background: pd.DataFrame | None, called: Called
) -> Agreement | str:
    trees, note = model.trees, ""
    reference = shap_reference(model, X, output, background)
    other_mode = isinstance(reference, str) and trees is not None and background is not None
    if other_mode:
        background, note = None, " (path-dependent values, as its interventional mode can't be used here)"
        reference = shap_reference(model, X, output, None)
    if isinstance(reference, str):
        return reference
    theirs = reference.values
    if trees and (other_mode or len(np.unique(trees.owner)) < len(trees.owner)):
        ours = tree_shap(trees, background, X, output, by_column=True)[0]
    elif trees:
        theirs = np.zeros_like(ours)
        theirs[:, trees.owner] = reference.values
    tolerance = called.tolerance
    if reference.single_precision:
        scale = max(np.abs(called.output).max(), np.abs(theirs).max(initial=0.0))
        tolerance += _SINGLE_ROUNDINGS * SINGLE * float(scale)
    return agreement(ours, theirs, tolerance, reference.against + note)
