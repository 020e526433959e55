"""The sentences of the cut-offs section."""

from audit.results.numbers import fixed, number, percent, value
from audit.sections.cut_offs.result import CutOff, LowestRatio
from audit.sections.cuts import Cut
from audit.sections.naming import group_label, label
from audit.sections.prose import joined
from audit.sections.results import Results
from audit.sections.wording import cut_off_noun, outcome_noun

__all__ = [
    "approved_outcome",
    "cut_off_name",
    "cut_offs_lead",
    "cut_offs_note",
    "listed_cut_offs",
    "lowest_group",
]

_LISTED = 5


approved_outcome = outcome_noun  # the name that templates know it by


def cut_off_name(entry: CutOff) -> str:
    if entry.cut_off is None:
        return "The model's own"
    return value(entry.cut_off, 10) + (" (current)" if entry.current else "")


def lowest_group(results: Results, lowest: LowestRatio) -> str:
    """A band such as 'under 28' doesn't say what it is a band of, so it gets its column."""
    names = lowest.group, lowest.against
    pair = " against ".join(group_label(results, lowest.columns, name) for name in names)
    column = label(results, lowest.columns[0])
    is_band = len(lowest.columns) == 1 and column not in pair and any(map(str.isdigit, pair))
    return f"{column}: {pair}" if is_band else pair


def listed_cut_offs(results: Results) -> Cut:
    return Cut.of(_listed(results), results.cut_offs, "cut-offs")


def _listed(results: Results) -> list[CutOff]:
    """Those around the current one, or else a spread of them."""
    entries = results.cut_offs
    at = next((at for at, each in enumerate(entries) if each.current), None)
    if at is None:
        return entries[:: 1 if len(entries) <= _LISTED else 2]
    start = max(min(at - _LISTED // 2, len(entries) - _LISTED), 0)
    return entries[start : start + _LISTED]


def _outcome(results: Results, entry: CutOff) -> str:
    found = entry.approved_outcome.value if entry.approved_outcome else None
    return percent(found) if results.model.task == "binary" else number(found)


def _ratio(entry: CutOff) -> float:
    return entry.lowest_ratio.ratio.value or 0 if entry.lowest_ratio else 0


def cut_offs_lead(results: Results) -> str:
    entries, sentences = results.cut_offs, []
    if now := next((each for each in entries if each.current), None):
        sentences.append(f"The current cut-off approves {percent(now.favourable_rate.value)}.")
    if len(measured := [each for each in entries if each.approved_outcome]) > 1:
        ends = (measured[0], measured[-1])
        fewest, most = (percent(each.favourable_rate.value, 0) for each in ends)
        first, last = (_outcome(results, each) for each in ends)
        sentences.append(
            f"As approvals go from {fewest} to {most}, the {outcome_noun(results)} among the approved goes "
            f"from {first} to {last}."
        )
    if compared := [each for each in entries if each.lowest_ratio]:
        best = max(compared, key=_ratio)
        present = f"{fixed(_ratio(now), 2)} now, and " if now and now.lowest_ratio else ""
        sentences.append(
            f"The lowest ratio between protected groups of 30 rows or more is {present}"
            f"{fixed(_ratio(best), 2)} at the best of the cut-offs tried, "
            f"which approves {percent(best.favourable_rate.value, 0)}."
        )
    return joined(*sentences)


def cut_offs_note(results: Results) -> str:
    entries, model = results.cut_offs, results.model
    side = "below" if model.adverse_score == "high" else "at or above"
    return joined(
        f"A {cut_off_noun(model)} {side} the cut-off is approved.",
        "Cut-offs are in points." if model.points_cut_off else "",
        "Outcomes are of the labelled rows, which may not stand for people who were turned down."
        if any(each.approved_outcome for each in entries)
        else "",
        "The ratio is of the least to the most favoured group's approval rate, among groups of 30 rows or more; "
        "its interval doesn't allow for that choice."
        if any(each.lowest_ratio for each in entries)
        else "",
    )
