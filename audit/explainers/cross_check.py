"""A sum can't see credit given to the wrong feature, so the `shap` library explains a few rows too."""

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.explainers.attribution import outputs_of
from audit.explainers.fidelity import SINGLE, Called, agreement, merge
from audit.models.model import Model
from audit.models.routes.route import Reference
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
    values = for_class(values, model.task, classes)  # back to the model's own output
    outputs, parts = outputs_of(model, classes), []
    for output in np.unique(outputs):
        rows = np.flatnonzero(outputs == output)
        opinion = model.route.second_opinion(take(called.X, rows), int(output), values[rows], background)
        if isinstance(opinion, str):
            return opinion
        ours, theirs = opinion
        parts.append(agreement(ours, theirs.values, _tolerance(called, theirs), theirs.against))
    merged = merge(parts)
    assert merged
    return merged


def _tolerance(called: Called, theirs: Reference) -> float:
    if not theirs.single_precision:
        return called.tolerance
    scale = max(np.abs(called.output).max(), np.abs(theirs.values).max(initial=0.0))
    return called.tolerance + _SINGLE_ROUNDINGS * SINGLE * float(scale)
