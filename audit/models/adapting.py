"""Any fitted estimator becomes a Model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from audit.config.schema import ModelConfig
from audit.errors import InputError, listing
from audit.models.base import MAX_FEATURES, Feature, Model
from audit.models.calling import Caller, first_line, quiet
from audit.models.columns import Trace, stored_inputs
from audit.models.families import Families, is_pipeline, known_class, members, unwrap
from audit.models.family import Clipped
from audit.models.frames import Feeder
from audit.models.memory import fitted_with_pandas_output, kept_levels, landings
from audit.models.routes import with_route
from audit.models.scoring import in_predicted_units, scoring_model

_DISTRIBUTIONS = {"sklearn": "scikit-learn", **{name: name for name in ("xgboost", "lightgbm", "catboost")}}


def adapt(
    estimator: Any,
    names: Sequence[str] | None = None,
    settings: ModelConfig | None = None,
    sparse_rows: bool = False,
) -> Model:
    """`names` are for a model that stores none; `Model.renamed` does the same later, for nothing."""
    with quiet():
        _require_model(estimator)
        model = _adapt(Caller(estimator), sparse_rows)
    return model if names is None or model.named else model.renamed(names)


def _adapt(caller: Caller, sparse_rows: bool) -> Model:
    estimator, families = caller.estimator, Families()
    steps, final = unwrap(estimator)
    family = families.of(final)
    names, width = stored_inputs(estimator, families)
    if width > MAX_FEATURES:
        raise InputError(f"The model has {width:,} features, and the limit is {MAX_FEATURES:,}.")
    if fitted_with_pandas_output(estimator, families):
        caller.sklearn_config["transform_output"] = "pandas"
    trace = Trace(estimator, width, families)
    features = _features(names or [f"x{at}" for at in range(width)], trace)
    feeder = Feeder(
        caller,
        steps,
        trace.inputs,
        names,
        foreign=not width or not known_class([*steps, final][0])[0],
        sparse_rows=sparse_rows,
    )
    model = replace(
        scoring_model(family.interface() if estimator is final else estimator, family, feeder),
        description=_description(estimator, families),
        features=features,
        named=bool(names),
        kept_levels=partial(kept_levels, estimator),
        landings=lambda rows: int(feeder.whole(lambda X: [landings(estimator, Families(), X)], rows)[0]),
        averaged=_is_averaged(estimator),
        libraries=tuple(name for library, name in _DISTRIBUTIONS.items() if library in caller.libraries),
    )
    if members(final):
        return replace(
            model, why_opaque=f"{family.title} changes or combines the scores of the models inside it."
        )
    if family.link is None:
        return replace(
            model, why_opaque=f"{family.title} isn't a sum of trees or linear terms that can be read."
        )
    if trace.columns is None:
        return replace(in_predicted_units(model), why_opaque=trace.why_mixed)
    try:
        return with_route(model, family, np.array([column.owner for column in trace.columns]), feeder)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a later version of a library may store its models in another way
        return replace(
            model, why_opaque=f"The inside of {family.title} couldn't be read: {first_line(error)}"
        )


def _features(names: list[str], trace: Trace) -> tuple[Feature, ...]:
    named = list(zip(names, trace.inputs, strict=True))
    if lost := [f"'{name}'" for name, wanted in named if wanted.form == "lost"]:
        raise InputError(
            f"The model hasn't kept the levels that {listing(lost)} had in training, so its category splits "
            "can't be matched to the data. Fit it with the newest XGBoost, or save it in a Pipeline after an "
            "OrdinalEncoder that has the training levels in their order."
        )
    return tuple(
        Feature(
            name,
            wanted.kind,
            () if any(isinstance(level, Clipped) for level in wanted.levels) else wanted.levels,
            dropped=at not in trace.read,
        )
        for at, (name, wanted) in enumerate(named)
    )


def _require_model(estimator: Any) -> None:
    title = type(estimator).__name__
    final = unwrap(estimator)[1]
    if known_class(final)[0] and hasattr(final, "fit") and not _is_fitted(final):
        raise InputError(f"The model, a {title}, hasn't been fitted. Save it after calling fit.")
    scores = hasattr(estimator, "predict") or hasattr(estimator, "predict_proba")
    if isinstance(estimator, type) or not scores:
        raise InputError(
            f"The model is a {title}, which has neither predict nor predict_proba. "
            "Save the fitted estimator itself, in a Pipeline if it has preprocessing."
        )


def _is_fitted(estimator: Any) -> bool:
    for method in ("is_fitted", "__sklearn_is_fitted__"):
        if hasattr(estimator, method):
            return bool(getattr(estimator, method)())
    return any(name.endswith("_") for name in vars(estimator))


def _is_averaged(estimator: Any) -> bool:
    final = unwrap(estimator)[1]
    averaging = ("DecisionTree", "ExtraTree", "RandomForest", "Bagging")
    return known_class(final)[1].startswith(averaging) or any(map(_is_averaged, members(final)))


def _description(estimator: Any, families: Families) -> str:
    steps, final = unwrap(estimator)
    text = families.of(final).title
    if inner := members(final):
        text += f" of {listing(dict.fromkeys(families.of(unwrap(member)[1]).title for member in inner))}"
    if steps:
        text += f" after {listing(dict.fromkeys(type(step).__name__ for step in steps))}"
    if estimator is not final and not is_pipeline(estimator):
        text += f", in a {type(estimator).__name__}"
    return text
