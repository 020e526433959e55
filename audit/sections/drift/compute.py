"""The shift of the score and of each feature, from the training rows to the audited rows."""

import numpy as np
import pandas as pd

from audit.data.scored import Scored
from audit.results.absence import Absence
from audit.sections.column_summaries import drift_sizes, summarise_columns
from audit.sections.data.tallies import Tally, tally
from audit.sections.drift.checks import IN_SAMPLE_NOTE, score_shift_is_doubtful
from audit.sections.drift.result import Drift, DriftResult, Shift
from audit.sections.drift.shifts import shift
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.subject import Subject


def compute(subject: Subject, results: Results) -> Computed:
    name = "predicted class" if subject.test.policy.task == "multiclass" else "score"
    train, test = (_score_tally(subject.side(side)) for side in ("train", "test"))
    shifts = [column.shift for column in subject.once(summarise_columns) if column.shift]
    score = shift(name, train, test, drift_sizes(subject), computed=True)
    found = DriftResult(drift=Drift(score=score, features=sorted(shifts, key=_largest_first)))
    if score_shift_is_doubtful(results.including(found)):
        return Computed(found, [Absence(part="drift.score", cause="not_applicable", reason=IN_SAMPLE_NOTE)])
    return Computed(found)


def _largest_first(found: Shift) -> tuple[bool, float]:
    return found.psi.value is None, -(found.psi.value or 0)


def _score_tally(scored: Scored) -> Tally:
    if scored.policy.task == "multiclass":
        classes = np.array(scored.policy.classes, dtype=object)
        return tally(pd.Series(classes[scored.decided], dtype=object), scored.data.weight)
    return tally(pd.Series(scored.scores), scored.data.weight)
