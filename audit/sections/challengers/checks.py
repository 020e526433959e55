"""The finding that another model does clearly better on the same rows."""

from scipy import special

from audit.results.checks import Case, Severity
from audit.sections.challengers.result import Contest
from audit.sections.challengers.wording import IN_SAMPLE, beside_the_model, is_misread
from audit.sections.judgement import Judgement, follows_from, not_applicable, passed, warn
from audit.sections.performance.checks import overfit, ranks_backwards
from audit.sections.prose import first_few
from audit.sections.results import Results
from audit.stats.holm import holm
from audit.stats.intervals import UNKNOWN, errors_above

MATERIAL = 0.02  # in AUC or Gini
_MATERIAL_SAVING = 0.05  # of a quantile model's loss
_LARGE = 2.5  # times the material gap
SIGNIFICANT = 0.01

_AFTER_A_BENCHMARK = (
    "Find what the benchmark uses and the model misses. Then improve the model, or record why its form is worth "
    "the gap."
)


def better(results: Results) -> Judgement:
    contests = [each for each in results.challengers if each.lead and each.lead.low is not None]
    if results.challenger_rows and results.challenger_rows.in_sample:
        return not_applicable(IN_SAMPLE)
    if results.model.predicts != "mean" and results.model.quantile is None:
        return not_applicable("These scores aren't set against outcomes, so neither can be called better.")
    if not contests:
        few = "too few" if (rows := results.evidence.test) and rows.labelled else "no"
        return not_applicable(f"There are {few} labelled rows to tell which is better.")
    contests.sort(key=_size, reverse=True)
    p_values = holm([special.ndtr(-errors_above(each.lead or UNKNOWN)) for each in contests])
    ahead = [each for each, p in zip(contests, p_values, strict=True) if p < SIGNIFICANT and _size(each) >= 1]
    return _raised(results, ahead) if ahead else _not_raised(contests)


def _size(contest: Contest, end: str = "value") -> float:
    """The lead, or an end of its interval, as a multiple of the smallest that matters."""
    material = MATERIAL
    if contest.by == "pinball_loss":
        material = _MATERIAL_SAVING * (contest.model[contest.by].value or 1.0)
    return float(getattr(contest.lead, end) / material)


def _severity(contest: Contest) -> Severity:
    """A named challenger is a real alternative. A small gap to a benchmark may be the price of a simple model."""
    return "low" if contest.kind == "benchmark" and _size(contest) < _LARGE else "medium"


def _raised(results: Results, ahead: list[Contest]) -> Judgement:
    cases = [
        Case(
            name=each.name,
            message=f"{beside_the_model(each, 'does clearly better')}.",
            severity=_severity(each),
        )
        for each in ahead
    ]
    seen, benchmarks_only = cases[0].message, all(each.kind == "benchmark" for each in ahead)
    if ranks_backwards(results).status == "fail":
        return follows_from("performance.skill", seen[:-1])
    fitted_too_closely = overfit(results)
    if benchmarks_only and fitted_too_closely.status == "warn" and fitted_too_closely.severity != "low":
        return follows_from("performance.overfit", seen[:-1])
    others = f" Also ahead: {first_few([each.name for each in ahead[1:]])}." if len(ahead) > 1 else ""
    return warn(seen + others, cases, next_step=_AFTER_A_BENCHMARK if benchmarks_only else None)


def _not_raised(contests: list[Contest]) -> Judgement:
    if misread := [each for each in contests if is_misread(each)]:
        return not_applicable(
            f"{beside_the_model(misread[0], 'may be misread')}. Check its inputs and its class.",
        )
    if unsure := [each for each in contests if _size(each) >= 1 or _size(each, "high") >= _LARGE]:
        gap = beside_the_model(unsure[0], "may or may not be better")
        return not_applicable(f"{gap}. There are too few rows to tell.")
    lead = "material lead" if contests[0].by == "pinball_loss" else "material lead in ranking"
    if len(contests) == 1:
        return passed(f"{beside_the_model(contests[0], f'shows no {lead}')}.")
    return passed(
        f"Of the {len(contests)} compared, none shows a {lead}. "
        f"{beside_the_model(contests[0], 'is the best of them')}."
    )
