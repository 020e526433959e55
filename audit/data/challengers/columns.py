"""A challenger that is a column of scores."""

from dataclasses import replace
from typing import Any

import numpy as np

from audit.arrays import Floats
from audit.config.reader import ConfigFile
from audit.config.schema import ChallengerConfig, Config
from audit.data.align import class_position
from audit.data.challengers.challenger import Challenger, challengers_kind, turned
from audit.data.dataset import Dataset
from audit.data.dataset_reader import ColumnPlan, DatasetReader
from audit.data.loading.problems import ProblemList
from audit.data.loading.tables import configured_table
from audit.data.scored import Scored
from audit.data.stored_scores import scored_as_stored, stored_scores, with_a_score, with_kind
from audit.errors import InputError
from audit.results.origin import ChallengerSource
from audit.text import fold


def read_scores(config: Config, column: str, data: Any, audited: Dataset) -> Floats:
    """One column of the audited table, with NaN for a blank. `data` is given in place of `data.path`."""
    problems = ProblemList(ConfigFile(config))
    # The audited features help to find the header, as they did when the table was first read.
    named = config.data.model_copy(update={"features": list(audited.X)})
    table = configured_table(config.model_copy(update={"data": named}), "path", data, problems, model=None)
    problems.raise_if_any()
    assert table
    plan = ColumnPlan(
        table.positions([column]), roles={"score": column}, audited=False, scores_stand_alone=True
    )
    reader = DatasetReader(table, plan, config.data.read)
    rows = reader.whole()
    if reader.problems:
        raise InputError(*reader.problems)
    require_same_table(rows, audited)
    return stored_scores(rows)


def require_same_table(rows: Dataset, audited: Dataset) -> None:
    again, first = ((each.sha256, each.selection, each.rows_read) for each in (rows.source, audited.source))
    if again != first:
        raise InputError(
            "The data gave other rows when it was read again for this challenger. "
            "Make sure that nothing is writing to it, and set data.read.header_row if it has a title."
        )


def of_column(name: str, scores: Floats, config: Config, audited: Scored) -> Challenger:
    """`scores` has the column's value for each audited row."""
    settings: ChallengerConfig = config.challengers[name]
    policy = replace(audited.policy, threshold=settings.threshold, decides=False)
    if policy.task == "multiclass":
        raise InputError("One column of scores can't stand for more than two classes. Give a model's path.")
    if fold(settings.score or "") == fold(config.data.target or ""):
        raise InputError("That column is the outcome. Name a column of scores.")
    if settings.positive_class is not None:
        policy = replace(policy, positive=class_position(policy, settings.positive_class))
    if np.isnan(scores).all():
        raise InputError(f"The column '{settings.score}' is blank in every audited row.")
    rows = replace(audited.data, score=scores)
    filled = with_a_score(replace(rows, X=rows.X[[]]), f"the column '{settings.score}'")
    kind = challengers_kind(settings, config, policy, filled)
    with np.errstate(invalid="ignore"):
        own = scored_as_stored(rows, with_kind(policy, kind), kind)
    source = ChallengerSource(column=settings.score, scores=kind, notes=_notes(settings, own, kind))
    return turned(name, source, own, settings, audited)


def _notes(settings: ChallengerConfig, own: Scored, kind: str | None) -> list[str]:
    policy = own.policy
    if policy.positive is None:
        return [f"Its scores are read as {kind}."] if kind else []
    label = f"class {policy.classes[policy.positive]}"
    if policy.probabilistic:
        return [f"Its scores are read as the probability of {label}."]
    by = "" if settings.scores else ", as the outcomes show"
    return [f"More points make {label} {'less' if policy.falling else 'more'} likely{by}."]
