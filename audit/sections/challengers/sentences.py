"""The sentences of the challengers section."""

from audit.errors import listing
from audit.results.numbers import counted, percent, point
from audit.sections.challengers.checks import MATERIAL, SIGNIFICANT
from audit.sections.challengers.result import Contest, SwapSet
from audit.sections.challengers.wording import contest_measure, ranks_in_reverse
from audit.sections.naming import class_name, class_phrase, group_label, label, segment_label
from audit.sections.prose import from_to, joined
from audit.sections.results import Results
from audit.sections.wording import outcome_noun

__all__ = [
    "benchmark_note",
    "challenger_about",
    "contest_measure",
    "contest_method",
    "ratio_group",
    "swap_note",
    "swap_outcome",
    "swap_summary",
]

_NORMALISED_GINI = "The normalised Gini is 1 for scores in the outcomes' own order, and 0 by chance."


def benchmark_note(results: Results) -> str:
    fit = next((each.fit for each in results.challengers if each.fit), None)
    if not fit:
        return ""
    features = "the listed features" if results.model.absent else "the model's features"
    if fit.features < fit.of_features:
        features = f"the {fit.features} of {features} that alone say most about the outcome"
    return joined(
        "The benchmarks are a regularised linear model and histogram boosting, fitted without tuning on "
        f"{counted(fit.rows, 'training row')} and {features}, and compared on ranking only.",
        "Another model may do better than any here.",
    )


def contest_method(results: Results) -> str:
    standing, named = results.challenger_rows, any(each.source for each in results.challengers)
    repeats = standing.repeats if standing else 0
    by_classes: dict[tuple[str, ...], list[str]] = {}
    for each in results.challengers:
        by_classes.setdefault(tuple(class_name(results, one) for one in each.classes), []).append(
            each.name if each.source else f"the {each.name}"
        )
    by_ranking = any(each.by not in (None, "pinball_loss") for each in results.challengers)
    return joined(
        "Differences are the challenger's less the model's, paired row by row.",
        _NORMALISED_GINI if any(each.by == "normalised_gini" for each in results.challengers) else "",
        f"A lead counts from {MATERIAL}, if it passes a test at {percent(SIGNIFICANT, 0)}."
        if by_ranking
        else "",
        f"Rows that repeat a training row are left out: {repeats:,}." if repeats else "",
        "A few further rows are left out, so that none can be had by subtraction."
        * bool(standing and standing.trimmed),
        *(
            f"For {listing(names)}, AUC is over the classes {listing(classes, 10)} alone."
            for classes, names in by_classes.items()
            if classes
        ),
        "The audit can't tell whether a named challenger was fitted on these rows." if named else "",
    )


def challenger_about(results: Results, contest: Contest) -> str:
    source = contest.source
    assert source
    if source.column:
        what = f"It is the column {label(results, source.column)}."
    else:
        extra = [label(results, name) for name in source.features if name not in results.model.features]
        what = f"{source.description}, from {source.file}, with {counted(len(source.features), 'feature')}."
        if extra and not results.model.absent:
            what += f" Inputs that the model lacks: {listing(extra, 6)}."
        if protected := [n for n in results.provenance.settings.get("protected", []) if n in source.features]:
            what += f" Protected columns among its inputs: {listing(label(results, n) for n in protected)}."
    unseen = listing(label(results, name) for name in source.unseen_levels)
    return joined(
        what,
        *source.notes,
        f"It has no score for {counted(contest.unscored, 'row')}, where neither is measured."
        if contest.unscored
        else "",
        f"It doesn't know most levels of {unseen}, so its scores there are a fallback." if unseen else "",
        "It ranks clearly worse than chance, so check which way it runs."
        if ranks_in_reverse(contest)
        else "",
    )


swap_outcome = outcome_noun  # the name that templates know it by


def swap_summary(results: Results, swaps: SwapSet) -> str:
    positive = class_phrase(results, results.model.positive_class)
    chosen = "approved" if swaps.chosen == "approved" else f"decided as {positive}"
    same = f"With the same {percent(swaps.rate)} of rows {chosen}, "
    changed, kind = swaps.swap_in.share + swaps.swap_out.share, "accuracy" if results.model.classes else ""
    before, after = swaps.model_outcome, swaps.challenger_outcome
    course = from_to(point(before, kind), point(after, kind, like=before))
    return joined(
        same + (f"{percent(changed)} of decisions change." if changed else "no decision changes."),
        f"Among those {chosen}, the {outcome_noun(results)} {course}." if before else "",
        "" if swaps.own_rate is None else f"At its own cut-off, {percent(swaps.own_rate)} would be {chosen}.",
    )


def swap_note(results: Results, contest: Contest) -> str:
    swaps = contest.swaps
    assert swaps
    labelled = bool(results.performance or contest.rows)
    return joined(
        "Rows that tie at the challenger's cut-off count in part.",
        "Where it has no score, the model's decision stands." if contest.unscored else "",
        "An outcome is left out where it would tell of too few labelled rows."
        if labelled and not (swaps.swap_in.outcome and swaps.swap_out.outcome)
        else "",
    )


def ratio_group(results: Results, columns: list[str], group: str) -> str:
    named = group_label(results, columns, group)
    return named if named != group else f"{segment_label(results, columns)}: {group}"
