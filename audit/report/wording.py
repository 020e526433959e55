"""The names of things, and the verdict, as every output words them."""

from typing import NamedTuple

from audit.errors import listing
from audit.results.absence import Cause
from audit.results.checks import SEVERITIES, Check, Status
from audit.results.integrity import UNSTEADY
from audit.results.numbers import counted
from audit.sections.data.result import Period
from audit.sections.listed import SECTIONS
from audit.sections.model.scores_alone import reading
from audit.sections.naming import class_definition, class_name
from audit.sections.results import Results
from audit.sections.section import Section
from audit.sections.wording import cut_off_noun, cut_off_text, quantile_name

STATUSES: dict[Status, str] = {
    "fail": "Failed",
    "inconclusive": "Inconclusive",
    "warn": "Warning",
    "waived": "Waived",
    "pass": "Passed",
    "not_applicable": "Not applicable",
}
RUN_STATUSES = {"pass": "No check failed", "fail": "Failed"}
_KINDS = {
    "survival": "A survival model: its score is about the time to an event, and isn't a mean outcome",
    "ranking": "A ranking model: its score puts rows in order, and isn't a mean outcome",
    "anomaly": "An anomaly detector: its score is about how unusual a row is, and isn't a mean outcome",
}


def ordered_checks(results: Results) -> list[Check]:
    """Failures first, then by how much attention each needs."""
    statuses, severities = list(STATUSES), [*SEVERITIES, None]
    return sorted(
        results.checks,
        key=lambda check: (
            not check.fails_run,
            severities.index(check.severity),
            statuses.index(check.status),
        ),
    )


def attention(results: Results) -> list[Check]:
    return [check for check in ordered_checks(results) if check.needs_attention]


def status_word(check: Check) -> str:
    """An undecided gate can fail the run, and then says both. A warning has its severity."""
    word = STATUSES[check.status]
    if check.status == "warn" and check.severity:
        return f"{word}: {check.severity}"
    return f"Failed: {word.lower()}" if check.fails_run and check.status != "fail" else word


class CheckCounts(NamedTuple):
    failed: int
    warnings: int
    waived: int
    passed: int
    not_applicable: int


def tally(results: Results) -> CheckCounts:
    rest = [check.status for check in results.checks if not check.fails_run]
    quiet = [rest.count(status) for status in ("waived", "pass", "not_applicable")]
    return CheckCounts(len(results.checks) - len(rest), len(rest) - sum(quiet), *quiet)


def verdict(results: Results) -> str:
    counts = tally(results)
    text = f"{counted(counts.failed, 'check')} failed." if counts.failed else "No check failed."
    if results.status == "fail" and not counts.failed:
        text = "The run failed."
    if not any(check.kind == "gate" for check in results.checks):
        text = f"{text} No limits were set." if results.status == "fail" else "No limits were set."
        if results.status == "pass" and not attention(results):
            text += " No finding was raised."
    if counts.warnings:
        doubts = [check for check in attention(results) if not check.fails_run and check.status != "waived"]
        noun = "finding" if all(check.kind == "finding" for check in doubts) else "check"
        text += f" {counted(counts.warnings, noun)} {'needs' if counts.warnings == 1 else 'need'} attention."
    if counts.waived:
        text += f" {counts.waived} {'is' if counts.waived == 1 else 'are'} waived."
    return text


def tally_sentence(counts: CheckCounts, of: int = 0) -> str:
    # Warnings include inconclusive checks, so they can't all be said to have warned.
    doubtful = "needs attention" if counts.warnings == 1 else "need attention"
    waived = "was waived" if counts.waived == 1 else "were waived"
    words = ("failed", doubtful, waived, "passed", "didn't apply")
    parts = [f"{n} {word}" for n, word in zip(counts, words, strict=True) if n]
    return f"Of {counted(of or sum(counts), 'check')}, {listing(parts)}." if parts else ""


def rest_of_tally(counts: CheckCounts) -> str:
    """What the verdict leaves unsaid."""
    return tally_sentence(counts._replace(failed=0, warnings=0, waived=0), of=sum(counts))


def decision_facts(results: Results) -> list[tuple[str, str]]:
    """The positive class, the cut-off and the adverse direction in force."""
    model, noun, facts = results.model, cut_off_noun(results.model), []
    if model.task == "binary":
        facts.append(("Positive class", class_definition(results, model.positive_class)))
    if model.task == "multiclass":
        facts.append(("Classes", listing(class_name(results, each) for each in model.classes)))
    if cut_off := cut_off_text(model):
        meaning = "counts as high" if model.task == "regression" else "is positive"
        facts.append(("Cut-off", f"{cut_off}; a {noun} {model.positive_side} it {meaning}"))
    elif model.task == "regression":
        facts.append(("Cut-off", "None"))
    else:
        facts.append(
            ("Cut-off", f"None set; {'no decision is examined' if model.absent else 'the model decides'}")
        )
    adverse = f"A {model.adverse_score} {noun} counts against a person" if model.adverse else "Not stated"
    return [*facts, ("Adverse direction", adverse)]


def left_out(results: Results, *causes: Cause) -> list[Section]:
    """The sections that are absent for one of these causes."""
    parts = {absence.part for absence in results.absences if absence.cause in causes}
    return [section for section in SECTIONS if section.name in parts]


def summary_facts(results: Results, brief: bool = False) -> list[tuple[str, str]]:
    """What page one says of the model and the report in every output.

    `brief` leaves out the decision rule and the number of rows shown, for a page that gives them elsewhere.
    """
    model, facts = results.model, []
    if model.predicts == "quantile":
        facts.append(
            ("Kind", f"A quantile model: it predicts the outcome's {quantile_name(model)}, not its mean")
        )
    elif model.predicts != "mean":
        facts.append(("Kind", _KINDS[model.predicts]))
    if model.absent:
        facts.append(("Scores", f"Read as {reading(results)}"))
    if model.unsteady:
        facts.append(("Unsteady", UNSTEADY[model.unsteady].rstrip(".")))
    if not brief:
        facts += [*decision_facts(results), ("Individual rows", individual_rows(results))]
    headings: dict[Cause, str] = {
        "no_model": "Not examined without the model",
        "skipped": "Skipped by the config",
    }
    for cause, heading in headings.items():
        if sections := left_out(results, cause):
            facts.append((heading, "; ".join(section.title for section in sections)))
    return facts


def period(dates: Period) -> str:
    others = {"earlier or later": dates.outside, "undated": dates.undated}
    rest = listing(f"{counted(rows, 'row')} {how}" for how, rows in others.items() if rows)
    span = dates.first if dates.first == dates.last else f"{dates.first} to {dates.last}"
    return span + (f", with {rest}" if rest else "")


def individual_rows(results: Results) -> str:
    """How many rows the report shows one by one, those of the baseline's examples included."""
    names = {example.name for example in results.examples}
    revisited = {each.name for each in results.comparison.examples} - names if results.comparison else set()
    text = f"{counted(len(results.examples) + len(revisited))} shown" if names or revisited else "None shown"
    if revisited:
        text += f", including {len(revisited):,} of the baseline's examples"
    if any(curve.ice and curve.ice_rows == 1 for curve in results.dependence):
        text += ", besides the dependence curves of unnamed rows"
    return text
