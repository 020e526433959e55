"""A report, laid out once from the templates and then given as HTML or as PDF."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from traceback import walk_tb
from typing import Any, get_args

from markupsafe import Markup

from audit.errors import InputError
from audit.report import columns, wording
from audit.report.charts import CHARTS
from audit.report.pictures import Picture, as_pictures
from audit.report.templating import STYLESHEET, built_in, environment
from audit.report.typeface import font_rules
from audit.results.checks import SectionName
from audit.results.measures import MEASURES
from audit.sections import wording as names
from audit.sections.dependence import sentences as dependence
from audit.sections.examples import sentences as explanation_leads
from audit.sections.importance import sentences as leads
from audit.sections.performance import sentences as performance
from audit.sections.reasons import sentences as reasons
from audit.sections.results import Results
from audit.sections.segments import sentences as segments
from audit.sections.wording import labeller

TITLES: dict[SectionName, str] = {
    "model": "The model",
    "data": "The data",
    "performance": "Performance",
    "importance": "Feature importance",
    "dependence": "Partial dependence",
    "examples": "Individual examples",
    "reconciliation": "Reconciliation",
    "segments": "Segments",
    "drift": "Drift",
    "reasons": "Reasons for adverse decisions",
    "comparison": "Change since the baseline",
    "checks": "All checks",
    "frameworks": "Regulatory index",
    "methods": "Methods and their limits",
    "provenance": "Provenance",
    "signoff": "Sign-off",
}
# What templates know as `say`: the public names that these modules define.
_SAY = {
    name: member
    for module in (
        wording,
        names,
        leads,
        explanation_leads,
        dependence,
        performance,
        reasons,
        segments,
        columns,
    )
    for name, member in vars(module).items()
    if name[0] != "_" and (name.isupper() or getattr(member, "__module__", None) == module.__name__)
}
# What a section's template may use.
TEMPLATE_NAMES = {
    "results",
    "example",
    "sections",
    "label",
    "gap",
    "other_gaps",
    "ui",
    "charts",
    "say",
    "MEASURES",
}
# Users' text is escaped, so it can't be mistaken for one of these.
_SLOT = re.compile(r"<!--(?:chart (\d+)|fonts)-->")


@dataclass(frozen=True)
class Document:
    page: str  # with a slot for the fonts and for each chart
    pictures: list[Picture]
    created: datetime

    def html(self) -> str:
        return self._filled(font_rules(embedded=True), Picture.for_screen)

    def pdf(self, attachments: Mapping[str, bytes] | None = None) -> bytes:
        from audit.report.pdf import to_pdf

        page = self._filled(font_rules(embedded=False), Picture.for_print)
        return to_pdf(page, attachments or {}, self.created)

    def _filled(self, fonts: str, chart: Callable[[Picture], str]) -> str:
        def content(slot: re.Match[str]) -> str:
            return chart(self.pictures[int(slot[1])]) if slot[1] else fonts

        return _SLOT.sub(content, self.page)


def report(results: Results) -> Document:
    return of_run("report.html", results, _sections(results))


def diff(results: Results) -> Document:
    """The comparison that `results` holds, as a document of its own."""
    return of_run("diff.html", results, {})


def lay_out(template: str, created: datetime, overrides: Mapping[str, str], **names: Any) -> Document:
    pictures: list[Picture] = []
    numbered: Counter[str] = Counter()

    def place(picture: Picture) -> Markup:
        pictures.append(picture)
        return Markup(f"<!--chart {len(pictures) - 1}-->")

    def next_number(kind: str) -> str:
        numbered[kind] += 1
        return f"{kind} {numbered[kind]}"

    sandbox = environment(overrides)
    styles = (built_in()[STYLESHEET], overrides.get(STYLESHEET, ""))
    macros = sandbox.get_template("macros.html")
    names |= {
        "ui": macros.make_module({"place": place, "next_number": next_number, "say": _SAY}),
        "charts": as_pictures(CHARTS),
        "say": _SAY,
        "MEASURES": MEASURES,
        "created": created,
        "styles": [Markup(style.replace("</", "<\\/")) for style in styles],
    }
    try:
        page = sandbox.get_template(template).render(names)
    except Exception as error:
        frames = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
        if at_fault := [(name, line) for name, line in frames if name in overrides]:
            name, line = at_fault[-1]
            raise InputError(
                f"report.templates: '{name}', line {line}: {error}. Mend or remove it."
            ) from error
        raise
    return Document(re.sub(r"\n\s*\n", "\n", page).lstrip(), pictures, created)


def of_run(template: str, results: Results, sections: Mapping[str, tuple[int, str]]) -> Document:
    labels, stated = labeller(results.data.labels), {check.message for check in results.checks}

    def gap(key: str) -> str:
        stated.add(why := results.gaps.get(key, ""))
        return why

    return lay_out(
        template,
        results.provenance.created,
        results.presentation.templates,
        results=results,
        sections=sections,
        label=lambda name: labels.get(name, name),
        gap=gap,
        other_gaps=lambda: list(dict.fromkeys(why for why in results.gaps.values() if why not in stated)),
    )


def _sections(results: Results) -> dict[str, tuple[int, str]]:
    """Each section's number and title. An optional one is left out if it is empty and no check cites it."""
    optional = {"comparison": results.comparison, "frameworks": results.frameworks}
    cited = {check.section for check in results.checks}
    names = [name for name in get_args(SectionName) if optional.get(name, True) or name in cited]
    return {name: (number, TITLES[name]) for number, name in enumerate(names, 1)}
