"""The principal reasons for adverse decisions: the factors that put a row furthest behind a reference population."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.config.schema import Config, ReasonCode
from audit.data.dataset import Dataset
from audit.errors import listing
from audit.explainers.attribution import Explained, by_group, explain_rows, groups_in
from audit.explainers.fidelity import Called
from audit.explainers.shapley import as_explained, shap_explainer
from audit.models.model import Model
from audit.models.routes.population import Background, Population, mean_over
from audit.results.attribution import BAR_ERRORS, ShapOf
from audit.sections.importance.result import Importances
from audit.sections.reasons.reference import towards_adverse
from audit.sections.reasons.result import Reason, ReasonCount, ReasonsSummary
from audit.sections.segments.protected_inputs import protected_inputs
from audit.stats.classes import for_class
from audit.stats.policy import Policy
from audit.stats.sampling import shares

Told = tuple[str | None, str]  # a reason's code and text
_NO_POINTS = 1e-9  # the rounding error of a mean


class RankedFactors(NamedTuple):
    """The factors that count against some rows. The arrays are (rows, factors), but for `order`."""

    explained: Explained
    totals: Floats  # towards the adverse end
    points: Floats | None  # a scorecard's, less their mean
    blank: Bools  # it is worded as missing
    order: Ints  # (rows, most reasons): the factors that are given, from the first on, and then −1


class ReasonTally(NamedTuple):
    """All that the summary needs of some ranked rows."""

    # (rows, most reasons): a number for each factor in each of its two wordings; negative where none is given.
    kinds: Ints
    protected: dict[str, int]  # by protected feature, the rows whose reasons it is part of
    uncertain_rows: int


class Reasoner:
    """It reads the reference once. For an additive model it keeps only means over it."""

    def __init__(
        self,
        model: Model,
        policy: Policy,
        config: Config,
        groups: dict[str, list[int]],
        reference: Background,
    ) -> None:
        self.model, self.policy, self.config = as_explained(model, config.shap.of), policy, config
        self.of: ShapOf = "inner" if self.model is model else "prediction"
        self.factors = groups_in(self.model, groups) or {
            name: [at] for at, name in enumerate(self.model.players)
        }
        self.explainer, kind = shap_explainer(self.model, reference, config.seed)
        self.estimates = kind == "estimated"
        self.reference_rows, self.whole_reference = len(reference), isinstance(reference, Population)
        points = self.model.route.points
        self.mean_points = mean_over(reference, lambda X, weights: weights @ points.of(X)) if points else 0.0

    def rank(self, adverse: Called) -> RankedFactors:
        """For rows whose decision is adverse."""
        assert self.config.reasons
        classes = np.full(len(adverse.X), self.policy.positive or 0)
        explained = explain_rows(self.explainer, self.model, adverse, classes, self.factors)
        against, factors = self._against(explained), self.factors
        totals = by_group(against, factors)
        # A pattern is worded as missing when its blank members weigh at least as much as the others.
        blank = 2 * by_group(against * self._blanks(adverse.X), factors) >= totals
        given, points = totals > explained.tolerance, None
        keys = [-totals]
        if card := self.model.route.points:
            # A scorecard's own points decide the order, since rounding may have changed it.
            points = by_group(card.of(adverse.X) - self.mean_points, factors)
            rises = for_class(points * card.direction, self.model.task, classes)
            lost = towards_adverse(self.policy) * rises
            given &= lost > _NO_POINTS
            keys.append(-lost)
        order = np.lexsort([*keys, ~given])[:, : self.config.reasons.top]
        order = np.where(np.take_along_axis(given, order, axis=1), order, -1)
        return RankedFactors(explained, totals, points, blank, order)

    def _blanks(self, X: pd.DataFrame) -> Bools:
        """By player. A derived feature of several columns has no one value, so an input must be blank too."""
        blank = self.model.player_values(X).isna().to_numpy(copy=True)
        for at, made in enumerate(self.model.derived, X.shape[1]):
            blank[:, at] &= blank[:, list(made.inputs)].any(axis=1)
        return blank

    def reasons(self, ranked: RankedFactors, rows: Iterable[int]) -> list[list[Reason]]:
        """Those of some of the ranked rows, in words."""
        (explained, totals, points, blank, order), names = ranked, list(self.factors)
        return [
            [
                Reason(
                    factor=names[at],
                    contribution=totals[row, at],
                    points=None if points is None else points[row, at],
                    **self._wording(names[at], blank[row, at]),
                    **_doubt(explained, totals, names, row, at),
                )
                for at in order[row]
                if at >= 0
            ]
            for row in rows
        ]

    def in_place(self, ranked: RankedFactors, place: int) -> tuple[Ints, dict[str, Any]]:
        """The ranked rows that have a reason in this place, from 0, and an array for each field of those reasons."""
        (explained, totals, points, blank, order), names = ranked, list(self.factors)
        rows = np.flatnonzero(order[:, place] >= 0)
        at = order[rows, place]
        kinds, kind_of = np.unique(2 * at + blank[rows, at], return_inverse=True)
        words = [self._wording(names[kind // 2], bool(kind % 2)) for kind in kinds]
        fields = {
            "factor": np.array(names, object)[at],
            "contribution": totals[rows, at],
            **{key: np.array([each[key] for each in words], object)[kind_of] for key in ("code", "text")},
        }
        if points is not None:
            fields["points"] = points[rows, at]
        if explained.group_error is not None:
            doubts = [
                _doubt(explained, totals, names, *map(int, cell)) for cell in zip(rows, at, strict=True)
            ]
            fields["error"] = explained.group_error[rows, at]
            fields["uncertain"] = np.array([bool(doubt["close_to"]) for doubt in doubts], bool)
        return rows, fields

    def protected_players(self, audited: Dataset | None) -> dict[str, list[int]]:
        """By feature that is a protected column or, as the `audited` rows show, a dummy or a copy of one."""
        carriers = set(self.config.protected)
        if carriers and audited:
            found = protected_inputs(audited, self.config.protected, Importances(), None)
            carriers |= {each.feature for each in found}
        names = self.model.names
        return {name: self.model.players_of([at]) for at, name in enumerate(names) if name in carriers}

    def tally(self, ranked: RankedFactors, rows: Ints, protected: dict[str, list[int]]) -> ReasonTally:
        """Of `rows`, which are positions among the ranked ones. `protected` is from `protected_players`."""
        order = ranked.order[rows]
        # Whether a player is part of one of a row's reasons, and itself counts against the row.
        telling = np.zeros((len(rows), len(self.model.players)), bool)
        for at, members in enumerate(self.factors.values()) if protected else ():
            telling[:, members] |= (order == at).any(axis=1, keepdims=True)
        telling &= self._against(ranked.explained)[rows] > ranked.explained.tolerance
        doubted = self.reasons(ranked, rows) if self.estimates else []
        return ReasonTally(
            kinds=2 * order + np.take_along_axis(ranked.blank[rows], order, axis=1),
            protected={
                name: int(telling[:, players].any(axis=1).sum()) for name, players in protected.items()
            },
            uncertain_rows=sum(any(one.uncertain for one in given) for given in doubted),
        )

    def summarise(
        self, adverse_rows: int, tallies: list[ReasonTally], weight: Floats | None
    ) -> ReasonsSummary:
        """`weight` is of the tallied rows, in their order."""
        settings, card = self.config.reasons, self.model.route.points
        assert settings
        kinds = np.concatenate([tally.kinds for tally in tallies])
        return ReasonsSummary(
            reference=settings.reference,
            reference_rows=self.reference_rows,
            whole_reference=self.whole_reference,
            mean_points=None if card is None else card.base + np.sum(self.mean_points),
            top=settings.top,
            adverse_rows=adverse_rows,
            explained_rows=len(kinds),
            without_reason=int((kinds[:, 0] < 0).sum()),
            counts=self._counts(kinds, weight),
            protected={
                name: sum(tally.protected[name] for tally in tallies) for name in tallies[0].protected
            },
            of=self.of,
            uncertain_rows=sum(tally.uncertain_rows for tally in tallies) if self.estimates else None,
        )

    def _counts(self, kinds: Ints, weight: Floats | None) -> list[ReasonCount]:
        """Counts what people are told. A factor has a second text for blanks, and factors can share a text."""
        alike: dict[Told, list[int]] = defaultdict(list)
        behind: dict[Told, set[str]] = defaultdict(set)
        for kind in pd.unique(kinds[kinds >= 0]):
            factor = list(self.factors)[kind // 2]
            words = self._wording(factor, bool(kind % 2))
            alike[words["code"], words["text"]].append(kind)
            behind[words["code"], words["text"]].add(factor)
        share = shares(weight, len(kinds))
        first = {told: share[np.isin(kinds[:, 0], own)].sum() for told, own in alike.items()}
        among = {told: share[np.isin(kinds, own).any(axis=1)].sum() for told, own in alike.items()}
        factors, names = self.factors, self.model.players
        return [
            ReasonCount(
                factor=listing(sorted(behind[told])),
                code=told[0],
                text=told[1],
                features=[names[at] for factor in sorted(behind[told]) for at in factors[factor]],
                first=min(first[told], 1.0),
                among=min(among[told], 1.0),
            )
            for told in sorted(among, key=lambda told: -among[told])
        ]

    def _against(self, explained: Explained) -> Floats:
        return towards_adverse(self.policy) * explained.values

    def _wording(self, factor: str, blank: bool) -> dict[str, Any]:
        assert self.config.reasons
        entry = self.config.reasons.codes.get(factor, ReasonCode())
        label = self.config.data.labels.get(factor, factor)
        text = (entry.missing_text or f"{label} is missing") if blank else (entry.text or label)
        return {"code": entry.code, "text": text}


def _doubt(explained: Explained, totals: Floats, names: list[str], row: int, at: int) -> dict[str, Any]:
    """For an estimate, the error of the factor at `at`, and the factors that it can't be told from."""
    if explained.group_error is None:
        return {}
    error, gaps = explained.group_error[row], np.abs(totals[row] - totals[row, at])
    # Two estimates' errors are correlated, but that of their difference is at most their sum.
    close = np.flatnonzero(gaps + explained.tolerance < BAR_ERRORS * (error + error[at]))
    return {"error": error[at], "close_to": [names[other] for other in close if other != at]}
