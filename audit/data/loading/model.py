"""The model that a config names, or the object given in its place. No data is needed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audit.config.schema import Config
from audit.data.loading.config_checks import check_model_settings, chosen_classes
from audit.data.loading.problems import ProblemList
from audit.data.names import locate
from audit.errors import InputError
from audit.models.files.loading import LoadedModel, load_model
from audit.models.model import Model
from audit.progress import log
from audit.results.origin import version_warning


@dataclass(frozen=True)
class ConfiguredModel:
    model: Model
    loaded: LoadedModel
    positive: int | None  # this and the next are positions in the model's classes
    pred_class: int | None


def configured_model(
    config: Config, given: Any, problems: ProblemList, *, sparse_rows: bool = False
) -> ConfiguredModel | None:
    """None if it can't be loaded. `given` is an estimator or a path to use in place of `model.path`."""
    # A mistyped or misplaced model.sha256 must not lead to a pickle being loaded.
    if problems.in_doubt("model") or any("sha256" in keys for keys in problems.config_file.dropped):
        return None
    with problems.collecting():
        loaded = _loaded(config, given, problems)
        model = loaded.adapted(config.model, sparse_rows)
        positive, pred_class = chosen_classes(config, model, problems)
        check_model_settings(config, model, problems)
        with problems.collecting("data", "features"):
            model = _with_listed_names(model, config.data.features)
        return ConfiguredModel(model, loaded, positive=positive, pred_class=pred_class)
    return None


def _loaded(config: Config, given: Any, problems: ProblemList) -> LoadedModel:
    settings = config.model
    if isinstance(given, str | Path):
        settings = settings.model_copy(update={"path": Path(given)})
    elif isinstance(given, LoadedModel):
        return given
    elif given is not None:
        for key, needs in {"sha256": "check", "code": "load", "output": "load"}.items():
            if getattr(settings, key):
                problems.add(("model", key), f"A model given as an object has no file to {needs}. Remove it.")
        return LoadedModel(given)
    try:
        loaded = load_model(settings)
    except InputError as error:
        where = problems.config_file.where("model.path")
        raise InputError(*(f"{where}: {problem}" for problem in error.problems)) from error
    if loaded.other_versions:
        log.warning(version_warning(loaded.other_versions))
    return loaded


def _with_listed_names(model: Model, listed: list[str] | None) -> Model:
    if not listed:
        return model
    if not model.named:
        return model.renamed(listed)
    if list(locate(listed, model.names).values()) != [[at] for at in range(len(model.names))]:
        raise InputError("The model stores its own feature names, and these differ. Remove it.")
    return model
