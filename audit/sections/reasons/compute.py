"""How often each reason is given."""

from audit.results.absence import Absence
from audit.sections.reasons.giving import give_reasons
from audit.sections.reasons.result import ReasonsResult
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.subject import ModelSubject


def compute(subject: ModelSubject, results: Results) -> Computed | Absence:
    if given := subject.once(give_reasons):
        return Computed(ReasonsResult(reasons=given.summary))
    return Absence(part="reasons", cause="not_asked", reason="The config has no reasons section.")
