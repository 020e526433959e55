"""What a model's score stands for, where that isn't a mean or a probability."""

from typing import Any

from audit.models.libraries.family import RISK, Meaning, descends_from
from audit.models.libraries.registry import LIBRARIES, Families, known_class
from audit.models.wrappers import members, unwrap

_RANKERS = [name for library in LIBRARIES.values() for name in library.rankers]
_QUANTILE_LOSSES = {"quantile"} | {loss for library in LIBRARIES.values() for loss in library.quantile_losses}


def meaning_of(estimator: Any, families: Families) -> Meaning:
    final = unwrap(estimator)[1]
    meaning = families.of(final).meaning or _by_interface(final)
    if meaning:
        return meaning
    # A wrapper predicts what the models inside it agree on.
    inner = {meaning_of(member, families) for member in _scoring_members(final)}
    if len(inner) == 1:
        return inner.pop()
    return Meaning("quantile") if {meaning.predicts for meaning in inner} == {"quantile"} else Meaning()


def _scoring_members(estimator: Any) -> list[Any]:
    kind = known_class(estimator)[1]
    if hasattr(estimator, "classes_"):
        return []
    if kind == "StackingRegressor":
        return [estimator.final_estimator_]
    return estimator.estimators_[:1] if kind == "BaggingRegressor" else members(estimator)


def _by_interface(estimator: Any) -> Meaning | None:
    """By the base classes, methods and settings that scikit-learn and the libraries built on it use."""
    if hasattr(estimator, "decision_scores_"):  # PyOD
        note = "Its score is its decision function, which is higher for a more unusual row."
        return Meaning("anomaly", method="decision_function", note=note)
    if descends_from(estimator, "OutlierMixin") and hasattr(estimator, "decision_function"):
        note = "Its score is its decision function, which is lower for a more unusual row."
        return Meaning("anomaly", method="decision_function", note=note)
    if descends_from(estimator, "SurvivalAnalysisMixin") or hasattr(estimator, "predict_survival_function"):
        return Meaning("survival", note=RISK if descends_from(estimator, "CoxPHSurvivalAnalysis") else None)
    if descends_from(estimator, *_RANKERS):
        return Meaning("ranking")
    settings = [getattr(estimator, name, None) for name in ("loss", "objective", "strategy")]
    named = {setting for setting in settings if isinstance(setting, str)}
    if named & _QUANTILE_LOSSES or descends_from(estimator, "QuantileRegressor"):
        levels = (getattr(estimator, name, None) for name in ("quantile", "alpha"))
        return Meaning("quantile", next((level for level in levels if isinstance(level, float)), None))
    return None
