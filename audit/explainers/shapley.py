"""SHAP values, by the exact route wherever the model has one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit.explainers.agnostic import Enumerator, Estimator
from audit.models.model import Model
from audit.models.predicting import in_predicted_units
from audit.models.routes.route import Explainer, Route
from audit.results.attribution import ShapKind, ShapOf


def as_explained(model: Model, of: ShapOf) -> Model:
    """The model as SHAP sees it. That is the very same object if its output already is what is asked for."""
    route, to_prediction = model.route, model.to_prediction
    if of == "inner" or not (to_prediction or model.derived):
        return model
    features = tuple(
        replace(feature, dropped=True)
        if all(route.uses(one) is False for one in model.players_of([at]))
        else feature
        for at, feature in enumerate(model.features)
    )
    predicting = replace(in_predicted_units(model), route=Route(), learn=None, features=features)
    # The kernels add up in float64, and a steep calibrator would magnify their gap from a float32 library.
    if not route.rebuilds or route.single_precision or model.single_precision_rows:
        return predicting
    # The values are still added up against the model's own prediction.
    return replace(predicting, output=lambda rows: (to_prediction or np.asarray)(route.rebuilt(rows).outputs))


def shap_explainer(model: Model, background: pd.DataFrame | None, seed: int) -> tuple[Explainer, ShapKind]:
    """`background` may be None unless the model's route needs one. `seed` matters only for estimates."""
    if exact := model.route.shap(background):
        return exact
    assert background is not None
    used = np.array([not feature.dropped for feature in model.features])
    if Enumerator.affordable(len(background), int(used.sum())):
        return Enumerator(model.output, background, used), "enumerated"
    return Estimator(model.output, background, used, seed), "estimated"
