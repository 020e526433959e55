"""The list of modelling libraries, and which of them knows an estimator."""

from typing import Any

from audit.errors import InputError
from audit.models.adapters import Adapter, AdapterFamily
from audit.models.libraries import (
    catboost,
    glum,
    interpret,
    lifelines,
    lightgbm,
    mlflow,
    onnxruntime,
    optbinning,
    sklearn,
    statsmodels,
    xgboost,
)
from audit.models.libraries.family import Family, Unsupported, descends_from, library_of, reading

LIBRARIES = {
    folder.LIBRARY.module: folder.LIBRARY
    for folder in (
        sklearn,
        xgboost,
        lightgbm,
        catboost,
        statsmodels,
        glum,
        optbinning,
        interpret,
        lifelines,
        onnxruntime,
        mlflow,
    )
}
_INSPECTED = {module for module, library in LIBRARIES.items() if not library.only_called}
# A subclass that defines one of these scores in its own way.
_SCORING = {
    "predict",
    "predict_proba",
    "decision_function",
    "transform",
    "_raw_predict",
    "_decision_function",
}


def known_class(thing: Any) -> tuple[str, str]:
    """The library and class whose behaviour it has; empty for other classes and for subclasses that score."""
    for ancestor in type(thing).__mro__:
        library = ancestor.__module__.partition(".")[0]
        if (
            library in _INSPECTED
            and ancestor.__name__ != "BaseEstimator"
            and "Mixin" not in ancestor.__name__
        ):
            return library, ancestor.__name__
        if _SCORING & vars(ancestor).keys():
            break
    return "", ""


class Families:
    """Reads each estimator once, since a booster's dump is slow to make."""

    def __init__(self) -> None:
        self._read: dict[int, Family] = {}

    def of(self, estimator: Any) -> Family:
        if id(estimator) not in self._read:
            self._read[id(estimator)] = _family(estimator)
        return self._read[id(estimator)]


def _family(estimator: Any) -> Family:
    if isinstance(estimator, Adapter):
        return AdapterFamily(estimator)
    library, kind = known_class(estimator)
    known = LIBRARIES.get(library or library_of(estimator))
    # A subclass that scores in its own way has no `library`, and mustn't be read as if it were its parent.
    readable = known and (library or known.only_called)
    modules = list(map(known.submodule, known.submodules)) if known and readable else []
    try:
        with reading(library or library_of(estimator)):
            found = filter(None, (module.family(estimator, kind) for module in modules))
            return next(found, None) or Family(estimator)
    except Unsupported as reason:
        # With nothing known of its insides, a model can be called rightly only as scikit-learn calls its own.
        if library != "sklearn" and (library or not descends_from(estimator, "BaseEstimator")):
            raise InputError(f"{reason} Install the version that fitted it, or an earlier one.") from reason
        family = Family(estimator)
        family.why_unread = str(reason)
        return family
