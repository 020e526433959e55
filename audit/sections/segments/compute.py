"""Each segment's groups, and how the model may come to know a protected column."""

from audit.results.absence import Absence
from audit.sections.importance.leading import important_features
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.segments import proxies
from audit.sections.segments.by_group import segments
from audit.sections.segments.group_measures import Measurer
from audit.sections.segments.grouping import segment_specs
from audit.sections.segments.protected_inputs import protected_inputs
from audit.sections.segments.result import SegmentsResult
from audit.sections.segments.shared_groups import segment_groups
from audit.sections.subject import ModelSubject, Subject

_NO_FAVOURABLE_RATES = {
    "binary": "Favourable rates need model.adverse.",
    "regression": "Favourable rates need model.adverse and model.threshold.",
    "multiclass": "A multiclass decision has no adverse end, so there are no favourable rates.",
}


def compute(subject: Subject, results: Results) -> Computed | Absence:
    config, test = subject.config, subject.test
    if test.data.segments is None or not segment_specs(config):
        reason = "The config names no segments or protected columns."
        return Absence(part="segments", cause="not_asked", reason=reason)
    pooling = subject.once(segment_groups)
    inputs, stand_ins = [], []
    if protected := {name: pooling.columns[name] for name in config.protected}:
        # Without the model or its importances, every feature is taken to be used and to matter.
        model = subject.model if isinstance(subject, ModelSubject) else None
        features = list(test.data.X) if results.absence("importance") else important_features(results)
        inputs = protected_inputs(test.data, config.protected, results.importance, model)
        stand_ins = proxies.proxies(test.data, protected, features, config.report.min_group, config.seed)
        subject.note_cap("Proxies", len(test.data), proxies.MAX_ROWS)
    groups = segments(Measurer(test), pooling, config)
    found = SegmentsResult(segments=groups, proxies=stand_ins, protected_inputs=inputs)
    if test.adverse is not None:
        return Computed(found)
    reason = _NO_FAVOURABLE_RATES[test.policy.task if test.policy.decides else "regression"]
    return Computed(found, [Absence(part="segments.favourable", cause="not_applicable", reason=reason)])
