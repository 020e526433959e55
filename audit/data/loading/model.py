"""The model that a config names, or the object given in its place. No data is needed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audit.config.schema import Config
from audit.data.loading.config_checks import check_model_settings, chosen_classes
from audit.data.loading.problems import ProblemList
from audit.data.names import locate
from audit.errors import InputError
from audit.models.adapting import adapt
from audit.models.files.loading import load_model
from audit.models.model import Model


@dataclass(frozen=True)
class ConfiguredModel:
    model: Model
    file: str | None  # this and the hash are None for a model given as an object
    sha256: str | None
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
        estimator, file, sha256 = _estimator(config, given, problems)
        model = adapt(estimator, settings=config.model, sparse_rows=sparse_rows)
        positive, pred_class = chosen_classes(config, model, problems)
        check_model_settings(config, model, problems)
        with problems.collecting("data", "features"):
            model = _with_listed_names(model, config.data.features)
        return ConfiguredModel(model, file=file, sha256=sha256, positive=positive, pred_class=pred_class)
    return None


def _estimator(config: Config, given: Any, problems: ProblemList) -> tuple[Any, str | None, str | None]:
    """The user's object, with the name and hash of its file."""
    settings = config.model
    if isinstance(given, str | Path):
        settings = settings.model_copy(update={"path": Path(given)})
    elif given is not None:
        if settings.sha256:
            problems.add(("model", "sha256"), "A model given as an object has no file to check. Remove it.")
        return given, None, None
    try:
        loaded = load_model(settings)
    except InputError as error:
        where = problems.config_file.where("model.path")
        raise InputError(*(f"{where}: {problem}" for problem in error.problems)) from error
    return loaded.estimator, loaded.file, loaded.sha256


def _with_listed_names(model: Model, listed: list[str] | None) -> Model:
    if not listed:
        return model
    if not model.named:
        return model.renamed(listed)
    if list(locate(listed, model.names).values()) != [[at] for at in range(len(model.names))]:
        raise InputError("The model stores its own feature names, and these differ. Remove it.")
    return model
