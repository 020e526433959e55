"""A config's model and data, loaded and checked against each other."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scipy import sparse

from audit.config.reader import ConfigFile
from audit.config.schema import Config
from audit.data.align import (
    depends_on_order,
    find_features,
    name_by_order,
    repeated_column,
    with_spaces,
    without_unread,
)
from audit.data.dataset import Dataset
from audit.data.dataset_reader import ColumnPlan, DatasetReader
from audit.data.examining import examined
from audit.data.feeding.category_columns import with_category_columns
from audit.data.feeding.refusals import refusals
from audit.data.feeding.unseen import unseen_shares
from audit.data.ids import find_rows
from audit.data.mentions import COLUMN_KEYS, ROLES, mentions, respelled, segment_columns
from audit.data.names import locate
from audit.data.references import References
from audit.data.sources.data_file import DataFile
from audit.data.sources.frames import frame_table
from audit.data.sources.opening import open_table
from audit.data.sources.table import Frame, Table
from audit.errors import InputError, listing, suggest
from audit.models.adapting import adapt
from audit.models.files.loading import load_model
from audit.models.model import Model
from audit.results.inputs import Patterns, Source

# Takes the config and the audited rows, if they could be read. Gives each problem's key and message.
Further = Callable[[Config, Dataset | None], Iterable[tuple[str, str]]]
# With a bad key left out of one of these, the rest would seem wrong too.
_CROSS_REFERENCED = ("segments", "protected", "gates", "waivers", "baseline", "expect")


@dataclass(frozen=True)
class Setting:
    config_file: ConfigFile
    config: Config  # with columns spelled as the model spells them
    model: Model  # every feature named, and typed as a number or a category
    model_file: str | None
    model_sha256: str | None
    patterns: Patterns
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


def load_inputs(
    config_file: ConfigFile,
    *,
    model: Any = None,
    data: Any = None,
    train: Any = None,
    further: Further | None = None,
) -> Inputs:
    """Objects stand in for the config's paths. One InputError lists every problem, with any `further` ones."""
    loading = _Loading(config_file, model, data, train)
    datasets: dict[str, Dataset] = {}
    for key, reader in loading.passes():
        with loading.collecting():
            datasets[key] = loading.read(reader, reader.whole)
    test, rows = datasets.get("path"), []
    if test is not None and len(test.ids.columns) == len(loading.config.data.id):
        with loading.collecting("examples", "ids"):
            rows = find_rows(test, loading.config.examples.ids)
    if further and not any(map(loading.references.in_doubt, _CROSS_REFERENCED)):
        for key, problem in further(loading.config, test):
            loading.references.add(tuple(int(at) if at.isdecimal() else at for at in key.split(".")), problem)
    setting = loading.finish()
    return Inputs(**vars(setting), test=datasets["path"], train=datasets.get("train"), example_rows=rows)


def stream_inputs(config_file: ConfigFile) -> StreamedInputs:
    """The same checks, but for those that need all IDs at once."""
    loading = _Loading(config_file, None, None, None)
    for _, reader in loading.passes():
        with loading.collecting():
            loading.read(reader, reader.survey)
    setting = loading.finish()
    test, train = loading.readers["path"], loading.readers.get("train")
    return StreamedInputs(
        **vars(setting),
        test=test,
        train=train,
        test_source=test.source,
        train_source=train.source if train else None,
    )


class _Loading:
    """Goes as far as it can with what loaded, so that every problem is met."""

    def __init__(self, config_file: ConfigFile, estimator: Any, data: Any, train: Any) -> None:
        self.config_file, self.config = config_file, config_file.config
        self.references = References(config_file)
        self.model: Model | None = None
        self.fitted: Model | None = None  # as it takes the audited rows' columns
        self.model_file: str | None = None
        self.model_sha256: str | None = None
        self.positive: int | None = None
        self.pred_class: int | None = None
        self.patterns = Patterns()
        self.readers: dict[str, DatasetReader] = {}
        self.texts: set[str] = set()
        self.named_by_file = False  # the model has no names, so it was given a file's
        self.unseen_levels: dict[str, float] = {}
        self.findings: dict[DatasetReader, list[str]] = {}

        # A mistyped or misplaced model.sha256 must not lead to a pickle being loaded.
        if not self.references.in_doubt("model") and not any(
            "sha256" in keys for keys in config_file.dropped
        ):
            with self.collecting():
                self._load_model(estimator, sparse_rows=sparse.issparse(data))
        opened = {}
        for key, rows, path in [
            ("path", data, self.config.data.path),
            ("train", train, self.config.data.train),
        ]:
            given = rows is not None or path is not None
            if self.references.in_doubt("data", key) or self.references.in_doubt("data", "read"):
                continue
            with self.collecting("data", key):
                if given:
                    opened[key] = self._open(key, rows, path)
                elif key == "path":
                    raise InputError("It is required. Give the path of the rows to audit.")
        self._match(opened["path"][0] if "path" in opened else None)
        self.references.check_needs(train is not None or self.config.data.train is not None)
        for key, (table, file) in opened.items():
            with self.collecting():
                plan = self._plan(table, audited=key == "path")
                self.readers[key] = DatasetReader(table, file, plan, self.config.data.read, self.texts)

    @contextmanager
    def collecting(self, *keys: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if keys:
                self.references.add(keys, *error.problems)
            else:
                self.references.problems += error.problems

    def passes(self) -> Iterator[tuple[str, DatasetReader]]:
        """Each reader; the first once more if the second found text in a column of doubtful type."""
        for key, reader in self.readers.items():
            before = set(self.texts)
            yield key, reader
            if key == "train" and self.texts != before and "path" in self.readers:
                yield "path", self.readers["path"]

    def read(self, reader: DatasetReader, take: Callable[[], Dataset]) -> Dataset:
        """The rows as the model was trained on them, with whatever it can't take noted."""
        model = self.model
        if not model or not len(reader.plan.features) == len(model.features) > 0:
            rows = take()
            self.findings[reader] = reader.problems
            return rows
        fitted, rows = reader.for_model(model, take)
        if reader.plan.audited:
            self.fitted = fitted
            if self.named_by_file and depends_on_order(fitted, rows.X):
                self.references.add(("data", "features"), _unknown_order(model.names))
        self.findings[reader] = reader.problems or refusals(self.fitted or model, rows.X, reader.table.title)
        if reader.plan.audited and not self.findings[reader]:
            unstated = {feature.name for feature in model.features if feature.kind == "unknown"}
            self.unseen_levels = unseen_shares(fitted, rows.X, unstated)
            with self.collecting():
                self.fitted = examined(fitted, rows, self.config)
        return rows

    def finish(self) -> Setting:
        found = [problem for problems in self.findings.values() for problem in problems]
        if problems := [*self.config_file.problems, *self.references.problems, *found]:
            raise InputError(*dict.fromkeys(problems))
        assert self.fitted
        return Setting(
            config_file=self.config_file,
            config=self.config,
            model=self.fitted,
            model_file=self.model_file,
            model_sha256=self.model_sha256,
            patterns=self.patterns,
            positive=self.positive,
            pred_class=self.pred_class,
            unseen_levels=self.unseen_levels,
        )

    def _load_model(self, estimator: Any, sparse_rows: bool) -> None:
        settings, features = self.config.model, self.config.data.features
        if isinstance(estimator, str | Path):
            settings, estimator = settings.model_copy(update={"path": Path(estimator)}), None
        if estimator is None:
            try:
                loaded = load_model(settings)
            except InputError as error:
                where = self.config_file.where("model.path")
                raise InputError(*(f"{where}: {problem}" for problem in error.problems)) from error
            estimator, self.model_file, self.model_sha256 = loaded.estimator, loaded.file, loaded.sha256
        elif settings.sha256:
            self.references.add(
                ("model", "sha256"), "A model given as an object has no file to check. Remove it."
            )
        self.model = model = adapt(estimator, settings=settings, sparse_rows=sparse_rows)
        self.positive, self.pred_class = self.references.check_model(model)
        with self.collecting("data", "features"):
            if features and not model.named:
                self.model = model.renamed(features)
            elif features and list(locate(features, model.names).values()) != [
                [at] for at in range(len(model.names))
            ]:
                raise InputError("The model stores its own feature names, and these differ. Remove it.")

    @property
    def _features(self) -> list[str] | None:
        """None while they aren't known."""
        if self.model and (self.model.named or self.model.names == self.config.data.features):
            return self.model.names
        return self.config.data.features

    def _open(self, key: str, rows: Any, path: Path | None) -> tuple[Table, DataFile | None]:
        if isinstance(rows, str | Path):
            rows, path = None, Path(rows)
        if rows is None and path:
            file = DataFile(path)
            wanted = [*(self._features or []), *(name for _, name in mentions(self.config, COLUMN_KEYS))]
            return open_table(file, self.config.data.read, wanted), file
        names = self._features or (self.model.names if self.model else [])
        return frame_table(rows, "the data" if key == "path" else "the training data", names), None

    def _match(self, table: Table | None) -> None:
        """Settles the model's features and the spelling of every column, and checks the names used."""
        data, model = self.config.data, self.model
        roles = [*data.id, *filter(None, (getattr(data, role) for role in ROLES))]
        if model and not model.named and model.names != data.features:
            self.model = None
            if table and not data.features and not self.references.in_doubt("data"):
                taken = {at for found in locate(roles, table.columns).values() for at in found}
                rest = [name for at, name in enumerate(table.columns) if at not in taken]
                with self.collecting("data", "features"):
                    self.model = name_by_order(model, rest, table.title, segment_columns(self.config))
                    self.named_by_file = not isinstance(table, Frame)
        if self.model and table:
            with self.collecting():
                self.model = with_category_columns(with_spaces(self.model, table), table)
            self.model = without_unread(self.model, table, roles)
        features = self.model.names if self.model else data.features
        self.config = self.references.config = respelled(
            self.config, features or [], table.columns if table else []
        )
        if features:
            self.patterns = self.references.check_features(features, table.columns if table else None)

    def _plan(self, table: Table, audited: bool) -> ColumnPlan:
        data, model = self.config.data, self.model
        positions, problems = find_features(model, table) if model else ({}, [])
        self.references.problems += problems
        features = [feature for feature in model.features if feature.name in positions] if model else []
        named = mentions(self.config, COLUMN_KEYS)
        found = locate([name for _, name in named], table.columns)
        for keys, name in named:
            if len(found[name]) == 1:
                positions[name] = found[name][0]
            elif found[name]:
                self.references.problems.append(repeated_column(name, found[name], table))
            elif audited or keys in (("data", "weight"), ("data", "exposure")):
                self.references.add(
                    keys,
                    f"{table.title} has no column '{name}'.{suggest(name, filter(str.strip, table.columns))}",
                )
        # Without the model, it isn't known what the target should hold.
        usable = [role for role in ROLES if (role != "target" or model) and (role != "score" or audited)]
        notes = []
        if data.target and data.target not in positions:
            notes.append(f"There is no column {data.target}, so these rows have no labels.")
        if respelt := sum(table.columns[at] != name for name, at in positions.items()):
            notes.append(f"Column names matched despite spaces or letter case: {respelt:,}.")
        return ColumnPlan(
            positions=positions,
            features=features,
            classes=model.classes if model else (),
            id=data.id if all(name in positions for name in data.id) else [],
            roles={role: getattr(data, role) for role in usable if getattr(data, role) in positions},
            segments=[name for name in segment_columns(self.config) if name in positions and audited],
            binned=[segment.columns[0] for segment in self.config.segments if segment.bins],
            audited=audited,
            notes=notes,
        )


def _unknown_order(columns: list[str]) -> str:
    return (
        "The model stores no feature names, and a file's columns may be in another order than it was trained on. "
        f"List them here in the model's order. The file has {listing(map(repr, columns), 30)}."
    )
