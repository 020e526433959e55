"""A dictionary that holds a model among other things, as training scripts often save."""

from collections.abc import Mapping
from typing import Any

from sklearn.pipeline import Pipeline

from audit.config.typed import as_text
from audit.errors import InputError, listing, suggest
from audit.models.adapters import is_plain_function
from audit.models.libraries.family import descends_from, predicts
from audit.models.wrappers import unwrap


def is_bundle(thing: Any) -> bool:
    return isinstance(thing, Mapping) and not predicts(thing)


def candidates(bundle: Mapping[Any, Any]) -> list[str]:
    """The keys that may hold the model. Functions count only if nothing has a predict."""
    found = [key for key, part in bundle.items() if predicts(part)]
    return list(map(as_text, found or [key for key, part in bundle.items() if is_plain_function(part)]))


def model_in(thing: Any, key: str | list[str] | None, name: str) -> Any:
    """What `model.key` picks, or the thing itself if it is no dictionary. `name` is its file's."""
    if not is_bundle(thing):
        if key is not None:
            raise InputError(f"model.key is set, but {name} holds no dictionary. Remove the key.")
        return thing
    parts = {as_text(each): part for each, part in thing.items()}
    found, every = candidates(parts), listing(map(repr, parts), 20) or "none"
    if not key:
        if not found:
            raise InputError(f"{name} holds a dictionary with no model in it. Its keys are: {every}.")
        raise InputError(
            f"{name} holds a dictionary. Say which entry is the model in model.key. "
            f"Candidates: {listing(map(repr, found), 20)}."
        )
    keys = [key] if isinstance(key, str) else key
    for each in keys:
        if each not in parts:
            nearest = suggest(each, found or parts)
            raise InputError(f"model.key: {name} has no '{each}'. Its keys are: {every}.{nearest}")
    if isinstance(key, str):
        _require_no_loose_steps(parts, key, name)
    if wrong := [each for each in keys[:-1] if not hasattr(parts[each], "transform")]:
        raise InputError(
            f"model.key: '{wrong[0]}' has no transform. List the steps first and the model last."
        )
    if len(keys) == 1:
        return parts[keys[0]]
    return Pipeline([(each.replace("__", "_"), parts[each]) for each in keys])


def _require_no_loose_steps(parts: dict[str, Any], key: str, name: str) -> None:
    """Stops if the dictionary also holds a step, such as a scaler, and the config doesn't say whether to use it.

    The model would score unscaled rows without complaint, and every number would be wrong.
    """
    loose = [
        each
        for each, part in parts.items()
        if each != key
        and hasattr(part, "transform")
        and hasattr(part, "fit")
        and not predicts(part)
        and not descends_from(part, "LabelEncoder", "LabelBinarizer")
    ]
    if loose and not unwrap(parts[key])[0]:
        raise InputError(
            f"{name} also holds {listing(map(repr, loose))}, which may prepare the model's rows. List what the "
            f"rows go through, in order, as in model.key: [{', '.join([*loose, key])}]. If the data is "
            f"already as the model takes it, write model.key: [{key}]."
        )


def name_lists(thing: Any) -> dict[str, list[str]]:
    """A dictionary's lists of texts, one of which may be the model's features."""
    lists = {
        as_text(key): list(part)
        for key, part in (thing.items() if is_bundle(thing) else ())
        if isinstance(part, list | tuple) or getattr(part, "ndim", 0) == 1
    }
    return {key: list(map(str, part)) for key, part in lists.items() if all(isinstance(x, str) for x in part)}
