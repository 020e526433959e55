"""The sentences and the table of the quality section."""

from typing import NamedTuple

from audit.charts.text import Label
from audit.errors import listing
from audit.results.numbers import ABSENT, counted
from audit.sections.cuts import Cut, named_by_findings
from audit.sections.naming import class_phrase, level_name
from audit.sections.prose import joined
from audit.sections.quality.judging import informative_blanks
from audit.sections.quality.result import FAR, Blanks, Contrast, Outliers, SpecialCode
from audit.sections.quality.wording import code_text, outcome_text, probe_cap_text, score_text
from audit.sections.results import Results

__all__ = ["quality_lead", "quality_lines", "quality_notes"]

_MOST_LINES = 6  # of each kind
_SOUGHT = {
    "data.special_codes": "special codes",
    "data.missingness": "informative blanks",
    "data.outliers": "order-of-magnitude outliers",
}


class QualityLine(NamedTuple):
    features: str
    what: str
    figures: list[str]  # rows; their outcome and the others'; their mean score and the others'


def _kinds(results: Results) -> list[list[SpecialCode | Blanks | Outliers]]:
    """What was found of each kind in `_SOUGHT`, from the commonest down."""
    assert results.quality
    kinds: list[list[SpecialCode | Blanks | Outliers]] = [
        [*results.quality.codes],
        [*informative_blanks(results)],
        [*results.quality.outliers],
    ]
    return [sorted(kind, key=lambda each: -each.rows) for kind in kinds]


def quality_lead(results: Results, label: Label) -> str:
    status = {check.code: check.status for check in results.checks}
    found: list[str] = []
    clear: list[str] = []
    untold: list[str] = []
    for (code, what), kind in zip(_SOUGHT.items(), _kinds(results), strict=True):
        if features := list(dict.fromkeys(label(each.feature) for each in kind)):
            if any(isinstance(each, SpecialCode) and not each.declared for each in kind):
                what = f"what seem to be {what}"
            found.append(
                f"{what} in {listing(features) if len(features) <= 3 else counted(len(features), 'feature')}"
            )
        else:
            (clear if status.get(code) == "pass" else untold).append(what)
    return joined(
        f"The audited rows have {'; '.join(found)}." if found else "",
        f"No {listing(clear, last='or')} were found." if clear else "",
        f"These rows couldn't be judged for {listing(untold, last='or')}." if untold else "",
    )


def _lines(results: Results, kind: list[SpecialCode | Blanks | Outliers]) -> dict[tuple[str, ...], list[str]]:
    """Features that would have the same cells share a line, as those of a missing bureau record do."""
    features: dict[tuple[str, ...], list[str]] = {}
    for each in kind:
        cells = _what(results, each), counted(each.rows), *_figures(results, each.contrast)
        features.setdefault(cells, []).append(each.feature)
    return features


def quality_lines(results: Results, label: Label) -> Cut:
    shown, every = [], []
    for kind in _kinds(results):
        wanted = named_by_findings(results, (each.feature for each in kind))
        for position, ((what, *figures), names) in enumerate(_lines(results, kind).items()):
            every.append(QualityLine(listing(map(label, names), len(names)), what, figures))
            if (named := wanted.intersection(names)) or position < _MOST_LINES:
                wanted -= named
                first = sorted(names, key=lambda name: name not in named)
                most = max(3, len(named) + 1)
                text = listing(map(label, first if len(names) > most else names), most)
                shown.append(QualityLine(text, what, figures))
    sentence = "Some lines leave features unnamed." if shown != every else ""
    if len(shown) < len(every):
        sentence = (
            f"The {_MOST_LINES} commonest of each kind, and a line for each feature that a finding names."
        )
    return Cut(shown, every, "every line and feature", sentence)


def _what(results: Results, found: SpecialCode | Blanks | Outliers) -> str:
    what = "Blank"
    if isinstance(found, SpecialCode):
        meaning = found.meaning or level_name(results.data.values, found.feature, found.value)
        what = f"{code_text(found)} ({meaning or ('declared' if found.declared else 'likely code')})"
    elif isinstance(found, Outliers):
        what = f"Over {FAR} times the {found.percentile}th percentile"
    of_class = found.contrast and found.contrast.label
    return f"{what}, for {class_phrase(results, of_class)}" if of_class else what


def _figures(results: Results, found: Contrast | None) -> list[str]:
    if not found:
        return [ABSENT] * 4
    outcomes = [
        outcome_text(found, each.value if each else None) for each in (found.outcome, found.other_outcome)
    ]
    return [*outcomes, score_text(results, found.score), score_text(results, found.other_score)]


def quality_notes(results: Results) -> list[str]:
    kinds, profile = _kinds(results), results.evidence.test
    notes = []
    if kinds[0] and not results.model.absent:
        notes.append(
            "The model gets each code as a number; percentiles and curves in this report keep codes apart."
        )
    if kinds[2]:
        notes.append("A percentile is of the sizes of the feature's values, without zeros and codes.")
    if profile and 0 < profile.labelled < profile.rows:
        notes.append("Beside an outcome, the mean score is of the labelled rows.")
    if any(line.figures[-1] == ABSENT for line in quality_lines(results, str).every):
        notes.append("Figures that would single out a few rows are withheld.")
    assert results.quality
    return notes + [probe_cap_text(results, kind) for kind in results.quality.probe_caps]
