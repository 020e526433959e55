"""SHAP values, by the exact route wherever the model has one."""

import numpy as np
import pandas as pd

from audit.explainers.agnostic import Enumerator, Estimator
from audit.models.model import Model
from audit.models.routes.route import Explainer
from audit.results.attribution import ShapKind


def shap_explainer(model: Model, background: pd.DataFrame | None, seed: int) -> tuple[Explainer, ShapKind]:
    """`background` may be None unless the model's route needs one. `seed` matters only for estimates."""
    if exact := model.route.shap(background):
        return exact
    assert background is not None
    used = np.array([not feature.dropped for feature in model.features])
    if Enumerator.affordable(len(background), int(used.sum())):
        return Enumerator(model.output, background, used), "enumerated"
    return Estimator(model.output, background, used, seed), "estimated"
