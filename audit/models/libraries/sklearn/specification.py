"""The settings and monotone constraints of scikit-learn's estimators."""

from collections.abc import Mapping
from typing import Any

from audit.models.specification.reader import Reader, by_position


class SklearnReader(Reader):
    def settings(self) -> dict[str, Any]:
        found = super().settings()
        found.pop("monotonic_cst", None)
        # Here the whole number 1 is one row or column, and the default of 1.0 is all of them.
        for name in ("max_features", "max_samples"):
            if type(count := getattr(self.thing, name, None)) is int:
                found[name] = count
        # A search settles these while it is fitted.
        for name in ("alpha_", "l1_ratio_", "C_", "best_threshold_", "best_params_"):
            if type(self.thing).__name__.endswith("CV") and hasattr(self.thing, name):
                chosen = getattr(self.thing, name)
                found[f"chosen {name.removeprefix('best_').rstrip('_')}"] = chosen
        return found | self._calibration()

    def _calibration(self) -> dict[str, Any]:
        """A binary model's calibrators, one for each fold. They aren't documented, so they may be missing."""
        folds = [
            getattr(fold, "calibrators", []) for fold in getattr(self.thing, "calibrated_classifiers_", ())
        ]
        alone = [each[0] for each in folds if len(each) == 1]
        found: dict[str, Any] = {}
        if alone and all(hasattr(each, "a_") and hasattr(each, "b_") for each in alone):
            # It gives 1 / (1 + exp(a × score + b)).
            found["fitted slope"] = [round(-float(each.a_), 4) for each in alone]
            found["fitted intercept"] = [round(-float(each.b_), 4) for each in alone]
        return found

    def directions(self) -> Mapping[int, int]:
        names = getattr(self.thing, "feature_names_in_", ())
        return by_position(getattr(self.thing, "monotonic_cst", None), list(names))


READER = SklearnReader
