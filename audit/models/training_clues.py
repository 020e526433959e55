"""What a fitted model still shows of its training rows, which settles how to read a file for it."""

from collections import deque
from collections.abc import Iterable
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from audit.models.libraries.family import TreeFamily, Unsupported
from audit.models.libraries.registry import Families, known_class
from audit.models.wrappers import members, through, unwrap

_MOST_VISITED = 500_000


def kept_levels(estimator: Any) -> list[str | None]:
    """All text held in arrays, indexes, lists and mappings inside the model. An encoder's None counts as a level."""
    found: dict[str | None, None] = {}
    waiting, visited = deque([estimator]), dict[int, Any]()
    while waiting and len(visited) + len(found) < _MOST_VISITED:
        thing = waiting.popleft()
        if isinstance(thing, str):
            found[str(thing)] = None
        elif id(thing) not in visited:
            visited[id(thing)] = thing  # held, so that no other object gets its id
            if isinstance(thing, np.ndarray) and thing.dtype == object and any(v is None for v in thing.flat):
                found[None] = None
            waiting.extend(islice(_parts(thing), _MOST_VISITED))
    return list(found)


def _parts(thing: Any) -> Any:
    if isinstance(thing, np.ndarray):
        return thing.flat if thing.dtype.kind in "OU" else ()
    if isinstance(thing, pd.Index):
        return [thing.to_numpy()]
    if isinstance(thing, pd.Series | pd.DataFrame):
        return [thing.index, thing.to_numpy()]
    if isinstance(thing, dict):
        return [*thing, *thing.values()]
    if isinstance(thing, list | tuple | set | frozenset):
        return sorted(thing, key=str) if isinstance(thing, set | frozenset) else thing
    if isinstance(thing, type | FunctionType | ModuleType):
        return ()
    # An attribute that is text by itself is a setting, such as the name of a loss.
    return [part for part in getattr(thing, "__dict__", {}).values() if not isinstance(part, str)]


def landings(estimator: Any, families: Families, X: Any) -> int:
    """How many of the trees' thresholds equal a value of `X`, once the model's steps have encoded it.

    XGBoost and histogram boosting put thresholds on training values, so rows encoded as in training hit them.
    """
    steps, final = unwrap(estimator)
    X = through(steps, X)
    family = families.of(final)
    if not isinstance(family, TreeFamily):
        return sum(landings(member, families, X) for member in members(final))
    try:
        splits = [(tree.column[tree.left >= 0], tree.threshold[tree.left >= 0]) for tree in family.trees()[0]]
    except Unsupported:
        return 0
    columns, thresholds = (np.concatenate(part) for part in zip(*splits, strict=True))
    used, count = np.unique(columns), 0
    for column, values in zip(used, family.matrix(X, used).T, strict=True):
        # A threshold of "less than" is stored as "at most" the number just below.
        count += np.isin(
            np.unique(thresholds[columns == column]), [values, np.nextafter(values, -np.inf)]
        ).sum()
    return int(count)


def fitted_with_pandas_output(estimator: Any, families: Families) -> bool:
    """Whether a step that gives arrays by itself gave named columns in training, as `set_config` makes it."""
    steps, final = unwrap(estimator)
    for step, following in zip(steps, [*steps[1:], final], strict=False):
        library, kind = known_class(step)
        by_itself = kind in ("FunctionTransformer", "Pipeline", "FrozenEstimator") or _has_own_output(step)
        if library == "sklearn" and not by_itself and _made_names(step, families.of(following).names()):
            return True
    return any(fitted_with_pandas_output(member, families) for member in members(final))


def _made_names(step: Any, names: list[str] | None) -> bool:
    """Whether the `names` that the next step was fitted on are this step's own.

    They need not be, since a pipeline can be put together from parts that were fitted apart.
    """
    try:
        made = step.get_feature_names_out() if names else None
    except (AttributeError, ValueError):  # one of its own parts gives no names
        return bool(names)
    return made is not None and _without_spaces(made) == _without_spaces(names or ())


def _without_spaces(names: Iterable[str]) -> list[str]:
    """As LightGBM stores them."""
    return [name.replace(" ", "_") for name in names]


def _has_own_output(step: Any) -> bool:
    # There is no public way to ask. Without the attribute, pandas output is asked for twice, which is harmless.
    return bool(getattr(step, "_sklearn_output_config", None))
