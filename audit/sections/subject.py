"""What is under audit: scored rows for every section, and the model for those that need it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from audit.arrays import Ints
from audit.config.schema import Config
from audit.data.challengers.challenger import Challenger
from audit.data.dataset import Dataset
from audit.data.scored import Scored
from audit.explainers.fidelity import Called
from audit.models.model import Model
from audit.results.inputs import RowCap
from audit.results.integrity import Agreement
from audit.sections.results import Results
from audit.sections.section import Need
from audit.stats.sampling import sample

Shared = TypeVar("Shared")


@dataclass(frozen=True, kw_only=True)
class Subject:
    """The rows and their scores, however those were come by."""

    config: Config
    test: Scored
    train: Scored | None = None
    date_features: Collection[str] = ()
    baseline: Results | None = None
    challengers: Sequence[Challenger] = ()  # those that the config names
    caps: list[RowCap] = field(default_factory=list)  # the methods that ran on a sample
    _shared: dict[Callable[..., Any], Any] = field(default_factory=dict)

    def has(self, need: Need) -> bool:
        sides = [side.data for side in (self.test, self.train) if side]
        return {
            Need.MODEL: isinstance(self, ModelSubject),
            Need.LABELS: any(side.y is not None for side in sides),
            Need.TRAINING_ROWS: self.train is not None,
            Need.DATES: self.test.data.dates is not None,
            Need.BASELINE: self.baseline is not None,
        }[need]

    def side(self, name: str) -> Scored:
        """The training rows for "train", and otherwise the audited rows."""
        return self.train if name == "train" and self.train else self.test

    def once(self, work: Callable[..., Shared], *arguments: Any) -> Shared:
        """The result of `work(subject, *arguments)`, computed on the first call and shared by all later sections."""
        if work not in self._shared:
            self._shared[work] = work(self, *arguments)
        return self._shared[work]

    def capped(self, method: str, rows: Ints, most: int) -> Ints:
        """A seeded sample of at most `most` of `rows`."""
        self.note_cap(method, len(rows), most)
        return rows[sample(len(rows), most, self.config.seed)]

    def note_cap(self, method: str, rows: int, most: int) -> None:
        """The report lists each method that didn't use all the rows."""
        if rows > most:
            self.caps.append(RowCap(method=method, rows=most, of=rows))


@dataclass(frozen=True, kw_only=True)
class ModelSubject(Subject):
    """What a section gets if it needs the model."""

    model: Model
    calls: Mapping[str, Called]  # what the model says of the "test" rows and of any "train" rows
    patterns: dict[str, list[int]]  # each pattern's features, by position
    explained_class: int | None  # None: each row's predicted class
    named_rows: Sequence[int]  # the positions of `examples.ids`
    fidelity: Agreement | None  # None: the audit holds no copy of the model to compare with it


def weighted_rows(data: Dataset) -> Ints:
    """The positions of the rows whose weight is above zero."""
    return np.arange(len(data)) if data.weight is None else np.flatnonzero(data.weight > 0)
