"""How much of the reviewer's opinion page one has room for."""

import textwrap
from typing import NamedTuple

from audit.charts.text import line_count
from audit.config.notes import Opinion
from audit.report.notes.markdown import as_html, plain_lines
from audit.report.notes.placing import notes_of
from audit.results.numbers import day
from audit.sections.results import Results

# Heights and widths are the stylesheet's, in pixels of the printed page.
_WIDTH, _LINE, _GAP, _FRAME = 615, 18.2, 5, 50
_TALLEST = 8 * _LINE  # of the text
_OPENING, _HEADING = 360, 120  # characters


class OpinionOpening(NamedTuple):
    outcome: str
    byline: str
    text: str  # Markdown if the opinion is whole, and otherwise plain
    whole: bool
    height: float


def has_opinion(results: Results) -> bool:
    return any(dict(notes_of(results).opinion).values())


def opinion_byline(opinion: Opinion) -> str:
    return " · ".join(filter(None, [opinion.by, day(opinion.date) if opinion.date else None]))


def opinion_opening(results: Results) -> OpinionOpening | None:
    if not has_opinion(results):
        return None
    opinion = notes_of(results).opinion
    outcome, byline, text = opinion.outcome or "", opinion_byline(opinion), opinion.text or ""
    paragraphs, html = plain_lines(text), as_html(text)
    height = _height(paragraphs) + _LINE * (html.count("<br") + html.count("<hr"))
    is_prose = "<table" not in html and "<pre" not in html  # the height of these is hard to foresee
    whole = is_prose and height <= _TALLEST and max(len(outcome), len(byline)) <= _HEADING
    if not whole:
        outcome, byline = shortened(outcome), shortened(byline)
        text = shortened(" ".join(paragraphs), _OPENING)
        height = _height([text]) + _LINE
    return OpinionOpening(
        outcome, byline, text, whole, _FRAME + 26 * line_count(outcome, _WIDTH, 21) + height
    )


def shortened(text: str, most: int = _HEADING) -> str:
    """Cut between words, unless one word fills the room."""
    first, *rest = textwrap.wrap(text, most, break_on_hyphens=False) or [""]
    return f"{first} …" if rest else first


def _height(paragraphs: list[str]) -> float:
    return sum(_GAP + _LINE * line_count(paragraph, _WIDTH, 13) for paragraph in paragraphs)
