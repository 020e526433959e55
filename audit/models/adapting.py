"""Any fitted estimator becomes a Model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.errors import InputError, listing
from audit.models import links
from audit.models.base import Feature, Model, label_text
from audit.models.calling import Caller, quiet
from audit.models.columns import Trace, stored_inputs
from audit.models.families import family_of, known_class, members, unwrap
from audit.models.family import Clipped, Family, Input, codes_in, library_of
from audit.models.frames import as_array, as_frame
from audit.models.routes import Encoder, with_route
from audit.results.base import Task

MAX_FEATURES = 20_000
MAX_CLASSES = 1_000
_DISTRIBUTIONS = {
    "sklearn": "scikit-learn",
    "xgboost": "xgboost",
    "lightgbm": "lightgbm",
    "catboost": "catboost",
}


def adapt(estimator: Any, names: Sequence[str] | None = None) -> Model:
    """`names` are for a model that stores none; `Model.renamed` does the same later, for nothing."""
    with quiet():
        _require_model(estimator)
        model = _adapt(estimator)
    return model if names is None or model.named else model.renamed(names)


def _adapt(original: Any) -> Model:
    caller = Caller(original)
    estimator = caller.estimator
    steps, final = unwrap(estimator)
    family = family_of(final)
    names, width = stored_inputs(estimator)
    if (width or 0) > MAX_FEATURES:
        raise InputError(f"The model has {width:,} features, and the limit is {MAX_FEATURES:,}.")
    trace = Trace(estimator, width) if width else None
    inputs = trace.inputs if trace else []
    _require_levels(names or [f"x{at}" for at in range(len(inputs))], inputs)

    # Another team's class may pick its columns by name without saying which.
    takes_frames = bool(names) or not width or not known_class([*steps, final][0])[0]
    takes_frames |= any(wanted.form == "categorical" for wanted in inputs)

    def call(work: Callable[[Any], Any], rows: pd.DataFrame) -> Any:
        def on_chunk(chunk: pd.DataFrame) -> Any:
            frame = as_frame(chunk, inputs, names)
            try:
                return work(frame if takes_frames else as_array(frame))
            except (pd.errors.InvalidIndexError, TypeError) as error:
                if names or not takes_frames or "slice(" not in str(error):
                    raise
                return work(as_array(frame))  # it indexes its input as an array

        return caller(on_chunk, rows)

    def encoded(work: Callable[[Any], Any], rows: pd.DataFrame) -> Any:
        def through_steps(X: Any) -> Any:
            for step in steps:
                X = step.transform(X)
            return work(X)

        return call(through_steps, rows)

    model = _predictions(family.interface() if estimator is final else estimator, family, call, encoded)
    model = replace(
        model,
        description=_description(estimator, steps, final, family),
        features=tuple(
            Feature(
                names[at] if names else f"x{at}", wanted.kind, _whole(wanted.levels), at not in trace.read
            )
            for at, wanted in enumerate(inputs)
            if trace
        ),
        named=bool(names),
        libraries=tuple(name for library, name in _DISTRIBUTIONS.items() if library in caller.libraries),
        notes=family.notes,
    )
    if family.link is None:
        return replace(model, why_opaque=_why_unknown(final, family))
    if trace is None or trace.columns is None:
        why = trace.why_mixed if trace else "The pipeline's first step doesn't say which columns it takes."
        return replace(_in_predicted_units(model), why_opaque=why)
    return with_route(model, family, np.array([column.owner for column in trace.columns], np.int64), encoded)


def _predictions(estimator: Any, family: Family, call: Encoder, encoded: Encoder) -> Model:
    """The part of a Model that needs nothing but calls to the estimator."""
    labels = _labels(estimator)
    task: Task = "regression" if not labels else "binary" if len(labels) == 2 else "multiclass"
    link = family.link
    probabilistic = not labels or (hasattr(estimator, "predict_proba") and link is not links.MARGIN)
    method = "predict" if not labels else "predict_proba" if probabilistic else "decision_function"
    if link is None and not hasattr(estimator, method):
        raise InputError(
            f"{family.title} gives classes but no scores, so there is nothing to explain. "
            "Audit a classifier that has predict_proba or decision_function."
        )

    def table(scores: Any, rows: int) -> Floats:
        found = np.asarray(scores, np.float64).reshape(rows, -1)
        if task == "binary" and found.shape[1] == 2:
            found = found[:, 1:]
        if found.shape[1] != (len(labels) if task == "multiclass" else 1):
            raise InputError(
                f"The model gives {found.shape[1]} numbers for each row. An audit takes one target, with one "
                "score or a score for each class: audit each target's model on its own."
            )
        if not np.isfinite(found).all():
            raise InputError(
                "The model gives a missing or infinite score for some rows. Look for blanks or extreme values "
                "that it wasn't fitted to handle."
            )
        return np.ascontiguousarray(found)

    def predict(rows: pd.DataFrame) -> Floats:
        return call(lambda X: table(getattr(estimator, method)(X), len(X)), rows)

    def output(rows: pd.DataFrame) -> Floats:
        assert link
        return encoded(
            lambda X: table(
                link.of_raw(np.asarray(family.raw(X), float).reshape(X.shape[0], -1)), X.shape[0]
            ),
            rows,
        )

    scores = output if link is links.MARGIN else predict

    def decide(rows: pd.DataFrame) -> Ints:
        if hasattr(estimator, "predict") and not family.labels_unusable:
            chosen = call(lambda X: np.asarray(estimator.predict(X)).reshape(len(X)), rows)
            places = codes_in([label_text(label) for label in labels], _texts(chosen))
            if (places < 0).any():
                raise InputError(
                    f"The model predicts '{chosen[places < 0][0]}', which isn't one of its classes "
                    f"({listing(map(label_text, labels))}). Its predict must return values of its classes_."
                )
            return places
        found = scores(rows)
        return (
            found.argmax(axis=1) if task == "multiclass" else (found[:, 0] > 0.5 * probabilistic).astype(int)
        )

    model = Model(
        description="",
        task=task,
        features=(),
        named=False,
        classes=tuple(map(label_text, labels)),
        units="value",
        predict=scores,
        output=scores,
        decide=decide if labels else None,
        probabilistic=probabilistic,
        tweedie_power=link.tweedie_power if link else None,
    )
    if link and link.inverse:
        return replace(model, units=link.units, output=output, inverse_link=link.inverse)
    return _in_predicted_units(model)


def _in_predicted_units(model: Model) -> Model:
    link = links.VALUE if not model.classes else links.PROBABILITY if model.probabilistic else links.MARGIN
    return replace(model, units=link.units, output=model.predict, inverse_link=None)


def _texts(labels: Any) -> Any:
    places, distinct = pd.factorize(labels, use_na_sentinel=False)
    return pd.Categorical([label_text(label) for label in distinct])[places]


def _labels(estimator: Any) -> list[Any]:
    classes = getattr(estimator, "classes_", None)
    if classes is None or not len(classes):
        # Without labels, a model that has probabilities can only be read as classes 0 and 1.
        return [0, 1] if hasattr(estimator, "predict_proba") else []
    if np.ndim(classes[0]):
        raise InputError("The model predicts several targets at once. Audit each target's model on its own.")
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(f"The model has {len(classes):,} classes, and an audit takes 2 to {MAX_CLASSES:,}.")
    return list(classes)


def _require_model(estimator: Any) -> None:
    title = type(estimator).__name__
    final = unwrap(estimator)[1]
    if known_class(final)[0] and hasattr(final, "fit") and not _is_fitted(final):
        raise InputError(f"The model, a {title}, hasn't been fitted. Save it after calling fit.")
    if isinstance(estimator, type) or not any(
        hasattr(estimator, name) for name in ("predict", "predict_proba")
    ):
        raise InputError(
            f"The model is a {title}, which has neither predict nor predict_proba. "
            "Save the fitted estimator itself, in a Pipeline if it has preprocessing."
        )
    if getattr(final, "n_outputs_", 1) > 1 and not hasattr(final, "n_layers_"):
        raise InputError("The model predicts several targets at once. Audit each target's model on its own.")


def _is_fitted(estimator: Any) -> bool:
    if library_of(estimator) == "catboost":
        return bool(estimator.is_fitted())
    if hasattr(estimator, "__sklearn_is_fitted__"):
        return bool(estimator.__sklearn_is_fitted__())
    return any(name.endswith("_") for name in vars(estimator))


def _require_levels(names: list[str], inputs: Sequence[Input]) -> None:
    if lost := [f"'{name}'" for name, wanted in zip(names, inputs, strict=True) if wanted.form == "lost"]:
        raise InputError(
            f"The model doesn't store the levels that {listing(lost)} had in training, so its category splits "
            "can't be matched to the data. XGBoost keeps them from version 3.1, but only in part if they aren't ASCII. Fit it again, or save it in a Pipeline after an "
            "OrdinalEncoder that has the training levels in their order."
        )


def _whole(levels: tuple[Any, ...]) -> tuple[Any, ...]:
    return () if any(isinstance(level, Clipped) for level in levels) else levels


def _why_unknown(final: Any, family: Family) -> str:
    if members(final):
        return f"{family.title} changes or combines the scores of the models inside it."
    return f"{family.title} isn't a sum of trees or of linear terms that can be read."


def _description(estimator: Any, steps: list[Any], final: Any, family: Family) -> str:
    text = family.title
    if inner := members(final):
        text += f" of {listing(dict.fromkeys(family_of(unwrap(member)[1]).title for member in inner))}"
    if steps:
        text += f" after {listing(dict.fromkeys(type(step).__name__ for step in steps))}"
    if estimator is not final and known_class(estimator)[1] != "Pipeline":
        text += f", in a {type(estimator).__name__}"
    return text
