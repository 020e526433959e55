"""Findings about which features the model leans on."""

import os
import re

from audit.errors import listing
from audit.results.checks import Case
from audit.results.numbers import counted, fixed, number, percent
from audit.sections.importance.leading import IMPORTANT, importance_shares, important_features
from audit.sections.importance.result import Correlation, Importance
from audit.sections.judgement import Judgement, absent, not_applicable, passed, warn
from audit.sections.naming import label
from audit.sections.performance.checks import is_forest
from audit.sections.prose import first_few
from audit.sections.results import Results
from audit.stats.correlation import MOST_PAIRS, STRONG
from audit.stats.intervals import errors_above

NO_TEST = "There is no permutation importance on the audited rows."
OVERFIT_SHARE = 0.15  # of the leading feature's importance on the training rows
# The impurity share from which a feature is judged. It is doubled if the feature outranks no truly important
# one.
IMPURITY_SHARE = 0.05
MANY_VALUES = 10


def _ceiling(entry: Importance) -> float:
    high = entry.estimate.high
    return entry.mean if high is None else high


def _clear_of_zero(entry: Importance) -> bool:
    return errors_above(entry.estimate) > 3


def overfit(results: Results) -> Judgement:
    test = {entry.feature: entry for entry in results.importance.test}
    train = results.importance.train
    if not test:
        return absent(results, "importance.test", NO_TEST)
    if not train:
        return absent(results, "importance.train", "There is no permutation importance on training rows.")
    # A forest fits its own rows by design, which inflates every feature's importance on them.
    kept, at_most = (0.1, 0.25) if is_forest(results) else (0.2, 0.5)
    found = [
        (entry.feature, number(entry.mean, 2), number(held.mean, 2))
        for entry in train
        if (held := test[entry.feature])
        and entry.mean >= OVERFIT_SHARE * train[0].mean
        and _clear_of_zero(entry)
        and held.mean < kept * entry.mean
        and _ceiling(held) < at_most * entry.mean
    ]
    if not found:
        return passed(
            "No feature that leads on the training rows is clearly unimportant on the audited rows."
        )
    figures = [f"{label(results, name)}, {trained} against {audited}" for name, trained, audited in found]
    return warn(
        "The model may have learned noise from features that matter on the training rows and far less on the "
        f"audited rows (permutation importance: {first_few(figures)}).",
        [
            Case(
                name=name,
                message=f"The permutation importance of {label(results, name)} is {trained} on the training "
                f"rows and {audited} on the audited rows.",
            )
            for name, trained, audited in found
        ],
    )


def impurity_bias(results: Results) -> Judgement:
    importance, evidence = results.importance, results.evidence
    if not importance.impurity:
        return absent(results, "importance.impurity", "The model has no impurity importance.")
    shares, test = importance_shares(importance.test), {entry.feature: entry for entry in importance.test}
    profile = evidence.train or evidence.test
    if not test or not profile:
        return absent(results, "importance.test", NO_TEST)
    if not shares:
        return not_applicable("No feature has any permutation importance to compare it with.")
    total = sum(max(entry.mean, 0) for entry in importance.test)
    varied = {feature.feature for feature in profile.features if feature.distinct > MANY_VALUES}
    # A correlated feature's permutation importance is low for another reason: its partner stands in for it.
    unjudged = varied & {name for pair in evidence.correlations for name in pair.features}
    real = [
        e.mean
        for e in importance.impurity
        if shares.get(e.feature, 0) >= IMPORTANT and _clear_of_zero(test[e.feature])
    ]
    weakest = min(real, default=1.0)
    found = {
        entry.feature: f"{label(results, entry.feature)} has {percent(entry.mean, 0)} of the impurity importance and "
        f"{percent(shares[entry.feature], 0)} of the permutation importance"
        for entry in importance.impurity
        if entry.feature in varied
        and entry.feature not in unjudged
        and entry.mean >= IMPURITY_SHARE * (1 if entry.mean > weakest else 2)
        and shares[entry.feature] < entry.mean / 5
        and _ceiling(test[entry.feature]) / total < entry.mean / 2
    }
    if not found:
        rest = " Strongly correlated features aren't judged." if unjudged else ""
        return passed(
            f"Impurity importance doesn't clearly overstate any feature with many distinct values.{rest}"
        )
    return warn(
        f"Impurity importance overstates features with many distinct values: {first_few([*found.values()], 2)}.",
        [Case(name=name, message=f"{text}.") for name, text in found.items()],
    )


def _clusters(pairs: list[Correlation]) -> list[set[str]]:
    clusters: list[set[str]] = []
    for pair in pairs:
        touching = [cluster for cluster in clusters if cluster & set(pair.features)]
        clusters = [cluster for cluster in clusters if cluster not in touching]
        clusters.append(set(pair.features).union(*touching))
    return clusters


def propose_pattern(members: list[str], features: list[str]) -> str:
    """A regex that matches exactly these features."""

    def literal(text: str) -> str:
        return re.escape(text).replace("\\ ", " ")

    prefix = os.path.commonprefix(members)  # noqa: RUF071 (names, not paths)
    if len(prefix) >= 3 and [name for name in features if name.startswith(prefix)] == members:
        return "^" + literal(prefix)
    return f"^({'|'.join(map(literal, members))})$"


def correlated(results: Results) -> Judgement:
    features = results.model.features
    pattern = {name: key for key, names in results.patterns.members.items() for name in names}
    apart = [
        pair
        for pair in results.evidence.correlations
        if len({pattern.get(name, (name,)) for name in pair.features}) == 2
    ]
    leading = set(important_features(results))
    pairs = [pair for pair in apart if leading & set(pair.features)]
    if not pairs:
        outside = " outside its pattern" if pattern else ""
        if len(results.evidence.correlations) >= MOST_PAIRS:
            return not_applicable(
                f"Only the {MOST_PAIRS:,} most correlated pairs are kept, and none has an important feature "
                f"with another{outside}.",
            )
        return passed(
            f"No important numeric feature has a rank correlation of {STRONG} or more with another{outside}."
        )
    first, second = pairs[0].features
    cluster = next(cluster for cluster in _clusters(pairs) if first in cluster)
    members = [name for name in features if name in cluster]
    proposal = propose_pattern(members, features)
    if len(proposal) > 80:
        proposal = propose_pattern([name for name in features if name in (first, second)], features)
    more = ""
    if others := len(pairs) - 1:
        at_least = "at least " if len(results.evidence.correlations) >= MOST_PAIRS else ""
        verb = "are" if others > 1 else "is"
        more = f", as {verb} {at_least}{counted(others, 'other pair')} with an important feature"
    return warn(
        f"The features {label(results, first)} and {label(results, second)} are strongly correlated "
        f"({fixed(pairs[0].correlation, 2)}){more}, so their separate importances can mislead. "
        f"In the config, the pattern '{proposal}' would measure them together; "
        "each feature must still match exactly one pattern.",
        [_correlation_case(results, pair) for pair in pairs],
    )


def _correlation_case(results: Results, pair: Correlation) -> Case:
    labels = listing(label(results, name) for name in pair.features)
    return Case(
        name=listing(sorted(pair.features)),
        message=f"The rank correlation of {labels} is {fixed(pair.correlation, 2)}.",
    )


def unused_patterns(results: Results) -> Judgement:
    patterns = results.patterns
    if not patterns.regexes and not patterns.unused:
        return not_applicable("The config has no patterns.")
    if not patterns.unused:
        return passed("Every pattern matches at least one feature.")
    noun = "patterns" if len(patterns.unused) > 1 else "pattern"
    return warn(
        f"No feature matches the {noun} {listing(repr(name) for name in patterns.unused)}.",
        [Case(name=name, message=f"No feature matches the pattern {name!r}.") for name in patterns.unused],
    )
