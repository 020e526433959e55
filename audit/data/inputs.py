"""A config's model and data, loaded and checked against each other. The steps are in `loading/`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from scipy import sparse

from audit.config.reader import ConfigFile
from audit.config.schema import Config, SourceKey
from audit.data.dataset import Dataset
from audit.data.dataset_reader import DatasetReader
from audit.data.ids import find_rows
from audit.data.loading.config_checks import (
    check_dependent_keys,
    check_feature_names,
    check_player_names,
    checked_patterns,
)
from audit.data.loading.matching import matched_model, plan_columns, with_outcomes
from audit.data.loading.model import ConfiguredModel, configured_model
from audit.data.loading.outcomes import outcome_table, read_outcomes
from audit.data.loading.problems import Further, ProblemList
from audit.data.loading.queried_labels import with_own_outcomes
from audit.data.loading.rows import RowsRead, read_rows
from audit.data.loading.tables import configured_table
from audit.data.mentions import respelled
from audit.data.patterns import with_derived
from audit.data.sources.sql.query import each_query_once
from audit.data.sources.table import Table
from audit.models.files.loading import LoadedModel
from audit.models.model import Model
from audit.results.inputs import Patterns, Source


@dataclass(frozen=True)
class Setting:
    """What is known of an audit besides its rows."""

    config_file: ConfigFile
    config: Config  # with columns spelled as the model spells them
    model: Model  # every feature named, and typed as a number or a category
    loaded: LoadedModel  # where the model came from
    patterns: Patterns  # of the features alone; see `with_derived`
    positive: int | None  # a binary model's positive class, as a position in its classes
    pred_class: int | None  # `examples.pred_class`, if given
    unseen_levels: dict[str, float]  # see `unseen_shares`


@dataclass(frozen=True)
class Inputs(Setting):
    test: Dataset
    train: Dataset | None
    example_rows: list[int]  # the positions of `examples.ids`


@dataclass(frozen=True)
class StreamedInputs(Setting):
    """Each iteration over `test` or `train` reads the file again, in bounded batches."""

    test: Iterable[Dataset]
    train: Iterable[Dataset] | None
    test_source: Source
    train_source: Source | None


@dataclass(frozen=True)
class _Opened:
    """Everything short of reading the rows. What failed to load is None, or has no reader."""

    config: Config
    configured: ConfiguredModel | None
    model: Model | None  # matched with the audited table's columns
    patterns: Patterns
    readers: dict[str, DatasetReader]  # by the config's key: "path", then "train"


@each_query_once()
def load_inputs(
    config_file: ConfigFile,
    *,
    model: Any = None,
    data: Any = None,
    train: Any = None,
    further: Further | None = None,
    may_predict_counts: bool = False,
) -> Inputs:
    """The model and all its rows. One InputError lists every problem.

    `model`, `data` and `train` are objects or paths to use in place of the config's paths. `further` makes
    the caller's own checks, whose problems join the list.
    A challenger `may_predict_counts` despite an exposure, since its own key can say so.
    """
    problems = ProblemList(config_file)
    opened = _open(config_file.config, problems, model=model, data=data, train=train)
    config = opened.config
    read = read_rows(
        config,
        opened.model,
        opened.readers,
        take=DatasetReader.whole,
        problems=problems,
        may_predict_counts=may_predict_counts,
    )
    read.datasets = {key: with_own_outcomes(rows, key) for key, rows in read.datasets.items()}
    test, example_rows = read.datasets.get("path"), []
    if test is not None and len(test.ids.columns) == len(config.data.id):
        with problems.collecting("examples", "ids"):
            example_rows = find_rows(test, config.examples.ids)
    problems.add_further(further, config, test)
    return Inputs(
        **vars(_setting(opened, read, problems)),
        test=read.datasets["path"],
        train=read.datasets.get("train"),
        example_rows=example_rows,
    )


@each_query_once()
def stream_inputs(config_file: ConfigFile) -> StreamedInputs:
    """Like `load_inputs`, for rows too many to hold. It doesn't look for repeated IDs or `examples.ids`."""
    problems = ProblemList(config_file)
    opened = _open(config_file.config, problems)
    read = read_rows(
        opened.config, opened.model, opened.readers, take=DatasetReader.survey, problems=problems
    )
    setting = _setting(opened, read, problems)
    test, train = opened.readers["path"], opened.readers.get("train")
    return StreamedInputs(
        **vars(setting),
        test=test,
        train=train,
        test_source=test.source,
        train_source=train.source if train else None,
    )


def _open(
    config: Config, problems: ProblemList, *, model: Any = None, data: Any = None, train: Any = None
) -> _Opened:
    configured = configured_model(config, model, problems, sparse_rows=sparse.issparse(data))
    loaded = configured.model if configured else None
    audited = configured_table(config, "path", given=data, problems=problems, model=loaded)
    training = configured_table(config, "train", given=train, problems=problems, model=loaded)

    matched = matched_model(config, loaded, audited, problems) if loaded else None
    features = matched.names if matched else config.data.features or []
    columns = audited.columns if audited else None
    config, patterns = respelled(config, features, columns or []), Patterns()
    if features:
        check_feature_names(config, features, problems)
        patterns = checked_patterns(config, features, problems)
        if not matched:
            check_player_names(config, features, patterns, columns, problems)
        elif not matched.learn:  # otherwise only the rows can show what the players are
            check_player_names(config, matched.players, with_derived(patterns, matched), columns, problems)
    check_dependent_keys(config, problems, has_train=train is not None or config.data.train is not None)

    labels = outcome_table(config, audited, problems)
    outcomes = read_outcomes(config, labels, matched.classes, problems) if matched else None
    readers: dict[str, DatasetReader] = {}
    texts: set[str] = set()  # shared, so that a column which is text in one table is text in both
    tables: dict[SourceKey, Table | None] = {"path": audited, "train": training}
    for key, table in tables.items():
        if table:
            with problems.collecting():
                plan = plan_columns(config, matched, table, problems, audited=key == "path")
                readers[key] = DatasetReader(
                    table, with_outcomes(plan, outcomes), config.data.source(key).read, texts
                )
    return _Opened(config=config, configured=configured, model=matched, patterns=patterns, readers=readers)


def _setting(opened: _Opened, read: RowsRead, problems: ProblemList) -> Setting:
    """Raises unless every step went well."""
    for faults in read.faults.values():
        problems.add((), *faults)
    model, audited = read.model, opened.readers.get("path")
    if opened.model and opened.model.learn and model and audited and (model.derivation or not model.learn):
        patterns = with_derived(opened.patterns, model)
        check_player_names(opened.config, model.players, patterns, audited.table.columns, problems)
    problems.raise_if_any()
    assert opened.configured
    assert read.model
    return Setting(
        config_file=problems.config_file,
        config=opened.config,
        model=read.model,
        loaded=opened.configured.loaded,
        patterns=opened.patterns,
        positive=opened.configured.positive,
        pred_class=opened.configured.pred_class,
        unseen_levels=read.unseen_levels,
    )
