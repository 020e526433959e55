"""A config of release 0.1.0 lacks keys that are needed now. Its run shows what they were taken to be."""

from typing import Any

from pydantic import BaseModel

from audit.config.copying import with_settings
from audit.config.schema import Config
from audit.errors import InputError
from audit.sections.results import Results


def with_old_defaults(config: Config, recorded: Results) -> Config:
    """That release stored IDs without an `examples` key, and chose its dependence curves by another ranking."""
    settings: dict[str, Any] = {"examples": config.examples}
    if config.examples.varied:  # the config chooses none, and that release had another default
        chosen = {"highest": 2, "near_cut_off": 0, "lowest": 2, "errors": 2, "varied": False}
        settings["examples"] = with_settings(config.examples, chosen)
    if config.dependence.features is None:
        settings["dependence.features"] = [curve.feature for curve in recorded.dependence]
    if recorded.model.route in ("agnostic", "library") and len(recorded.model.features) > 100:
        # However wide the model, it took this many rows, and all of the shuffles.
        rows = {"importance.max_rows": config.importance.max_rows or 5_000}
        if recorded.model.route == "agnostic":
            rows["shap.max_rows"] = config.shap.max_rows or 100
            if config.reasons and not _is_set(config, "reasons.max_rows"):
                rows["reasons.max_rows"] = 100
        settings |= rows
    return with_settings(config, settings)


def settings_asked_for(error: InputError, config: Config, recorded: Results) -> dict[str, Any]:
    """By key, what that release assumed where this one has stopped to ask. Empty if it stopped for another cause."""
    said, features = " ".join(error.problems), recorded.model.features
    assumed = {
        "data.features": features,
        "data.read.float32": False,
        "data.read.missing": [],
        "data.read.verbatim": {name: False for name in features if repr(name) in said},
        "model.base_margin": False,
        "model.task": recorded.model.task,
    }
    return {key: value for key, value in assumed.items() if key in said and not _is_set(config, key)}


def _is_set(part: BaseModel, key: str) -> bool:
    name, _, rest = key.partition(".")
    return _is_set(getattr(part, name), rest) if rest else name in part.model_fields_set
