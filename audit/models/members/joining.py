"""Gives a model that holds other models its members' routes, joined by the map."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.models.feeder import Feeder
from audit.models.libraries.family import Unsupported
from audit.models.libraries.registry import Families
from audit.models.maps import Map, mixed
from audit.models.members.calibrators import uncalibrated
from audit.models.members.member_feeder import MemberFeeder
from audit.models.members.ranking import to_be_ranked
from audit.models.members.responses import Innermost, Response
from audit.models.members.sklearn_wrappers import response_of
from audit.models.model import Model
from audit.models.predicting import in_predicted_units, only_called
from audit.models.routes.combined import CombinedRoute
from audit.models.routes.routing import Member, routed
from audit.models.sharing import sharing
from audit.models.steps import traced_columns
from audit.models.wrappers import unwrap


def with_members(model: Model, estimator: Any, feeder: Feeder, families: Families) -> Model:
    """For one of scikit-learn's wrappers, with any steps before it. `model` can only be called so far."""
    model = replace(model, uncalibrated=uncalibrated(unwrap(estimator)[1], feeder, model.outputs))
    try:
        response = response_of(estimator, scoring_method(model, estimator), families)
    except Unsupported as reason:
        return replace(model, why_opaque=str(reason))
    return joined(model, response, feeder, families)


def scoring_method(model: Model, estimator: Any) -> str:
    """The estimator's method that `Model.predict` calls."""
    offered = ("predict_proba", "decision_function") if model.classes else ()
    return next((method for method in offered if hasattr(estimator, method)), "predict")


def joined(
    model: Model, response: Response, feeder: Feeder, families: Families, inferred: bool = False
) -> Model:
    """The model, whose prediction is `response`, with its route or ready to learn it."""
    members = [_member(one, feeder, families) for one in response.members]
    return to_be_ranked(routed(model, members, partial(_combined, response, members, inferred)))


def _member(one: Innermost, feeder: Feeder, families: Families) -> Member:
    return Member(
        family=families.of(one.estimator),
        feeder=MemberFeeder.beside(feeder, one.steps, one.shared),
        columns=traced_columns(one.steps, one.estimator, len(feeder.inputs), families),
        one_output=len(one.loading) == 1,
    )


def reproduces(
    model: Model,
    response: Response,
    feeder: Feeder,
    families: Families,
    rows: pd.DataFrame,
    prediction: Floats,
) -> bool:
    """Whether the members' own scores, through the response, give the prediction for every row."""
    members = [_member(one, feeder, families) for one in response.members]
    made = _map(response, members, model)
    single = model.single_precision_rows or any(member.family.single_precision for member in members)
    gaps, allowed = made.gaps(made.scores(rows), prediction, single)
    return bool((gaps <= allowed).all())


def _map(response: Response, members: list[Member], model: Model) -> Map:
    feeders = [member.feeder.fed(model.feed) for member in members]

    def scores(rows: pd.DataFrame) -> Floats:
        total = np.zeros((len(rows), len(response.offset))) + response.offset
        with sharing():
            for member, feeder, one in zip(members, feeders, response.members, strict=True):
                total += mixed(feeder.encoded(member.family.outputs, rows), one.loading)
        return total

    return Map(
        scores=scores,
        mix=response.mix,
        predict=response.value,
        leeway=response.leeway,
        stages=response.stages,
        negated=response.negated,
    )


def _combined(
    response: Response, members: list[Member], inferred: bool, model: Model, alone: list[Model]
) -> Model:
    """The whole model. `alone` has a copy of it for each member, with that member's route."""
    why_opaque = next((one.why_opaque for one in alone if not one.route.rebuilds), None)
    # A library's own SHAP values take no background, so they can't be added to those that need one.
    if why_opaque and any(one.route.needs_background for one in alone):
        return only_called(model, why_opaque)
    loadings = tuple(one.loading for one in response.members)
    made = replace(_map(response, members, model), inferred=inferred)
    weights = [loading @ response.mix for loading in loadings]
    # Each member may scale a feature in its own way, so the coefficients of several don't add up.
    coefficients = alone[0].coefficients if len(alone) == 1 else None
    return replace(
        model,
        map=made,
        units=response.units if response.value else in_predicted_units(model).units,
        output=made.output if response.value else model.predict,
        route=CombinedRoute(tuple(one.route for one in alone), loadings, response.offset, response.mix),
        why_opaque=why_opaque,
        impurity=_impurity(alone, weights),
        coefficients=None if coefficients is None else weights[0].T @ coefficients,
    )


def _impurity(alone: list[Model], weights: list[Floats]) -> Floats | None:
    """Each member's shares, weighted as the member is: what a forest does with its trees."""
    if any(one.impurity is None for one in alone):
        return None
    return np.average([one.impurity for one in alone], axis=0, weights=[abs(each).sum() for each in weights])
