"""What the study is made of: a population of borrowers, trials on it, and defects to plant."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from small_audits import CREATED, check, configured

from audit.pipeline import compute
from audit.runs.preparing import prepare
from audit.sections.listed import SECTIONS
from study import planted

NUMBERS = ["income", "usage", "age", "arrears", "tenure", "savings", "enquiries"]
FEATURES = [*NUMBERS, "region"]


def borrowers(random, rows):
    """Skewed amounts, counts, zeros and harmless blanks, with four kinds of outcome drawn from one `risk`."""
    age = random.integers(19, 76, rows)
    frame = pd.DataFrame(
        {
            "income": np.exp(random.normal(10.3, 0.6, rows)).round(-1),
            "usage": random.beta(1.2, 2, rows).round(3),
            "age": age,
            "arrears": random.poisson(0.4, rows),
            "tenure": np.minimum(random.exponential(70, rows), 12 * (age - 18)).round(),
            "savings": (np.exp(random.normal(8, 1.5, rows)) * (random.random(rows) > 0.3)).round(),
            "enquiries": random.poisson(2, rows),
            "region": random.choice(["north", "south", "east", "west"], rows, p=[0.4, 0.3, 0.2, 0.1]),
            "sex": random.choice(["F", "M"], rows),
            "opened": pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 730, rows), "D"),
            "years": random.uniform(0.1, 1, rows).round(2),
        }
    )
    risk = 2 * frame.usage + 0.6 * frame.arrears - 0.8 * (np.log(frame.income) - 10.3) - 0.015 * (age - 45)
    risk += 0.12 * frame.enquiries - 0.003 * frame.tenure + 0.3 * (frame.region == "south") - 2.7
    frame["income"] = frame.income.mask(random.random(rows) < 0.04)
    return with_outcomes(frame.assign(risk=risk), random)


def with_outcomes(frame, random):
    """Draws the outcomes afresh from the column `risk`."""
    risk, rows = frame.risk.to_numpy(), len(frame)
    return frame.assign(
        default=(random.random(rows) < expit(risk)).astype(int),
        loss=100 + 20 * risk + random.normal(0, 15, rows),
        claims=random.poisson(frame.years * np.exp(0.6 * risk)),
        stage=np.searchsorted([-1.5, 0], risk + random.logistic(size=rows)),
    )


@dataclass(frozen=True)
class Trial:
    model: Any  # None to audit the column that settings["data"]["score"] names
    test: pd.DataFrame
    train: pd.DataFrame | None = None
    target: str = "default"
    settings: dict = field(default_factory=dict)

    def audited(self, sections=None):
        """`sections` are the only ones to compute, besides those that every audit has."""
        optional = [each.name for each in SECTIONS if not each.required]
        skip = [name for name in optional if sections is not None and name not in sections]
        config = configured(self.target, **self.settings, skip=skip)
        return compute(prepare(config, model=self.model, data=self.test, train=self.train), CREATED)


@dataclass(frozen=True)
class Defect:
    code: str
    shape: str  # what is planted, at what size and in what kind of model
    plant: Callable[[np.random.Generator], Trial]
    named_by: str  # text that one of the finding's cases must hold, in its name or its message
    sections: tuple[str, ...]  # those that the finding needs

    def is_named(self, seed):
        found = check(self.plant(np.random.default_rng(seed)).audited(self.sections), self.code)
        return found.status in ("warn", "fail") and any(
            self.named_by in f"{case.name} {case.message}" for case in found.cases
        )


def defects():
    modules = (import_module(f"study.planted.{each.name}") for each in iter_modules(planted.__path__))
    return [defect for module in modules for defect in module.DEFECTS]
