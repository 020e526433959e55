"""What an `Explainer` keeps of an audit's config: all that the `explain` command would use."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from audit.api.answering import Answer, Answerer, require_additive
from audit.api.new_rows import as_taken_by
from audit.config.reader import read_config
from audit.data.align import class_position
from audit.data.dataset import Dataset
from audit.data.dataset_reader import DatasetReader
from audit.data.level_names import level_names
from audit.errors import InputError
from audit.explainers.attribution import Attributor
from audit.explainers.fidelity import call, made_opaque
from audit.models.model import Model
from audit.progress import log

_MISREAD = (
    "The model's structure, as read, doesn't reproduce its own predictions for these rows, though it did for the "
    "config's. Add rows like these to data.path, and make the explainer again."
)


class ServedConfig:
    def __init__(self, config: str | Path | Mapping[str, Any]) -> None:
        # Imported here, so that `audit.explain` starts without the sections.
        from audit.runs.every_row import job_for, learned_from_all
        from audit.runs.explaining import inputs_to_explain
        from audit.sections.naming import class_names

        config_file = read_config(config)
        if config_file.config.time_limit:
            log.warning("An Explainer runs the model in this process, so time_limit doesn't apply to it.")
        inputs = inputs_to_explain(config_file)
        model = learned_from_all(inputs)
        agreements = (call(model, rows.X)[1] for rows in inputs.test if model.route.rebuilds)
        if any(found and found.disagreeing_rows for found in agreements):
            model = made_opaque(inputs.model)
        self._job, self._source = job_for(inputs, model), inputs.test_source
        self._answerer = Answerer(model, partial(_only, model, self._job.methods["shap"]))
        data, names = inputs.config.data, level_names(inputs.config, [], model.classes).names
        self._class_names = (
            class_names(model.classes, None, data.target, names, data.labels) if data.target else {}
        )
        assert isinstance(inputs.test, DatasetReader)
        # Text is tidied as the file's was, if the model lists no levels to match it with.
        unlisted = [each for each in model.features if each.kind == "category" and not each.levels]
        self._spellings = {feature.name: inputs.test.columns.spelling(feature) for feature in unlisted}

    def explain(self, rows: Any, pred_class: Any) -> Answer:
        job = self._job
        chosen = job.explained_class if pred_class is None else class_position(job.model, pred_class)
        return self._answerer.explain(self._read(rows), chosen)._replace(class_names=self._class_names)

    def reasons(self, rows: Any) -> pd.DataFrame:
        import pyarrow as pa

        from audit.runs.every_row import decided

        job = self._job
        if job.reasoner is None:
            raise InputError("The config has no reasons section. Add one, such as 'reasons: {top: 4}'.")
        X = self._read(rows)
        called, fidelity = call(job.model, X)
        if fidelity and fidelity.disagreeing_rows:
            raise ArithmeticError(_MISREAD)
        columns, _, reconciled = decided(job, Dataset(X, X[[]], self._source), called)
        if reconciled:
            require_additive(reconciled, job.model.unsteady)
        return pa.table(columns).to_pandas()

    def _read(self, rows: Any) -> pd.DataFrame:
        model = self._job.model
        X = as_taken_by(model, rows, "rows", self._job.config.data.read, self._spellings)
        if model.learned(X) is not model:
            raise InputError(
                "These rows show a rule in the pipeline's steps that the config's rows didn't, so some credit "
                "would go to the wrong feature. Add rows like these to data.path, and make the explainer again."
            )
        return X


def _only(proven: Model, method: Attributor, model: Model, X: pd.DataFrame) -> tuple[Attributor, bool]:
    """The config's background isn't kept, so there is no falling back to estimates."""
    if model is not proven:
        raise ArithmeticError(_MISREAD)
    return method, True
