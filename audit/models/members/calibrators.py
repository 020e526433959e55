"""The functions that CalibratedClassifierCV fits. Their attributes are private, and are read only here."""

import re
from functools import partial
from typing import Any

import numpy as np
import sklearn
from scipy.special import expit, logit, softmax

from audit.arrays import Floats
from audit.models import links
from audit.models.feeder import Feeder
from audit.models.members.responses import Response
from audit.models.routes.route import RowFunction
from audit.models.wrappers import members, wrapper_kind
from audit.results.base import Units

_BEFORE_CALIBRATION: dict[Units, Units] = {
    "probability": "uncalibrated_probability",
    "uncalibrated_probability": "uncalibrated_probability",
    "log_odds": "uncalibrated_log_odds",
    "mean_log_odds": "uncalibrated_log_odds",
    "uncalibrated_log_odds": "uncalibrated_log_odds",
    "margin": "margin",
}
_BEFORE_LOG = 1e-12  # scikit-learn adds this to a probability
# From 1.10 it calibrates a model's probabilities rather than its scores, and clips them to take logarithms.
_PROBABILITIES_FIRST = tuple(map(int, re.findall(r"\d+", sklearn.__version__)[:2])) >= (1, 10)


def calibrated_method(estimator: Any) -> str:
    """The method of the estimator whose answers scikit-learn calibrates."""
    methods = ["decision_function", "predict_proba"]
    first, second = reversed(methods) if _PROBABILITIES_FIRST else methods
    return first if hasattr(estimator, first) else second


def uncalibrated(final: Any, feeder: Feeder, outputs: int) -> RowFunction | None:
    """For a calibrator, the mean of the probabilities that the models inside it give, if they give any."""
    inner = members(final) if wrapper_kind(final) == "Calibrated" else []
    if not inner or not all(
        hasattr(one, "predict_proba") and len(one.classes_) == len(final.classes_) for one in inner
    ):
        return None

    def mean(X: Any) -> Floats:
        return np.mean([one.predict_proba(X)[:, -outputs:] for one in inner], axis=0, dtype=np.float64)

    return lambda rows: feeder.encoded(mean, rows)


def calibrated(response: Response, fold: Any, single_precision: bool) -> Response:
    """The probabilities of one of `calibrated_classifiers_`, given the response that it calibrates."""
    units = _BEFORE_CALIBRATION.get(response.units, "score")
    of_probabilities = calibrated_method(fold.estimator) == "predict_proba"
    least = float(np.finfo(np.float32 if single_precision else np.float64).eps)
    if fold.method == "temperature":
        scaling = partial(_temperature, float(fold.calibrators[0].beta_), of_probabilities, least)
        return response.then(scaling, "temperature scaling", units)
    if fold.method == "sigmoid" and of_probabilities and _PROBABILITIES_FIRST:
        response = response.then(lambda given: logit(np.clip(given, least, 1 - least)), "taking log-odds")
    curves, falling = zip(*map(_CURVES[fold.method], fold.calibrators), strict=True)

    def probabilities(given: Floats) -> Floats:
        each = zip(curves, np.moveaxis(given, -1, 0), strict=True)
        return links.normalised(np.stack([curve(values) for curve, values in each], axis=-1))

    return response.then(probabilities, f"{fold.method} calibration", units).turned(falling)


def sigmoid_lines(estimator: Any) -> list[tuple[float, float]]:
    """The slope and intercept in each fold of a binary model's sigmoid calibration; empty for any other model."""
    try:
        folds = [fold.calibrators for fold in estimator.calibrated_classifiers_]
        return [_line(each[0]) for each in folds if len(each) == 1]
    except AttributeError:
        return []


def _line(calibrator: Any) -> tuple[float, float]:
    """scikit-learn's sigmoid is 1 / (1 + exp(a × score + b))."""
    return -float(calibrator.a_), -float(calibrator.b_)


def _sigmoid(calibrator: Any) -> tuple[Any, bool]:
    """The curve, and whether it falls."""
    slope, intercept = _line(calibrator)
    return lambda values: expit(slope * values + intercept), slope < 0


def _isotonic(calibrator: Any) -> tuple[Any, bool]:
    x, y = calibrator.X_thresholds_.astype(np.float64), calibrator.y_thresholds_.astype(np.float64)
    return lambda values: np.interp(values, x, y), y[-1] < y[0]


_CURVES = {"sigmoid": _sigmoid, "isotonic": _isotonic}


def _temperature(beta: float, of_probabilities: bool, least: float, given: Floats) -> Floats:
    binary = given.shape[-1] == 1
    if binary:
        given = np.concatenate([of_probabilities - given, given], axis=-1)
    if of_probabilities:
        given = np.log(
            np.clip(given, least, 1 - least) if _PROBABILITIES_FIRST else np.maximum(given, 0) + _BEFORE_LOG
        )
    return softmax(beta * given, axis=-1)[..., int(binary) :]
