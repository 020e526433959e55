"""The run against the config's baseline."""

from audit.sections.comparison.compare import compare
from audit.sections.comparison.result import ComparisonResult
from audit.sections.examples.compute import shown_examples
from audit.sections.privacy.stored import safe_baseline
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.subject import ModelSubject, Subject


def compute(subject: Subject, results: Results) -> Computed:
    assert subject.baseline
    revisited = subject.once(shown_examples, results).revisited if isinstance(subject, ModelSubject) else []
    baseline = safe_baseline(subject.baseline, results, subject.config)
    return Computed(ComparisonResult(comparison=compare(baseline, results, revisited)))
