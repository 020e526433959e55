"""`explain --id` as a document: the rows' example pages, without the rest of an audit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from audit.arrays import Ints
from audit.config.copying import with_settings
from audit.config.reader import ConfigFile
from audit.config.schema import ExamplesConfig
from audit.data.ids import find_rows, typed_ids
from audit.data.inputs import Inputs, load_inputs
from audit.pipeline import Prepared, begin, with_sections
from audit.progress import stage
from audit.report import document
from audit.report.pdf import require_pdf_support
from audit.report.presentation import load_presentation
from audit.results.checks import Check
from audit.runs.explaining import new_file, require_model, require_new
from audit.runs.preparing import read_baseline
from audit.runs.running import default_baseline, run_time
from audit.sections.examples.choosing import example_rows
from audit.sections.examples.compute import described
from audit.sections.examples.result import Example
from audit.sections.importance.compute import shap_importances
from audit.sections.importance.result import Importances
from audit.sections.listed import BY_NAME
from audit.sections.privacy.redaction import redacted
from audit.sections.privacy.stored import masked_columns, secret_players
from audit.sections.reconciliation.checks import integrity_checks
from audit.sections.results import Results
from audit.sections.subject import ModelSubject
from audit.verdict.findings import levels_failure


@dataclass(frozen=True, kw_only=True)
class _NamedRowsOnly(ModelSubject):
    """Where an audit explains a sample, this explains the named rows."""

    def capped(self, method: str, rows: Ints, most: int) -> Ints:
        return rows[np.isin(rows, self.named_rows)]


def write_row_pages(config_file: ConfigFile, path: Path, ids: Sequence[str], out: Path) -> list[Check]:
    """`path` is the config's. The file is a PDF or HTML, by its name, and appears whole or not at all."""
    is_pdf = out.suffix.lower() == ".pdf"
    require_new(out)
    require_model(config_file)
    if is_pdf:
        require_pdf_support()
    results = row_results(config_file, path, ids)
    with stage("Pages"), new_file(out) as file:
        pages = document.of_run("rows.html", results, {})
        file.write(pages.pdf() if is_pdf else pages.html().encode())
    return results.checks


def row_results(config_file: ConfigFile, path: Path, ids: Sequence[str]) -> Results:
    """All rows are read and scored, since a page shows where its row's values lie among them."""
    # A report whose config has no `examples` key shows no ID, but these rows are asked for by theirs.
    settings = {"examples": config_file.config.examples, "report.word_template": None}
    config_file = replace(config_file, config=with_settings(config_file.config, settings))
    with stage("Reading the inputs"):
        inputs = load_inputs(config_file)
        config, presentation = inputs.config, load_presentation(inputs.config)
        rows = list(dict.fromkeys(find_rows(inputs.test, typed_ids(ids, config.data.id))))
    subject, results = begin(Prepared(inputs, presentation, baseline=None), run_time())
    assert isinstance(subject, ModelSubject)
    with stage("Explaining the rows"):
        named = _only(subject, rows)
        examples = described(named, {row: ["requested"] for row in rows})
        results = with_sections(results, named, [BY_NAME["reconciliation"]])
        if subject.once(masked_columns) & set(subject.model.players):
            hidden = _hidden(replace(subject, baseline=_baseline(inputs, path)), results, examples)
            examples = [redacted(example, hidden, results.patterns.members) for example in examples]
        if any(example.reasons for example in examples):
            results = with_sections(results, named, [BY_NAME["reasons"]])  # for their reference and proxies
    checks = [*integrity_checks(results), *levels_failure(inputs.unseen_levels, config, run_time().date())]
    return results.model_copy(update={"examples": examples, "checks": checks})


def _only(subject: ModelSubject, rows: list[int]) -> ModelSubject:
    adverse = subject.test.adverse
    given = adverse is not None and adverse[rows].any() and "reasons" not in subject.config.skip
    settings = {"examples": ExamplesConfig(ids=[]), "skip": [] if given else ["reasons"]}
    config = with_settings(subject.config, settings)
    return _NamedRowsOnly(**vars(replace(subject, config=config, named_rows=rows, _shared={})))


def _hidden(subject: ModelSubject, results: Results, requested: list[Example]) -> set[str]:
    """What the config's own report hides. With other features as cover, each would show what the other hides."""
    results = with_sections(results, subject, [BY_NAME["model"], BY_NAME["data"]])
    if "importance" not in subject.config.skip:
        results = results.model_copy(update={"importance": Importances(shap=shap_importances(subject))})
    own = subject.once(example_rows)
    examples = [*described(subject, own.chosen), *described(subject, own.revisited), *requested]
    return secret_players(results.model_copy(update={"examples": examples}), subject)


def _baseline(inputs: Inputs, path: Path) -> Results | None:
    return read_baseline(inputs.config, inputs, **default_baseline(path, inputs.config_file))
