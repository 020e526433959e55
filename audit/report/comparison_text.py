"""A comparison of two runs as lines for a terminal, in the order of its page."""

from collections.abc import Iterable, Iterator

from audit.results.numbers import moment, point
from audit.sections.comparison import sentences
from audit.sections.comparison.result import Comparison
from audit.sections.naming import label
from audit.sections.prose import joined
from audit.sections.readable import readable
from audit.sections.results import Results
from audit.sections.wording import cut_off_text


def comparison_lines(results: Results) -> Iterator[str]:
    """`results` are the new run's, with the comparison in them."""
    results = readable(results)
    compared = results.comparison
    assert compared
    yield sentences.outcome_lead(compared)
    yield joined(compared.summary, sentences.ratios_lead(results))
    yield ""
    for side, run, model in zip(("Old", "New"), (compared.old, compared.new), compared.models, strict=True):
        cut_off = f", at a cut-off of {text}" if (text := cut_off_text(model)) else ""
        yield f"{side}: {sentences.run_title(run)}, audited {moment(run.created)}"
        yield f"     {sentences.model_title(model)}{cut_off}"
    if features := sentences.features_note(compared, lambda name: label(results, name)):
        yield features
    checks = [
        f"{sentences.check_word(each)}, {each.code}: {sentences.check_text(each)}" for each in compared.checks
    ]
    yield from _headed("Checks", checks)
    yield from _headed("Measures", _measures(compared))
    if compared.ratios:
        ratios = [
            f"{sentences.ratio_place(results, each)}: {point(each.old, like=each.new)} -> {point(each.new)}"
            for each in compared.ratios
        ]
        yield from _headed(f"Ratios of {sentences.ratio_subject(compared.ratios[0])}s", ratios)
    ranks = [
        f"{label(results, each.feature)}: rank {each.old_rank} -> {each.new_rank}"
        for each in compared.importance
        if each.beyond_noise and each.old_rank != each.new_rank
    ]
    yield from _headed("Importance", ranks)
    yield from _headed("Inputs and settings", _settings(compared))


def _headed(heading: str, lines: Iterable[str]) -> list[str]:
    indented = [f"  {line}" for line in lines]
    return ["", heading, *indented] if indented else []


def _measures(compared: Comparison) -> Iterator[str]:
    for change in sentences.changed_measures(compared):
        old, new = (point(each, change.measure, like=change.new) for each in (change.old, change.new))
        name = sentences.measure_subject(change) + (f" under “{change.scenario}”" if change.scenario else "")
        yield f"{name}: {old} -> {new} ({sentences.measure_reading(change).text.lower()})"


def _settings(compared: Comparison) -> Iterator[str]:
    for entry in compared.inputs:
        yield f"{entry.what}: { {True: 'changed', False: 'the same', None: 'unknown'}[entry.changed] }"
    for setting in sentences.setting_changes(compared):
        yield f"{setting.key}: {setting.old or 'not set'} -> {setting.new or 'not set'}"
