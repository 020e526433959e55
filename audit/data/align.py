"""Matching a table's columns and labels with a model's."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.config.schema import ReadConfig
from audit.config.typed import as_text
from audit.data.dataset_reader import ColumnPlan, DatasetReader
from audit.data.feeding.category_columns import with_category_columns
from audit.data.feeding.trials import ModelTrial, alike
from audit.data.names import is_stored_index, locate
from audit.data.parsing.levels import Levels
from audit.data.parsing.samples import TRIAL_ROWS
from audit.data.sources.frames import frame_table
from audit.data.sources.table import Table
from audit.errors import InputError, listing, suggest
from audit.models.model import MAX_FEATURES, Model
from audit.models.tasks import class_hint
from audit.stats.policy import Policy
from audit.text import fold

_MOST_SUGGESTIONS = 10
_CHECK_ENCODING = " If only its accents differ, set data.read.encoding."
_BY_ORDER = "The model stores no feature names, so its features are taken to be the data's columns in order."


def align_frame(model: Model, X: Any, title: str = "X") -> tuple[Model, pd.DataFrame]:
    """A DataFrame or array as `Dataset.X`, and the model with every feature named and typed."""
    return read_frame(model, X, title)[:2]


def read_frame(
    model: Model, X: Any, title: str, read: ReadConfig | None = None
) -> tuple[Model, pd.DataFrame, dict[str, Any]]:
    """As `align_frame`, and the types in which the columns go to the model."""
    table = frame_table(X, title, model.names)
    placeholders = [f"x{at}" for at in range(len(model.features))]
    if not model.named and model.names == placeholders and _BY_ORDER not in model.notes:
        own = table.columns[: X.shape[1]] if isinstance(X, pd.DataFrame) else table.columns
        model = name_by_order(model, own, table.title)
    model = without_unread(with_category_columns(with_spaces(model, table), table), table, ())
    positions, problems = find_features(model, table)
    if problems:
        raise InputError(*problems)
    reader = DatasetReader(table, ColumnPlan(positions, model.features), read)
    model, rows = reader.for_model(model, reader.whole)
    if reader.problems:
        raise InputError(*reader.problems)
    return model, rows.X, reader.feeding.dtypes


def align_target(model: Model, y: Any) -> Floats:
    """Values, or positions in the model's classes; NaN where there is no label."""
    if np.ndim(y) not in (1, 2) or not len(y) or np.shape(y)[1:] not in ((), (1,)):
        raise InputError(f"y has the shape {np.shape(y)}. Give one value for each row.")
    table = frame_table(pd.DataFrame(y).set_axis(["y"], axis=1), "y", [])
    reader = DatasetReader(table, ColumnPlan({"y": 0}, classes=model.classes, roles={"target": "y"}))
    target = reader.whole().y
    if reader.problems or target is None:
        raise InputError(*(problem + class_hint(model) for problem in reader.problems))
    return target


def class_position(model: Model | Policy, label: Any) -> int:
    text = as_text(label)
    if not model.classes:
        raise InputError(f"'{text}' can't be a class, as this is a regression model. Leave it out.")
    position = Levels(model.classes).find(text)
    if position is None:
        raise InputError(
            f"'{text}' is not one of the model's classes, {listing(map(repr, model.classes))}."
            + suggest(text, model.classes)
        )
    return position


def default_positive(model: Model | Policy) -> int | None:
    """The class 1 or True of a binary model whose other class is 0 or False."""
    numbers = Levels(model.classes).numbers
    return numbers[1] if set(numbers) == {0, 1} else None


def name_by_order(model: Model, columns: Sequence[str], title: str, spare: Collection[str] = ()) -> Model:
    """Names a model's features after `columns`, less the `spare` ones if that makes the count right."""
    named = [column.strip() for column in columns if not is_stored_index(column)]
    folded = set(map(fold, spare))
    for names in (named, [name for name in named if fold(name) not in folded]):
        if names and len(names) == len(model.features or names):
            return replace(model.renamed(names), notes=(*model.notes, _BY_ORDER))
    raise InputError(
        f"The model stores no feature names and takes {len(model.features)} columns, but {title} has "
        f"{len(named)} that could be features. List them in the model's order under data.features."
    )


def depends_on_order(model: Model, X: pd.DataFrame) -> bool:
    """Whether the model takes its columns by position. People's own code may pick them by name."""
    if X.shape[1] < 2:
        return False
    rows = X.iloc[:TRIAL_ROWS]
    usual, rotated = (ModelTrial(model, each).own_scores for each in (rows, rows[np.roll(rows.columns, 1)]))
    return usual is None or rotated is None or not alike(usual, rotated).all()


def with_spaces(model: Model, table: Table) -> Model:
    """Some libraries store a name's spaces or punctuation as underscores. The table's header brings them back."""
    if not model.loses_spaces:
        return model
    names, headers = [], [header.strip() for header in table.columns]
    as_identifiers = [re.sub(r"[^\w+]|^(?=\d)", "_", header) for header in headers]
    for name, found in locate(model.names, table.columns).items():
        if not found and as_identifiers.count(name) == 1:
            names.append(headers[as_identifiers.index(name)])
            continue
        header = headers[found[0]] if len(found) == 1 else name
        pairs = zip(name, header if len(header) == len(name) else name, strict=True)
        names.append("".join(" " if (own, given) == ("_", " ") else own for own, given in pairs))
    return model.renamed(names)


def without_unread(model: Model, table: Table, roles: Iterable[str]) -> Model:
    """Less the columns that a pipeline discards, if the table lacks them or they have another role."""
    dropped = [feature.name for feature in model.features if feature.dropped]
    absent = {name for name, found in locate(dropped, table.columns).items() if not found}
    taken = set(map(fold, roles))
    return model.without([name for name in dropped if name in absent or fold(name) in taken])


def find_features(model: Model, table: Table) -> tuple[dict[str, int], list[str]]:
    """The position of each feature that the table has, and what is wrong with the rest."""
    if len(model.features) > MAX_FEATURES:
        raise InputError(f"The model has {len(model.features):,} features. The limit is {MAX_FEATURES:,}.")
    found = locate(model.names, table.columns)
    claims = Counter(at for positions in found.values() for at in positions)
    positions, absent, problems = {}, [], []
    for name, places in found.items():
        if len(places) > 1:
            problems.append(table.why_not_found(name, places))
        elif places and (claims[places[0]] == 1 or table.columns[places[0]] == name):
            positions[name] = places[0]
        else:
            absent.append(name)
    if absent:
        unused = [name for at, name in enumerate(table.columns) if at not in claims and name.strip()]
        if len(absent) > _MOST_SUGGESTIONS or not claims:
            hint = "" if table.typed else ", data.read.separator and data.read.header_row"
            problems.append(
                f"{table.title} lacks {len(absent):,} of the model's features: {listing(map(repr, absent))}. "
                f"Its columns are {listing(f'{name!r:.40}' for name in table.columns)}. Check the data{hint}."
            )
        else:
            problems += [
                f"{table.title} has no column '{name}', which the model needs. Add or rename it."
                + suggest(name, unused)
                + (_CHECK_ENCODING if table.guessed_encoding and not name.isascii() else "")
                for name in absent
            ]
    return positions, problems
