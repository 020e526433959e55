"""Routes a model's members: at once if their steps are known, and otherwise when there are rows to learn from."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from audit.models.feeder import Feeder
from audit.models.libraries.family import Family
from audit.models.model import Model
from audit.models.predicting import in_predicted_units
from audit.models.routes.choosing import with_route
from audit.models.steps import Column

# Takes the model, and a copy of it for each member with that member's route or `why_opaque`. Gives the whole.
Combine = Callable[[Model, list[Model]], Model]


class Member(NamedTuple):
    family: Family  # of its final estimator, which has a link
    feeder: Feeder  # whose steps are all those between the model's inputs and that estimator
    columns: list[Column] | None  # what the estimator takes, if the trace could follow the steps


def routed(model: Model, members: Sequence[Member], combine: Combine = lambda _, alone: alone[0]) -> Model:
    """The model with its route, or ready to learn it. All members' routes have the same players."""
    if any(member.columns is None for member in members):
        return replace(
            in_predicted_units(model), why_opaque="The pipeline's steps haven't been tried on rows."
        )
    owners = [np.array([column.owner for column in member.columns or ()]) for member in members]
    pairs = zip(members, owners, strict=True)
    return combine(model, [with_route(model, member.family, owner, member.feeder) for member, owner in pairs])
