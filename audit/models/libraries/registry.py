"""Which module knows an estimator, and what is wrapped around it."""

from importlib import import_module
from typing import Any

from audit.errors import InputError
from audit.models.libraries.family import Family, Unsupported, library_of, reading

# Each has `family(estimator, kind)`, giving a Family or None. They are imported only when a model needs them.
_MODULES = {
    "sklearn": ("sklearn.trees", "sklearn.linear"),
    "xgboost": ("xgboost.boosters",),
    "lightgbm": ("lightgbm.boosters",),
    "catboost": ("catboost.boosters",),
}
# These are only called, as anyone's own class is, but keep their names and their kind in places of their own.
_CALLED = {"statsmodels": ("statsmodels.results",), "lifelines": ("lifelines.fitters",)}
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
        if library in _MODULES and ancestor.__name__ != "BaseEstimator" and "Mixin" not in ancestor.__name__:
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
    library, kind = known_class(estimator)
    names = _MODULES.get(library) or _CALLED.get(library_of(estimator), ())
    modules = [import_module(f"audit.models.libraries.{name}") for name in names]
    try:
        with reading(library or library_of(estimator)):
            found = filter(None, (module.family(estimator, kind) for module in modules))
            return next(found, None) or Family(estimator)
    except Unsupported as reason:
        # Only scikit-learn's estimators can be called rightly with nothing known of their insides.
        if library != "sklearn":
            raise InputError(f"{reason} Install the version that fitted it, or an earlier one.") from reason
        family = Family(estimator)
        family.why_unread = str(reason)
        return family
