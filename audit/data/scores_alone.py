"""A config that has scores and no model, with its data loaded and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from audit.config.reader import ConfigFile
from audit.config.schema import Config, ReadConfig, ScoreKind, SourceKey
from audit.config.typed import as_text
from audit.data.align import class_position, default_positive
from audit.data.dataset import Dataset
from audit.data.dataset_reader import ColumnPlan, DatasetReader
from audit.data.level_names import level_for
from audit.data.loading.config_checks import (
    check_feature_names,
    check_player_names,
    checked_patterns,
    grades_off_scale,
)
from audit.data.loading.matching import plan_columns, with_outcomes
from audit.data.loading.outcomes import outcome_table, read_outcomes
from audit.data.loading.problems import Further, ProblemList
from audit.data.loading.queried_labels import with_own_outcomes
from audit.data.loading.rows import in_reading_order
from audit.data.loading.tables import configured_table
from audit.data.mentions import respelled
from audit.data.parsing.levels import loose
from audit.data.scored import Scored
from audit.data.sources.table import Table
from audit.data.stored_scores import HIGHEST_SCORE, kind_of_scores, scored_as_stored, with_a_score, with_kind
from audit.errors import InputError, listing
from audit.models.model import Feature
from audit.results.inputs import Patterns
from audit.stats.policy import Policy

_OF_A_MODEL_FILE = ("sha256", "key", "code", "output", "base_margin")
_MOST_SPELLINGS = 100  # of the target's labels; more can't be two classes


@dataclass(frozen=True)
class ScoresAlone:
    config_file: ConfigFile
    config: Config
    kind: ScoreKind | None  # None: plain predictions of an amount
    patterns: Patterns
    test: Scored
    train: Scored | None


def has_scores_alone(config_file: ConfigFile, model: Any = None) -> bool:
    """`model` is an object given in Python. A mistyped model.path is no request to do without the model."""
    config = config_file.config
    mistyped = any(keys[:1] == ("model",) for keys in config_file.dropped)
    return model is None and config.model.path is None and config.data.score is not None and not mistyped


def load_scores(
    config_file: ConfigFile, *, data: Any = None, train: Any = None, further: Further | None = None
) -> ScoresAlone:
    """The rows and their scores. The parameters are those of `load_inputs`."""
    config, problems = config_file.config, ProblemList(config_file)
    for name in _OF_A_MODEL_FILE:
        if getattr(config.model, name, None):
            problems.add(
                ("model", name), "It is for a model, and there is none. Set model.path, or remove it."
            )
    audited = configured_table(config, "path", given=data, problems=problems, model=None)
    training = configured_table(config, "train", given=train, problems=problems, model=None)
    opened: dict[SourceKey, Table | None] = {"path": audited, "train": training}
    tables = {key: table for key, table in opened.items() if table}
    if not audited:
        problems.raise_if_any()
    assert audited
    features = config.data.features or []
    config = respelled(config, features, audited.columns)
    check_feature_names(config, features, problems)
    patterns = checked_patterns(config, features, problems) if features else Patterns()
    check_player_names(config, features, patterns, audited.columns, problems)
    plans = {key: _plan(config, table, problems, audited=key == "path") for key, table in tables.items()}
    labels = outcome_table(config, audited, problems)
    problems.raise_if_any()

    sources = {key: (tables[key], plans[key]) for key in tables}
    with problems.collecting("model", "task"):
        classes = _classes(config, sources | {"outcomes": labels} if labels else sources)
    problems.raise_if_any()
    policy = _policy(config, classes, problems)
    outcomes = read_outcomes(config, labels, classes, problems)
    plans = {key: with_outcomes(replace(plan, classes=classes), outcomes) for key, plan in plans.items()}
    sides = _read(config, tables, plans, problems)
    problems.add_further(further, config, sides.get("path"))
    problems.raise_if_any()

    with problems.collecting("model", "scores"):
        kind = kind_of_scores(config, policy, list(sides.values()))
        policy = with_kind(policy, kind)
        most = HIGHEST_SCORE.get(kind)
        if most and (fault := grades_off_scale(config, most)):
            problems.add(("grades",), fault)
    problems.raise_if_any()
    scored = {key: scored_as_stored(rows, policy, kind) for key, rows in sides.items()}
    return ScoresAlone(config_file, config, kind, patterns, scored["path"], scored.get("train"))


def _plan(config: Config, table: Table, problems: ProblemList, *, audited: bool) -> ColumnPlan:
    """Only the listed features are read, since other columns may be personal, or none of the model's inputs."""
    plan, data = plan_columns(config, None, table, problems, audited=audited), config.data
    positions = dict(plan.positions)
    with problems.collecting("data", "features"):
        positions |= table.positions(data.features or [])
    if not audited and data.score not in positions:
        problems.add(
            ("data", "train"), f"{table.title} has no column '{data.score}', and no model can score it."
        )
    named = {"target": data.target, "score": data.score}
    return replace(
        plan,
        positions=positions,
        scores_stand_alone=True,
        features=[Feature(name, "unknown") for name in data.features or []],
        roles=plan.roles | {role: name for role, name in named.items() if name and name in positions},
    )


def _classes(config: Config, tables: Mapping[SourceKey, tuple[Table, ColumnPlan]]) -> tuple[str, ...]:
    """As the config lists them, or else the target's two labels. Empty where the outcome is an amount."""
    task, listed, target = config.model.task, tuple(config.model.classes), config.data.target
    if task == "multiclass" or len(listed) > 2:
        raise InputError("One column of scores can't stand for more than two classes.")
    if listed and (task == "regression" or len(set(listed)) != 2):
        raise InputError("model.classes needs two labels, and model.task can then only be binary.")
    if listed or task == "regression" or (config.data.exposure and not task):
        return listed
    # Any of these keys says that the outcome has classes.
    has_classes = task or config.model.positive_class or config.model.scores
    if target is None:
        return ("0", "1") if has_classes else ()
    outcomes = pd.concat(
        [
            _outcomes(config.data.source(key).read, table, plan, target)
            for key, (table, plan) in tables.items()
            if target in plan.positions
        ]
    )
    numbers = pd.api.types.is_numeric_dtype(outcomes)
    labels = {loose(text): text for text in sorted(map(as_text, outcomes.unique()[:_MOST_SPELLINGS]))}
    if len(labels) == 2:
        return tuple(labels.values())
    if labels.keys() <= {0, 1} and (labels or has_classes):
        return "0", "1"
    if numbers and len(labels) > 2 and not has_classes:
        return ()
    if not labels:
        raise InputError(
            "The target has no labels yet, so nothing shows what the scores predict. For labels of 0 and 1, say "
            "what the scores are in model.scores, such as probabilities or falling_points. For two others, list "
            "them under model.classes too. For an amount, set model.task: regression."
        )
    holds = listing(map(repr, labels.values()))
    raise InputError(
        f"The target holds {holds}, which doesn't show what the scores predict. List the two labels under "
        "model.classes, and any other spelling of no label under data.read.missing; or set model.task: regression."
    )


def _outcomes(read: ReadConfig, table: Table, plan: ColumnPlan, target: str) -> pd.Series:
    """The target's distinct values, as numbers or else as text."""
    alone = ColumnPlan(
        {target: plan.positions[target]}, segments=[target], audited=False, may_be_empty=plan.may_be_empty
    )
    column = DatasetReader(table, alone, read).whole().segments
    assert column is not None
    return column[target].dropna().drop_duplicates()


def _policy(config: Config, classes: tuple[str, ...], problems: ProblemList) -> Policy:
    settings, positive = config.model, None
    policy = Policy(
        task="binary" if classes else "regression",
        classes=classes,
        threshold=settings.threshold,
        adverse=settings.adverse,
        decides=settings.threshold is not None,
    )
    with problems.collecting("model", "positive_class"):
        if settings.positive_class is not None:
            positive = class_position(
                policy, level_for(config, config.data.target, settings.positive_class, classes)
            )
        elif classes and (positive := default_positive(policy)) is None:
            raise InputError(
                f"The classes are {listing(map(repr, classes))}. Set it to the one that is predicted."
            )
    if classes and config.data.exposure:
        problems.add(("data", "exposure"), "It is for rates, and this outcome has two classes. Remove it.")
    return replace(policy, positive=positive)


def _read(
    config: Config, tables: dict[SourceKey, Table], plans: dict[SourceKey, ColumnPlan], problems: ProblemList
) -> dict[str, Dataset]:
    texts: set[str] = set()  # shared, so that a column which is text in one table is text in both
    readers: dict[str, DatasetReader] = {
        key: DatasetReader(table, plans[key], config.data.source(key).read, texts)
        for key, table in tables.items()
    }
    sides = {}
    for key, reader in in_reading_order(readers):
        with problems.collecting():
            sides[key] = with_own_outcomes(with_a_score(reader.whole(), reader.table.title), key)
    for reader in readers.values():
        problems.add((), *reader.problems)
    return sides
