"""Each data set's profile, and the overlap between them."""

from audit.config.schema import Config
from audit.data.scored import Scored
from audit.results.absence import Absence
from audit.sections.column_summaries import summarise_columns
from audit.sections.data.data_date import data_date
from audit.sections.data.overlap import overlap
from audit.sections.data.result import DataResult, FeatureProfile, Level, Profile
from audit.sections.privacy.values import period
from audit.sections.results import Results
from audit.sections.section import Computed, Need
from audit.sections.subject import Subject
from audit.stats.measures import class_shares, mean_target


def compute(subject: Subject, results: Results) -> Computed:
    columns = subject.once(summarise_columns)
    test = _profile(subject.test, [column.test for column in columns], subject.config)
    last_day = data_date(subject.test.data.dates, subject.config, results.provenance.created.date())
    test = test.model_copy(update={"data_date": last_day})
    if not subject.train:
        return Computed(DataResult(test=test), [Need.TRAINING_ROWS.absence("data.train")])
    features = [column.train for column in columns if column.train]
    train = _profile(subject.train, features, subject.config)
    if not features:
        reason = "Rows can't be matched with training rows, as data.features lists no inputs."
        unmatched = Absence(part="data.overlap", cause="not_asked", reason=reason)
        return Computed(DataResult(test=test, train=train), [unmatched])
    repeats = overlap(subject.test.data, subject.train.data, features)
    return Computed(DataResult(test=test, train=train, overlap=repeats))


def _profile(scored: Scored, features: list[FeatureProfile], config: Config) -> Profile:
    rows, least, dates = scored.outcomes(), config.report.min_group, scored.data.dates
    target_mean, classes = None, []
    if rows and rows.policy.task != "regression":
        shares = zip(rows.policy.classes, class_shares(rows), strict=True)
        classes = [Level(name=name, share=share) for name, share in shares]
    elif rows and len(rows.y) >= least and not scored.policy.why_unjudged:
        target_mean = mean_target(rows)
    return Profile(
        rows=len(scored.data),
        labelled=len(rows.y) if rows else 0,
        classes=classes,
        target_mean=target_mean,
        period=None if dates is None else period(dates, least, config.data.date in config.report.redact),
        features=features,
    )
