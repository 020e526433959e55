"""What the specification may say of the features' values, under `report.min_group` and `report.redact`."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from audit.models.specification.encoded import input_names
from audit.results.numbers import counted, value
from audit.sections.privacy.stored import revealing_features
from audit.sections.privacy.values import Crowd
from audit.sections.subject import ModelSubject
from audit.stats.columns import MISSING, is_number, label_text
from audit.stats.dates import to_days, to_text

_MOST_LEVELS = 12  # in one name


class Discretion:
    """A level may be named if enough of the audited rows, or of the training rows, have it."""

    def __init__(self, subject: ModelSubject) -> None:
        model, report = subject.model, subject.config.report
        self.least = report.min_group
        self._frames = [side.data.X for side in (subject.test, subject.train) if side]
        self._features = {feature.name: feature for feature in model.features}
        self._dated = subject.date_features
        self.names = {*model.players, *model.classes, *input_names(model, self._frames[0])}
        self.redacted = {*report.redact, *revealing_features(subject.test.data, report.redact)}
        self.redacted |= {
            made.name for made in model.derived if any(model.names[at] in self.redacted for at in made.inputs)
        }
        self._common: dict[str, set[str]] = {}

    def hides(self, columns: Iterable[str] | None) -> bool:
        """Whether any of the columns is redacted or, being unknown, may be made from one that is."""
        unknown = bool(self.redacted & self.names)
        if columns is None:
            return unknown
        return any(name in self.redacted or (unknown and name not in self.names) for name in columns)

    def is_category(self, feature: str) -> bool:
        known = self._features[feature].kind == "category"
        return feature not in self._dated and (known or not is_number(self._frames[0][feature]))

    def is_common(self, feature: str, level: Any) -> bool:
        if feature not in self._common:
            self._common[feature] = set()
            for frame in self._frames if feature in self._features else ():
                rows = frame[feature].value_counts()
                self._common[feature] |= set(map(label_text, rows.index[rows >= self.least]))
        return self.least == 1 or label_text(level) in self._common[feature]

    @cached_property
    def private_levels(self) -> set[str]:
        """The levels that no feature may name."""
        private, public = set[str](), set[str]()
        for name, feature in self._features.items():
            if self.is_category(name):
                seen = (level for frame in self._frames for level in frame[name].dropna().unique())
                for level in {*feature.levels, *seen}:
                    may = name not in self.redacted and self.is_common(name, level)
                    (public if may else private).add(label_text(level))
        return private - public

    def levels(self, feature: str, levels: Sequence[Any], vouched: bool = False) -> str:
        """'a, b or 2 rare levels'. `vouched`: the model's own counts show that enough rows have each."""
        known = [level for level in levels if not pd.isna(level)]
        named = [label_text(level) for level in known if vouched or self.is_common(feature, level)]
        rare = len(known) - len(named)
        names = sorted(named)[:_MOST_LEVELS]
        names += [counted(len(named) - _MOST_LEVELS, "other level")] if named[_MOST_LEVELS:] else []
        names += [counted(rare, "rare level")] if rare else []
        names += [MISSING] if len(known) < len(levels) else []
        return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))

    def held(self, feature: str, cells: pd.Series, chosen: np.ndarray) -> str | None:
        """Which values of a feature the chosen rows have. None if that takes more than a range or a few."""
        own = cells[chosen]
        if self.is_category(feature):
            return self.levels(feature, own.unique())
        dated = feature in self._dated
        numbers = to_days(cells) if dated else cells.to_numpy(float)
        filled = numbers[chosen & ~np.isnan(numbers)]
        if not len(filled):
            return MISSING
        low, high, others = filled.min(), filled.max(), numbers[~chosen]
        if ((low <= others) & (others <= high)).any():
            few = not dated and own.nunique() <= _MOST_LEVELS
            return self.levels(feature, own.unique()) if few else None
        crowd = Crowd.of(numbers, self.least)
        first, last = (to_text(end) if dated else value(end) for end in map(crowd.within, (low, high)))
        if low == high and len(filled) >= self.least:
            text = to_text(low) if dated else value(float(low))
        elif not (others < low).any():
            text = f"up to {last}" if (others > high).any() else "any value"
        else:
            text = f"{first} to {last}" if (others > high).any() else f"{first} or more"
        return f"{text} or {MISSING}" if len(filled) < len(own) else text
