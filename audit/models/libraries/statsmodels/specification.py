"""The settings and standard errors of statsmodels' fitted results."""

from contextlib import suppress
from typing import Any

import numpy as np

from audit.models.libraries.statsmodels.linear import LinearResults
from audit.models.specification.reader import Formula, Reader, Weights

_NONE_KEPT = "These results hold no standard errors, as after a penalised fit."


class StatsmodelsReader(Reader):
    def settings(self) -> dict[str, Any]:
        model, found = self.thing.model, dict[str, Any]()
        if formula := getattr(model, "formula", None):
            found["formula"] = Formula(formula)
        distribution = getattr(model, "family", None)
        for name, part in (("family", distribution), ("link", getattr(distribution or model, "link", None))):
            if part is not None and type(model).__name__ in ("GLM", "GEE", "BetaModel"):
                found[name] = type(part)
        for part, name in ((distribution, "var_power"), (distribution, "alpha"), (self.thing, "q")):
            if np.isscalar(setting := getattr(part, name, None)):
                found[name] = setting
        if type(model).__name__ == "WLS":  # others have working weights of their own under this name
            found["weights"] = "given"
        # Each is an array with a number for every training row.
        for name, neutral in (
            ("offset", 0),
            ("exposure", 0),
            ("freq_weights", 1),
            ("var_weights", 1),
        ):
            if (given := vars(model).get(name)) is not None and np.any(np.asarray(given) != neutral):
                found[name] = "given"
        if (covariance := getattr(self.thing, "cov_type", "nonrobust")) != "nonrobust":
            found["cov_type"] = covariance
        if "egularized" in (kind := type(self.thing).__name__) or kind.startswith("L1"):
            found["fit"] = "penalised"
            self.note = "statsmodels doesn't keep the size of the penalty."
        return found

    def weights(self) -> Weights | None:
        found, family = super().weights(), self.family()
        if not (found and isinstance(family, LinearResults)):
            return None
        errors = None
        with suppress(AttributeError, NotImplementedError, TypeError, ValueError):
            errors = np.asarray(self.thing.bse, np.float64)
        if errors is None or not np.isfinite(errors).any():
            return found._replace(note=_NONE_KEPT)
        # MNLogit has a column for each class but the first, whose coefficients are zero by definition.
        errors = errors[None] if errors.ndim == 1 else np.vstack([np.full(len(errors), np.nan), errors.T])
        errors = errors[-len(found.values) :]
        kind = getattr(self.thing, "cov_type", "nonrobust")
        return found._replace(
            errors=errors[:, family.params_at],
            intercept_error=None if family.constant is None else errors[:, family.constant],
            note=f"Standard errors are statsmodels' own, from training (covariance type: {kind}).",
        )


READER = StatsmodelsReader
