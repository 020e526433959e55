"""What an `Explainer` keeps of a model that it was given as an object."""

import warnings
from collections.abc import Hashable
from functools import partial
from typing import Any

import pandas as pd
from scipy import sparse

from audit.api import arguments
from audit.api.answering import Answer, Answerer
from audit.api.new_rows import Read, RowReader
from audit.errors import InputError
from audit.explainers.attribution import Attributor, why_no_lorax
from audit.explainers.shapley import as_explained, shap_explainer
from audit.models.model import Model
from audit.results.attribution import ShapOf

_MOST_WAYS = 32  # prepared models that are kept


class ServedModel:
    """Keeps a prepared model for each set of column types that rows have come in.

    A model is prepared again only if new rows show something of its pipeline's steps that earlier ones didn't.
    """

    def __init__(
        self,
        estimator: Any,
        background: Any,
        *,
        task: Any,
        classes: Any,
        method: str,
        of: ShapOf,
        seed: int,
        one_call: bool = False,
    ) -> None:
        """`one_call`: it explains one table only, whose rows may then be their own background."""
        _require_method(method, of, background)
        self._adapted = partial(arguments.adapted, estimator, task=task, classes=classes)
        self._method, self._of, self._seed = method, of, arguments.require_seed(seed)
        self._one_call = one_call
        self._readers: dict[bool, RowReader] = {}
        self._answerers: dict[Hashable, Answerer] = {}
        self._background: pd.DataFrame | None = None
        reader = self._reader(sparse.issparse(background))
        if background is not None:
            usual = reader.read(background, "background")
            self._background = usual.X.copy()  # the caller may change theirs
            reader.usual = usual._replace(X=self._background)

    def _reader(self, sparse_rows: bool) -> RowReader:
        """A sparse matrix goes to the model as one, since XGBoost takes its gaps as missing and not as zero."""
        if sparse_rows not in self._readers:
            reader = RowReader(self._adapted(sparse_rows=sparse_rows))
            if self._background is not None:
                reader.usual = reader.read(self._background, "background")
            self._readers[sparse_rows] = reader
        return self._readers[sparse_rows]

    def explain(self, rows: Any, pred_class: Any) -> Answer:
        sparse_rows = sparse.issparse(rows)
        read = self._reader(sparse_rows).read(rows)
        key = (sparse_rows, read.way)
        answerer = self._answerers.get(key)
        if answerer is None:
            answerer = self._prepare(read)
        elif (model := answerer.model.learned(read.X)) is not answerer.model:
            if model.players != answerer.model.players or model.route.calls_only:
                warnings.warn(_relearned(model), stacklevel=3)
            answerer = Answerer(model, answerer.choose)
        # A few rows may not show whether such a model gives labels or scores, so each call looks again.
        lasting = read.model.unsettled != "scores" or self._background is not None
        if lasting and (key in self._answerers or len(self._answerers) < _MOST_WAYS):
            self._answerers[key] = answerer
        return answerer.explain(read.X, arguments.chosen_class(answerer.model, pred_class))

    def _prepare(self, read: Read) -> Answerer:
        background = None if self._background is None else self._background.set_axis(read.X.columns, axis=1)
        largest, *rest = sorted((X for X in (read.X, background) if X is not None), key=len, reverse=True)
        model = arguments.examined(read.model, largest)
        for X in rest:
            model = model.learned(X)
        return Answerer(
            model, partial(_chosen, self._method, self._of, background, self._seed, self._one_call)
        )


def _require_method(method: str, of: str, background: Any) -> None:
    if method not in ("shap", "lorax"):
        raise InputError(f"method is {method!r}. Use 'shap' or 'lorax'.")
    if of not in ("inner", "prediction"):
        raise InputError(f"of is {of!r}. Use 'inner' or 'prediction'.")
    if method == "lorax" and background is not None:
        raise InputError("Lorax takes no background. Leave it out, or use method='shap'.")
    if method == "lorax" and of == "prediction":
        raise InputError("Lorax explains only the score inside the model. Use method='shap'.")


def _chosen(
    method: str,
    of: ShapOf,
    background: pd.DataFrame | None,
    seed: int,
    one_call: bool,
    model: Model,
    X: pd.DataFrame,
) -> tuple[Attributor, bool]:
    """The method for these rows, and whether it serves others too. It doesn't if they are its background."""
    if method == "lorax":
        if explainer := model.route.lorax():
            return Attributor(explainer, method, model), True
        raise InputError(f"{why_no_lorax(model)} Use method='shap'.")
    seen = as_explained(model, of)
    if background is None and seen.route.needs_background and not one_call:
        # Otherwise a row's values would depend on the rows that it happened to arrive with.
        raise InputError("This model's SHAP values compare a row with others. Give those as background=.")
    behind = arguments.default_background(seen, X, seed) if background is None else background
    return Attributor(*shap_explainer(seen, behind, seed), seen), behind is background


def _relearned(model: Model) -> str:
    outcome = model.why_opaque if model.route.calls_only else "It has other derived features from now on."
    return f"These rows show more of the pipeline's steps than earlier ones did. {outcome}"
