"""Routes a model's members: at once if their steps are known, and otherwise when there are rows to learn from."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Ints
from audit.models.calling import quiet
from audit.models.feeder import Feeder
from audit.models.libraries.family import Family
from audit.models.model import MAX_FEATURES, Derivation, Derived, Model
from audit.models.predicting import only_called
from audit.models.probing.derived import Mix, mixes, player_names, values_of
from audit.models.probing.encoding import Unlearnable
from audit.models.probing.owners import input_owners, unowned
from audit.models.probing.probe import Probe, first_probe
from audit.models.probing.proof import predicts_shuffled_rows
from audit.models.routes.additive import with_joint_terms
from audit.models.routes.choosing import with_route
from audit.models.routes.route import Route
from audit.models.steps import Column

# Takes the model, and a copy of it for each member with that member's route or `why_opaque`. Gives the whole.
Combine = Callable[[Model, list[Model]], Model]


class Member(NamedTuple):
    family: Family  # of its final estimator, which has a link
    feeder: Feeder  # whose steps are all those between the model's inputs and that estimator
    columns: list[Column] | None  # what the estimator takes, if the trace could follow the steps
    one_output: bool = False  # it has one even if the model has many, as one class against the rest does


class _Learned(NamedTuple):
    probe: Probe
    mixes: list[Mix]


def routed(model: Model, members: Sequence[Member], combine: Combine = lambda _, alone: alone[0]) -> Model:
    """The model with its route, or ready to learn it. All members' routes have the same players."""
    if any(member.columns is None for member in members):
        why = "The pipeline's steps haven't been tried on any rows."
        return replace(model, why_opaque=why, learn=partial(_learn, members, combine, []))
    owners = [np.array([column.owner for column in member.columns or ()]) for member in members]
    return _combined(model, members, owners, combine)


def _combined(model: Model, members: Sequence[Member], owners: list[Ints], combine: Combine) -> Model:
    parts = [
        (one.family, owner, one.feeder.fed(model.feed)) for one, owner in zip(members, owners, strict=True)
    ]
    for part in parts:
        model = with_joint_terms(model, *part)
    # A member that scores one class of many is routed as a binary model is, with one output.
    narrow = replace(model, task="binary") if model.outputs > 1 else model
    each = zip(members, parts, strict=True)
    return combine(model, [with_route(narrow if one.one_output else model, *part) for one, part in each])


def _learn(
    members: Sequence[Member], combine: Combine, known: list[_Learned], model: Model, rows: pd.DataFrame
) -> Model:
    """`Model.learn`, once its first three arguments are bound. `known` is what earlier rows showed, if any."""
    bare = replace(model, route=Route(), why_opaque=None, impurity=None, coefficients=None, derivation=None)
    try:
        with quiet():
            learned = _each_learned(members, known, model, rows)
            if known and all(new is old for new, old in zip(learned, known, strict=True)):
                return model
            derivation, owners = _players(members, learned, model.names)
            learn = partial(_learn, members, combine, learned)
            found = _combined(replace(bare, derivation=derivation, learn=learn), members, owners, combine)
            if predicts_shuffled_rows(found, rows):
                return found
        why = "What was learned of the pipeline's steps doesn't reproduce its predictions for shuffled rows."
    except Unlearnable as reason:
        why = str(reason)
    return only_called(bare, why)


def _each_learned(
    members: Sequence[Member], known: list[_Learned], model: Model, rows: pd.DataFrame
) -> list[_Learned]:
    """Members that come after the same steps share what is learned of them."""
    by_steps: dict[object, _Learned] = {}
    keys = [(*map(id, member.feeder.steps), *_picked_names(member)) for member in members]
    for at, (member, key) in enumerate(zip(members, keys, strict=True)):
        if key in by_steps:
            continue
        if known:
            before = known[at]
        else:
            probe = first_probe(_as_read(member, model), model.features, rows)
            before = _Learned(probe, mixes(probe, model.names))  # this refuses PCA before every row is tried
        probe = before.probe.tried_on(rows)
        by_steps[key] = before if probe is before.probe else _Learned(probe, mixes(probe, model.names))
    return [by_steps[key] for key in keys]


def _picked_names(member: Member) -> list[str]:
    return (member.family.names() or []) if member.family.picks_by_name else []


def _as_read(member: Member, model: Model) -> Feeder:
    """An estimator that picks columns by name has them in its own order, whatever order the steps give."""
    feeder = member.feeder.fed(model.feed)
    if names := _picked_names(member):
        return feeder.with_steps([*feeder.steps, SimpleNamespace(transform=lambda X: X[names])])
    return feeder


def _players(
    members: Sequence[Member], learned: list[_Learned], features: list[str]
) -> tuple[Derivation, list[Ints]]:
    """The derived features of all the members, and the player of each member's columns."""
    owners, places = [], dict[object, int]()
    firsts: list[tuple[Feeder, list[Mix]]] = []  # each derived feature, with the first member that has it
    for member, (probe, found) in zip(members, learned, strict=True):
        if member.family.width() not in (None, len(probe.needs)):
            raise Unlearnable(
                f"The pipeline's steps don't give the columns that {member.family.title} takes."
            )
        owner = input_owners(probe, features)
        firsts.append((probe.encode.feeder, []))
        for mix in [*found, *unowned(probe, owner, member.family)]:
            if mix.key not in places:
                places[mix.key] = len(features) + len(places)
                firsts[-1][1].append(mix)
            owner[mix.columns] = places[mix.key]
        # The rest add nothing to any row, and go with the column before.
        owners.append(pd.Series(owner).where(owner >= 0).ffill().fillna(0).to_numpy(np.int64))
    if len(places) > MAX_FEATURES:
        raise Unlearnable(f"The pipeline's steps derive more than {MAX_FEATURES:,} features.")
    found = [mix for _, own in firsts for mix in own]
    names = player_names(found, features)

    def values(rows: pd.DataFrame) -> pd.DataFrame:
        columns = [column for feeder, own in firsts for column in values_of(feeder, own, rows)]
        return pd.DataFrame(dict(zip(names, columns, strict=True)))

    derived = tuple(Derived(name, mix.inputs) for name, mix in zip(names, found, strict=True))
    return Derivation(derived, values), owners
