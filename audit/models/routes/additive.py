"""Gives a model whose output is a sum of terms its route, and a player for each term of a formula such as a:b."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from audit.arrays import Floats, Ints
from audit.errors import InputError
from audit.models.feeder import Feeder
from audit.models.libraries.family import AdditiveFamily, Family, LinearFamily, TableFamily, Term, reading
from audit.models.model import Derivation, Derived, Model
from audit.models.routes.linear import LinearRoute, ScorecardRoute
from audit.models.routes.route import Points
from audit.models.routes.tables import LookUp, TableRoute
from audit.models.tasks import SEVERAL_TARGETS
from audit.results.attribution import SEVERAL_VALUES


def with_joint_terms(model: Model, family: Family, owner: Ints, feeder: Feeder) -> Model:
    """The model with a derived feature for each term of several players, unless it has that one already."""
    before, known = model.derivation, model.derived_so_far
    terms = (family.terms() or ()) if isinstance(family, LinearFamily) else ()
    new = {made: term for term in terms if (made := _derived(model, term, owner)) and made not in known}
    if not new:
        return model
    assert isinstance(family, LinearFamily)

    def of_chunk(X: Any) -> Floats:
        blank = np.full((X.shape[0], 1), np.nan)
        return np.hstack(
            [
                family.some_values(X, term.columns) if len(term.columns) == 1 else blank
                for term in new.values()
            ]
        )

    def values(rows: pd.DataFrame) -> pd.DataFrame:
        own = pd.DataFrame(feeder.encoded(of_chunk, rows), columns=[made.name for made in new])
        own = own.assign(**{made.name: SEVERAL_VALUES for made, term in new.items() if len(term.columns) > 1})
        return pd.concat([before.values(rows).set_axis(own.index), own], axis=1) if before else own

    return replace(model, derivation=Derivation((*known, *new), values))


def _derived(model: Model, term: Term, owner: Ints) -> Derived | None:
    """The derived feature that a term stands for; None for a term of just one player."""
    players, count = {int(owner[at]) for at in term.inputs}, len(model.features)
    if len(players) == 1:
        return None
    known = model.derived_so_far
    inputs = {
        at for player in players for at in ([player] if player < count else known[player - count].inputs)
    }
    return Derived(f"{term.name} (term)" if term.name in model.names else term.name, tuple(sorted(inputs)))


def with_additive_route(model: Model, family: AdditiveFamily, owner: Ints, feeder: Feeder) -> Model:
    """`owner` has the player of each column that the estimator takes. May raise Unsupported."""
    model = with_joint_terms(model, family, owner, feeder)
    players = len(model.features) + len(model.derived_so_far)
    if isinstance(family, TableFamily):
        return _with_tables(model, family, owner, players, feeder)
    assert isinstance(family, LinearFamily)
    with reading(family.library):
        stored, terms = family.weights(), family.terms()
    weights, intercept = (family.link.of_raw(part[None])[0] for part in stored)
    if len(weights) != model.outputs:
        raise InputError(SEVERAL_TARGETS)
    by_player = membership(owner if terms is None else _term_owners(model, terms, owner), players)

    def on_values(rows: pd.DataFrame, work: Callable[[Any], Any], columns: Ints | None) -> Any:
        made = family.values if columns is None else partial(family.some_values, columns=columns.tolist())
        return feeder.encoded(lambda X: work(made(X)), rows)

    parts = (intercept, weights, by_player, on_values, family.single_precision)
    route = (
        ScorecardRoute(*parts, _points(family, owner, players, feeder))
        if family.binned
        else LinearRoute(*parts)
    )
    columns = np.asarray(by_player.sum(axis=0)).ravel()
    return replace(model, route=route, coefficients=np.where(columns > 1, np.nan, weights @ by_player))


def membership(owner: Ints, players: int) -> Any:
    """A sparse (columns, players) matrix, with a 1 for each column's player."""
    return sparse.csr_array((np.ones(len(owner)), (np.arange(len(owner)), owner)), (len(owner), players))


def _term_owners(model: Model, terms: list[Term], owner: Ints) -> Ints:
    """The player of each column of a linear family's values."""
    known = model.derived_so_far
    found = np.empty(sum(len(term.columns) for term in terms), np.intp)
    for term in terms:
        made = _derived(model, term, owner)
        found[list(term.columns)] = len(model.features) + known.index(made) if made else owner[term.inputs[0]]
    return found


def _points(family: LinearFamily, owner: Ints, players: int, feeder: Feeder) -> Points | None:
    with reading(family.library):
        own = family.points()
    if own is None:
        return None
    by_player = membership(owner, players)
    return own._replace(of=lambda rows: feeder.encoded(own.of, rows) @ by_player)


def _with_tables(model: Model, family: TableFamily, owner: Ints, players: int, feeder: Feeder) -> Model:
    with reading(family.library):
        stored, intercept = family.tables()
    tables, axes = [], 0
    for inputs, scores in stored:
        tables.append(LookUp(scores, tuple(int(owner[at]) for at in inputs), axes))
        axes += len(inputs)

    def bins(rows: pd.DataFrame) -> Ints:
        return np.asfortranarray(feeder.encoded(family.bins, rows))

    return replace(model, route=TableRoute(intercept, tables, bins, players))
