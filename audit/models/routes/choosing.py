"""Gives a model its exact route: trees, linear terms or the library's own SHAP, by player."""

from dataclasses import replace

import pandas as pd

from audit.arrays import Floats, Ints
from audit.errors import InputError
from audit.models.feeder import Feeder
from audit.models.libraries.family import AdditiveFamily, Family, TreeFamily, Unsupported, reading
from audit.models.links import Link
from audit.models.model import Model
from audit.models.routes.additive import membership, with_additive_route
from audit.models.routes.library_shap import LibraryRoute
from audit.models.routes.route import Reference
from audit.models.routes.shap_reference import own_shap, path_dependent
from audit.models.routes.trees import TreeRoute
from audit.models.tasks import SEVERAL_TARGETS
from audit.trees.ensemble import Tree, flatten

MAX_NODES = 200_000_000


def with_route(model: Model, family: Family, owner: Ints, feeder: Feeder) -> Model:
    """The model with the best route that its family allows. `owner` has each encoded column's player."""
    width, derived = len(owner), model.derived_so_far
    players = len(model.features) + len(derived)
    by_player = membership(owner, players)
    try:
        if isinstance(family, AdditiveFamily):
            return with_additive_route(model, family, owner, feeder)
        assert isinstance(family, TreeFamily)
        with reading(family.library):
            gains = family.impurity()
        if gains is not None and gains.sum() > 0:
            model = replace(model, impurity=gains @ by_player / gains.sum())
        return _trees(model, family, owner, players, feeder)
    except Unsupported as reason:
        # Without a route the derived features aren't players, and their share of the gains has no owner.
        model = replace(model, why_opaque=str(reason), impurity=None if derived else model.impurity)
    # Adding up the values of an input's several columns wouldn't give that input's Shapley value.
    if not isinstance(family, TreeFamily) or not family.has_own_shap or len(set(owner)) < width or derived:
        return model

    def library_shap(rows: pd.DataFrame, output: int) -> tuple[Floats, float]:
        values = feeder.encoded(lambda X: own_shap(family, X, output), rows)
        return values[:, :-1] @ by_player, float(values[0, -1])

    return replace(model, route=LibraryRoute(library_shap))


def _trees(model: Model, family: TreeFamily, owner: Ints, players: int, feeder: Feeder) -> Model:
    with reading(family.library):
        trees, offset = family.trees()
    if (nodes := sum(len(tree.left) for tree in trees)) > MAX_NODES:
        raise InputError(f"The model has {nodes:,} tree nodes, and the limit is {MAX_NODES:,}.")
    link = family.link
    if link.mix or link.scale != 1:
        trees, offset = [_in_units(tree, link) for tree in trees], link.of_raw(offset[None])[0]
    if len(offset) != model.outputs:
        raise InputError(SEVERAL_TARGETS)
    ensemble = flatten(trees, offset)

    def encode(rows: pd.DataFrame) -> Floats:
        return feeder.encoded(lambda X: family.matrix(X, ensemble.columns), rows)

    def reference(rows: pd.DataFrame, output: int) -> Reference:
        return path_dependent(family, ensemble, lambda work: feeder.encoded(work, rows), output)

    route = TreeRoute(
        ensemble=ensemble,
        encode=encode,
        owner=owner[ensemble.columns],
        players=players,
        path_reference=reference,
        single_precision=family.single_precision,
    )
    return replace(model, route=route)


def _in_units(tree: Tree, link: Link) -> Tree:
    """The tree with its values in the link's units, and not the library's raw scores."""
    if link.mix and tree.value.shape[1] == 1:
        return replace(tree, value=tree.value * link.mix[tree.output] * link.scale, output=0)
    return replace(tree, value=link.of_raw(tree.value))
