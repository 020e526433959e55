"""Which rows are explained one by one."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from audit.arrays import Floats, Ints
from audit.data.ids import find_rows
from audit.data.scored import Scored, errors
from audit.errors import InputError
from audit.results.absence import Absence
from audit.sections.examples.result import Why
from audit.sections.privacy.stored import shown_id_columns
from audit.sections.subject import ModelSubject
from audit.stats.ties import reaches, settled

_ALIKE = 0.1  # of the range of the scores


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
    wrong = [] if why_no_errors(subject) else _largest(errors(subject.test), settings.errors)
    policy = subject.test.policy
    close: Why = (
        "close_call" if policy.threshold is None and policy.points_cut_off is None else "near_cut_off"
    )
    rows: dict[Why, Sequence[int]] = {
        "named": subject.named_rows,
        "highest": _largest(scores, settings.highest),
        close: _largest(_closeness(subject.test), settings.near_cut_off),
        "lowest": _largest(-scores, settings.lowest),
        "error": wrong,
    }
    if settings.varied and subject.model.classes:
        # A classifier's largest error is an extreme score too, and its charts would look the same.
        shown = subject.test.scores if subject.test.scores.ndim == 1 else scores
        alike = _ALIKE * np.ptp(shown)
        for end in ("highest", "lowest"):
            rows[end] = [
                row for row in rows[end] if row in wrong or all(abs(shown[wrong] - shown[row]) > alike)
            ]
    chosen: dict[int, list[Why]] = {}
    for why, picked in rows.items():
        for row in dict.fromkeys(picked):
            chosen.setdefault(row, []).append(why)
    return chosen


def _closeness(test: Scored) -> Floats:
    """Numbers that are largest for the narrowest decisions, and NaN for rows that aren't candidates.

    Of two sides, the candidates are on the adverse one, which has reasons, or else on the positive one.
    """
    policy, order = test.policy, test.deciding_order
    if order.ndim == 2:
        second, first = np.sort(test.scores, axis=1)[:, -2:].T
        return np.asarray(second - first)
    side = test.adverse
    if side is None and test.decided is not None:
        side = test.decided == policy.positive
    elif side is None and policy.threshold is not None:
        side = reaches(settled(test.scores), policy.threshold)
    if side is None or side.all() or not side.any():
        return np.full(len(order), np.nan)
    above = np.median(order[side]) > np.median(order[~side])
    return np.where(side, -order if above else order, np.nan)


def _revisit(subject: ModelSubject) -> dict[int, list[Why]]:
    """The rows of the baseline's examples, where an ID still means the same row."""
    config, data, baseline = subject.config, subject.test.data, subject.baseline
    columns = shown_id_columns(config)
    if baseline is None or baseline.data.id_columns != columns:
        return {}
    masked = set(columns) & {*config.report.redact, *baseline.presentation.redacted}
    same_file = data.source.same_rows(baseline.data.test)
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
