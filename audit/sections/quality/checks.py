"""Findings about codes, blanks and outliers."""

import json
import re
from collections import Counter

from audit.errors import listing
from audit.results.checks import SEVERITIES, Case
from audit.results.numbers import counted, percent, value
from audit.sections.importance.leaks import leaking_blanks
from audit.sections.judgement import Judgement, follows_from, not_applicable, passed, warn
from audit.sections.naming import label, level_name
from audit.sections.performance.checks import NO_LABELS
from audit.sections.prose import MOST_NAMED, joined
from audit.sections.quality import judging
from audit.sections.quality.result import FAR, Blanks, Outliers, SpecialCode
from audit.sections.quality.wording import code_text, compared, outcomes, probe_cap_text
from audit.sections.results import Results

_NO_NUMBERS = "No feature that the model reads is a number."
_SEARCHED_ROWS = 100  # with fewer, even a common code may not be repeated enough
_JUDGED_ROWS = 30  # with a blank, for a pass to mean anything


def _summary(cases: list[Case], others: list[str], kind: str) -> str:
    """The first case in full, and the names of the rest."""
    return cases[0].message + (f" {kind} {listing(others, MOST_NAMED)}." if others else "")


def special_codes(results: Results) -> Judgement:
    quality = results.quality
    assert quality
    matter = judging.features_that_matter(results)
    rated = [
        (code, severity)
        for code in quality.codes
        if (severity := judging.code_severity(results, code, code.feature in matter))
    ]
    if not rated:
        return _no_code_matters(results)
    rated.sort(key=lambda pair: (SEVERITIES.index(pair[1]), -pair[0].rows))
    cases = [
        Case(name=_code_name(quality.codes, code), message=_about_code(results, code), severity=severity)
        for code, severity in rated
    ]
    codes = [code for code, _ in rated]
    message = _summary(cases, _by_code(results, codes[1:]), "Other likely codes:")
    if quality.only_codes:
        empty = f"In {counted(quality.only_codes, 'row')}, every numeric feature is a code or blank."
        cases.append(Case(name="rows made only of codes", message=empty, severity="medium"))
        message += f" {empty}"
    return warn(joined(message, probe_cap_text(results, "codes")), cases, next_step=_declaring(codes))


def _no_code_matters(results: Results) -> Judgement:
    quality, profile = results.quality, results.evidence.test
    assert quality and profile
    if not quality.searched:
        return not_applicable(_NO_NUMBERS)
    if idle := [code for code in quality.codes if not code.declared]:
        named = listing(_by_code(results, idle), MOST_NAMED)
        return passed(
            joined(
                f"What may be codes ({named}) weren't found to matter to the scores or the outcomes.",
                probe_cap_text(results, "codes"),
            )
        )
    if quality.codes:
        return passed("Every special code that was found is declared in data.special.")
    if profile.rows < _SEARCHED_ROWS:
        return not_applicable("There are too few audited rows to tell a code from an amount.")
    return passed("No repeated value was found to stand apart from the rest of its feature, as a code would.")


def _code_name(codes: list[SpecialCode], code: SpecialCode) -> str:
    if code.value is not None:
        return f"{code.feature} = {code.value:.15g}"
    own = [each for each in codes if each.feature == code.feature]
    return f"{code.feature} = masked code {1 + [each is code for each in own].index(True)}"


def _by_code(results: Results, codes: list[SpecialCode]) -> list[str]:
    """'−9 in 22 features', so that one code across many features is named once."""
    uses, feature = Counter(map(code_text, codes)), {code_text(code): code.feature for code in codes}
    return [
        f"{text} in {counted(count, 'feature') if count > 1 else label(results, feature[text])}"
        for text, count in uses.items()
    ]


def _about_code(results: Results, code: SpecialCode) -> str:
    assert results.quality
    facts = ["seems to be a code"]
    if judging.is_amount(code):
        facts.append("the model takes it as an amount")
    if code.new:
        facts.append("no training row has it")
    if judging.is_mispredicted(results, code.contrast, len(results.quality.codes)):
        facts.append("the scores are wrong for its rows")
    said = ", and ".join(filter(None, [", ".join(facts[:-1]), facts[-1]]))
    name = level_name(results.data.values, code.feature, code.value)
    return (
        f"In {label(results, code.feature)}, {code_text(code)}{f' ({name})' if name else ''} {said}. It is in "
        f"{counted(code.rows, 'row')} ({percent(code.share)}){compared(results, code.contrast)}."
    )


def _declaring(codes: list[SpecialCode]) -> str:
    """The next step, with a line that can be pasted into the config."""
    values: dict[str, list[str]] = {}
    for code in codes:
        values.setdefault(code.feature, []).append("CODE" if code.value is None else f"{code.value:.15g}")
    entries = [
        f"{_as_key(name)}: {{{', '.join(f'{code}: MEANING' for code in values[name])}}}"
        for name in list(values)[:MOST_NAMED]
    ]
    rest = ", and likewise for the other features" if len(values) > MOST_NAMED else ""
    return (
        "Find out what each code means, and give it a flag or a bin of its own if the model takes it as an "
        f"amount. Then declare it under data, as special: {{{', '.join(entries)}}}{rest}."
    )


def _as_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z][\w.-]*", name) else json.dumps(name, ensure_ascii=False)


def missingness(results: Results) -> Judgement:
    quality, profile = results.quality, results.evidence.test
    assert quality and profile
    leaned_on, leaking = judging.blanks_leaned_on(results), leaking_blanks(results)
    cap = probe_cap_text(results, "blanks")
    if found := [each for each in leaned_on if each.feature not in leaking]:
        found.sort(key=lambda each: SEVERITIES.index(judging.blank_severity(each)))
        cases = [
            Case(
                name=each.feature, message=_about_blanks(results, each), severity=judging.blank_severity(each)
            )
            for each in found
        ]
        others = [label(results, each.feature) for each in found[1:]]
        return warn(joined(_summary(cases, others, "Other such blanks are in"), cap), cases)
    if leaned_on:
        names = listing((label(results, each.feature) for each in leaned_on), MOST_NAMED)
        return follows_from("importance.dominant", f"Being blank in {names} predicts the outcome strongly")
    informative = judging.informative_blanks(results)
    if ignored := [each for each in informative if each.lean is not None]:
        return passed(
            joined(
                f"Being blank in {label(results, ignored[0].feature)} predicts the outcome, but the scores hardly "
                f"follow it: {outcomes(results, ignored[0].contrast)}.",
                cap,
            )
        )
    if informative:
        name = label(results, informative[0].feature)
        return not_applicable(
            f"Being blank in {name} predicts the outcome, but its effect on the scores wasn't tested. {cap}"
        )
    if not any(each.missing for each in profile.features if each.feature not in results.model.dropped):
        return passed("No feature that the model reads has blanks.")
    if not profile.labelled:
        return not_applicable(NO_LABELS)
    if not any(
        each.rows >= _JUDGED_ROWS and each.contrast and each.contrast.outcome for each in quality.blanks
    ):
        return not_applicable("Too few rows can be compared to tell whether a blank predicts the outcome.")
    return passed("No feature's blanks were found to predict the outcome strongly and beyond sampling noise.")


def _about_blanks(results: Results, found: Blanks) -> str:
    assert found.contrast
    leans = "the scores follow it" if results.model.absent else "the model leans on it"
    adverse = found.contrast.adverse
    decisions = "" if adverse is None else f" and {percent(adverse, 0)} of adverse decisions"
    return (
        f"Being blank in {label(results, found.feature)} predicts the outcome, and {leans}: "
        f"{outcomes(results, found.contrast)}. The blank is in {percent(found.share)} of rows{decisions}."
    )


def outliers(results: Results) -> Judgement:
    quality = results.quality
    assert quality
    matter, cap = judging.features_that_matter(results), probe_cap_text(results, "outliers")
    rated = [
        (each, rating)
        for each in quality.outliers
        if (rating := judging.outlier_severity(results, each, each.feature in matter))
    ]
    rated.sort(key=lambda pair: (SEVERITIES.index(pair[1]), -pair[0].rows))
    if rated:
        cases = [
            Case(name=each.feature, message=_about_outliers(results, each), severity=severity)
            for each, severity in rated
        ]
        others = [label(results, each.feature) for each, _ in rated[1:]]
        return warn(joined(_summary(cases, others, "There are also outliers in"), cap), cases)
    if quality.outliers:
        names = listing((label(results, each.feature) for each in quality.outliers), MOST_NAMED)
        return passed(joined(f"The only outliers found are in features that matter little: {names}.", cap))
    if not quality.sized:
        reason = "There are too few values to tell outliers." if quality.searched else _NO_NUMBERS
        return not_applicable(reason)
    return passed(
        "No value was found to be orders of magnitude beyond what the rest of its feature leads up to."
    )


def _about_outliers(results: Results, found: Outliers) -> str:
    furthest = f" (the furthest, {value(found.times)} times or more)" if (found.times or 0) > FAR else ""
    effect = ""
    if found.extrapolated:
        effect = " The model takes such values at their full size, which moves the scores materially."
    return (
        f"{label(results, found.feature)} is over {FAR} times as large as {found.percentile}% of its "
        f"non-zero values in {counted(found.rows, 'row')}{furthest}{compared(results, found.contrast)}.{effect}"
    )
