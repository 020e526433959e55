"""How often each reason is given."""

from audit.results.absence import Absence
from audit.sections.reasons.giving import give_reasons
from audit.sections.reasons.proxy_marks import inputs_of, players_of
from audit.sections.reasons.result import ReasonsResult
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.segments.proxies import proxies
from audit.sections.segments.result import is_clear
from audit.sections.segments.shared_groups import segment_groups
from audit.sections.subject import ModelSubject


def compute(subject: ModelSubject, results: Results) -> Computed | Absence:
    if not (given := subject.once(give_reasons)):
        return Absence(part="reasons", cause="not_asked", reason="The config has no reasons section.")
    players = {name for count in given.summary.counts for name in count.features}
    players |= players_of(results, (each.factor for reasons in given.by_row.values() for each in reasons))
    found = _clear_proxies(subject, inputs_of(results, players))
    return Computed(ReasonsResult(reasons=given.summary.model_copy(update={"proxies": found})))


def _clear_proxies(subject: ModelSubject, inputs: set[str]) -> dict[str, list[str]]:
    """The segments section tries only the important features, but a minor one can be someone's reason too."""
    config, data = subject.config, subject.test.data
    if not config.protected:
        return {}
    columns = subject.once(segment_groups).columns
    protected, features = (
        {name: columns[name] for name in config.protected},
        [x for x in data.X if x in inputs],
    )
    found: dict[str, list[str]] = {}
    for each in filter(is_clear, proxies(data, protected, features, config.report.min_group, config.seed)):
        found.setdefault(each.feature, []).append(each.protected)
    return found
