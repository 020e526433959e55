"""The sentences of the dependence section."""

from audit.charts.text import Label
from audit.results.numbers import counted, fixed, number
from audit.sections.dependence.result import Dependence
from audit.sections.results import Results
from audit.sections.wording import SOURCES, score_name

__all__ = ["course", "curve_notes", "dependence_lead", "rows_swept", "span", "steepest"]


def span(curve: Dependence) -> float:
    return max(curve.average) - min(curve.average)


def course(curve: Dependence, digits: int = 3) -> str:
    """Where a dependence curve is lowest and highest."""
    if not span(curve):
        return f"stays at {number(curve.average[0], digits)}"
    ends = sorted(curve.average.index(end(curve.average)) for end in (min, max))
    if curve.kind == "category":
        ends.sort(key=lambda at: curve.average[at])
    start, end = (f"{number(curve.average[at], digits)} ({_where(curve, at)})" for at in ends)
    return f"{'ranges' if curve.kind == 'category' else 'moves'} from {start} to {end}"


def steepest(curves: list[Dependence]) -> Dependence:
    return max(curves, key=span)


def _where(curve: Dependence, at: int) -> str:
    if curve.grid[at] is None:
        return "when missing"
    named = curve.kind == "category" or (curve.names and curve.names[at])
    return f"{'for' if named else 'at'} {curve.point_name(at, 4)}"


def dependence_lead(results: Results, label: Label) -> str:
    curve, count = steepest(results.dependence), len(results.dependence)
    if not span(curve):
        opening = "Whatever the value of any feature shown, the average"
    elif count > 1:
        opening = f"Of the {count} features shown, {label(curve.feature)} moves the average most: the"
    else:
        opening = f"With {label(curve.feature)}, the"
    return f"{opening} {score_name(results, curve.label)} {course(curve)}."


def rows_swept(results: Results) -> str:
    """The rows that the curves average over."""
    source = SOURCES[results.provenance.settings.get("dependence", {}).get("data", "test")]
    for cap in results.caps:
        if cap.method == "Partial dependence":
            return f"a sample of {counted(cap.rows, f'{source} row')}"
    return f"every {source} row"


def curve_notes(curves: list[Dependence], label: Label) -> list[str]:
    """How to read the panels."""
    curve = steepest(curves)
    notes = [f"Dark is the average{_pale_lines(curve)}.", "Each panel has its own scale."]
    if curve.ice:
        notes.append(
            "The pale lines are moved up or down to the average's level, so that their shapes compare, "
            "and may run off the panel."
        )
    if any(each.is_line for each in curves):
        notes.append("Grey bars show where the rows lie.")
    if any(
        isinstance(at, str) for each in curves if each.kind == "number" and each.is_line for at in each.grid
    ):
        notes.append("Special codes aren't amounts, so they stand to the right of their curve.")
    if curve.by_class:
        notes.append("Thin grey lines are the averages of the other classes that move most.")
    correlated: dict[frozenset[str], str] = {}
    for each in curves:
        if each.ale:
            pair = each.feature, each.ale.correlated_with
            text = f"{' with '.join(map(label, pair))} ({fixed(each.ale.correlation, 2)})"
            correlated.setdefault(frozenset(pair), text)
    if correlated:
        notes.append(
            "The dashed orange line is the accumulated local effect, which is the safer guide where a feature "
            f"is strongly correlated with another: {'; '.join(correlated.values())}."
        )
    return notes


def _pale_lines(curve: Dependence) -> str:
    if not curve.ice:
        return ""
    if curve.ice_rows == 1:
        return ", and pale a sample of single rows (ICE)"
    return f", and each pale line the mean of {counted(curve.ice_rows)} similar rows from a sample (ICE)"
