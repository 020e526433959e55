"""Findings about protected columns and gaps between groups."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

from audit.errors import listing
from audit.results.checks import SEVERITIES, Case, Severity
from audit.results.measures import MEASURES
from audit.results.numbers import counted, fixed, point, with_interval
from audit.sections.judgement import Judgement, not_applicable, passed, warn
from audit.sections.naming import group_label, label, segment_label
from audit.sections.performance.checks import SIGNIFICANT
from audit.sections.prose import first_few
from audit.sections.results import Results
from audit.sections.segments.limits import BANDED, GAP, UNSHOWN, ends
from audit.sections.segments.result import Group, ProtectedInput, Segment, is_clear
from audit.stats.intervals import errors_apart

NONE_PROTECTED = not_applicable("The config names no protected columns.")
_THROUGH = {
    "dummy": "{feature} marks one level of {protected}",
    "derived": "{feature} follows from {protected} in the audited rows",
    "source": "{protected} follows from {feature} in the audited rows",
}


class Material(NamedTuple):
    """Two groups' values differ materially when both conditions hold."""

    ratio: float = 1.0  # the lower is under this share of the higher
    gap: float = 0.0  # and at least this far below it


# In the order that a reader would want to hear of them.
MATERIAL = {
    "favourable_rate": Material(ratio=0.8),
    "selection_rate": Material(ratio=0.8, gap=0.05),
    "roc_auc": Material(gap=0.1),
    "false_positive_rate": Material(ratio=0.8, gap=0.05),
    "false_negative_rate": Material(ratio=0.8, gap=0.05),
    "actual_expected": Material(ratio=0.75),
    "accuracy": Material(gap=0.1),
    "mae": Material(ratio=0.67),
    "pinball_loss": Material(ratio=0.67),
    "coverage": Material(gap=0.1),
}
# Each group is compared with this many of the largest and with the extremes, which keeps the work linear.
COMPARED_WITH = 20
STRONG_PROXY = 0.8  # an AUC


class Gap(NamedTuple):
    segment: Segment
    measure: str
    lower: Group
    higher: Group


def used(results: Results, protected: list[str]) -> Judgement:
    if not protected:
        return NONE_PROTECTED
    found = results.evidence.protected_inputs
    if not found and results.model.absent:
        return not_applicable("Without the model, the audit can't rule out that it uses a protected column.")
    if not found:
        discarded = [label(results, name) for name in protected if name in results.model.features]
        aside = f" It is handed {listing(discarded)}, which changes no audited score." if discarded else ""
        return passed(f"The model uses no protected column, nor a copy, dummy or band of one.{aside}")
    direct = [label(results, each.protected) for each in found if each.how == "itself"]
    sentences = []
    if direct:
        noun = "columns" if len(direct) > 1 else "column"
        sentences.append(f"The model takes protected {noun} {listing(direct)} as input.")
    for name in protected:
        through = [label(results, e.feature) for e in found if e.protected == name and e.how != "itself"]
        if through:
            sentences.append(
                f"The model takes protected column {label(results, name)} through {listing(through, 4)}."
            )
    inputs = {each.feature for each in found}
    if derived := [label(results, name) for name in results.model.made_from(inputs)]:
        sentences.append(f"It derives {listing(derived, 4)} from such input.")
    if reasons := results.reasons:
        counts = {name: rows for name, rows in reasons.protected.items() if rows and name in inputs}
        if cited := [f"{label(results, name)} for {rows:,}" for name, rows in counts.items()]:
            explained = counted(reasons.explained_rows, "adverse decision")
            too = ", counting derived features" if derived else ""
            sentences.append(
                f"Of {explained} explained, the principal reasons include {listing(cited)}{too}."
            )
    if results.model.absent:
        sentences.append("This rests on the inputs that data.features lists.")
    return warn(" ".join(sentences), [_input_case(results, each) for each in found], "high")


def _input_case(results: Results, found: ProtectedInput) -> Case:
    protected, feature = label(results, found.protected), label(results, found.feature)
    if found.how == "itself":
        return Case(name=found.protected, message=f"The model takes {protected} as input.")
    relation = _THROUGH[found.how].format(feature=feature, protected=protected)
    return Case(
        name=f"{found.protected}: {found.feature}", message=f"The model takes {feature}, and {relation}."
    )


def proxy(results: Results, protected: list[str]) -> Judgement:
    if not protected:
        return NONE_PROTECTED
    found = results.evidence.proxies
    if not found:
        return not_applicable(
            "A test needs an important feature that isn't protected, and two large enough groups.",
        )
    clear = {
        f"{each.protected}: {each.feature}": (
            f"{label(results, each.feature)} tells whether {label(results, each.protected)} is {each.group}, "
            f"with an AUC of {with_interval(each.auc)}"
        )
        for each in found
        if is_clear(each)
    }
    tested = {each.protected for each in found}
    untested = [label(results, name) for name in protected if name not in tested]
    aside = f" The groups of {listing(untested)} are too small or too few to test." if untested else ""
    if clear:
        named = first_few(list(clear.values()), 2)
        cases = [
            Case(
                name=name,
                message=f"{text}.",
                severity="medium" if (each.auc.value or 0) >= STRONG_PROXY else "low",
            )
            for (name, text), each in zip(clear.items(), filter(is_clear, found), strict=True)
        ]
        return warn(f"An important feature can stand in for a protected column: {named}.{aside}", cases)
    best = found[0]
    columns = listing((label(results, name) for name in protected if name in tested), last="or")
    return passed(
        f"No important feature that isn't itself protected clearly predicts a group of {columns} on its own. "
        f"The nearest is {label(results, best.feature)} for {label(results, best.protected)}, "
        f"with an AUC of {with_interval(best.auc)}.{aside}"
    )


def _comparable(segment: Segment, measure: str) -> list[Group]:
    # A median's pinball loss is half its MAE, and would say the same again.
    if measure == "pinball_loss" and "mae" in segment.measures:
        return []
    groups = [g for g in segment.groups if measure in g.measures and g.measures[measure].low is not None]
    return groups if len(groups) > 1 else []


def _pairs(segment: Segment, measure: str) -> Iterator[Gap]:
    groups = sorted(_comparable(segment, measure), key=lambda group: -group.rows)
    if not groups:
        return
    surely_high = max(groups, key=lambda group: ends(group.measures[measure])[0])
    surely_low = min(groups, key=lambda group: ends(group.measures[measure])[1])
    chosen = {group.name: group for group in [*groups[:COMPARED_WITH], surely_high, surely_low]}
    for lower in groups:
        for higher in groups if lower.name in chosen else chosen.values():
            if _value(measure, lower) < _value(measure, higher):
                yield Gap(segment, measure, lower, higher)


def _value(measure: str, group: Group) -> float:
    return group.measures[measure].value or 0.0


def _errors(gap: Gap) -> float:
    return errors_apart(gap.higher.measures[gap.measure], gap.lower.measures[gap.measure])


def _is_material(gap: Gap) -> bool:
    low, high, rule = _value(gap.measure, gap.lower), _value(gap.measure, gap.higher), MATERIAL[gap.measure]
    return low < rule.ratio * high and high - low >= rule.gap


def _worse_off(gap: Gap, results: Results) -> Group:
    ideal = {"actual_expected": 1.0, "coverage": results.model.quantile}.get(gap.measure)
    if ideal is not None:
        return max(gap.lower, gap.higher, key=lambda group: abs(_value(gap.measure, group) - ideal))
    return gap.higher if MEASURES[gap.measure].better == "lower" else gap.lower


def _severity(segment: Segment, measure: str) -> Severity:
    """Groups that differ in risk rightly get different decisions, unless the law protects them."""
    if segment.protected:
        return "high" if measure == "favourable_rate" else "medium"
    return "medium" if measure in ("actual_expected", "coverage") else "low"


def gap(results: Results) -> Judgement:
    found = _gap_between_groups(results, [each for each in results.evidence.segments if not each.of_score])
    bands = [segment_label(results, each.columns) for each in results.evidence.segments if each.of_score]
    if not bands:
        return found
    aside = f"The groups of {listing(bands)} follow the score, so they differ by design and aren't compared."
    if len(bands) == len(results.evidence.segments):
        return not_applicable(aside)
    return found._replace(message=f"{found.message} {aside}")


def _gap_between_groups(results: Results, segments: list[Segment]) -> Judgement:
    measures = [key for key in MATERIAL if key != "mae" or not results.evidence.errors_grow_with_the_mean]
    pairs = [pair for segment in segments for measure in measures for pair in _pairs(segment, measure)]
    # Among many comparisons some are far apart by chance, so the bar has Bonferroni's correction.
    bar = NormalDist().inv_cdf(1 - SIGNIFICANT / max(len(pairs), 1))
    material = [pair for pair in pairs if _is_material(pair)]
    order = list(MATERIAL)
    clear = sorted(
        (pair for pair in material if _errors(pair) > bar),
        key=lambda p: (order.index(p.measure), len(p.segment.columns), not p.segment.protected, -_errors(p)),
    )
    if found := _clearest(clear, results) | _unshown(segments, results):
        return _warning(found)
    alone = [s for s in segments if not any(_comparable(s, measure) for measure in measures)]
    if len(alone) == len(segments):
        return not_applicable("No segment has two groups with outcomes to compare.")
    if material:
        return not_applicable("Some gaps are large, but rest on too few rows to tell from sampling noise.")
    # They may still differ in what isn't compared, such as their mean prediction.
    compared = [MEASURES[key].name for key in measures if any(_comparable(each, key) for each in segments)]
    message = (
        f"No two of the groups shown differ materially in {listing(compared, len(compared), last='or')}."
    )
    if alone:
        names = listing(segment_label(results, segment.columns) for segment in alone)
        message += f" There are no two groups to compare by {names}."
    return passed(message)


class Found(NamedTuple):
    segment: str  # its label
    text: str
    severity: Severity


def _clearest(gaps: list[Gap], results: Results) -> dict[str, Found]:
    """A case for each group and measure by which it is worse off than some other."""
    found = {}
    for each in gaps:
        name = f"{each.segment.name} = {_worse_off(each, results).own_name}: {each.measure}"
        if name not in found:
            found[name] = Found(
                segment_label(results, each.segment.columns),
                _described(results, each),
                _severity(each.segment, each.measure),
            )
    return found


def _unshown(segments: list[Segment], results: Results) -> dict[str, Found]:
    found = {}
    for segment in segments:
        for name, fails, who in [
            (UNSHOWN, GAP in segment.unshown, "a group that is pooled"),
            (BANDED, GAP in segment.banded_over, "a single value inside a band"),
        ]:
            if fails:
                text = f"the favourable rates of {who} and of another group have a ratio under 0.8"
                found[f"{segment.name}: {name}"] = Found(
                    segment_label(results, segment.columns), text, _severity(segment, "favourable_rate")
                )
    return found


def _warning(found: dict[str, Found]) -> Judgement:
    """The message has the clearest gap of two segments, and names every other segment that has one."""
    clearest: dict[str, str] = {}
    for each in sorted(found.values(), key=lambda each: SEVERITIES.index(each.severity)):
        clearest.setdefault(each.segment, f"by {each.segment}, {each.text}")
    named, rest = list(clearest.values())[:2], list(clearest)[2:]
    message = f"Groups differ by more than sampling noise: {'; '.join(named)}."
    if rest:
        message += f" They also differ by {listing(rest)}."
    if len(found) > len(named):
        message += f" The finding has {len(found):,} cases in all."
    cases = [
        Case(name=name, message=f"By {f.segment}, {f.text}.", severity=f.severity)
        for name, f in found.items()
    ]
    return warn(message, cases)


def _described(results: Results, found: Gap) -> str:
    key = found.measure
    low, high = (
        f"{point(g.measures[key], key)} for {group_label(results, found.segment.columns, g.name)}"
        for g in (found.lower, found.higher)
    )
    text = f"the {MEASURES[key].name} is {low} and {high}"
    if key == "favourable_rate":
        text += f", a ratio of {fixed(_value(key, found.lower) / _value(key, found.higher), 2)}"
    return text
