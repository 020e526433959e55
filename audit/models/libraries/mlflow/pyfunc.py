"""Loads and calls a model that only MLflow can run."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from audit.errors import InputError, listing
from audit.models.adapters import Adapter, as_type, chosen_output, one_for_each_row
from audit.models.libraries.family import Input
from audit.models.libraries.mlflow import LIBRARY
from audit.models.own_code import CodeFolder, PrivateCopy, importable, importable_now


def load(files: Mapping[str, bytes], output: str | None) -> "PyfuncAdapter":
    """From a private copy, since the model's code may write beside its files."""
    pyfunc = LIBRARY.imported("A pyfunc model", "mlflow").pyfunc
    copy = PrivateCopy(files)
    with only_errors_logged():
        adapter = PyfuncAdapter(pyfunc.load_model(str(copy.path), suppress_warnings=True), output)
    adapter.copy = copy
    return adapter


def _loaded_again(code: Sequence[CodeFolder], files: Mapping[str, bytes], output: str | None) -> Any:
    with importable(code):
        return load(files, output)


@contextmanager
def only_errors_logged() -> Iterator[None]:
    logger = logging.getLogger("mlflow")
    level = logger.level
    logger.setLevel(max(level, logging.ERROR))
    try:
        yield
    finally:
        logger.setLevel(level)


class PyfuncAdapter(Adapter):
    library = LIBRARY.module
    title = "MLflow pyfunc model"
    why_unread = "A pyfunc model can only be called: what it does inside isn't read."
    copy: PrivateCopy | None = None  # None for a model that was loaded in Python

    def __init__(self, model: Any, output: str | None = None) -> None:
        self.model, self.output, self.code = model, output, importable_now()
        schema = model.metadata.get_input_schema()
        self.specs = list(schema.inputs) if schema else []
        self.as_array = bool(schema) and schema.is_tensor_spec() and len(self.specs) == 1
        if self.as_array:
            shape = self.specs[0].shape
            self.inputs = [Input()] * (max(shape[1], 0) if len(shape) == 2 else 0)
        elif schema and all(isinstance(spec.name, str) for spec in self.specs):
            self.names, self.inputs = [spec.name for spec in self.specs], list(map(_input, self.specs))
        elif len(self.specs) > 1:
            self.inputs = list(map(_input, self.specs))

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self.copy is None:
            return super().__reduce_ex__(protocol)
        return _loaded_again, (self.code, self.copy.files, self.output)

    def predict(self, X: Any) -> Any:
        with only_errors_logged():
            answers = self.model.predict(self._typed(X))
        return one_for_each_row(self._chosen(answers), len(X), "pyfunc model")

    def _typed(self, X: Any) -> Any:
        """MLflow refuses a column whose type isn't the signature's."""
        if self.as_array:
            spec, values = self.specs[0], np.asarray(X)
            if spec.type.kind in "iub":
                values = np.column_stack(
                    [as_type(column, spec.type) for _, column in pd.DataFrame(X).items()]
                )
            return {spec.name: values.astype(spec.type)} if spec.name else values.astype(spec.type)
        if not self.inputs:
            return X
        columns = (column for _, column in pd.DataFrame(X).items())
        return pd.DataFrame(
            {
                at if spec.name is None else spec.name: _column(column, spec)
                for at, (spec, column) in enumerate(zip(self.specs, columns, strict=True))
            }
        )

    def _chosen(self, answers: Any) -> Any:
        """The one output to audit, or else a column for each class."""
        by_row = isinstance(answers, list) and answers and isinstance(answers[0], dict)
        if isinstance(answers, pd.DataFrame) or by_row:
            answers = dict(pd.DataFrame(answers).items())
        if not isinstance(answers, dict):
            if self.output:
                raise InputError("model.output is set, but the model's output has no names. Remove the key.")
            return answers
        names, outputs = list(map(str, answers)), [np.array(list(each)) for each in answers.values()]
        if self.output or len(names) == 1:
            return outputs[chosen_output(self.output or names[0], names)]
        # Only the classes' probabilities belong together.
        numeric = all(each.ndim == 1 and each.dtype.kind == "f" for each in outputs)
        if not (numeric and np.allclose(np.sum(outputs, axis=0), 1, atol=0.025)):
            raise InputError(
                f"The pyfunc model gives {listing(map(repr, names))}. Name the one to audit in model.output."
            )
        return np.column_stack(outputs)


def _dtype(spec: Any) -> np.dtype[Any]:
    """A column of lists or of objects counts as text."""
    return np.dtype(
        spec.type.to_numpy() if hasattr(spec.type, "to_numpy") else getattr(spec.type, "str", "O")
    )


def _input(spec: Any) -> Input:
    kind = _dtype(spec).kind
    if kind in "fiub":
        return Input()
    # Where text may be missing, "NA" may be a level or a blank, and the model's scores must settle which.
    is_text = kind != "M" and getattr(spec, "required", True)
    return Input("category" if is_text else "unknown", form="objects")


def _column(column: pd.Series, spec: Any) -> Any:
    dtype = _dtype(spec)
    if dtype.kind not in "fiub":
        return column
    # MLflow takes floats for an optional column of integers that has blanks.
    may_be_blank = dtype.kind in "iu" and column.hasnans and not getattr(spec, "required", True)
    return column if may_be_blank else as_type(column, dtype)
