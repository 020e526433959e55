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

# The comments that the macros leave in a page. Users' text is escaped, so it can't be mistaken for one of them.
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


def notebook_summary(results: Results) -> str:
    """A fragment of HTML with the verdict, the findings and the main facts."""
    return of_run("notebook.html", results, {}).html()


class _Slots:
    """Collects what the macros place, and leaves a comment in the page for each format to fill in its own way."""

    def __init__(self) -> None:
        self.pictures: list[Picture] = []
        self.full_tables: list[FullTable] = []
        self._counts: Counter[str] = Counter()
        self._folded = False

    def place(self, picture: Picture) -> Markup:
        self.pictures.append(picture)
        return Markup(f"<!--chart {len(self.pictures) - 1}-->")

    def on_screen(self, what: Markup, table: Markup, replaces: bool) -> Markup:
        self.full_tables.append(FullTable(str(what), re.sub(r"\s*\n", "\n", str(table)), replaces))
        return Markup(f"<!--table {len(self.full_tables) - 1}-->")

    def next_number(self, kind: str) -> str:
        """As in "Table 3". What only a screen has takes no number, since paper would then skip one."""
        if self._folded:
            return ""
        self._counts[kind] += 1
        return f"{kind} {self._counts[kind]}"

    def folded_away(self, content: Callable[[], Markup]) -> Markup:
        """Draws `content`, marked as something that only a screen has."""
        nested, self._folded = self._folded, True
        drawn, self._folded = content(), nested
        return drawn if nested or not drawn.strip() else Markup("<!--detail-->{}<!--/detail-->").format(drawn)


def lay_out(template: str, created: datetime, overrides: Mapping[str, str], **names: Any) -> Document:
    """Runs a template, which can use `names` as well as the shared ones. `overrides` are the user's templates."""
    sandbox, slots = environment(overrides), _Slots()
    made = sandbox.get_template("macros.html").make_module({"slots": slots, "say": SAY})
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
    return Document(re.sub(r"\n\s*\n", "\n", page).lstrip(), slots.pictures, created, slots.full_tables)


def of_run(template: str, results: Results, sections: Numbered) -> Document:
    """Lays out a template about one run, and keeps track of the reasons for absence that it has printed."""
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
