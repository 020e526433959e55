"""The principal reasons for adverse decisions: the factors that put a row furthest behind a reference population."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from audit.arrays import Bools, Floats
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
        self.mean_points = points and mean_over(reference, lambda X, weights: weights @ points.of(X))

    def explain(self, adverse: Called) -> tuple[Explained, list[list[Reason]]]:
        """The reasons for rows whose decision is adverse."""
        assert self.config.reasons
        classes = np.full(len(adverse.X), self.policy.positive or 0)
        explained = explain_rows(self.explainer, self.model, adverse, classes, self.factors)
        against, factors = self._against(explained), self.factors
        totals = by_group(against, factors)
        # A pattern is worded as missing when its blank members weigh at least as much as the others.
        blank = (
            2 * by_group(against * self.model.player_values(adverse.X).isna().to_numpy(), factors) >= totals
        )
        names = list(factors)
        words = {
            (at, kind): self._wording(name, kind) for at, name in enumerate(names) for kind in (False, True)
        }
        given, points = totals > explained.tolerance, None
        keys = [-totals]
        if card := self.model.route.points:
            # A scorecard's own points decide the order, since rounding may have changed it.
            points = by_group(card.of(adverse.X) - self.mean_points, factors)
            rises = for_class(points * card.direction, self.model.task, classes)
            lost = towards_adverse(self.policy) * rises
            given &= lost > _NO_POINTS
            keys.append(-lost)
        reasons = [
            [
                Reason(
                    factor=names[at],
                    contribution=totals[row, at],
                    points=None if points is None else points[row, at],
                    **words[at, bool(blank[row, at])],
                    **_doubt(explained, totals, names, row, at),
                )
                for at in order
                if given[row, at]
            ]
            for row, order in enumerate(np.lexsort([*keys, ~given])[:, : self.config.reasons.top])
        ]
        return explained, reasons

    def summarise(
        self,
        adverse_rows: int,
        against: Bools,
        reasons: list[list[Reason]],
        weight: Floats | None,
        audited: Dataset | None = None,
    ) -> ReasonsSummary:
        """`against` says for each explained row and player whether it counts against the row.

        The `audited` rows show which features are dummies or copies of a protected column.
        """
        settings, factors, card = self.config.reasons, self.factors, self.model.route.points
        assert settings
        carriers = set(self.config.protected)
        if carriers and audited:
            found = protected_inputs(audited, self.config.protected, Importances(), None)
            carriers |= {each.feature for each in found}
        carried = {
            name: self.model.players_of([at]) for at, name in enumerate(self.model.names) if name in carriers
        }
        protected = {
            name: sum(
                any(row[at] and at in factors[reason.factor] for at in players for reason in given)
                for row, given in zip(against, reasons, strict=True)
            )
            for name, players in carried.items()
        }
        return ReasonsSummary(
            reference=settings.reference,
            reference_rows=self.reference_rows,
            whole_reference=self.whole_reference,
            mean_points=None if card is None else card.base + np.sum(self.mean_points),
            top=settings.top,
            adverse_rows=adverse_rows,
            explained_rows=len(reasons),
            without_reason=sum(not given for given in reasons),
            counts=self._counts(reasons, weight),
            protected=protected,
            of=self.of,
            uncertain_rows=sum(any(one.uncertain for one in given) for given in reasons)
            if self.estimates
            else None,
        )

    def _counts(self, reasons: list[list[Reason]], weight: Floats | None) -> list[ReasonCount]:
        """Counts what people are told. A factor has a second text for blanks, and factors can share a text."""
        first, among = Counter[Told](), Counter[Told]()
        behind: dict[Told, set[str]] = defaultdict(set)
        for given, share in zip(reasons, shares(weight, len(reasons)), strict=True):
            first.update({(reason.code, reason.text): share for reason in given[:1]})
            among.update({(reason.code, reason.text): share for reason in given})
            for reason in given:
                behind[reason.code, reason.text].add(reason.factor)
        factors, names = self.factors, self.model.players
        return [
            ReasonCount(
                factor=listing(sorted(behind[told])),
                code=told[0],
                text=told[1],
                features=[names[at] for factor in sorted(behind[told]) for at in factors[factor]],
                first=min(first[told], 1.0),
                among=min(share, 1.0),
            )
            for told, share in among.most_common()
        ]

    def counts_against(self, explained: Explained) -> Bools:
        return self._against(explained) > explained.tolerance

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
