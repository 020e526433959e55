"""Reads one table of rows after another for the same model, and a few plain rows without the full reader."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from audit.config.schema import ReadConfig
from audit.data.align import read_frame
from audit.data.parsing.spelling import Spelling
from audit.data.sources.frames import in_memory
from audit.models.model import Feature, Model
from audit.models.sharing import FEW_ROWS

_MOST_LAYOUTS = 256
_NUMBERS = frozenset({int, float, np.int64, np.int32, np.float64, np.float32})


class Read(NamedTuple):
    model: Model  # as it takes these rows: named, typed and given their dtypes
    X: pd.DataFrame
    dtypes: Mapping[str, Any]
    way: (
        Hashable  # the features and dtypes. Tables that share it can be explained by the same prepared model.
    )


class RowReader:
    """Reads rows for one model. A frame goes to the model in its own types, as in a call of its own predict.

    The full reader takes far longer than explaining one row does. So after it has read a small table, later ones
    with the same columns and types take a shortcut that only copies their cells.

    The `usual` rows, such as a background, settle what other rows can't show: the types of a dict's values, and
    whether a column holds numbers, text, categories or dates.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self.usual: Read | None = None
        # By layout: an empty reading to copy, and where each feature is among the columns.
        self._shortcuts: dict[Hashable, tuple[Read, list[int]]] = {}

    def read(self, rows: Any, title: str = "X") -> Read:
        rows = in_memory(rows)
        small = _small_table(rows)
        shortcut = small and self._shortcuts.get(small.layout)
        if small and shortcut and (X := _plain(small.cells, *shortcut)) is not None:
            return shortcut[0]._replace(X=X)
        found = self._in_full(rows, title)
        # Which columns hold a model's categories may depend on the values, unless the usual rows have shown it.
        if small and len(self._shortcuts) < _MOST_LAYOUTS and (self.usual or not self._model.placed):
            self._remember(small, found)
        return found

    def _in_full(self, rows: Any, title: str) -> Read:
        usual = self.usual
        if usual and _lacks_types(rows):
            return usual._replace(X=as_taken_by(usual.model, rows, title))
        model, X, dtypes = read_frame(self._model, rows, title)
        if not model.named and (isinstance(rows, pd.DataFrame) or _lacks_types(rows)):
            # From now on, its columns are matched by these names and not by their order.
            self._model = replace(self._model.renamed(model.names), notes=model.notes)
        way = (model.features, tuple((name, _told_apart(dtype)) for name, dtype in dtypes.items()))
        found = Read(model, X, dtypes, way)
        if usual and not _holds_the_same(found, usual):
            return usual._replace(X=as_taken_by(usual.model, rows, title))
        return found

    def _remember(self, small: "_SmallTable", found: Read) -> None:
        """A shortcut is kept only if it reads these rows just as the full reader has."""
        names = found.model.names
        labels = names if small.labels is None else small.labels
        if len(set(labels)) == len(labels) and set(names) <= set(labels):
            shortcut = found._replace(X=found.X.iloc[:0].copy()), [labels.index(name) for name in names]
            if (X := _plain(small.cells, *shortcut)) is not None and X.equals(found.X):
                self._shortcuts[small.layout] = shortcut


def as_taken_by(
    model: Model,
    rows: Any,
    title: str = "X",
    read: ReadConfig | None = None,
    spellings: Mapping[str, Spelling] | None = None,
) -> pd.DataFrame:
    """The rows for a model whose features already have their types. `read` and `spellings` are a data file's."""
    X = read_frame(model, rows, title, read)[1]
    for name, spelling in (spellings or {}).items():
        if name in X:
            cells = (spelling.read(cell if isinstance(cell, str) else None) for cell in X[name])
            X[name] = pd.Series([np.nan if cell is None else cell for cell in cells], dtype=object)
    # The rows needn't have a column that the model drops unread.
    return X if X.shape[1] == len(model.features) else X.reindex(columns=model.names)


def _lacks_types(rows: Any) -> bool:
    is_records = isinstance(rows, list) and bool(rows) and isinstance(rows[0], dict)
    return is_records or isinstance(rows, dict | pd.Series)


def _holds_the_same(found: Read, usual: Read) -> bool:
    """Whether each column was read as the same kind of value as in the usual rows."""
    if [(f.kind, f.levels) for f in found.model.features] != [
        (f.kind, f.levels) for f in usual.model.features
    ]:
        return False
    # Plain text doesn't stand for a category or a date, whose levels and units a model's own code may rely on.
    pairs = zip(found.model.names, usual.model.names, strict=True)
    return all(
        _is_category_or_date(found.dtypes.get(own))
        for own, name in pairs
        if _is_category_or_date(usual.dtypes.get(name))
    )


def _is_category_or_date(dtype: Any) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) or getattr(dtype, "kind", "") == "M"


def _told_apart(dtype: Any) -> Hashable:
    """pandas calls two unordered categories equal whatever the order of their levels, which a model may use."""
    return (dtype.ordered, *dtype.categories) if isinstance(dtype, pd.CategoricalDtype) else dtype


class _SmallTable(NamedTuple):
    layout: Hashable  # all that the full reader's choices depend on, where the cells are plain
    labels: list[Any] | None  # None for an array
    cells: list[list[Any]]


def _small_table(rows: Any) -> _SmallTable | None:
    """None if the rows are too many for a shortcut, or come in a form that has none."""
    if isinstance(rows, dict | pd.Series):
        labels, cells = list(rows.keys()), [cell for _, cell in rows.items()]
        return _SmallTable((dict, *labels, *map(type, cells)), labels, [cells])
    if isinstance(rows, pd.DataFrame) and 0 < len(rows) <= FEW_ROWS:
        labels = rows.columns.tolist()
        layout = (pd.DataFrame, *labels, *map(_told_apart, rows.dtypes.tolist()))
        return _SmallTable(layout, labels, rows.to_numpy(object).tolist())
    if isinstance(rows, np.ndarray) and rows.dtype.kind in "fi":
        table = np.atleast_2d(rows)
        if table.ndim == 2 and 0 < len(table) <= FEW_ROWS:
            return _SmallTable((np.ndarray, table.shape[1], table.dtype), None, table.tolist())
    return None


def _plain(cells: list[list[Any]], like: Read, places: list[int]) -> pd.DataFrame | None:
    """The rows as `Dataset.X` holds them, or None if any cell needs the full reader."""
    features = like.model.features
    columns = [
        [_plain_value(row[at], each) for row in cells] for each, at in zip(features, places, strict=True)
    ]
    if any(None in values for values in columns):
        return None
    if all(feature.kind == "number" for feature in features):
        return pd.DataFrame(np.array(columns, np.float64).T, columns=like.X.columns, copy=False)
    typed = {
        feature.name: np.array(values, np.float64)
        if feature.kind == "number"
        else pd.Series(values, dtype=object)
        for feature, values in zip(features, columns, strict=True)
    }
    return pd.DataFrame(typed)


def _plain_value(cell: Any, feature: Feature) -> Any:
    """A number, a level that the model knows, or text for a model that lists no levels. None for anything else."""
    kind = type(cell)
    if feature.kind == "number":
        return np.nan if cell is None else float(cell) if kind in _NUMBERS else None
    if not feature.levels:
        return cell if kind is str and cell.strip() else None
    if (kind is str or kind in _NUMBERS) and cell in feature.levels:
        return feature.levels[feature.levels.index(cell)]
    return None
