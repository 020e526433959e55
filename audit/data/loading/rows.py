"""Reads the tables' rows, and tries the model on them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from audit.config.schema import Config
from audit.data.align import depends_on_order
from audit.data.dataset import Dataset
from audit.data.dataset_reader import DatasetReader
from audit.data.examining import examined
from audit.data.exposure import require_right_exposure
from audit.data.feeding.refusals import refusals
from audit.data.feeding.unseen import unseen_shares
from audit.data.loading.problems import ProblemList
from audit.errors import listing
from audit.models.model import Model

Take = Callable[[DatasetReader], Dataset]  # `DatasetReader.whole`, or `.survey` to keep only the first batch


@dataclass
class RowsRead:
    """`datasets` and `faults` go by the config's key: "path" for the audited rows, and "train"."""

    model: Model | None  # as it takes the audited rows' columns
    datasets: dict[str, Dataset] = field(default_factory=dict)
    faults: dict[str, list[str]] = field(default_factory=dict)  # of each table's last reading
    unseen_levels: dict[str, float] = field(default_factory=dict)


def read_rows(
    config: Config,
    model: Model | None,
    readers: Mapping[str, DatasetReader],
    take: Take,
    problems: ProblemList,
    may_predict_counts: bool = False,
) -> RowsRead:
    """Without a model, or if a table lacks some of its features, the cells are still checked."""
    read = RowsRead(model)
    for key, reader in in_reading_order(readers):
        with problems.collecting():
            if not model or not len(reader.plan.features) == len(model.features) > 0:
                read.datasets[key], read.faults[key] = take(reader), reader.problems
                continue
            fitted, rows = reader.for_model(model, partial(take, reader))
            if reader.plan.audited:
                read.model = fitted
                if not reader.table.in_python:
                    _require_known_order(config, fitted, rows, problems)
            read.faults[key] = reader.problems or refusals(read.model or model, rows.X, reader.table.title)
            read.datasets[key] = rows
            if reader.plan.audited and not read.faults[key]:
                read.unseen_levels = unseen_shares(fitted, rows.X, reader.level_counts)
                read.model = examined(fitted, rows, config)
                if not (may_predict_counts and config.data.exposure):
                    require_right_exposure(config, read.model, rows, reader.table, take)
    if read.model and read.model.derivation and "train" in read.datasets and not any(read.faults.values()):
        read.model = read.model.learned(read.datasets["train"].X)
    return read


def in_reading_order(readers: Mapping[str, DatasetReader]) -> Iterator[tuple[str, DatasetReader]]:
    """The audited rows are read again if the training rows show that a column of digits is really text."""
    for key, reader in readers.items():
        before = set(reader.columns.texts)
        yield key, reader
        if key == "train" and reader.columns.texts != before and "path" in readers:
            yield "path", readers["path"]


def _require_known_order(config: Config, model: Model, rows: Dataset, problems: ProblemList) -> None:
    if not model.named and not config.data.features and depends_on_order(model, rows.X):
        problems.add(
            ("data", "features"),
            "The model stores no feature names, and a file's columns may be in another order than it was "
            "trained on. List them here in the model's order. "
            f"The file has {listing(map(repr, model.names), 30)}.",
        )
