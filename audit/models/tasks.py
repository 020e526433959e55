"""A model's classes, from what it says of itself and from `model.task` and `model.classes`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from audit.config.schema import ModelConfig
from audit.errors import InputError, listing
from audit.models.libraries.family import Family, Meaning
from audit.models.model import Model
from audit.results.base import Task
from audit.stats.columns import label_text

MAX_CLASSES = 1_000
SEVERAL_TARGETS = "The model predicts several targets at once. Audit each target's model on its own."
IF_A_CLASSIFIER = (
    "If the model is a classifier, set model.task to binary or multiclass, and list its labels under "
    "model.classes unless they are 0 and 1."
)


def task_of(classes: tuple[str, ...]) -> Task:
    return "regression" if not classes else "binary" if len(classes) == 2 else "multiclass"


def class_hint(model: Model) -> str:
    """For a message about a label, where the model didn't say what its classes are. It has a leading space."""
    hints = {
        "task": IF_A_CLASSIFIER,
        "scores": "If the model has other labels, list them under model.classes.",
    }
    if model.fits_shares and model.classes:
        return " If the model was fitted on shares from 0 to 1, set model.task: regression."
    return f" {hints[model.unsettled]}" if model.unsettled else ""


def classes_of(
    estimator: Any, family: Family, meaning: Meaning, settings: ModelConfig, count_scores: Callable[[], int]
) -> tuple[str, ...]:
    """Empty for a model that has none. `count_scores` tries the model, and gives 0 if that fails."""
    task, listed = settings.task, tuple(settings.classes)
    if listed and (len(set(listed)) != len(listed) or len(listed) < 2):
        raise InputError("model.classes needs at least two labels, each listed once.")
    if listed and task not in (None, task_of(listed)):
        raise InputError(f"model.task is {task}, but model.classes lists {len(listed)}. Correct one of them.")
    own = _own_classes(estimator)
    if own and not (task == "regression" and family.fits_shares):
        return _agreed(own, settings, renamable=not hasattr(estimator, "predict"))
    if meaning.predicts != "mean" or family.says_regression:
        if listed or task not in (None, "regression"):
            kind = "regression" if meaning.predicts == "mean" else meaning.predicts
            key = f"model.task is {task}" if task else "model.classes is set"
            raise InputError(f"{key}, but this {family.title} is a model for {kind} scores. Remove the key.")
        return ()
    if task == "regression":
        if not own and not hasattr(estimator, "predict"):
            raise InputError(
                "model.task is regression, but the model has only predict_proba. Remove the key."
            )
        return ()
    if listed or not (task or hasattr(estimator, "predict_proba")):
        return listed
    count = 2 if task == "binary" else count_scores()
    if task == "multiclass" and count <= 2:
        raise InputError("The model doesn't say what its classes are. List them under model.classes.")
    return tuple(map(str, range(max(count, 2))))


def _own_classes(estimator: Any) -> tuple[str, ...]:
    labels = getattr(estimator, "classes_", None)
    if labels is None or not len(labels):
        return ()
    if np.ndim(labels[0]):
        raise InputError(SEVERAL_TARGETS)
    if not 2 <= len(labels) <= MAX_CLASSES:
        raise InputError(f"An audit takes 2 to {MAX_CLASSES:,} classes, and the model has {len(labels):,}.")
    return tuple(map(label_text, labels))


def _agreed(own: tuple[str, ...], settings: ModelConfig, renamable: bool) -> tuple[str, ...]:
    """A bare booster only numbers its classes, so the config may name them."""
    listed, has = tuple(settings.classes), f"the model has the classes {listing(map(repr, own))}"
    if settings.task not in (None, task_of(own)):
        raise InputError(f"model.task is {settings.task}, but {has}. Remove the key.")
    if listed and listed != own and not (renamable and len(listed) == len(own)):
        raise InputError(f"model.classes lists {listing(map(repr, listed))}, but {has}. Remove the key.")
    return listed or own
