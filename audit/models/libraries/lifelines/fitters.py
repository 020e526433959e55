"""lifelines' survival regressions, which have several ways to predict and no `predict`."""

from types import SimpleNamespace
from typing import Any

from audit.models.libraries.family import RISK, TIME, Family, Meaning


class Fitter(Family):
    library = "lifelines"

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.by_hazard = hasattr(estimator, "predict_partial_hazard")
        self.meaning = Meaning("survival", note=RISK if self.by_hazard else TIME)

    def names(self) -> list[str] | None:
        strata = getattr(self.estimator, "strata", None) or []
        names = [strata] if isinstance(strata, str) else list(strata)
        for columns in self.estimator.regressors.mappings.values():
            names += columns if isinstance(columns, list) else sorted(columns.required_variables)
        return [str(name) for name in dict.fromkeys(names) if name != "Intercept"]

    def interface(self) -> Any:
        fitter = self.estimator
        return SimpleNamespace(
            predict=fitter.predict_partial_hazard if self.by_hazard else fitter.predict_median
        )


def family(estimator: Any, kind: str) -> Family | None:
    return Fitter(estimator) if hasattr(estimator, "regressors") else None
