"""A report, laid out once from the templates and then given as HTML, PDF or Word."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from traceback import walk_tb
from typing import Any

from markupsafe import Markup

from audit.errors import InputError
from audit.report.full_tables import MOST_BYTES, FullTable, fitted, size
from audit.report.outline import Numbered, numbered
from audit.report.pictures import Picture, as_pictures
from audit.report.templating import STYLESHEET, built_in, environment
from audit.report.typeface import font_rules
from audit.report.vocabulary import CHARTS, SAY, UI
from audit.results.inputs import Presentation
from audit.results.measures import MEASURES
from audit.sections.listed import SECTIONS
from audit.sections.naming import labeller
from audit.sections.readable import readable
from audit.sections.results import Results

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
_FULL_TABLE = re.compile(r"<!--table (\d+)-->")
_ELSEWHERE = re.compile(r"<!--elsewhere (.*?)-->")
_DETAIL = re.compile(r"<!--detail-->(.*?)<!--/detail-->", re.DOTALL)
_DATA_FILES = ("diff.json", "results.json")


@dataclass(frozen=True)
class Document:
    page: str  # with a slot for the fonts, each chart, each full table and each sentence that only paper has
    pictures: list[Picture]
    created: datetime
    full_tables: Sequence[FullTable] = ()

    def html(self) -> str:
        page = self._filled(_DETAIL.sub(r"\1", self.page), font_rules(embedded=True), Picture.for_screen)
        page = _ELSEWHERE.sub("", page)
        tables = fitted(self.full_tables, MOST_BYTES - size(page))
        return _FULL_TABLE.sub(lambda slot: tables[int(slot[1])], page)

    def on_paper(self, chart: Callable[[Picture], str], data: str | None, fonts: str = "") -> str:
        """The page with only the cut tables. `data` is the file that has the rest, as a sentence names it."""
        page = _FULL_TABLE.sub("", self._filled(_DETAIL.sub("", self.page), fonts, chart))
        return _ELSEWHERE.sub(lambda slot: f"{slot[1]} in {data}." if data else "", page)

    def pdf(self, attachments: Mapping[str, bytes] | None = None) -> bytes:
        from audit.report.pdf import to_pdf

        attachments = attachments or {}
        data = next((f"the attached {name}" for name in _DATA_FILES if name in attachments), None)
        page = self.on_paper(Picture.for_print, data, font_rules(embedded=False))
        return to_pdf(page, attachments, self.created)

    def docx(self, presentation: Presentation) -> bytes:
        from audit.report.word.writing import to_docx

        return to_docx(self.on_paper(Picture.for_word, "the run's results.json"), self.created, presentation)

    def _filled(self, page: str, fonts: str, chart: Callable[[Picture], str]) -> str:
        def content(slot: re.Match[str]) -> str:
            return chart(self.pictures[int(slot[1])]) if slot[1] else fonts

        return _SLOT.sub(content, page)


def report(results: Results) -> Document:
    return of_run("report.html", results, numbered(results))


def diff(results: Results) -> Document:
    """The comparison that `results` holds, as a document of its own."""
    return of_run("diff.html", results, {})


def lay_out(template: str, created: datetime, overrides: Mapping[str, str], **names: Any) -> Document:
    pictures: list[Picture] = []
    counts: Counter[str] = Counter()
    full_tables: list[FullTable] = []
    folded = False

    def place(picture: Picture) -> Markup:
        pictures.append(picture)
        return Markup(f"<!--chart {len(pictures) - 1}-->")

    def on_screen(what: Markup, table: Markup, replaces: bool) -> Markup:
        full_tables.append(FullTable(str(what), re.sub(r"\s*\n", "\n", str(table)), replaces))
        return Markup(f"<!--table {len(full_tables) - 1}-->")

    def next_number(kind: str) -> str:
        if folded:
            return ""
        counts[kind] += 1
        return f"{kind} {counts[kind]}"

    def folded_away(content: Callable[[], Markup]) -> Markup:
        """What only a screen has takes no numbers, which would leave gaps in them on paper."""
        nonlocal folded
        within, folded = folded, True
        drawn, folded = content(), within
        return drawn if within or not drawn.strip() else Markup("<!--detail-->{}<!--/detail-->").format(drawn)

    sandbox = environment(overrides)
    macros = sandbox.get_template("macros.html")
    made = macros.make_module(
        {
            "place": place,
            "on_screen": on_screen,
            "next_number": next_number,
            "folded_away": folded_away,
            "say": SAY,
        }
    )
    names |= {
        "ui": {name: getattr(made, name) for name in UI},
        "charts": as_pictures(CHARTS),
        "say": SAY,
        "MEASURES": MEASURES,
        "created": created,
        "styles": [Markup(overrides.get(STYLESHEET, "").replace("</", "<\\/"))],
        "built_in_styles": {name: Markup(built_in()[name]) for name in (STYLESHEET, "screen.css")},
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
    return Document(re.sub(r"\n\s*\n", "\n", page).lstrip(), pictures, created, full_tables)


def of_run(template: str, results: Results, sections: Numbered) -> Document:
    labels, stated = labeller(results.data.labels), {check.message for check in results.checks}

    def gap(key: str) -> str:
        absence = results.absence(key)
        stated.add(why := absence.reason if absence else "")
        return why

    def other_gaps() -> list[str]:
        """The reasons that no section has given. Page one lists what is skipped or needs the model."""
        unmentioned = {section.name for section in SECTIONS if not section.shown(results)}
        absences = [
            each
            for each in results.absences
            if each.cause not in ("skipped", "no_model") and each.part not in unmentioned
        ]
        return list(dict.fromkeys(each.reason for each in absences if each.reason not in stated))

    return lay_out(
        template,
        results.provenance.created,
        results.presentation.templates,
        results=readable(results),
        sections=sections,
        label=lambda name: labels.get(name, name),
        gap=gap,
        other_gaps=other_gaps,
    )
