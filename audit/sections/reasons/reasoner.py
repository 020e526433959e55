"""The principal reasons for adverse decisions: the factors that put a row furthest behind a reference population."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats
from audit.config.schema import Config, ReasonCode
from audit.data.dataset import Dataset
from audit.data.scored import score
from audit.errors import InputError, listing
from audit.explainers.attribution import Explained, by_group, explain_rows
from audit.explainers.fidelity import Called
from audit.explainers.shapley import shap_explainer
from audit.models.model import Model
from audit.sections.importance.result import Importances
from audit.sections.reasons.result import Reason, ReasonCount, ReasonsSummary
from audit.sections.segments.protected_inputs import protected_inputs
from audit.stats.policy import Policy
from audit.stats.sampling import draw_background, pick, shares, take

Told = tuple[str | None, str]  # a reason's code and text


def reference_rows(model: Model, policy: Policy, data: Dataset, config: Config) -> pd.DataFrame:
    assert config.reasons
    count = config.shap.background_rows
    if config.reasons.reference == "all":
        return draw_background(data.X, data.weight, count, config.seed)
    scored = score(model, data, model.predict(data.X), policy)
    assert scored.adverse is not None
    accepted = np.flatnonzero(~scored.adverse & (True if data.weight is None else data.weight > 0))
    if not len(accepted):
        raise InputError(
            "reasons.reference is near_threshold, but the model accepts no row. "
            "Check model.threshold and model.adverse, or use 'all'."
        )
    # Many rows may tie at the cut-off, so they are shuffled first: the file's order mustn't choose.
    accepted = np.random.default_rng(config.seed).permutation(accepted)
    nearest = accepted[np.argsort(-_towards_adverse(policy) * scored.scores[accepted], kind="stable")[:count]]
    return draw_background(take(data.X, nearest), pick(data.weight, nearest), count, config.seed)


@dataclass(frozen=True)
class Reasoner:
    model: Model
    policy: Policy
    config: Config
    groups: dict[str, list[int]]
    reference: pd.DataFrame

    @property
    def factors(self) -> dict[str, list[int]]:
        return self.groups or {name: [at] for at, name in enumerate(self.model.names)}

    def explain(self, adverse: Called) -> tuple[Explained, list[list[Reason]]]:
        """The reasons for rows whose decision is adverse."""
        assert self.config.reasons
        explainer, _ = shap_explainer(self.model, self.reference, self.config.seed)
        explained = explain_rows(
            explainer, self.model, adverse, np.full(len(adverse.X), self.policy.positive or 0)
        )
        against, factors = self._against(explained), self.factors
        totals = by_group(against, factors)
        # A pattern is worded as missing when its blank members weigh at least as much as the others.
        blank = 2 * by_group(against * adverse.X.isna().to_numpy(), factors) >= totals
        names = list(factors)
        words = {
            (at, kind): self._wording(name, kind) for at, name in enumerate(names) for kind in (False, True)
        }
        reasons = [
            [
                Reason(factor=names[at], contribution=totals[row, at], **words[at, bool(blank[row, at])])
                for at in order
                if totals[row, at] > explained.tolerance
            ]
            for row, order in enumerate(
                np.argsort(-totals, axis=1, kind="stable")[:, : self.config.reasons.top]
            )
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
        """`against` says for each explained row and feature whether it counts against the row.

        The `audited` rows show which features are dummies or copies of a protected column.
        """
        settings, factors = self.config.reasons, self.factors
        assert settings
        carriers = set(self.config.protected)
        if carriers and audited:
            found = protected_inputs(audited, self.config.protected, Importances(), None)
            carriers |= {each.feature for each in found}
        protected = {
            name: sum(
                bool(row[at]) and any(at in factors[reason.factor] for reason in given)
                for row, given in zip(against, reasons, strict=True)
            )
            for at, name in enumerate(self.model.names)
            if name in carriers
        }
        return ReasonsSummary(
            reference=settings.reference,
            reference_rows=len(self.reference),
            top=settings.top,
            adverse_rows=adverse_rows,
            explained_rows=len(reasons),
            without_reason=sum(not given for given in reasons),
            counts=self._counts(reasons, weight),
            protected=protected,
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
        factors, names = self.factors, self.model.names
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
        return _towards_adverse(self.policy) * explained.values

    def _wording(self, factor: str, blank: bool) -> dict[str, Any]:
        assert self.config.reasons
        entry = self.config.reasons.codes.get(factor, ReasonCode())
        label = self.config.data.labels.get(factor, factor)
        text = (entry.missing_text or f"{label} is missing") if blank else (entry.text or label)
        return {"code": entry.code, "text": text}


def _towards_adverse(policy: Policy) -> int:
    return 1 if policy.adverse == "high" else -1
