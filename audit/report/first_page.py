"""What page one says of the model, and how its findings are fitted to the page."""

from collections import Counter
from collections.abc import Sequence
from textwrap import shorten
from typing import NamedTuple

from audit.charts.text import line_count
from audit.errors import listing
from audit.report import wording
from audit.report.entries import MARKS, Entry, with_the_reviewers
from audit.report.key_figures import key_figures
from audit.report.notes.opinion import opinion_opening
from audit.report.notes.placing import reviewers_tally
from audit.report.outline import Numbered, in_columns, only_listed, parts
from audit.results.numbers import counted
from audit.sections.data.source_sentences import filter_clause
from audit.sections.importance.leading import best_ranking
from audit.sections.naming import class_phrase, label
from audit.sections.prose import ended, joined
from audit.sections.results import Results
from audit.sections.wording import SAMPLES, cut_off_noun, cut_off_text, score_name

# Page one must fit on one sheet before it has been laid out, so its height is estimated here. The heights, widths
# and font sizes are those of templates/style.css, in pixels of the printed page.
_PAGE = {"A4": 986, "Letter": 927}
_FIXED = 205  # the masthead, the verdict, the headings and the gaps between them
_STRIP = 140  # the key figures
# How much of a finding is shown: a row with its sentence, a row without, its headline among others, or a count.
_WHOLE, _HEADLINE, _NAMED, _COUNTED = range(4)
_GRAVE, _MIDDLING, _SLIGHT = MARKS[:2], MARKS[2:5], MARKS[5:]
# While the findings don't fit, those with these marks are cut to these forms, in order. A grave one is always named.
_CUTS = [
    (_SLIGHT, _HEADLINE),
    (_SLIGHT, _NAMED),
    (_MIDDLING, _HEADLINE),
    (_MIDDLING, _NAMED),
    (_SLIGHT, _COUNTED),
    (_GRAVE, _HEADLINE),
    (_MIDDLING, _COUNTED),
    (_GRAVE, _NAMED),
]
# The reviewer's findings stay named through all of those, and are only counted if there is still no room.
_LAST_CUTS = [cut for cut in _CUTS if cut[1] == _COUNTED]
_KINDS = {"linear": "A linear model", "additive": "An additive model", "mixed": "A combination of models"}


def decides(results: Results) -> str:
    """What the model gives, what is decided from that, and what it goes by."""
    model = results.model
    if model.absent:
        gives = "This audit is of a model's scores alone: the model itself wasn't available."
    else:
        gives = (
            f"The model gives the {score_name(results)} from {counted(len(model.features_read), 'feature')}."
        )
    return joined(gives, _rule(results), _relies_on(results))


def _rule(results: Results) -> str:
    model = results.model
    noun = (
        "probability"
        if model.classes and model.probabilistic and not model.points_cut_off
        else cut_off_noun(model)
    )
    against = f"a {model.adverse_score} {noun} counts against a person" if model.adverse else ""
    if cut_off := cut_off_text(model):
        meaning = (
            "counts as high"
            if model.task == "regression"
            else f"is decided as {class_phrase(results, model.positive_class)}"
        )
        rule = f"A {noun} {model.positive_side} {cut_off} {meaning}"
    elif model.absent or model.task == "regression":
        rule = "No cut-off is set"
    else:
        rule = "No cut-off is set, so the decisions are the model's own"
    return f"{rule}; {against}." if against else f"{rule}."


def _relies_on(results: Results) -> str:
    ranking = best_ranking(results.importance)
    names = [
        label(results, entry.feature)
        for entry in ranking.entries[:3]
        if entry.mean > 0 and (entry.feature in ranking.beyond_noise or not ranking.shuffled)
    ]
    return f"The model relies most on {listing(names)}." if names else ""


def _kind(results: Results) -> str:
    """Empty where the audit knows no more than the name of the model's class."""
    model, card = results.model, results.specification and results.specification.scorecard
    if card and card.points == "own":
        return "A scorecard"
    if model.route in _KINDS or not model.trees:
        return _KINDS.get(model.route, "")
    return "A decision tree" if model.trees == 1 else f"An ensemble of {model.trees:,} decision trees"


def first_facts(results: Results) -> list[tuple[str, str]]:
    """The table under the lead. The model's section has the purpose in full."""
    data, dates = results.data, results.evidence.test and results.evidence.test.period
    rows = counted(data.test.rows_used, "row") + (f" of {data.test.file}" if data.test.file else "")
    facts = [
        ("Purpose", shorten(results.about.purpose or "", 280, placeholder=" …")),
        ("Model", _kind(results)),
        ("Data", f"{rows}{filter_clause(results)}, {SAMPLES[data.sample]}"),
        ("Period", wording.period(dates) if dates else ""),
        *wording.summary_facts(results, brief=True),
    ]
    return [(name, text) for name, text in facts if text]


class FittedEntries(NamedTuple):
    rows: list[Entry]  # the last may have lost their sentences
    rest: list[tuple[str, str]]  # by mark, the headlines or the number of the others


def fitted_entries(results: Results) -> FittedEntries:
    """As much of each finding as page one has room for."""
    ranked, room = with_the_reviewers(results), _room(results)
    forms = [_WHOLE] * len(ranked)
    for step, (marks, form) in enumerate([*_CUTS, *_LAST_CUTS]):
        for at in reversed(range(len(ranked))):
            spared = ranked[at].by_reviewer and form == _COUNTED and step < len(_CUTS)
            if ranked[at].mark in marks and not spared and _height(_in_forms(ranked, forms)) > room:
                forms[at] = form
    return _in_forms(ranked, forms)


def contents_fit(results: Results, sections: Numbered) -> bool:
    """Whether page one surely has room for the contents too. If so, the body starts on a new page."""
    if results.presentation.templates.keys() & {"summary.html", "style.css"}:
        return False
    longest = max(sum(1.4 + len(names) for _, names in each) for each in in_columns(parts(results, sections)))
    absent = " ".join(
        f"{why}: {'; '.join(titles)}." for why, titles in only_listed(results, sections).items()
    )
    height = 45 + 18.3 * (longest + 1) + 15 * line_count(f"Not in this report. {absent}", 650, 10.8)
    return height + _height(fitted_entries(results)) <= _room(results)


def _in_forms(ranked: Sequence[Entry], forms: Sequence[int]) -> FittedEntries:
    rows, named, unnamed = [], dict[str, list[str]](), Counter[str]()
    for entry, form in zip(ranked, forms, strict=True):
        if form <= _HEADLINE:
            rows.append(entry if form == _WHOLE else entry._replace(sentence=""))
        else:
            headlines = named.setdefault(entry.mark, [])
            if form == _NAMED:
                headlines.append(ended(entry.headline))
            else:
                unnamed[entry.mark] += 1
    more = {mark: f"{count} more, {'each ' * (count > 1)}in its section." for mark, count in unnamed.items()}
    return FittedEntries(rows, [(mark, joined(*texts, more.get(mark))) for mark, texts in named.items()])


def _height(fitted: FittedEntries) -> float:
    rows = [
        line_count(entry.headline, 490, 13) + line_count(entry.sentence, 490, 12.6) for entry in fitted.rows
    ]
    return sum(16.4 * count + 9 for count in rows + [line_count(text, 490, 13) for _, text in fitted.rest])


def _room(results: Results) -> float:
    """The height that is left for findings."""
    title_room = 450 if results.presentation.logo else 650
    taken = (
        _FIXED
        + 36 * line_count(results.title, title_room, 35)
        + 20 * line_count(decides(results), 650, 15.7)
        + sum(
            5 + 16.4 * max(line_count(name, 105, 12.6), line_count(text, 530, 12.6))
            for name, text in first_facts(results)
        )
        + (opinion.height if (opinion := opinion_opening(results)) else 0)
        + 18 * bool(reviewers_tally(results))
        + _STRIP * bool(key_figures(results))
    )
    return _PAGE[results.presentation.paper] - taken
