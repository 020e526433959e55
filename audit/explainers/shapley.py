"""SHAP values, by the exact route wherever the model has one."""

from functools import partial

import pandas as pd

from audit.explainers.agnostic import ENUMERATED_FEATURES, agnostic_shap
from audit.models.model import Model
from audit.models.routes.route import Explainer
from audit.results.attribution import ShapKind


def shap_explainer(model: Model, background: pd.DataFrame | None, seed: int) -> tuple[Explainer, ShapKind]:
    """`background` may be None unless the model's route needs one. `seed` matters only for estimates."""
    if exact := model.route.shap(background):
        return exact
    assert background is not None
    enumerated = len(model.features) <= ENUMERATED_FEATURES
    return partial(agnostic_shap, model, background, seed), "enumerated" if enumerated else "estimated"
