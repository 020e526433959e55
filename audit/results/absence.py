"""Why a section, or a part of one, isn't in a run."""

from typing import Literal

from audit.results.base import Record

Cause = Literal[
    "skipped",  # the config lists the section under `skip`
    "not_asked",  # the config lacks the key that asks for it
    "no_model",
    "no_labels",
    "no_training_rows",
    "no_dates",
    "not_applicable",  # it has no meaning for this model or these rows
    "withheld",  # it would give individuals away
    "unrecorded",  # the run stored only the sentence
]


class Absence(Record):
    part: str  # a section's name, a part of one such as "importance.train", or a check's code
    cause: Cause
    reason: str  # a sentence for the report
