"""The names of things, and the verdict, as every output words them."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from audit.errors import listing
from audit.results.base import Units
from audit.results.checks import Check, Status
from audit.results.explanations import Example
from audit.results.measures import MEASURES
from audit.results.numbers import counted, day, value
from audit.results.run import Results
from audit.results.segments import Segment

UNITS: dict[Units, str] = {
    "value": "the target's units",
    "probability": "probability",
    "log_odds": "log-odds",
    "log": "log units",
    "margin": "margin units",
}
STATUSES: dict[Status, str] = {
    "fail": "Failed",
    "inconclusive": "Inconclusive",
    "warn": "Warning",
    "waived": "Waived",
    "pass": "Passed",
    "not_applicable": "Not applicable",
}
RUN_STATUSES = {"pass": "No check failed", "fail": "Failed"}
SOURCES = {"train": "training", "test": "audited"}
SAMPLES = {
    "in_sample": "the model's own training rows",
    "holdout": "held out from training, as the owner states",
    "out_of_time": "from a later period than training, as the owner states",
    None: "not stated to be held out from training",
}
SHAP_KINDS = {
    "path_dependent": "exact, and follow the trees' own paths and training counts",
    "interventional": "exact, and interventional",
    "linear": "exact, in the closed form for a linear model",
    "library": "those that the model's own library computes",
    "enumerated": "exact, from the model's predictions for every subset of features",
    "estimated": "estimates, from the model's predictions for a seeded sample of feature orders",
}
_WHY = {
    "named": "named in the config",
    "highest": "among the highest scores",
    "lowest": "among the lowest scores",
    "error": "among the largest errors",
}
_SCORERS = {
    "neg_brier_score": "brier",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
}


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def labeller(labels: Mapping[str, str]) -> dict[str, str]:
    """Readable names, each with its column where two columns share one."""
    uses = Counter(labels.values())
    return {name: f"{text} ({name})" if uses[text] > 1 else text for name, text in labels.items()}


def measure_name(key: str) -> str:
    return MEASURES[key].name if key in MEASURES else key.replace("_", " ")


def metric_change(scorer: str | None) -> str:
    """What a shuffle does to the metric: 'fall in AUC', 'rise in log loss'."""
    scorer = scorer or "the metric"
    name = measure_name(_SCORERS.get(scorer, scorer.removeprefix("neg_")))
    return f"{'rise' if scorer.startswith('neg_') else 'fall'} in {name}"


def score_name(results: Results, label: str | None = None) -> str:
    """What the model's prediction is."""
    model = results.model
    if model.task == "regression":
        target = results.data.target
        name = f"predicted {results.data.labels.get(target, target)}" if target else "prediction"
        return f"{name} per unit of exposure" if results.data.exposure else name
    label = label or model.positive_class
    noun = "probability of" if model.probabilistic else "score for"
    return f"{noun} class {label}" if label is not None else f"{noun} the predicted class"


def ordered_checks(results: Results) -> list[Check]:
    """Failures first, then by how much attention each needs."""
    order = list(STATUSES)
    return sorted(results.checks, key=lambda check: (not check.fails_run, order.index(check.status)))


def attention(results: Results) -> list[Check]:
    quiet = ("pass", "not_applicable")
    return [check for check in ordered_checks(results) if check.fails_run or check.status not in quiet]


def status_word(check: Check) -> str:
    """An undecided gate can fail the run, and then says both."""
    word = STATUSES[check.status]
    return f"Failed: {word.lower()}" if check.fails_run and check.status != "fail" else word


def waiver_note(check: Check) -> str:
    if not (waiver := check.waiver):
        return ""
    state = f"A waiver by {waiver.owner} expired on" if waiver.expired else f"Waived by {waiver.owner} until"
    return f"{state} {day(waiver.expires)}: {waiver.reason.rstrip('.')}."


class Tally(NamedTuple):
    failed: int
    warnings: int
    waived: int
    passed: int
    not_applicable: int


def tally(results: Results) -> Tally:
    rest = [check.status for check in results.checks if not check.fails_run]
    quiet = [rest.count(status) for status in ("waived", "pass", "not_applicable")]
    return Tally(len(results.checks) - len(rest), len(rest) - sum(quiet), *quiet)


def verdict(results: Results) -> str:
    counts = tally(results)
    text = f"{counted(counts.failed, 'check')} failed." if counts.failed else "No check failed."
    if results.status == "fail" and not counts.failed:
        text = "The run failed."
    if counts.warnings:
        need = "finding needs" if counts.warnings == 1 else "findings need"
        text += f" {counts.warnings} {need} attention."
    if counts.waived:
        text += f" {counts.waived} {'is' if counts.waived == 1 else 'are'} waived."
    return text


def tally_sentence(counts: Tally) -> str:
    words = ("failed", "warned", "waived", "passed", "didn't apply")
    parts = [f"{n} {word}" for n, word in zip(counts, words, strict=True) if n]
    parts = [
        part.replace(" waived", " was waived" if counts.waived == 1 else " were waived") for part in parts
    ]
    return f"Of {counted(sum(counts), 'check')}, {listing(parts)}." if parts else ""


def decision_facts(results: Results) -> list[tuple[str, str]]:
    """The positive class, the cut-off and the adverse direction in force."""
    model, facts = results.model, []
    if model.task == "binary":
        facts.append(("Positive class", str(model.positive_class)))
    if model.task == "multiclass":
        facts.append(("Classes", listing(model.classes)))
    if model.threshold is not None:
        facts.append(("Cut-off", f"{value(model.threshold, 10)}; a score at or above it is positive"))
    else:
        facts.append(("Cut-off", "None" if model.task == "regression" else "None set; the model decides"))
    adverse = f"A {model.adverse} score counts against a person" if model.adverse else "Not stated"
    return [*facts, ("Adverse direction", adverse)]


def why_chosen(example: Example) -> str:
    return listing(_WHY[why] for why in example.why)


def segment_name(results: Results, segment: Segment) -> str:
    labels = labeller(results.data.labels)
    plain = segment.name == " × ".join(segment.columns)
    return " × ".join(labels.get(column, column) for column in segment.columns) if plain else segment.name
