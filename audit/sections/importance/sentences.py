"""The sentences of the importance section."""

from collections.abc import Iterable, Sequence

from audit.charts.text import Label
from audit.errors import listing
from audit.results.numbers import ABSENT, counted, fixed, number, shared_places
from audit.sections.importance.leading import best_pattern_ranking, best_ranking, firsts
from audit.sections.importance.result import Importance
from audit.sections.naming import class_phrase, labeller
from audit.sections.results import Results
from audit.sections.wording import UNITS, metric_change

__all__ = [
    "closest_pair",
    "derived_note",
    "drivers",
    "importance_table",
    "leading_importance",
    "leading_pattern",
    "other_leader",
    "permutation_note",
    "ranked_by",
    "shap_notes",
]


def _named(results: Results, features: Iterable[str]) -> list[str]:
    labels = labeller(results.data.labels)
    return [labels.get(feature, feature) for feature in features]


def leading_importance(results: Results) -> list[Importance]:
    return best_ranking(results.importance).entries


def drivers(results: Results) -> str:
    """The main drivers in a sentence; empty if importance wasn't measured."""
    importance, ranking = results.importance, best_ranking(results.importance)
    if not ranking.entries:
        return ""
    top = {entry.feature: entry.mean for entry in ranking.entries[:3] if entry.mean > 0}
    if ranking.shuffled:
        figure = f"{metric_change(importance.metric)} when that feature is shuffled"
        unsure = listing(_named(results, (feature for feature in top if feature not in ranking.beyond_noise)))
        caveat = f" For {unsure} that is within sampling noise." if unsure else ""
    else:
        figure = f"mean absolute SHAP value, in {UNITS[results.shap_units]}"
        caveat = " Shuffling any one feature costs no more than sampling noise." if importance.test else ""
    if not top:
        return "No feature moves the output of the rows explained."
    names = zip(_named(results, top), top.values(), strict=True)
    figures = listing(f"{name} ({number(mean, 2)})" for name, mean in names)
    return f"The model relies most on {figures}, going by the {figure}.{caveat}"


def leading_pattern(results: Results) -> str:
    ranking = best_pattern_ranking(results.importance)
    patterns = [entry for entry in ranking.entries if entry.feature in results.patterns.regexes]
    names = _named(results, firsts(patterns))
    if not names:
        return ""
    how = "when shuffled" if ranking.shuffled else "by SHAP"
    if ranking.shuffled and patterns[0].feature not in ranking.beyond_noise:
        how += ", which is within sampling noise"
    verb = "matter" if names[1:] else "matters"
    return f"Among the patterns, {listing(names)} {verb} most ({number(patterns[0].mean, 2)} {how})."


def other_leader(results: Results) -> str:
    """Says so where SHAP's first feature isn't the leading ranking's."""
    by_shap = firsts(results.importance.shap)
    if not by_shap or set(by_shap) & set(firsts(leading_importance(results))):
        return ""
    return f"SHAP puts {listing(_named(results, by_shap))} first."


def permutation_note(results: Results) -> str:
    found = results.importance
    whiskers = "approximate 95% intervals"
    if found.test[0].error is None:
        whiskers = "one standard deviation over the shuffles"
    return f"The mean of {counted(found.repeats, 'shuffle')}. Whiskers are {whiskers}."


def shap_notes(results: Results) -> list[str]:
    explainers, swarms, notes = results.explainers, results.importance.swarms, []
    if explainers and results.model.task != "regression":
        whose = (
            "each row's predicted class"
            if explainers.label is None
            else class_phrase(results, explainers.label)
        )
        notes.append(f"For {whose}.")
    if results.shap_of_prediction:
        notes.append("The values are of the prediction itself, on the input columns.")
    if explainers and explainers.shap_kind == "estimated":
        notes.append("These SHAP values are estimates.")
    if swarms:
        notes.append("The swarm is thicker where more rows lie; its dots are bins of rows, not individuals.")
    if swarms and swarms[0].end_rows > 1:
        notes.append(f"The {swarms[0].end_rows} most extreme rows at each end are drawn together.")
    return notes


def derived_note(results: Results, label: Label) -> str:
    derived = [name for name, inputs in results.model.derived.items() if inputs]
    if not derived:
        return ""
    names = listing(map(label, derived), 4)
    own = "" if results.shap_of_prediction else ", and SHAP counts each as a feature of its own"
    shuffled = " Only inputs are shuffled, and what is derived from one changes with it."
    return (
        f"The model derives {names} from its inputs{own if len(derived) > 1 else own.replace('each', 'that')}."
        + (shuffled if results.importance.test else "")
    )


def ranked_by(results: Results) -> dict[str, str]:
    """The methods that gave ranks: each one's field of `Ranks`, and its heading."""
    headings = {
        "test": "Shuffled, audited",
        "train": "Shuffled, training",
        "shap": "SHAP",
        "impurity": "Impurity",
    }
    return {field: heading for field, heading in headings.items() if getattr(results.importance, field)}


def correlation_scope(results: Results) -> str:
    """Empty where every pair of numeric features was compared."""
    if (searched := results.evidence.correlations_of) is None:
        return ""
    leading = counted(len(searched), "leading feature")
    return f"Strong correlations were sought only between {leading} and all the others."


def closest_pair(results: Results, label: Label) -> str:
    pairs, scope = results.evidence.correlations, correlation_scope(results)
    if not pairs:
        return scope
    first, second = map(label, pairs[0].features)
    return (
        f"Correlated features can share their importance. The closest pair{' found' if scope else ''} is {first} "
        f"with {second} (rank correlation {fixed(pairs[0].correlation, 2)}). {scope}"
    ).strip()


def importance_table(results: Results, kinds: Sequence[str]) -> tuple[list[str], list[tuple[str, list[str]]]]:
    """The headings, and each name with its figures, for those of these lists of importances that the run has."""
    shap = f"Mean absolute SHAP value, in {UNITS[results.shap_units]}"
    headings = {
        "train": "Permutation, training rows",
        "impurity": "Impurity",
        "shap": shap,
        "shap_groups": shap,
    }
    columns = {}
    for kind in kinds:
        if items := getattr(results.importance, kind):
            heading = headings.get(kind, "Permutation, audited rows")
            heading += " (95% interval)" if any(item.error for item in items) else ""
            # Training rows take the audited rows' places, as their own losses may be mere rounding.
            guide = [*items, *results.importance.test] if kind == "train" else items
            decimals = min(
                shared_places((item.mean for item in guide), 3 if items[0].error is not None else 4), 9
            )
            columns[heading] = {item.feature: _with_its_interval(item, decimals) for item in items}
    names = dict.fromkeys(name for texts in columns.values() for name in texts)
    return list(columns), [(name, [texts.get(name, ABSENT) for texts in columns.values()]) for name in names]


def _with_its_interval(item: Importance, decimals: int) -> str:
    bounds = " to ".join(fixed(end, decimals) for end in item.whisker)
    return fixed(item.mean, decimals) + (f" ({bounds})" if item.error else "")
