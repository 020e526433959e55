"""The groups that the segments section shows, for sections whose figures by group need no labels."""

import numpy as np

from audit.data.scored import weights
from audit.sections.privacy.groups import Pooling
from audit.sections.segments.grouping import Grouping, group_columns
from audit.sections.subject import Subject


def label_free_groups(subject: Subject) -> tuple[dict[str, Grouping], Pooling]:
    """Each column's own groups, and their pooling. Call it through `subject.once`, if the run has segments."""
    data, config = subject.test.data, subject.config
    assert data.segments is not None
    columns = group_columns(data.segments, config)
    return columns, Pooling(columns, config, counted=weights(data) > 0, labelled=np.zeros(len(data), bool))
