"""The settings and monotone constraints of scikit-learn's estimators."""

from collections.abc import Mapping
from typing import Any

from audit.models.members.calibrators import sigmoid_lines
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
        if lines := sigmoid_lines(self.thing):
            found["fitted slope"] = [round(slope, 4) for slope, _ in lines]
            found["fitted intercept"] = [round(intercept, 4) for _, intercept in lines]
        return found

    def directions(self) -> Mapping[int, int]:
        names = getattr(self.thing, "feature_names_in_", ())
        return by_position(getattr(self.thing, "monotonic_cst", None), list(names))


READER = SklearnReader
