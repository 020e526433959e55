"""Turns rows into the tensors that an ONNX graph takes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from audit.config.typed import as_text
from audit.errors import InputError
from audit.models.adapters import as_type
from audit.models.libraries.family import Input
from audit.models.libraries.onnxruntime import graphs

_NUMPY_NAMES = {"float": "float32", "double": "float64", "string": "object"}
_BLANKS = ("nan", "None", "")  # how exporters spell a level that was missing in training


class Tensor(NamedTuple):
    """One input of the graph."""

    name: str
    dtype: np.dtype[Any]
    width: int  # 0 if it isn't declared
    flat: bool  # it has one dimension, the rows
    batch: int | None  # the number of rows, if that is fixed


class Tensors:
    """The graph's inputs, and the features that fill them from left to right."""

    def __init__(self, declared: Sequence[Any], graph: Any) -> None:
        """`graph` is None for a session that came without its file."""
        tensors = [_tensor(each) for each in declared]
        used = graphs.used_inputs(graph) if graph else {each.name for each in tensors}
        self.used = [each for each in tensors if each.name in used]
        # Exporters declare an input even for a column that the pipeline drops.
        self.unused = [each for each in tensors if each.name not in used]
        self.batch = next((each.batch for each in tensors if each.batch), None)
        if len(tensors) > 1 and not all(each.width for each in tensors):
            raise InputError(
                "The ONNX model has several inputs, and doesn't say how many columns each takes."
            )
        by_column = len(tensors) > 1 and all(each.width == 1 for each in self.used)
        self.names = [each.name for each in self.used] if by_column else None
        levels = graphs.levels(graph, {each.name: each.width for each in self.used}) if graph else {}
        cells = [(each, levels.get((each.name, at), [])) for each in self.used for at in range(each.width)]
        self.inputs = [_input(each, known) for each, known in cells]
        self.blanks = [next((text for text in _BLANKS if text in known), "") for _, known in cells]

    def of(self, X: Any) -> dict[str, Any]:
        rows, start = pd.DataFrame(X), 0
        feed = {each.name: _filler(each, len(rows)) for each in self.unused}
        for tensor in self.used:
            places = range(start, start + (tensor.width or rows.shape[1]))
            if tensor.dtype.kind == "f":
                with np.errstate(over="ignore"):
                    values = rows.iloc[:, start : places.stop].to_numpy(tensor.dtype, na_value=np.nan)
            else:
                values = np.column_stack([self._column(rows.iloc[:, at], at, tensor) for at in places])
            feed[tensor.name] = np.ascontiguousarray(values[:, 0] if tensor.flat else values)
            start = places.stop
        return feed

    def made_up(self) -> dict[str, Any]:
        """One row that the graph is likely to accept."""
        cells = [
            wanted.levels[0] if wanted.levels else "" if wanted.kind == "category" else 1.0
            for wanted in self.inputs
        ]
        return self.of([cells])

    def _column(self, column: pd.Series, at: int, tensor: Tensor) -> Any:
        if tensor.dtype != object:
            return as_type(column, tensor.dtype)
        places, distinct = pd.factorize(column)
        return np.array([*map(as_text, distinct), self.blanks[at] if self.blanks else ""], object)[places]


def _tensor(declared: Any) -> Tensor:
    shape, element = declared.shape, declared.type.removeprefix("tensor(").removesuffix(")")
    if not declared.type.startswith("tensor(") or len(shape) > 2:
        raise InputError(
            f"The ONNX model's input '{declared.name}' is a {declared.type} of the shape {shape}, and an audit "
            "gives it rows and columns. Export it with inputs of the shape [None, columns]."
        )
    sizes = [size if isinstance(size, int) and size > 0 else None for size in shape] or [None, None]
    return Tensor(
        name=declared.name,
        dtype=np.dtype(_NUMPY_NAMES.get(element, element)),
        width=1 if len(sizes) == 1 else sizes[1] or 0,
        flat=len(sizes) == 1,
        batch=sizes[0],
    )


def _input(tensor: Tensor, levels: list[Any]) -> Input:
    if tensor.dtype == object:
        return Input("category", tuple(level for level in levels if level not in _BLANKS), "objects")
    if levels and not isinstance(levels[0], str):
        return Input("category", tuple(levels))
    return Input("number")


def _filler(tensor: Tensor, rows: int) -> Any:
    shape = (rows,) if tensor.flat else (rows, tensor.width)
    return np.full(shape, "" if tensor.dtype == object else 0, tensor.dtype)
