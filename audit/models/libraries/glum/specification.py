"""The settings, constraints and standard errors of glum's regressors."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from audit.models.specification.reader import Formula, Reader, Weights

_NONE_KEPT = "glum keeps standard errors only from a fit with store_covariance_matrix=True."


class GlumReader(Reader):
    def settings(self) -> dict[str, Any]:
        found = super().settings()
        if "formula" in found:
            found["formula"] = Formula(found["formula"])
        if type(self.thing).__name__.endswith("CV"):
            found |= {"chosen alpha": self.thing.alpha_, "chosen l1_ratio": self.thing.l1_ratio_}
        if (power := getattr(found.get("family"), "power", None)) is not None:
            found["power"] = power
        found.pop("monotonic_constraints", None)
        return found

    def directions(self) -> Mapping[int, int]:
        stated = getattr(self.thing, "monotonic_constraints", None) or {}
        signs = {name: 1 if way == "increasing" else -1 for name, way in stated.items()}
        return {at: signs[name] for at, name in enumerate(self.family().names() or ()) if name in signs}

    def interacting(self) -> set[int]:
        weights = super().weights()
        terms = (weights and weights.family.terms()) or ()
        uses = Counter(at for term in terms for at in term.inputs)
        return {at for at, count in uses.items() if count > 1}

    def weights(self) -> Weights | None:
        found, covariance = super().weights(), getattr(self.thing, "covariance_matrix_", None)
        if not found or covariance is None:
            return found and found._replace(note=_NONE_KEPT)
        errors, first = np.sqrt(np.diag(covariance))[None], int(self.thing.fit_intercept)
        penalised = np.any(getattr(self.thing, "alpha_", self.thing.alpha) or 0)
        caution = " They assume no penalty, and this fit has one." if penalised else ""
        return found._replace(
            errors=errors[:, first:],
            intercept_error=errors[:, 0] if first else None,
            note=f"Standard errors are glum's own, from training.{caution}",
        )


READER = GlumReader
