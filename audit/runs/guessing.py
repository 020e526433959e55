"""What `init` works out from a model and its table, or from a table with a column of scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from audit.config.reader import read_config
from audit.config.schema import ModelConfig, SourceConfig
from audit.config.typed import as_text
from audit.data.align import name_by_order, with_spaces
from audit.data.dataset_reader import ColumnPlan, DatasetReader
from audit.data.exposure import Totals, holds_rates, is_for_counts, named_like_exposure, numbers_in
from audit.data.feeding.trials import ModelTrial, alike
from audit.data.inputs import Inputs, load_inputs
from audit.data.names import is_stored_index, locate
from audit.data.parsing.levels import Levels
from audit.data.patterns import propose_patterns
from audit.data.scores_alone import load_scores
from audit.data.sources.opening import open_source
from audit.errors import InputError, listing
from audit.models.files import bundles
from audit.models.files.loading import LoadedModel, load_model
from audit.models.model import Model
from audit.runs.hints import hints_for_points, points_hints
from audit.stats.sampling import evenly_spread
from audit.text import fold

_TARGET_NAMES = {"target", "label", "y", "class", "outcome"}
_EVENT_LABELS = {"yes", "y", "positive", "bad", "default", "fraud", "churn", "malignant"}
_MOST_CANDIDATES = 12  # each costs a pass over the file
_MOST_CLASSES = 20
_TRIAL_ROWS = 2_000


class Draft:
    """The keys of a first config, and a sentence for each one that was guessed."""

    def __init__(
        self,
        data: Path,
        model_keys: dict[str, Any],
        target: str | None,
        ids: list[str],
        score: str | None,
        exposure: str | None,
    ) -> None:
        self.data, self.model_keys, self.target, self.ids = data, model_keys, target, ids
        self.guesses: dict[str, str] = {}
        self.features: list[str] | None = None  # only for a model that stores no names
        self.score, self.exposure = score, exposure
        self.weight: str | None = None  # the exposure, where the target is a rate too
        self.counts = False  # the model's loss is one for counts
        self._exposures: dict[str, int] = {}  # the unclaimed columns that are named like one
        self.spare: dict[str, int] = {}  # the columns that nothing has claimed, with their positions
        self.patterns: dict[str, str] = {}
        self.task = "regression"
        self.in_points: tuple[list[str], str] | None = None

    @property
    def data_keys(self) -> dict[str, Any]:
        return {
            "id": self.ids or None,
            "target": self.target,
            "exposure": self.exposure,
            "weight": self.weight,
            "score": self.score,
            "features": self.features,
        }

    def of_scores(self) -> None:
        self._open(None)
        self._guess_roles(None)
        if len(labels := self._labels(self.target)) == 2:
            self._guess_positive_class(labels)
        loaded = load_scores(self._config(), data=self.data)
        policy = loaded.test.policy
        self.task = policy.task
        if loaded.kind in ("rising_points", "falling_points"):
            # Written down, since a later run may have no labels yet to show the direction.
            self.model_keys["scores"] = loaded.kind
            self.guesses["scores"] = (
                "The scores were taken for points. The outcomes show that more of them make the positive class "
                f"{'less' if policy.falling else 'more'} likely."
            )
            self.in_points = hints_for_points(loaded.test.scores, policy.falling)
        elif not self.target:
            self.guesses["scores"] = (
                "Without outcomes, the scores are read as plain numbers. If they rank a risk, set model.scores to "
                "probabilities, rising_points or falling_points."
            )
            self.model_keys["scores"] = None

    def of_model(self) -> None:
        loaded = load_model(ModelConfig(**self.model_keys))
        self._guess_key(loaded)
        model = loaded.adapted(ModelConfig(**self.model_keys))
        self._open(model)
        if not model.named:
            self._take_saved_names(loaded, model)
        self._guess_roles(model)
        if not (model.named or self.features):
            self.features = name_by_order(model, list(self.spare), self.table.title).names
            self.guesses["features"] = (
                "The model stores no feature names, so the file's other columns were taken in their order. "
                "Check that this is the order it was trained on."
            )
            if not model.features:
                self._keep_used_columns(loaded, model)
        if not self.target:
            self.guesses["target"] = (
                "No column was taken for the true outcome. Without data.target, the report has no "
                "performance or permutation importance. Name the column with --target."
            )
        self._guess_classes(model)
        if not (self.exposure or model.classes or self.model_keys.get("task")):
            self._guess_exposure(loaded)
        inputs = self._with_offset_settled(loaded)
        checked, self.in_points = inputs.model, points_hints(inputs)
        self.task, self.counts = checked.task, is_for_counts(checked)
        self.patterns = propose_patterns(_read_names(checked))
        if self.patterns:
            self.guesses["patterns"] = (
                f"Patterns were proposed from the column names: {listing(map(repr, self.patterns))}."
            )

    def _config(self, **other_keys: Any) -> Any:
        return read_config({"model": self.model_keys, "data": self.data_keys} | other_keys)

    def _inputs(self, loaded: LoadedModel, **other_keys: Any) -> Inputs:
        return load_inputs(self._config(**other_keys), model=loaded, data=self.data)

    def _open(self, model: Model | None) -> None:
        given = [*self.ids, *filter(None, [self.target, self.score, self.exposure])]
        named = model if model and model.named else None
        self.table = open_source(SourceConfig(path=[self.data]), [*_read_names(named), *given])
        wanted = [*_read_names(named and with_spaces(named, self.table)), *given]
        taken = {at for found in locate(wanted, self.table.columns).values() for at in found}
        self.spare = {
            name.strip(): at
            for at, name in enumerate(self.table.columns)
            if at not in taken and not is_stored_index(name)
        }

    def _guess_key(self, loaded: LoadedModel) -> None:
        found = bundles.candidates(loaded.estimator) if bundles.is_bundle(loaded.estimator) else []
        if len(found) == 1 and not self.model_keys["key"]:
            self.model_keys["key"] = found[0]
            self.guesses["key"] = f"{found[0]!r} was taken for the model, as the only entry that can predict."

    def _take_saved_names(self, loaded: LoadedModel, model: Model) -> None:
        """A script often saves the list of features beside the model."""
        fitting = {
            key: names
            for key, names in bundles.name_lists(loaded.estimator).items()
            if names
            and len(set(names)) == len(names) == len(model.features or names)
            and all(name in self.spare for name in names)
        }
        if len({tuple(names) for names in fitting.values()}) == 1:
            key, self.features = next(iter(fitting.items()))
            self.spare = {name: at for name, at in self.spare.items() if name not in self.features}
            self.guesses["features"] = f"The features were taken from the saved dictionary's {key!r}."

    def _keep_used_columns(self, loaded: LoadedModel, model: Model) -> None:
        """For a model that doesn't say how many columns it takes: those without which it fails or changes."""
        keys = self.model_keys
        settled = keys | ({"task": "regression"} if model.unsettled == "task" else {})
        try:
            inputs = self._inputs(loaded, model=settled, data={"features": self.features})
        except InputError:  # it may load once its classes are known; if not, the last check says why
            if not self.target:
                return
            self._guess_classes(model)
            inputs = self._inputs(loaded)
        rows = inputs.test.X.iloc[evenly_spread(len(inputs.test), _TRIAL_ROWS)]
        usual = inputs.model.predict(rows.reset_index(drop=True))
        # From the last, since a model that goes by position can only lose columns at the end.
        for name in reversed(list(rows)):
            without = ModelTrial(inputs.model, rows.drop(columns=name)).own_scores
            if rows.shape[1] > 1 and without is not None and alike(usual, without).all():
                rows = rows.drop(columns=name)
        if unused := [name for name in self.features or [] if name not in rows]:
            self.features = list(rows)
            self.spare = {name: self.spare[name] for name in unused}
            self.guesses["features"] = (
                "The model stores no feature names. These are the columns that it needs, in the file's order: "
                f"it gave the same scores without {listing(map(repr, unused))}."
            )
            self._guess_roles(model)

    def _guess_roles(self, model: Model | None) -> None:
        known = model is None or model.named or bool(self.features)
        width = 0 if known or model is None else len(model.features)
        # A model without names takes a fixed number of columns, so only the surplus can be an ID or a target.
        if not self.ids and len(self.spare) > width and (found := self._guess_id()):
            self.ids = [found]
            del self.spare[found]
        for name in (
            named_like_exposure(self.spare) if model and not model.classes and (known or width) else ()
        ):
            if len(self.spare) > width:
                self._exposures[name] = self.spare.pop(name)
        if not self.target and len(self.spare) > width and (found := self._guess_target(model, width, known)):
            self.target = found
            del self.spare[found]

    def _guess_exposure(self, loaded: LoadedModel) -> None:
        """A model for counts is taken to predict a rate unless the totals deny it, and any other if they show it."""
        found = locate([self.target], self.table.columns)[self.target] if self.target else []
        y = numbers_in(self.table, found[0]) if found and self._exposures else None
        if y is None:
            return
        keys = self.model_keys | {"task": "regression"}
        unlabelled = self._inputs(loaded, model=keys, data=self.data_keys | {"target": None})
        for name, at in self._exposures.items():
            exposure = numbers_in(self.table, at)
            if exposure is None or not len(exposure) == len(y) == len(unlabelled.test):
                continue
            if holds_rates(y, exposure):
                self.weight = name
                self.guesses["weight"] = (
                    f"The target holds counts divided by {name!r}, so that is the weight."
                )
                return
            totals = Totals(unlabelled.model, unlabelled.test.X, y, exposure)
            shown, presumed = totals.shows(), is_for_counts(unlabelled.model) and len(self._exposures) == 1
            if shown == "rates" or (presumed and shown is None):
                self.exposure = name
                self.guesses["exposure"] = (
                    f"{name!r} was taken for the exposure, so the model is read as predicting a rate. If it "
                    "predicts the outcome itself, remove data.exposure."
                )
                return
            if presumed:
                self.guesses["exposure"] = (
                    f"{name!r} was not taken for the exposure, as the predictions add up to the outcomes "
                    "without it."
                )

    def _with_offset_settled(self, loaded: LoadedModel) -> Inputs:
        """Where a model doesn't keep whether it had a base margin, only one answer gives the right total."""
        try:
            return self._inputs(loaded)
        except InputError as error:
            if len(error.problems) > 1 or "model.base_margin" not in error.problems[0] or not self.target:
                raise
            fitting = {}
            for margin in (True, False):
                inputs = self._inputs(loaded, model=self.model_keys | {"base_margin": margin})
                rows = inputs.test
                assert rows.y is not None and rows.exposure is not None
                if not Totals(inputs.model, rows.X, rows.y, rows.exposure).is_off(per_exposure=True):
                    fitting[margin] = inputs
            if len(fitting) != 1:
                raise
        self.model_keys["base_margin"], inputs = fitting.popitem()
        self.guesses["base_margin"] = (
            f"The model was taken to be fitted {'with' if self.model_keys['base_margin'] else 'without'} "
            "log(exposure) as its base margin, since only then do its predictions add up to the outcomes."
        )
        return inputs

    def _fits(self, plan: ColumnPlan) -> bool:
        reader = DatasetReader(self.table, plan)
        try:
            rows = reader.whole()
        except InputError:  # a column that can't be read is no candidate
            return False
        return not reader.problems and rows.source.unlabelled < len(rows)

    def _guess_id(self) -> str | None:
        spare = self.spare
        names = [
            name for name in spare if fold(name).rpartition("_")[2] == "id" or name.endswith(("ID", "Id"))
        ]
        for name in names[:_MOST_CANDIDATES]:
            if self._fits(ColumnPlan({name: spare[name]}, id=[name])):
                self.guesses["id"] = (
                    f"{name!r} was taken for the ID, from its name and because no value repeats."
                )
                return name
        return None

    def _guess_target(self, model: Model | None, width: int, features_known: bool) -> str | None:
        spare = self.spare
        names, why = [name for name in spare if fold(name) in _TARGET_NAMES], "from its name"
        if not names and model and features_known:
            names, why = list(spare), "as the only column that fits and that the model doesn't use"
        elif not names and width and len(spare) == width + 1:
            names, why = list(spare)[-1:], "as the last column, with one more than the model takes"
        any_task = model is None or model.unsettled == "task"
        classes = model.classes if model else ()
        fitting = [
            name
            for name in (names if len(names) <= _MOST_CANDIDATES else [])
            if self._fits(ColumnPlan({name: spare[name]}, classes=classes, roles={"target": name}))
            or (any_task and len(self._labels(name)) == 2)
        ]
        if len(fitting) != 1:
            return None
        self.guesses["target"] = f"{fitting[0]!r} was taken for the true outcome, {why}."
        return fitting[0]

    def _labels(self, name: str | None) -> list[str]:
        """A column's values in order, if they look like classes: two of any kind, or a few texts."""
        found = locate([name], self.table.columns)[name] if name else []
        if not name or len(found) != 1:
            return []
        try:
            rows = DatasetReader(
                self.table, ColumnPlan({name: found[0]}, segments=[name], audited=False)
            ).whole()
        except InputError:
            return []
        assert rows.segments is not None
        values = rows.segments[name].dropna().drop_duplicates()
        most = 2 if pd.api.types.is_numeric_dtype(values) else _MOST_CLASSES
        return list(map(as_text, values.sort_values())) if 2 <= len(values) <= most else []

    def _guess_classes(self, model: Model) -> None:
        classes = list(model.classes)
        if model.unsettled == "task" and (classes := self._labels(self.target)):
            if len(classes) == 2:
                classes = _event_last(classes)
            self.model_keys["task"] = "binary" if len(classes) == 2 else "multiclass"
            self.guesses["task"] = (
                f"The model doesn't say what it predicts. The target holds {listing(map(repr, classes))}, so it "
                "was taken for a classifier."
            )
            if classes != ["0", "1"]:
                self.model_keys["classes"] = classes
                self.guesses["classes"] = "Check that the model's scores are in this order."
                if len(classes) == 2:
                    self.guesses["classes"] += " A single score is for the second class."
        if len(classes) == 2:
            self._guess_positive_class(classes)

    def _guess_positive_class(self, classes: Sequence[str]) -> None:
        if set(Levels(classes).numbers) != {0, 1}:
            other, self.model_keys["positive_class"] = _event_last(classes)
            self.guesses["positive_class"] = (
                f"The positive class was taken to be {self.model_keys['positive_class']!r}. If the score is for "
                f"{other!r}, change model.positive_class."
            )


def _read_names(model: Model | None) -> list[str]:
    return [feature.name for feature in model.features if not feature.dropped] if model else []


def _event_last(classes: Sequence[str]) -> list[str]:
    return sorted(classes, key=lambda label: fold(label) in _EVENT_LABELS)
