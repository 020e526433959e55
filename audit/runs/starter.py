"""A first config, from a model and its data, or from data that holds scores."""

import os
import re
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from audit.config.typed import is_registry_uri
from audit.errors import InputError
from audit.runs.guessing import Draft
from audit.runs.hints import protected_columns, training_file

_TEMPLATE = """\
# Check it with `model-audit validate`, and audit with `model-audit run`. Paths are relative to this file.
title: {title}
# about: {{version: "1.0", owner: Who answers for it, purpose: What it decides}}

model:
{model}

data:
{data}
  # values: {{sex: {{1: Male, 2: Female}}}}   # readable names for levels and, under the target, classes
  # train: {train:<14} # adds {of_training}
  # sample: holdout       # or in_sample or out_of_time; unstated, the rows aren't called held out

{explaining}# protected: {protected:<24} # compares groups, and looks for proxies
{expect}{grades}# challengers:                        # other models, or columns of scores, to compare on the same rows
#   rival: {{path: rival.joblib, allow_pickle: true}}
# gates:                              # limits that fail the run
#   - {gate}
# notes: notes.yaml                   # your own opinion and findings
# report: {{formats: [html, pdf, docx]}}   # docx is Word, and needs the docx extra
"""
_EXPLAINING = """\
examples:                 # rows that are explained one by one; without this key, no ID is shown
  highest: 1
  near_cut_off: 1
  lowest: 1
{errors}  # ids: [17, 204]

{patterns}

"""
_EXPECT = "# expect: {income: decreasing}        # the direction that the score should take\n"
_AS_OPTIONS = {
    "the config: ": "",
    "data.target:": "--target:",
    "data.id:": "--id:",
    "data.score:": "--score:",
    "Set data.exposure:": "Add --exposure",
    "Set data.exposure": "Set --exposure",
    "data.exposure:": "--exposure:",
    "set model.allow_pickle: true": "add --allow-pickle",
    "model.code": "--code",
    "model.output": "--output",
    "model.key": "--key",
}
_WITHOUT_OPTION = r"data\.(read|features|weight)|model\.(task|classes|threshold|trusted|scores|base_margin)"


def write_starter(
    model: str | Path | None,
    data: str | Path,
    target: str | None = None,
    id: Sequence[str] | str | None = None,
    allow_pickle: bool = False,
    out: str | Path = "audit.yaml",
    *,
    key: str | None = None,
    code: str | Path | None = None,
    output: str | None = None,
    score: str | None = None,
    exposure: str | None = None,
) -> list[str]:
    """Writes a config that has been checked against the files. Returns the guesses made, as sentences.

    `key` is as in a config, so it may be a list in brackets. Without a model, `score` is audited alone.
    """
    out = Path(out)
    if os.path.lexists(out):
        raise _exists(out)
    listed = re.fullmatch(r"\[(.*)\]", key or "")
    model_keys = {
        "path": model and Path(model),
        "allow_pickle": allow_pickle or None,
        "code": code and Path(code),
        "key": [each.strip() for each in listed[1].split(",")] if listed else key,
        "output": output,
    }
    ids = [id] if isinstance(id, str) else list(id or [])
    draft = Draft(Path(data), model_keys, target, ids, score, exposure)
    try:
        if model:
            draft.of_model()
        else:
            draft.of_scores()
    except InputError as error:
        raise InputError(*_for_a_newcomer(error.problems, draft)) from error
    folder = out.absolute().parent.resolve()
    text = _text(draft, folder)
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


def _for_a_newcomer(problems: Sequence[str], draft: Draft) -> list[str]:
    """In terms of the command's options, as there is no config yet."""
    problems = [re.sub(r"model\.key: (\[.*?\])", r"--key '\1'", problem) for problem in problems]
    for key, option in _AS_OPTIONS.items():
        problems = [problem.replace(key, option) for problem in problems]
    if any(re.search(_WITHOUT_OPTION, problem) for problem in problems):
        sections = _sections(draft, Path.cwd().resolve())
        start = {
            name: {key: value for key, value in keys.items() if value and key != "features"}
            for name, keys in sections.items()
        }
        return [*problems, f"To set such a key, start a config by hand from this line: {_flow(start)}"]
    return problems


def _sections(draft: Draft, folder: Path) -> dict[str, dict[str, Any]]:
    """The keys of model and data, with paths as a config in `folder` gives them."""

    def typed(value: Any) -> Any:
        if not isinstance(value, Path):
            return value
        if is_registry_uri(value):
            return value.as_posix()
        return Path(os.path.relpath(value.parent.resolve() / value.name, folder)).as_posix()

    sections = {"model": draft.model_keys, "data": {"path": draft.data, **draft.data_keys}}
    return {name: {key: typed(value) for key, value in keys.items()} for name, keys in sections.items()}


def _text(draft: Draft, folder: Path) -> str:
    sections, path = _sections(draft, folder), draft.model_keys["path"]
    if len(draft.ids) == 1:
        sections["data"]["id"] = draft.ids[0]
    model, data = (_lines(draft, sections[name]) for name in ("model", "data"))
    if draft.counts and not (draft.exposure or draft.weight):
        data.append("  # exposure: column_name   # if the model predicts a rate, such as claims a year")
    model += _decision_lines(draft)
    train = training_file(draft.data)
    if not path and draft.spare:
        data.append("  # To examine the inputs too, keep those of these columns that the model takes:")
        data.append(f"  # features: {_flow(list(draft.spare))}")
    explaining = _EXPLAINING.format(
        errors="  errors: 1\n  varied: true\n" if draft.target else "",
        patterns="\n".join(_pattern_lines(draft)),
    )
    return _TEMPLATE.format(
        title=_flow(_title(path) if path else f"Audit of {draft.score}"),
        model="\n".join(model),
        data="\n".join(data),
        of_training="importance on the training rows, and drift" if path else "drift; it needs scores too",
        train=_flow(
            Path(sections["data"]["path"]).with_name(train.name).as_posix() if train else "train.csv"
        ),
        protected=_flow(protected_columns(draft.table.columns) or ["sex", "age"]),
        grades=_grades_line(draft),
        explaining=explaining if path else "",
        expect=_EXPECT if path else "",
        gate=_gate(draft),
    )


def _decision_lines(draft: Draft) -> list[str]:
    if draft.in_points:
        return draft.in_points[0]
    threshold = "  # threshold: 0.5        # a score at or above it is positive"
    adverse = "  # adverse: high         # which end of the score counts against a person"
    return {"binary": [threshold, adverse], "regression": [adverse], "multiclass": []}[draft.task]


def _grades_line(draft: Draft) -> str:
    if draft.task != "binary":
        return ""
    ends, unit = (draft.in_points[1], "points") if draft.in_points else ("{A: 0.05, B: 0.2, C: 1}", "score")
    return f"# grades: {ends:<27} # each rating grade's highest {unit}, to back-test them\n"


def _gate(draft: Draft) -> str:
    if draft.exposure or draft.weight:
        return "{measure: actual_expected, min: 0.9, max: 1.1}"
    measure = {"regression": "r2", "binary": "roc_auc", "multiclass": "accuracy"}[draft.task]
    return f"{{measure: {measure}, min: 0.7}}"


def _pattern_lines(draft: Draft) -> list[str]:
    if not draft.patterns:
        return [
            "# patterns: {payments: '^pay_'}     # groups of features, by regular expression",
            "# unmatched: keep",
        ]
    return [
        *_comment(draft, "patterns", ""),
        "patterns:",
        *(f"  {_flow(name)}: {_flow(regex)}" for name, regex in draft.patterns.items()),
        "unmatched: keep           # features that match no pattern stand alone",
    ]


def _lines(draft: Draft, section: dict[str, Any]) -> list[str]:
    lines = []
    for key, value in section.items():
        lines += _comment(draft, key, "  ")
        if value is not None:
            lines.append(f"  {key}: {_flow(value)}")
        elif key in ("id", "target"):
            lines.append(f"  # {key}: column_name")
    return lines


def _comment(draft: Draft, key: str, indent: str) -> list[str]:
    guess = f"Guess: {draft.guesses[key]}" if key in draft.guesses else ""
    return [f"{indent}# {line}" for line in textwrap.wrap(guess, 100)]


def _flow(value: Any) -> str:
    """A value on one line of YAML."""
    listed = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=sys.maxsize)
    return listed.strip()[1:-1]


def _title(model: Path) -> str:
    name = model.parts[1].partition("@")[0] if is_registry_uri(model) else model.stem
    return "Model audit" if name.casefold() in ("model", "pipeline", "", "..") else f"Audit of {name}"
