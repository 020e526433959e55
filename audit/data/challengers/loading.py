"""Every challenger that a config names, with all their problems in one error."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from audit.config.reader import ConfigFile
from audit.data.challengers.challenger import Challenger
from audit.data.challengers.columns import of_column, read_scores
from audit.data.challengers.models import of_model
from audit.data.inputs import Inputs
from audit.data.loading.problems import ProblemList
from audit.data.scored import Scored, policy_for
from audit.data.scores_alone import ScoresAlone
from audit.errors import InputError
from audit.models.files.loading import LoadedModel, load_model
from audit.threads import bounded

_OWN_KEYS = re.compile(
    r"(?<![\w./'-])(?:model\.(?=(?:path|allow_pickle|code|output|trusted|sha256|task|classes|base_margin|scores"
    r"|positive_class|threshold|adverse|key)\b)|data\.(?=features\b)|data\.read\.(?=float32|verbatim))"
)


def load_challengers(
    config_file: ConfigFile, inputs: Inputs | ScoresAlone | None, data: Any
) -> list[Challenger]:
    """`data` is given in place of `data.path`. Without `inputs`, only the models' files can be checked."""
    config = inputs.config if inputs else config_file.config
    # With a key left out for being mistyped, such as sha256, no pickle may be loaded.
    if "challengers" in config.skip or config_file.problems or not config.challengers:
        return []
    problems, challengers = ProblemList(config_file), []
    for name, settings in config.challengers.items():
        with problems.collecting("challengers", name), _in_its_own_keys(name):
            loaded = load_model(settings) if settings.path else None
            if inputs:
                with bounded(None):  # for the libraries that it has just brought in
                    challengers.append(_challenger(name, loaded, inputs, data))
    problems.raise_if_any()
    return challengers


def _challenger(name: str, loaded: LoadedModel | None, inputs: Inputs | ScoresAlone, data: Any) -> Challenger:
    config, kept = inputs.config, None
    if isinstance(inputs, Inputs):
        # The audited model hasn't scored yet, and only its rows and its policy are needed.
        policy = policy_for(inputs.model, inputs.positive, config.model.threshold, config.model.adverse)
        audited = Scored(inputs.test, policy, np.empty(0), None)
    else:
        audited = inputs.test
        kept = ~np.isnan(read_scores(config, str(config.data.score), data, audited.data))
    if loaded:
        return of_model(name, loaded, config, data, audited, kept)
    scores = read_scores(config, str(config.challengers[name].score), data, audited.data)
    return of_column(name, scores if kept is None else scores[kept], config, audited)


@contextmanager
def _in_its_own_keys(name: str) -> Iterator[None]:
    """The messages are written for the audited model, so the keys that they name become the challenger's."""
    try:
        yield
    except InputError as error:
        texts = (text.removeprefix("the config: ") for text in error.problems)
        own = f"challengers.{name}."
        raise InputError(*(_OWN_KEYS.sub(lambda _: own, text).removeprefix(own) for text in texts)) from error
