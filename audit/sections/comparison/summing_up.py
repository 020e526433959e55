"""What a comparison comes to, in the order that a reader asks: verdict, findings, measures, and then causes."""

from audit.errors import listing
from audit.results.measures import MEASURES
from audit.results.numbers import counted, fixed, point, with_interval
from audit.sections.comparison.result import (
    CheckChange,
    Comparison,
    InputChange,
    MeasureChange,
    RatioChange,
)
from audit.sections.naming import group_label, segment_label
from audit.sections.prose import is_or_are, joined
from audit.sections.results import Results

_READINGS = {
    "noise": ", which is within sampling noise",
    "unclear": ", which can't be told from sampling noise",
    "better": ", better by more than sampling noise",
    "worse": ", worse by more than sampling noise",
}
_VERDICTS = {
    ("pass", "pass"): "No check fails in either run.",
    ("pass", "fail"): "The new run fails, and the old one didn't.",
    ("fail", "pass"): "The old run failed, and the new one doesn't.",
    ("fail", "fail"): "Both runs fail.",
}
_CHECK_WORDS = {"new": "New", "changed": "Changed", "remains": "Remains"}
_RESOLVED, _UNJUDGED = "Resolved", "Not judged now"


def check_word(check: CheckChange) -> str:
    """Only a check that passes is resolved. One that is no longer made may have its cause still."""
    return _CHECK_WORDS.get(check.change) or (_RESOLVED if check.new == "pass" else _UNJUDGED)


def outcome_lead(compared: Comparison) -> str:
    words = [check_word(check) for check in compared.checks]
    states = {
        "New": "{be} new",
        _RESOLVED: "{be} resolved",
        "Changed": "{have} changed",
        "Remains": "{be} as before",
        _UNJUDGED: "{be} no longer judged",
    }
    parts = [
        f"{count} " + state.format(be=is_or_are(count), have="has" if count == 1 else "have")
        for word, state in states.items()
        if (count := words.count(word))
    ]
    findings = f"Of {counted(len(words), 'check')} needing attention in either run, {listing(parts)}."
    verdict = _VERDICTS[compared.old.status, compared.new.status]
    return joined(verdict, findings if words else "Neither has a finding.")


def summary(
    inputs: list[InputChange],
    headline: MeasureChange | None,
    approval: MeasureChange | None,
    why_not: str | None,
) -> str:
    causes = [
        wording.format(names)
        for changed, wording in ((True, "The {} changed."), (None, "Whether the {} changed isn't recorded."))
        if (names := listing(each.what.lower() for each in inputs if each.changed is changed))
    ]
    return joined(
        _measured(headline) if headline else "",
        _approved(approval) if approval else "",
        why_not,
        *(causes or ["The model, data and config are unchanged."]),
    )


def _measured(change: MeasureChange) -> str:
    key = change.measure
    if change.verdict == "same":
        return f"The {MEASURES[key].name} is still {point(change.new, key)}."
    return (
        f"The {MEASURES[key].name} went from {point(change.old, key)} to {point(change.new, key)}, a change of "
        f"{with_interval(change.change, key, signed=True)}{_READINGS.get(change.verdict, '')}."
    )


def _approved(change: MeasureChange) -> str:
    old, new = (point(each, change.measure, like=change.new) for each in (change.old, change.new))
    return f"The approval rate {f'is still {new}' if old == new else f'went from {old} to {new}'}."


def ratio_place(results: Results, change: RatioChange) -> str:
    """'Sex: Male against Female'."""
    sides = [group_label(results, change.segment, name) for name in (change.group, change.reference)]
    bare = sides == [change.group, change.reference]
    return f"{segment_label(results, change.segment)}: " * bare + " against ".join(sides)


def ratio_subject(change: RatioChange) -> str:
    return "approval rate" if change.measure == "favourable_ratio" else "error"


def ratios_lead(results: Results) -> str:
    """The group that is most surely worse off in the new run. By the ratio alone, it would often be the smallest."""
    changes = results.comparison.ratios if results.comparison else []
    shortfalls = [(_shortfall(change), change) for change in changes]
    shortfall, found = max(shortfalls, key=lambda pair: pair[0], default=(0, None))
    if not found or shortfall <= 0:
        return ""
    old, new = (fixed(each.value, 2) for each in (found.old, found.new))
    return (
        f"Among the groups compared, the clearest gap in {ratio_subject(found)}s is now a ratio of {new} "
        f"({ratio_place(results, found)}), {'as it was before' if old == new else f'where it was {old}'}."
    )


def _shortfall(change: RatioChange) -> float:
    """How far the new ratio's whole interval lies on the worse side of 1."""
    low, high = change.new.low, change.new.high
    if low is None or high is None:
        return 0
    return 1 - high if change.measure == "favourable_ratio" else low - 1
