"""The model and rows under audit, called once and shared by all methods."""

from dataclasses import dataclass, field

import numpy as np

from audit.arrays import Ints
from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.data.inputs import Inputs, Setting
from audit.data.scored import Scored, policy_for, score
from audit.explain.attribution import pattern_columns
from audit.explain.fidelity import NO_STRUCTURE, Called, verify
from audit.models.model import Model
from audit.results.inputs import RowCap
from audit.results.integrity import Agreement
from audit.stats.policy import Policy
from audit.stats.sampling import sample


@dataclass(frozen=True)
class Side:
    """The audited rows or the training rows."""

    called: Called
    scored: Scored

    @property
    def data(self) -> Dataset:
        return self.scored.data

    @property
    def counting(self) -> Ints:
        """The rows that have a say in averages."""
        weight = self.data.weight
        return np.arange(len(self.data)) if weight is None else np.flatnonzero(weight > 0)


@dataclass(frozen=True)
class Subject:
    config: Config
    model: Model
    test: Side
    train: Side | None
    groups: dict[str, list[int]]  # each pattern's features, by position
    explained_class: int | None  # None: each row's predicted class
    fidelity: Agreement | None
    gaps: dict[str, str] = field(default_factory=dict)  # methods record here what they couldn't do
    caps: list[RowCap] = field(default_factory=list)

    def side(self, name: str) -> Side:
        return self.train if name == "train" and self.train else self.test

    def capped(self, method: str, rows: Ints, most: int) -> Ints:
        """A seeded sample of `rows`, which is recorded if it isn't all of them."""
        if len(rows) > most:
            self.caps.append(RowCap(method=method, rows=most, of=len(rows)))
        return rows[sample(len(rows), most, self.config.seed)]


def policy_of(setting: Setting) -> Policy:
    return policy_for(
        setting.model, setting.positive, setting.config.model.threshold, setting.config.model.adverse
    )


def explained_class(setting: Setting) -> int | None:
    return setting.positive if setting.pred_class is None else setting.pred_class


def examine(inputs: Inputs) -> Subject:
    datasets = [data for data in (inputs.test, inputs.train) if data is not None]
    model, calls, fidelity = verify(inputs.model, [data.X for data in datasets])
    test, *train = (
        Side(called, score(model, data, called.prediction, policy_of(inputs)))
        for data, called in zip(datasets, calls, strict=True)
    )
    groups = pattern_columns(inputs.patterns, model.names)
    gaps = {} if fidelity else {"model.fidelity": NO_STRUCTURE}
    fixed = explained_class(inputs)
    return Subject(inputs.config, model, test, train[0] if train else None, groups, fixed, fidelity, gaps)
