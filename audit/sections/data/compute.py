"""Each data set's profile, with drift and overlap between them."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from audit import threads
from audit.config.schema import Config
from audit.data.scored import Scored, weights
from audit.sections.data.overlap import overlap
from audit.sections.data.result import FeatureProfile, Level, Profile
from audit.sections.data.tallies import Tally, describe, tally
from audit.sections.drift.psi import Sizes, shift
from audit.sections.drift.result import Drift, Shift
from audit.sections.privacy.values import period
from audit.stats import measures as performance
from audit.stats.intervals import effective_rows
from audit.stats.outcomes import Outcomes


def about_data(
    test: Scored,
    train: Scored | None,
    rows: Outcomes | None,
    train_rows: Outcomes | None,
    config: Config,
    dates: Collection[str] = (),
) -> dict[str, Any]:
    """`dates` names the features that hold dates."""
    least = config.report.min_group
    sides = [test, train] if train else [test]
    effective = [effective_rows(weights(side.data)) for side in sides]
    sizes = Sizes(effective[-1], effective[0], least, compared=test.data.X.shape[1] + 1)

    def examine(name: str) -> tuple[list[FeatureProfile], Shift | None]:
        redacted = name in config.report.redact
        tallies = [tally(side.data.X[name], side.data.weight, name in dates) for side in sides]
        moved = shift(name, tallies[1], tallies[0], sizes, redacted) if train else None
        return [describe(name, each, least, redacted) for each in tallies], moved

    examined = threads.spread(examine, list(test.data.X.columns))
    fields: dict[str, Any] = {"test": _profile(test, rows, [profiles[0] for profiles, _ in examined], config)}
    if train:
        features = [profiles[1] for profiles, _ in examined]
        name = "predicted class" if test.policy.task == "multiclass" else "score"
        fields["train"] = _profile(train, train_rows, features, config)
        fields["overlap"] = overlap(test.data, train.data, features)
        fields["drift"] = Drift(
            score=shift(name, _score_tally(train), _score_tally(test), sizes, computed=True),
            features=sorted((moved for _, moved in examined if moved), key=_largest_first),
        )
    return fields


def _largest_first(found: Shift) -> tuple[bool, float]:
    return found.psi.value is None, -(found.psi.value or 0)


def _score_tally(scored: Scored) -> Tally:
    if scored.policy.task == "multiclass":
        classes = np.array(scored.policy.classes, dtype=object)
        return tally(pd.Series(classes[scored.decided], dtype=object), scored.data.weight)
    return tally(pd.Series(scored.scores), scored.data.weight)


def _profile(
    scored: Scored, rows: Outcomes | None, features: list[FeatureProfile], config: Config
) -> Profile:
    fields: dict[str, Any] = {}
    if rows and rows.policy.task == "regression":
        mean = performance.mean_target(rows)
        shown = len(rows.y) >= config.report.min_group and not scored.policy.why_unjudged
        fields["target_mean"] = mean if shown else None
    elif rows:
        shares = zip(rows.policy.classes, performance.class_shares(rows), strict=True)
        fields["classes"] = [Level(name=name, share=share) for name, share in shares]
    if scored.data.dates is not None:
        redacted = config.data.date in config.report.redact
        fields["period"] = period(scored.data.dates, config.report.min_group, redacted)
    return Profile(rows=len(scored.data), labelled=len(rows.y) if rows else 0, features=features, **fields)
