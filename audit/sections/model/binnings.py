"""The bins of a scorecard or a weight-of-evidence step, with the outcomes in each."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.data.dataset import Dataset
from audit.models.feeder import from_polars
from audit.models.specification.encoded import after
from audit.models.specification.parts import Piece
from audit.models.specification.reader import KeptBin
from audit.results.numbers import value
from audit.sections.model.discretion import Discretion
from audit.sections.subject import ModelSubject

UNSEEN = "levels not seen in training"
# Any other library's encoder, or the user's own, is known by its class's name, and its bins by what it gives.
_ENCODER = re.compile(r"W[oO][eE]|[wW]eight_?[oO]f_?[eE]vidence")
_MOST_BINS = 1_000


class BinnedColumn(NamedTuple):
    """One column's bins, before the outcomes are counted."""

    name: str
    labels: list[str]
    applied: list[float | None]
    places: dict[str, Ints]  # each row's bin, for "test" and any "train"
    kept: list[KeptBin] | None = None  # the model's own counts and points


def binned(piece: Piece, subject: ModelSubject, rules: Discretion) -> list[BinnedColumn]:
    sides = {name: subject.side(name).data for name in ("test", "train") if name == "test" or subject.train}
    if kept := piece.reader.bins():
        chunks = after(
            subject.model, piece.at.before, lambda X: [each.places(X) for each in kept], sides["test"].X
        )
        return [
            _of_kept(each.column, each.bins, np.concatenate([chunk[at] for chunk in chunks]), rules)
            for at, each in enumerate(kept)
        ]
    if piece.role == "step" and _ENCODER.search(type(piece.thing).__name__):
        return list(_of_encoder(piece, subject, sides, rules))
    return []


def _of_kept(name: str, bins: list[KeptBin], places: Ints, rules: Discretion) -> BinnedColumn:
    if (places < 0).any():
        bins, places = [*bins, KeptBin(UNSEEN, 0, 0.0, None)], np.where(places < 0, len(bins), places)
    labels = [_label(name, each, rules) for each in bins]
    return BinnedColumn(name, labels, [each.applied for each in bins], {"test": places}, bins)


def _label(name: str, kept: KeptBin, rules: Discretion) -> str:
    if isinstance(kept.holds, str):
        return kept.holds
    if isinstance(kept.holds, list):
        return rules.levels(name, kept.holds, vouched=len(kept.holds) == 1 and kept.rows >= rules.least)
    low, high = (value(edge) if np.isfinite(edge) else "" for edge in kept.holds)
    if low and high:
        return f"{low} to under {high}"
    return f"{low} or more" if low else f"under {high}" if high else "any value"


def _of_encoder(
    piece: Piece, subject: ModelSubject, sides: dict[str, Dataset], rules: Discretion
) -> Iterator[BinnedColumn]:
    def changed(X: Any) -> pd.DataFrame:
        given, made = pd.DataFrame(X).copy(), pd.DataFrame(from_polars(piece.thing.transform(X)))
        if made.shape == given.shape and not set(made.columns) & set(subject.model.names):
            made.columns = _names_taken(piece, given)
        same = [name for name in made if name in given and made[name].equals(given[name])]
        return made.drop(columns=same).select_dtypes("number")

    X = pd.concat([data.X for data in sides.values()], ignore_index=True)
    chunks = after(subject.model, piece.at.before, changed, X)
    for name, cells in pd.concat(chunks, join="inner", ignore_index=True).items():
        feature = re.sub(r"^(?:[\w-]+?__)+|_woe$|^woe_", "", str(name)) if name not in X else name
        applied, places = np.unique(cells.to_numpy(float), return_inverse=True)
        if feature in X and len(applied) <= _MOST_BINS:
            yield _of_values(feature, X[feature], applied, places, sides, rules)


def _names_taken(piece: Piece, given: pd.DataFrame) -> Any:
    """The names of the columns that a step takes, although an earlier step may have left them in an array."""
    return piece.at.carried if len(piece.at.carried) == given.shape[1] and 0 in given else given.columns


def _of_values(
    name: str, cells: pd.Series, applied: Floats, places: Ints, sides: dict[str, Dataset], rules: Discretion
) -> BinnedColumn:
    if not rules.is_category(name) and cells.dtype.kind == "f":
        order = np.argsort(cells.groupby(places).min().to_numpy(), kind="stable")
        applied, places = applied[order], np.argsort(order)[places]
    labels = [rules.held(name, cells, places == at) or "several ranges" for at in range(len(applied))]
    by_side = np.split(places, [len(sides["test"])])
    known = [float(each) if np.isfinite(each) else None for each in applied]
    return BinnedColumn(name, labels, known, dict(zip(sides, by_side, strict=False)))
