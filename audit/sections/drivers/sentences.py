"""The sentences of the drivers section."""

from audit.errors import listing
from audit.results.attribution import POOLED
from audit.results.numbers import counted, fixed, number, scientific, shared_places
from audit.sections.drivers.result import MATERIAL_ERRORS, MATERIAL_SIZE, GapPart, GapSplit, OutputGap
from audit.sections.naming import label
from audit.sections.prose import joined
from audit.sections.results import Results
from audit.sections.wording import UNITS, score_name

__all__ = ["drivers_lead", "drivers_note", "gap_sum_line", "gap_title", "gaps_are_sampled", "shown_gaps"]

_MOST_SHOWN = 4


def shown_gaps(results: Results) -> list[OutputGap]:
    """The largest material gaps, with drift among them if it is one."""
    worth = [gap for gap in results.drivers if gap.material and gap.split]
    drift = [gap for gap in worth if gap.column is None]
    return [gap for gap in worth if gap.column][: _MOST_SHOWN - len(drift)] + drift


def gap_title(results: Results, gap: OutputGap) -> str:
    if gap.column is None:
        return "Audited against training rows"
    return f"{label(results, gap.column)}: {gap.group} against {gap.reference}"


def shown_parts(split: GapSplit) -> list[GapPart]:
    """By pattern where there are any, since features that go together share their credit unsteadily."""
    return split.patterns or split.features


def _described(results: Results, gap: OutputGap) -> str:
    assert gap.split
    means = [gap.mean_prediction, gap.reference_prediction]
    own, other = (fixed(mean, shared_places(means)) for mean in means)
    sides = f"{own} in the audited rows and {other} in the training rows"
    if gap.column:
        sides = (
            f"{own} where {label(results, gap.column)} is {gap.group} and {other} where it is {gap.reference}"
        )
    first = shown_parts(gap.split)[0]
    decimals = shared_places([first.gap.value, gap.gap.value])
    part, whole = (fixed(x, decimals, signed=True) for x in (first.gap.value, gap.gap.value))
    source = f"the {POOLED}" if first.name == POOLED else label(results, first.name)
    clear = (first.gap.low or 0) > 0 or (first.gap.high or 0) < 0
    return (
        f"The mean {score_name(results, gap.label)} is {sides}. In {UNITS[results.shap_units]} the gap is {whole}, "
        f"and its largest part is {part}, from {source}{'' if clear else ', though that is within noise'}."
    )


def drivers_lead(results: Results) -> str:
    shown, gaps = shown_gaps(results), results.drivers
    widest = [gap for gap in shown if gap.column][:1] + [gap for gap in shown if gap.column is None]
    columns = dict.fromkeys(gap.column for gap in gaps if gap.column)
    level = [name for name in columns if not any(gap.material for gap in gaps if gap.column == name)]
    names = listing((label(results, name) for name in level), last="or")
    quiet = [f"between the groups of {names}"] if level else []
    if any(gap.column is None and not gap.material for gap in gaps):
        quiet.append("between the audited and the training rows")
    bar = f"{number(MATERIAL_SIZE, 1)} standard deviations and {MATERIAL_ERRORS:g} standard errors"
    return joined(
        *(_described(results, gap) for gap in widest),
        f"No gap in mean score worth splitting ({bar}) was found {', nor '.join(quiet)}." if quiet else "",
    )


def _is_sampled(gap: OutputGap) -> bool:
    return bool(gap.split and (gap.split.rows, gap.split.reference_rows) != (gap.rows, gap.reference_rows))


def gaps_are_sampled(results: Results) -> bool:
    return any(map(_is_sampled, shown_gaps(results)))


def gap_sum_line(results: Results, gap: OutputGap) -> tuple[str, str]:
    """A heading, and the parts' sum beside the gap in the model's own output."""
    split = gap.split
    assert split
    decimals = shared_places([split.total, gap.gap.value], 4)
    total, own = (fixed(x, decimals, signed=True) for x in (split.total, gap.gap.value))
    rows = f"{counted(gap.rows)} and {counted(gap.reference_rows, 'row')}"
    line = f"the parts add up to {total}, and the model's own gap on {rows} is {own}"
    return gap_title(results, gap), joined(
        f"{line}; residual {scientific(split.residual)}.",
        f"The parts are estimated from {counted(split.rows)} and {counted(split.reference_rows)} of them, adjusted to "
        "all rows' mean output."
        if _is_sampled(gap)
        else "",
    )


def drivers_note(results: Results) -> str:
    shown = shown_gaps(results)
    splits = [gap.split for gap in shown if gap.split]
    left_out = sum(gap.material for gap in results.drivers) - len(shown)
    return joined(
        "Each part is a gap in mean SHAP values, all against one background. It shows which inputs the model's "
        "gap runs through, not what causes it, nor what a model without that input would do.",
        "The values are estimates, and the intervals allow for that."
        if any(s.estimated for s in splits)
        else "",
        "Rows count by their exposure." if results.data.exposure else "",
        "Each gap is for the class that differs most."
        if results.model.task == "multiclass" and not (results.explainers and results.explainers.label)
        else "",
        f"The figure has no room for {counted(left_out, 'smaller gap')}." if left_out else "",
    )
