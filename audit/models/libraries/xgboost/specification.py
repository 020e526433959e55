"""The settings and monotone constraints of XGBoost's models."""

import json
import re
from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np
import xgboost

from audit.models.libraries.xgboost.boosters import lacks_wrapper_settings
from audit.models.specification.reader import Reader, by_position, changed, parsed, signature_defaults

_NOT_KEPT = (
    "XGBoost's own files keep the objective and the trees, but not the other settings of training. "
    "So those aren't known, nor whether it had monotone constraints."
)
# Second names for other settings, what follows from the data, and what is shown elsewhere.
_LEFT_OUT = {
    "alpha", "eta", "lambda", "min_split_loss", "seed", "updater", "updater_seq", "feature_types", "num_class",
    "num_trees", "monotone_constraints", "validate_parameters",
}  # fmt: skip
_WRAPPERS_DEFAULTS = {"n_estimators": 100}
_OBJECTIVES_DEFAULTS = {"tweedie_variance_power": 1.5, "huber_slope": 1}


class XGBoostReader(Reader):
    @cached_property
    def _stored(self) -> dict[str, Any]:
        booster = self.thing if isinstance(self.thing, xgboost.Booster) else self.thing.get_booster()
        return _flat(vars(booster)["training_config"])

    def settings(self) -> dict[str, Any]:
        stored, defaults = self._stored, _defaults(self._stored["booster"])
        if lacks_wrapper_settings(self.thing):
            found = changed(stored, _OBJECTIVES_DEFAULTS | defaults | {"booster": "gbtree"})
            # Training always names a metric, and a file never does.
            self.note = "" if found.pop("metrics", None) or "max_depth" in found else _NOT_KEPT
        else:
            given = {name: value for name, value in self.thing.get_params().items() if value is not None}
            own = {name: value for name, value in signature_defaults(self.thing).items() if value is not None}
            found = changed(given, defaults | _WRAPPERS_DEFAULTS | {"booster": "gbtree"} | own)
        return {name: value for name, value in found.items() if name not in _LEFT_OUT}

    def directions(self) -> Mapping[int, int]:
        stored = re.findall(r"-?\d", str(self._stored.get("monotone_constraints", "")))
        return by_position(stored, None)


def _flat(config: str) -> dict[str, Any]:
    """A booster's settings, which it keeps as text in groups."""
    learner, found = json.loads(config)["learner"], dict[str, Any]()

    def gather(group: dict[str, Any]) -> None:
        for name, value in group.items():
            if isinstance(value, dict):
                gather(value)
            elif isinstance(value, str) and value and name != "name":
                number = parsed(value)
                # It keeps single precision, in which 0.3 is 0.300000012.
                found[name] = float(f"{number:.7g}") if isinstance(number, float) else number

    for part in ("gradient_booster", "objective", "learner_train_param"):
        gather(learner[part])
    metrics = [metric["name"] for metric in learner.get("metrics", ())]
    return found | {"random_state": int(learner["generic_param"]["seed"]), "metrics": metrics or None}


@cache
def _defaults(booster: str) -> dict[str, Any]:
    """The installed version's, which it fills in only when it trains."""
    rows = xgboost.DMatrix(np.zeros((2, 1)), [0, 1], nthread=1)
    trained = xgboost.train({"booster": booster, "nthread": 1, "verbosity": 0}, rows, 1)
    return _flat(trained.save_config()) | {"objective": None, "metrics": None}


READER = XGBoostReader
