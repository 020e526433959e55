"""Each data set's profile, with drift and overlap between them."""

from typing import Any

import numpy as np
import pandas as pd

from audit import threads
from audit.config.schema import Config
from audit.methods import performance
from audit.methods.columns import Tally, describe, tally
from audit.methods.drift import Sizes, shift
from audit.methods.intervals import effective_rows
from audit.methods.outcomes import Outcomes, weights
from audit.methods.overlap import overlap
from audit.methods.scored import Scored
from audit.results.profiles import Drift, FeatureProfile, Level, Period, Profile, Shift


def about_data(
    test: Scored, train: Scored | None, rows: Outcomes | None, train_rows: Outcomes | None, config: Config
) -> dict[str, Any]:
    least = config.report.min_group
    sides = [test, train] if train else [test]
    effective = [effective_rows(weights(side.data)) for side in sides]
    sizes = Sizes(effective[-1], effective[0], least, compared=test.data.X.shape[1] + 1)

    def examine(name: str) -> tuple[list[FeatureProfile], Shift | None]:
        redacted = name in config.report.redact
        tallies = [tally(side.data.X[name], side.data.weight) for side in sides]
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
            score=shift(name, _score_tally(train), _score_tally(test), sizes),
            features=sorted((moved for _, moved in examined if moved), key=lambda s: -(s.psi.value or 0)),
        )
    return fields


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
        fields["target_mean"] = performance.mean_target(rows)
    elif rows:
        shares = zip(rows.policy.classes, performance.class_shares(rows), strict=True)
        fields["classes"] = [Level(name=name, share=share) for name, share in shares]
    dates = scored.data.dates
    if dates is not None and dates.notna().any():
        # The first and last dates are rows' own values, so a redacted column gives months only.
        form = "%Y-%m" if config.data.date in config.report.redact else "%Y-%m-%d"
        first, last = dates.min().strftime(form), dates.max().strftime(form)
        fields["period"] = Period(first=first, last=last, undated=int(dates.isna().sum()))
    return Profile(rows=len(scored.data), labelled=len(rows.y) if rows else 0, features=features, **fields)
