"""Groups of features, by regular expressions on their names."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from audit.config.typed import regex_text
from audit.errors import InputError, listing
from audit.models.model import Model
from audit.results.inputs import Patterns


def match_patterns(
    regexes: Mapping[str, str | re.Pattern[str]], features: Iterable[str], unmatched: str = "error"
) -> Patterns:
    """Each feature belongs to exactly one group. One message lists every feature that doesn't."""
    if not regexes:
        return Patterns()
    compiled = {name: _compile(regex) for name, regex in regexes.items()}
    matches = {
        feature: [name for name, regex in compiled.items() if regex.search(feature)] for feature in features
    }
    members = {name: [feature for feature, found in matches.items() if name in found] for name in compiled}
    alone = [feature for feature, found in matches.items() if not found]
    faults = [
        f"'{feature}' matches {listing(map(repr, found))}: narrow them so that only one does."
        for feature, found in matches.items()
        if len(found) > 1
    ]
    if alone and unmatched != "keep":
        names = listing((f"'{feature}'" for feature in alone), most=len(alone))
        faults.insert(0, f"No pattern matches {names}: add patterns, or set 'unmatched: keep'.")
    else:
        faults += [
            f"'{feature}' stands alone, and a pattern has the same name: rename the pattern."
            for feature in alone
            if members.get(feature)
        ]
    if faults:
        raise InputError(" ".join(["Each feature must match exactly one pattern.", *faults]))
    return Patterns(
        regexes={name: regex_text(regex) for name, regex in compiled.items()},
        members={name: found for name, found in members.items() if found} | {name: [name] for name in alone},
        unused=[name for name, found in members.items() if not found],
    )


def with_derived(patterns: Patterns, model: Model) -> Patterns:
    """The features' patterns, with the model's derived features in them too.

    Each joins the one pattern that matches its name, or else the one that holds all its inputs, or stands alone.
    """
    if not patterns.regexes:
        return patterns
    members = {name: list(found) for name, found in patterns.members.items()}
    pattern_of = {feature: name for name, found in members.items() for feature in found}
    for name, inputs in model.derived:
        matching = [key for key, regex in patterns.regexes.items() if re.search(regex, name)]
        holding = list({pattern_of[model.features[at].name] for at in inputs})
        home = next((found[0] for found in (matching, holding) if len(found) == 1), name)
        members.setdefault(home, []).append(name)
    unused = [name for name in patterns.unused if name not in members]
    return Patterns(regexes=patterns.regexes, members=members, unused=unused)


def _compile(regex: str | re.Pattern[str]) -> re.Pattern[str]:
    try:
        return re.compile(regex)
    except re.error as error:
        raise InputError(f"'{regex}' is not a regular expression: {error}.") from None


def propose_patterns(features: Sequence[str]) -> dict[str, str]:
    """Families that differ only by a final number, then those that share a first word. None overlap."""
    proposed: dict[str, str] = {}
    grouped: set[str] = set()
    for shape, ending in [(r"(.*\D)\d+$", r"\d+$"), (r"([^\W_]{2,}[_. :-])", "")]:
        stems = Counter(found[1] for name in features if (found := re.match(shape, name)))
        for stem, count in stems.items():
            name, regex = stem.strip("_. :-"), "^" + re.escape(stem).replace("\\ ", " ") + ending
            if count > 1 and name and name not in features and name not in proposed:
                members = set(filter(re.compile(regex).search, features))
                if len(members) < len(features) and not members & grouped:
                    proposed[name] = regex
                    grouped |= members
    return proposed
