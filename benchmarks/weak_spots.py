"""The search for weak spots beside SliceLine. Our time includes reading the rows and the confirming test."""

from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np
import pandas as pd
from scipy.special import expit
from sliceline.slicefinder import Slicefinder

from audit.config.reader import read_config
from audit.pipeline import compute
from audit.runs.preparing import prepare
from audit.sections.listed import SECTIONS
from benchmarks.timing import Timed, line, timed

_ROWS, _FEATURES = 50_000, 30
_PLANTED = {"x3", "x7"}


def _search(name: str) -> Iterator[str]:
    """Both must put first a spot of the two planted features. SliceLine gets deciles and the log loss.

    It is held to two conditions, since three would take it 186 GiB. Ours tries three. With its default
    `alpha`, which favours large slices, it finds nothing.
    """
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(_ROWS, _FEATURES))).add_prefix("x")
    score = expit(X.x0 - 0.5 * X.x1 - 2)
    y = 1 * (random.random(_ROWS) < np.where((X.x3 > 1.28) & (X.x7 > 1.28), 0.9, score))
    skip = [each.name for each in SECTIONS if not each.required and each.name != "weak_spots"]
    config = read_config({"data": {"score": "score", "target": "y", "features": list(X)}, "skip": skip})

    def ours() -> list[bool]:
        results = compute(prepare(config, data=X.assign(score=score, y=y)), datetime.now(UTC))
        return [{each.feature for each in results.weak_spots[0].conditions} == _PLANTED]

    def theirs() -> list[bool]:
        deciles = X.apply(lambda column: pd.qcut(column, 10, labels=False))
        finder = Slicefinder(alpha=0.99, k=5, max_l=2, min_sup=100, verbose=False)
        finder.fit(deciles, -np.log(np.where(y, score, 1 - score)))
        return [
            {name for name, bin in zip(X, finder.top_slices_[0], strict=True) if bin is not None} == _PLANTED
        ]

    found, peer = timed(ours), timed(theirs)
    answers = [Timed(each.seconds, np.array(each.answer, float)) for each in (found, peer)]
    yield line("Weak spots", name, answers[0], "sliceline", answers[1])


CASES = {"weak-spots": [(_search, f"{_ROWS:,} rows by {_FEATURES}")]}
