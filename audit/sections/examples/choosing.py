"""Which rows get a page each."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from audit.arrays import Floats, Ints
from audit.data.ids import find_rows
from audit.data.scored import errors
from audit.errors import InputError
from audit.results.absence import Absence
from audit.sections.privacy.stored import shown_id_columns
from audit.sections.subject import ModelSubject

Why = Literal["named", "highest", "lowest", "error"]


class ExampleRows(NamedTuple):
    """Positions in the audited rows, each with every reason why it was chosen."""

    chosen: dict[int, list[Why]]
    revisited: dict[int, list[Why]]  # the baseline's examples

    @property
    def all(self) -> Ints:
        return np.array([*self.chosen, *self.revisited], np.int64)


def example_rows(subject: ModelSubject) -> ExampleRows:
    if "examples" in subject.config.skip:
        return ExampleRows({}, {})
    return ExampleRows(_choose(subject), {} if "comparison" in subject.config.skip else _revisit(subject))


def why_no_errors(subject: ModelSubject) -> Absence | None:
    """Why no example is chosen for its error, though the config asks for some."""
    config = subject.config
    if not config.examples.errors:
        return None
    if config.data.target in config.report.redact:
        reason = "No example is chosen for its error, as that would give away its redacted outcome."
        return Absence(part="examples.errors", cause="withheld", reason=reason)
    unjudged = subject.test.policy.why_unjudged
    return Absence(part="examples.errors", cause="not_applicable", reason=unjudged) if unjudged else None


def _choose(subject: ModelSubject) -> dict[int, list[Why]]:
    """Ties go to the earlier row."""
    settings, scores = subject.config.examples, subject.test.order
    if scores.ndim == 2:
        scores = scores.max(axis=1) if subject.explained_class is None else scores[:, subject.explained_class]
    rows: dict[Why, Sequence[int]] = {
        "named": subject.named_rows,
        "highest": _largest(scores, settings.highest),
        "lowest": _largest(-scores, settings.lowest),
        "error": [] if why_no_errors(subject) else _largest(errors(subject.test), settings.errors),
    }
    chosen: dict[int, list[Why]] = {}
    for why, picked in rows.items():
        for row in dict.fromkeys(picked):
            chosen.setdefault(row, []).append(why)
    return chosen


def _revisit(subject: ModelSubject) -> dict[int, list[Why]]:
    """The rows of the baseline's examples, where an ID still means the same row."""
    config, data, baseline = subject.config, subject.test.data, subject.baseline
    columns = shown_id_columns(config)
    if baseline is None or baseline.data.id_columns != columns:
        return {}
    masked = set(columns) & {*config.report.redact, *baseline.presentation.redacted}
    same_file = data.source.sha256 and data.source.sha256 == baseline.data.test.sha256
    if masked or not (columns or same_file):
        return {}
    rows: dict[int, list[Why]] = {}
    for example in baseline.examples:
        with suppress(InputError):
            rows[find_rows(data.ids[columns], [example.id])[0]] = ["named"]
    return rows


def _largest(values: Floats, count: int) -> list[int]:
    if not count:
        return []
    order = np.argsort(-values, kind="stable")[:count]
    return [int(row) for row in order if not np.isnan(values[row])]
