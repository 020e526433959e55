"""The route of a model that holds several members. Contributions are linear in the model, so theirs add up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.errors import listing
from audit.models.maps import add_mixed, mixed
from audit.models.routes.pair_terms import PairTerms, added_terms
from audit.models.routes.route import (
    FAST_ROWS,
    FEWEST_EXACT_SHAP_ROWS,
    Explainer,
    Method,
    Rebuilt,
    Reference,
    Route,
    RowChange,
    TreeSize,
)
from audit.models.routes.trees import affordable_shap_rows
from audit.models.sharing import SharedResults, once, sharing
from audit.results.attribution import ShapKind
from audit.threads import slices

_HELD_CELLS = 16_000_000  # scores held at once
_SCORES_AT_FULL_SPEED = 20


@dataclass(frozen=True, eq=False)
class CombinedRoute(Route):
    """All members have the same players, and none can only be called.

    `rebuilt` and `replaced` give the scores that the model's `Map` takes. All else is about the output.
    """

    calls_only = False

    members: tuple[Route, ...]
    loadings: tuple[Floats, ...]  # for each member, (its outputs, scores): what it adds to each score
    offset: Floats  # (scores,)
    mix: Floats  # (scores, outputs)

    def __post_init__(self) -> None:
        names = {member.name for member in self.members}
        vars(self).update(
            name="library" if "library" in names else names.pop() if len(names) == 1 else "mixed",
            rebuilds=all(member.rebuilds for member in self.members),
            continuous=all(member.continuous for member in self.members),
            # One kind of SHAP value must hold for all, so if one member needs a background they all get it.
            needs_background=any(member.needs_background for member in self.members),
            whole_background=all(member.whole_background for member in self.members),
            single_precision=any(member.single_precision for member in self.members),
        )

    @property
    def size(self) -> TreeSize:
        sizes = [member.size for member in self.members if member.size.trees is not None]
        if not sizes:
            return TreeSize()
        trees, nodes, depths = ([count or 0 for count in counts] for counts in zip(*sizes, strict=True))
        return TreeSize(sum(trees), sum(nodes), max(depths))

    def default_rows(self, method: Method, interventional: bool = False) -> int:
        fewest = min(member.default_rows(method, interventional) for member in self.members)
        if method == "shap":
            return min(fewest, affordable_shap_rows(self.size.nodes or 0))
        return min(fewest, max(FAST_ROWS * _SCORES_AT_FULL_SPEED // len(self.offset), FEWEST_EXACT_SHAP_ROWS))

    def uses(self, player: int) -> bool | None:
        answers = [member.uses(player) for member in self.members]
        return True if any(answers) else None if None in answers else False

    def split_values(self, X: pd.DataFrame) -> Floats | None:
        with sharing():
            found = [values for member in self.members if (values := member.split_values(X)) is not None]
        return np.hstack(found) if len(found) == len(self.members) else None

    def rebuilt(self, X: pd.DataFrame) -> Rebuilt:
        scores, error_scale = np.zeros((len(X), len(self.offset))) + self.offset, np.abs(self.offset)
        with sharing():
            for member, loading in zip(self.members, self.loadings, strict=True):
                own = member.rebuilt(X)
                add_mixed(scores, own.outputs, loading)
                # Adding up the members rounds once more for each of them.
                error = own.error_scale + len(self.members) * np.abs(own.outputs).max()
                error_scale = error_scale + error * np.abs(loading).sum(axis=0)
        return Rebuilt(scores, float(error_scale.max()))

    def replaced(
        self, X: pd.DataFrame, groups: Sequence[Sequence[int]], donors: pd.DataFrame, picks: Ints | None
    ) -> Iterator[Floats]:
        shape, kept = (len(donors if picks is None else picks), len(X), len(self.offset)), SharedResults()
        for batch in slices(len(groups), max(1, _HELD_CELLS // int(np.prod(shape)))):
            totals = [np.full(shape, self.offset) for _ in groups[batch]]
            with sharing(kept):
                for member, loading in zip(self.members, self.loadings, strict=True):
                    each = member.replaced(X, groups[batch], donors, picks)
                    for total, outputs in zip(totals, each, strict=True):
                        add_mixed(total, outputs, loading)
            yield from totals

    @cached_property
    def _weights(self) -> list[Floats]:
        return [mixed(loading, self.mix) for loading in self.loadings]

    def _shares(self, output: int) -> Iterator[tuple[int, int, float]]:
        """What one output is the sum of: a member's position, one of its own outputs, and a weight."""
        for at, weights in enumerate(self._weights):
            for own in np.flatnonzero(weights[:, output]):
                yield at, int(own), float(weights[own, output])

    def _summed(self, explainers: Sequence[Explainer], X: pd.DataFrame, output: int) -> tuple[Floats, float]:
        """The model's values and base, given an explainer for each member."""
        total, base = np.zeros(()), float(self.offset @ self.mix[:, output])
        with sharing():
            for at, own, weight in self._shares(output):
                values, start = explainers[at](X, own)
                total, base = total + weight * values, base + weight * start
        return total, base

    def lorax(self) -> Explainer | None:
        explainers = [explainer for member in self.members if (explainer := member.lorax())]
        return partial(self._summed, explainers) if len(explainers) == len(self.members) else None

    def shap(self, background: pd.DataFrame | None) -> tuple[Explainer, ShapKind] | None:
        found = [exact for member in self.members if (exact := member.shap(background))]
        if len(found) < len(self.members):
            return None
        explainers, kinds = zip(*found, strict=True)
        # A library's own values are path-dependent, and the closed form for terms is interventional.
        common: ShapKind = "path_dependent" if background is None else "interventional"
        return partial(self._summed, explainers), kinds[0] if len(set(kinds)) == 1 else common

    def interactions(self, background: pd.DataFrame | None) -> PairTerms | None:
        found = [terms for member in self.members if (terms := member.interactions(background))]
        if len(found) < len(self.members):
            return None

        def share(at: int, X: pd.DataFrame, output: int) -> Floats:
            total = np.zeros((len(found[at].pairs), len(X)))
            for own in np.flatnonzero(weights := self._weights[at][:, output]):
                total += weights[own] * found[at].values(X, int(own))
            return total

        parts = [terms._replace(values=partial(share, at)) for at, terms in enumerate(found)]
        whole = added_terms(parts)
        return whole._replace(values=sharing()(whole.values))

    def second_opinion(
        self, X: pd.DataFrame, output: int, ours: Floats, background: pd.DataFrame | None
    ) -> tuple[Floats, Reference] | str:
        """Each member's reference is asked apart, and their values are added up as the members' own are."""
        rest, by_player = ours, np.zeros_like(ours)
        apart: list[tuple[Floats, Floats]] = []
        references = []
        for at, own, weight in self._shares(output):
            exact = self.members[at].shap(background)
            assert exact
            values = exact[0](X, own)[0]
            opinion = self.members[at].second_opinion(X, own, values, background)
            if isinstance(opinion, str):
                return opinion
            compared, theirs = opinion
            references.append(theirs)
            if compared is values:
                by_player += weight * theirs.values
            else:  # this member can only be compared in another shape, so it is taken out of the sum
                rest = rest - weight * values
                apart.append((weight * compared, weight * theirs.values))
        mine, others = (np.hstack(side) for side in zip((rest, by_player), *apart, strict=True))
        against = listing(dict.fromkeys(reference.against for reference in references))
        single = any(reference.single_precision for reference in references)
        return mine, Reference(others, single, against + ", member by member" * (len(self.members) > 1))

    def fed(self, change: RowChange) -> Route:
        return self._with(lambda member: member.fed(partial(once, change, change)))

    def narrowed(self, kept: list[int]) -> Route:
        return self._with(lambda member: member.narrowed(kept))

    def _with(self, changed: Callable[[Route], Route]) -> Route:
        return replace(self, members=tuple(map(changed, self.members)))
