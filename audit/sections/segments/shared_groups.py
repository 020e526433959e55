"""The groups that the segments section shows, for every section that has figures by group.

Call these through `subject.once`, and only if the run has segments.
"""

from dataclasses import replace

from audit.sections.privacy.groups import Pooling
from audit.sections.subject import Subject


def segment_groups(subject: Subject) -> Pooling:
    return Pooling.of(subject.test.data, subject.config)


def label_free_groups(subject: Subject) -> Pooling:
    """For figures that need no labels, so that no group is withheld for having too few."""
    return Pooling.of(replace(subject.test.data, y=None), subject.config)
