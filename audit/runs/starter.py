"""A first config, from a model and its data."""

import os
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from audit.config.reader import read_config
from audit.config.schema import ModelConfig, ReadConfig
from audit.data.align import default_positive, name_by_order
from audit.data.dataset_reader import ColumnPlan, DatasetReader
from audit.data.inputs import load_inputs
from audit.data.names import fold, is_stored_index, locate
from audit.data.patterns import propose_patterns
from audit.data.sources.data_file import DataFile
from audit.data.sources.opening import open_table
from audit.errors import InputError, listing
from audit.models.adapting import adapt
from audit.models.files.loading import load_model
from audit.models.model import Model

_TARGET_NAMES = {"target", "label", "y", "class", "outcome"}
_EVENT_LABELS = {"yes", "y", "positive", "bad", "default", "fraud", "churn", "malignant"}
_MOST_CANDIDATES = 12  # each costs a pass over the file

_TEMPLATE = """\
# Check it with `model-audit validate`, and audit with `model-audit run`. Paths are relative to this file.
title: {title}
# about: {{version: "1.0", owner: Who answers for it, purpose: What it decides}}

model:
{model}

data:
{data}
  # train: train.csv      # adds importance on the training rows, and drift
  # sample: holdout       # or in_sample or out_of_time; unstated, the rows aren't called held out

examples:                 # rows that are explained one by one; without this key, no ID is shown
  highest: 2
  lowest: 2
{errors}  # ids: [17, 204]

{patterns}

# protected: [sex, age]               # compares groups, and looks for proxies
# expect: {{income: decreasing}}        # the direction that the score should take
# gates:                              # limits that fail the run
#   - {{measure: {measure}, min: 0.7}}
"""


def write_starter(
    model: str | Path,
    data: str | Path,
    target: str | None = None,
    id: Sequence[str] | str | None = None,
    allow_pickle: bool = False,
    out: str | Path = "audit.yaml",
) -> list[str]:
    """Writes a config that has been checked against both files. Returns the guesses made, as sentences."""
    model, data, out = Path(model), Path(data), Path(out)
    if os.path.lexists(out):
        raise _exists(out)
    try:
        estimator = load_model(ModelConfig(path=model, allow_pickle=allow_pickle)).estimator
        draft = _Draft(
            adapt(estimator), DataFile(data), target, [id] if isinstance(id, str) else list(id or [])
        )
        load_inputs(read_config(draft.settings), model=estimator, data=data)
    except InputError as error:
        raise InputError(*_for_a_newcomer(error.problems, model, data)) from error
    folder = out.absolute().parent.resolve()
    paths = [
        Path(os.path.relpath(path.parent.resolve() / path.name, folder)).as_posix() for path in (model, data)
    ]
    text = draft.text(_title(model), paths[0], paths[1], allow_pickle)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with out.open("x", encoding="utf-8", newline="\n") as stream:
            stream.write(text)
    except FileExistsError:
        raise _exists(out) from None
    except OSError as error:
        raise InputError(f"Can't write {out}: {error.strerror}. Choose another place with --out.") from None
    return list(draft.guesses.values())


def _exists(out: Path) -> InputError:
    return InputError(f"{out} already exists. Move it, or choose another name with --out.")


def _for_a_newcomer(problems: Sequence[str], model: Path, data: Path) -> list[str]:
    """In terms of the command's options, as there is no config yet."""
    options = {
        "the config: ": "",
        "data.target:": "--target:",
        "data.id:": "--id:",
        "set model.allow_pickle: true": "add --allow-pickle",
    }
    for key, option in options.items():
        problems = [problem.replace(key, option) for problem in problems]
    if any(key in problem for problem in problems for key in ("data.read", "data.features")):
        start = {"model": {"path": str(model)}, "data": {"path": str(data)}}
        return [*problems, f"To set such a key, start a config by hand from this line: {_flow(start)}"]
    return list(problems)


class _Draft:
    def __init__(self, model: Model, file: DataFile, target: str | None, ids: list[str]) -> None:
        self.model, self.guesses = model, dict[str, str]()
        given = [*ids, *filter(None, [target])]
        features = [feature.name for feature in model.features if model.named and not feature.dropped]
        self.table = table = open_table(file, ReadConfig(), [*features, *given])
        taken = {at for found in locate([*features, *given], table.columns).values() for at in found}
        spare = {
            name.strip(): at
            for at, name in enumerate(table.columns)
            if at not in taken and not is_stored_index(name)
        }

        # A model without names takes a fixed number of columns, so only the surplus can be an ID or a target.
        def has_spare() -> bool:
            return model.named or len(spare) > len(model.features)

        if not ids and has_spare() and (found := self._guess_id(spare)):
            ids = [found]
            del spare[found]
        if not target and has_spare() and (target := self._guess_target(spare)):
            del spare[target]
        if not target:
            self.guesses["target"] = (
                "No column was taken for the true outcome. Without data.target, the report has no "
                "performance or permutation importance."
            )
        if not model.named:
            features = name_by_order(model, list(spare), table.title).names
            self.guesses["features"] = (
                "The model stores no feature names, so the file's other columns were taken in their order. "
                "Check that this is the order it was trained on."
            )
        self.patterns = propose_patterns(features)
        if self.patterns:
            self.guesses["patterns"] = (
                f"Patterns were proposed from the column names: {listing(map(repr, self.patterns))}."
            )
        self.settings: dict[str, Any] = {
            "model": {"positive_class": self._positive_class()},
            "data": {"id": ids or None, "target": target, "features": None if model.named else features},
            "patterns": self.patterns,
            "unmatched": "keep",
        }

    def _fits(self, plan: ColumnPlan) -> bool:
        reader = DatasetReader(self.table, plan)
        try:
            rows = reader.whole()
        except InputError:  # a column that can't be read is no candidate
            return False
        return not reader.problems and rows.source.unlabelled < len(rows)

    def _guess_id(self, spare: dict[str, int]) -> str | None:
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

    def _guess_target(self, spare: dict[str, int]) -> str | None:
        names = [name for name in spare if fold(name) in _TARGET_NAMES]
        why = "from its name"
        if not names and self.model.named:
            names, why = list(spare), "as the only column that fits and that the model doesn't use"
        elif not names and len(spare) == len(self.model.features) + 1:
            names, why = list(spare)[-1:], "as the last column, with one more than the model takes"
        fitting = [
            name
            for name in (names if len(names) <= _MOST_CANDIDATES else [])
            if self._fits(ColumnPlan({name: spare[name]}, classes=self.model.classes, roles={"target": name}))
        ]
        if len(fitting) != 1:
            return None
        self.guesses["target"] = f"{fitting[0]!r} was taken for the true outcome, {why}."
        return fitting[0]

    def _positive_class(self) -> str | None:
        if self.model.task != "binary" or default_positive(self.model) is not None:
            return None
        other, chosen = sorted(self.model.classes, key=lambda label: fold(label) in _EVENT_LABELS)
        self.guesses["positive_class"] = (
            f"The positive class was taken to be {chosen!r}. If the score is for {other!r}, "
            "change model.positive_class."
        )
        return chosen

    def text(self, title: str, model_path: str, data_path: str, allow_pickle: bool) -> str:
        model = self._lines(
            {"path": model_path, "allow_pickle": allow_pickle or None, **self.settings["model"]}
        )
        if self.model.task == "binary":
            model.append("  # threshold: 0.5        # a score at or above it is positive")
        if self.model.task != "multiclass":
            model.append("  # adverse: high         # which end of the score counts against a person")
        data = dict(self.settings["data"])
        if len(data["id"] or []) == 1:
            data["id"] = data["id"][0]
        patterns = [
            "# patterns: {payments: '^pay_'}     # groups of features, by regular expression",
            "# unmatched: keep",
        ]
        if self.patterns:
            patterns = [
                *self._comment("patterns", ""),
                "patterns:",
                *(f"  {_flow(name)}: {_flow(regex)}" for name, regex in self.patterns.items()),
                "unmatched: keep           # features that match no pattern stand alone",
            ]
        return _TEMPLATE.format(
            title=_flow(title),
            model="\n".join(model),
            data="\n".join(self._lines({"path": data_path, **data})),
            errors="  errors: 2\n" if data["target"] else "",
            patterns="\n".join(patterns),
            measure={"regression": "r2", "binary": "roc_auc", "multiclass": "accuracy"}[self.model.task],
        )

    def _lines(self, section: dict[str, Any]) -> list[str]:
        lines = []
        for key, value in section.items():
            lines += self._comment(key, "  ")
            if value is not None:
                lines.append(f"  {key}: {_flow(value)}")
            elif key in ("id", "target"):
                lines.append(f"  # {key}: column_name")
        return lines

    def _comment(self, key: str, indent: str) -> list[str]:
        guess = f"Guess: {self.guesses[key]}" if key in self.guesses else ""
        return [f"{indent}# {line}" for line in textwrap.wrap(guess, 100)]


def _flow(value: Any) -> str:
    """A value on one line of YAML."""
    listed = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=sys.maxsize)
    return listed.strip()[1:-1]


def _title(model: Path) -> str:
    return "Model audit" if model.stem.casefold() in ("model", "pipeline") else f"Audit of {model.stem}"
