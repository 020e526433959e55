"""From the config to all that drawing a report needs besides the numbers."""

import json
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from jinja2 import TemplateSyntaxError, meta, nodes
from pydantic import BaseModel

from audit.config.schema import Config
from audit.errors import InputError, suggest
from audit.report.formats import require_word_support
from audit.report.logo import logo_uri
from audit.report.templating import OVERRIDABLE, STYLESHEET, TEMPLATE_NAMES, built_in, environment
from audit.results.inputs import Presentation, WordTemplate
from audit.sections.results import Results

_FETCH = re.compile(
    r"""@import|<link\b|<script\b|(?:\burl\(|\bsrc\s*=)(?!["'\s]*(?:data:|#|\{\{))""", re.IGNORECASE
)


def load_presentation(config: Config) -> Presentation:
    report = config.report
    return Presentation(
        formats=report.formats,
        paper=report.paper,
        num_features=config.examples.num_features,
        logo=logo_uri(report.logo) if report.logo else None,
        templates=read_overrides(report.templates, "report.templates") if report.templates else {},
        word_template=_word_template(report.word_template, report.paper) if report.word_template else None,
        redacted=report.redact,
    )


def templates_sha256(presentation: Presentation) -> str:
    """One hash of the built-in templates and the overrides."""
    return sha256(json.dumps([built_in(), presentation.templates], sort_keys=True).encode()).hexdigest()


def _word_template(path: Path, paper: str) -> WordTemplate:
    require_word_support()
    from audit.report.word.house import stored_template

    return stored_template(path, paper)


def read_overrides(folder: Path, key: str) -> dict[str, str]:
    """`key` is the setting or option that named the folder."""
    if not folder.is_dir():
        raise InputError(f"{key}: '{folder}' isn't a folder. Name the folder of your templates.")
    overrides, problems = {}, []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.suffix.lower() in {".md", ".txt"}:
            continue
        where = f"{key}: '{path.name}'"
        if path.name not in OVERRIDABLE:
            problems.append(f"{where} overrides nothing.{suggest(path.name, OVERRIDABLE)}")
            continue
        try:
            overrides[path.name] = path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError):
            problems.append(f"{where} can't be read. Save it as UTF-8 text.")
    if not overrides and not problems:
        problems.append(f"{key}: '{folder}' holds no template. Add one, such as signoff.html.")
    for name, source in overrides.items():
        problems += [f"{key}: '{name}'{fault}" for fault in _faults(name, source)]
    if problems:
        raise InputError(*problems)
    return overrides


def _faults(name: str, source: str) -> list[str]:
    faults = []
    if fetch := _FETCH.search(source):
        line = source.count("\n", 0, fetch.start()) + 1
        faults.append(
            f", line {line}: a report runs no script and loads nothing from outside itself. "
            "Embed an image or a font as a data: URL."
        )
    if name == STYLESHEET:
        return faults
    try:
        return faults + list(_unknown_names(environment({}).parse(source)))
    except TemplateSyntaxError as error:
        return [*faults, f", line {error.lineno}: {error.message}"]


def _is_property(name: str) -> bool:
    """Whether the results work this out from their fields. The sandbox hides what Pydantic itself adds."""
    return isinstance(getattr(Results, name, None), property) and not hasattr(BaseModel, name)


def _unknown_names(tree: nodes.Template) -> Iterator[str]:
    """Slips that would otherwise show only once the whole audit has run."""
    assigned = {name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"}
    assigned |= {macro.name for macro in tree.find_all(nodes.Macro)}
    for word in sorted(meta.find_undeclared_variables(tree) - TEMPLATE_NAMES - assigned):
        yield f" uses '{word}', which isn't defined.{suggest(word, sorted(TEMPLATE_NAMES))}"
    for step in tree.find_all(nodes.Getattr):
        of_results = isinstance(step.node, nodes.Name) and step.node.name == "results"
        if of_results and step.attr not in Results.model_fields and not _is_property(step.attr):
            yield f", line {step.lineno}: the results have no '{step.attr}'.{suggest(step.attr, Results.model_fields)}"
    known = [f"{folder}{template}" for folder in ("", "default/") for template in built_in()]
    for other in meta.find_referenced_templates(tree):
        if other and other not in known:
            yield f" includes '{other}', which doesn't exist.{suggest(other, known)}"
