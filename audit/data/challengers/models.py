"""A challenger that is a model. It is loaded and fed as if it were the one to audit."""

from dataclasses import replace
from typing import Any

import numpy as np

from audit.arrays import Bools
from audit.config.reader import ConfigFile
from audit.config.schema import ChallengerConfig, Config, ModelConfig
from audit.data.align import class_position
from audit.data.challengers.challenger import Challenger, challengers_kind, turned
from audit.data.challengers.columns import require_same_table
from audit.data.inputs import Inputs, load_inputs
from audit.data.parsing.levels import Levels
from audit.data.points import total_points
from audit.data.scored import Scored, policy_for
from audit.data.stored_scores import scored_as_stored, with_kind
from audit.errors import InputError, listing
from audit.models.files.loading import LoadedModel
from audit.models.model import Model
from audit.results.inputs import MOSTLY_UNSEEN
from audit.results.numbers import counted
from audit.results.origin import ChallengerSource, version_warning
from audit.stats.policy import Policy, class_scores
from audit.stats.sampling import take
from audit.stats.ties import settled
from audit.text import fold

_TASKS = {"regression": "an amount", "binary": "one of two classes", "multiclass": "one of several classes"}


def of_model(
    name: str, loaded: LoadedModel, config: Config, data: Any, audited: Scored, kept: Bools | None
) -> Challenger:
    """`data` is given in place of `data.path`. `kept` marks the table's rows that are audited, if not all are."""
    settings = config.challengers[name]
    own_config = _as_audit(settings, loaded.adapted(settings), config, audited.policy)
    inputs = load_inputs(ConfigFile(own_config), model=loaded, data=data, may_predict_counts=True)
    model = inputs.model
    require_same_table(inputs.test, audited.data)
    _require_like(model, config, audited.policy)
    X = inputs.test.X if kept is None else take(inputs.test.X, np.flatnonzero(kept))
    prediction = model.predict(X)
    if broken := int((~np.isfinite(prediction)).any(axis=1).sum()):
        raise InputError(
            f"Its output is missing or infinite for {counted(broken, 'row')}. Look for missing or extreme values."
        )
    policy = policy_for(model, inputs.positive, settings.threshold)
    scores = class_scores(prediction, policy)
    rows = replace(audited.data, score=scores)
    if (settings.scores or rows.exposure is not None) and (
        kind := challengers_kind(settings, config, policy, rows)
    ):
        scores = scored_as_stored(rows, with_kind(policy, kind), kind).scores
    second = settled(prediction[:, 0]) if policy.positive == 0 and policy.probabilistic else None
    places = _places(model, audited.policy)
    if policy.task == "multiclass":
        scores = scores[:, np.argsort(places)]
    elif policy.positive is not None:
        policy = replace(policy, positive=places[policy.positive] if places else audited.policy.positive)
    own = Scored(
        audited.data, policy, scores, None, second, total_points(model, X) if policy.points else None
    )
    challenger = turned(name, _source(inputs, audited, settings), own, settings, audited)
    return replace(challenger, libraries=tuple(model.libraries))


def _as_audit(settings: ChallengerConfig, model: Model, config: Config, audited: Policy) -> Config:
    """A config that has the challenger for its model, and the same table."""
    keys = {key: getattr(settings, key) for key in ModelConfig.model_fields} | {"scores": None}
    if model.classes:
        keys["positive_class"] = _positive_class(settings, model, audited)
    read = config.data.read.model_copy(update={"float32": settings.float32, "verbatim": settings.verbatim})
    # A classifier may name its classes otherwise, so it isn't shown the labels. A rate model needs them.
    target = None if model.classes or audited.classes else config.data.target
    unused: dict[str, Any] = {"train": None, "date": None, "score": None, "labels": {}, "special": {}}
    unused |= {} if target else {"outcomes": None}
    data = config.data.model_copy(
        update=unused | {"features": settings.features, "target": target, "read": read}
    )
    return Config(seed=config.seed).model_copy(update={"model": ModelConfig(**keys), "data": data})


def _places(model: Model, audited: Policy) -> list[int]:
    """Each class's position among the audited classes. Empty unless the two have the same classes."""
    places = [at for at in map(Levels(audited.classes).find, model.classes) if at is not None]
    return places if len(set(places)) == len(model.classes) == len(audited.classes) else []


def _positive_class(settings: ChallengerConfig, model: Model, audited: Policy) -> str | None:
    if settings.positive_class is not None or model.task != "binary":
        return settings.positive_class
    if audited.positive is None:
        return model.classes[1]  # any will do, as the tasks are then found to differ
    label = audited.classes[audited.positive]
    if not _places(model, audited):
        raise InputError(
            f"Its classes are {listing(map(repr, model.classes))}, and the audited ones are "
            f"{listing(map(repr, audited.classes))}. Set model.positive_class to the one that means '{label}'."
        )
    return model.classes[class_position(model, label)]


def _require_like(model: Model, config: Config, audited: Policy) -> None:
    if model.task != audited.task:
        raise InputError(
            f"It predicts {_TASKS[model.task]}, and the audited scores {_TASKS[audited.task]}. "
            "If it doesn't say what it predicts, set model.task."
        )
    if (model.predicts, model.quantile) != (audited.predicts, audited.quantile):
        raise InputError(
            "It doesn't predict the same thing as the audited scores, such as the mean or one quantile."
        )
    if model.task == "multiclass" and not _places(model, audited):
        raise InputError(
            f"Its classes are {listing(map(repr, model.classes))}, and the audited ones are "
            f"{listing(map(repr, audited.classes))}. They must have the same names, in any order."
        )
    target = config.data.target
    if target and any(fold(each.name) == fold(target) and not each.dropped for each in model.features):
        raise InputError(f"The outcome '{target}' is one of its inputs, so it can't be compared.")


def _source(inputs: Inputs, audited: Scored, settings: ChallengerConfig) -> ChallengerSource:
    model, loaded = inputs.model, inputs.loaded
    unseen = [name for name, share in inputs.unseen_levels.items() if share > MOSTLY_UNSEEN]
    notes = [
        version_warning(loaded.other_versions),
        *(note for note in inputs.test.source.notes if note not in audited.data.source.notes),
        f"Its scores are read as {settings.scores}." if settings.scores else "",
        "Its scores are random, so another run can give other numbers." if model.unsteady == "random" else "",
    ]
    return ChallengerSource(
        file=loaded.file,
        sha256=loaded.sha256,
        origin=loaded.origin(),
        description=model.description,
        features=[feature.name for feature in model.features if not feature.dropped],
        unseen_levels=unseen,
        notes=list(filter(None, notes)),
    )
