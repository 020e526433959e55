"""One pass over each feature's distinct values, which gives both its profile and its drift."""

from typing import NamedTuple

from audit import threads
from audit.data.scored import weights
from audit.sections.codes import special_codes
from audit.sections.data.result import FeatureProfile
from audit.sections.data.tallies import describe, tally
from audit.sections.drift.bins import Sizes
from audit.sections.drift.result import Shift
from audit.sections.drift.shifts import shift
from audit.sections.subject import Subject
from audit.stats.intervals import effective_rows


class ColumnSummary(NamedTuple):
    test: FeatureProfile
    train: FeatureProfile | None = None
    shift: Shift | None = None


def summarise_columns(subject: Subject) -> list[ColumnSummary]:
    report, sizes = subject.config.report, drift_sizes(subject)
    drifts = subject.train and "drift" not in subject.config.skip
    codes = subject.once(special_codes) if drifts else {}

    rows = max(len(subject.side(name).data) for name in ("test", "train"))

    def summarise(name: str) -> ColumnSummary:
        redacted, dated = name in report.redact, name in subject.date_features
        test = tally(subject.test.data.X[name], subject.test.data.weight, dated)
        profile = describe(name, test, report.min_group, redacted)
        if not subject.train:
            return ColumnSummary(profile)
        train = tally(subject.train.data.X[name], subject.train.data.weight, dated)
        moved = shift(name, train, test, sizes, redacted, codes=codes.get(name, ())) if drifts else None
        return ColumnSummary(profile, describe(name, train, report.min_group, redacted), moved)

    return threads.spread_by_column(summarise, list(subject.test.data.X), rows)


def drift_sizes(subject: Subject) -> Sizes:
    train, test = (effective_rows(weights(subject.side(name).data)) for name in ("train", "test"))
    # Each feature is compared, and so is the score.
    return Sizes(train, test, subject.config.report.min_group, compared=subject.test.data.X.shape[1] + 1)
