"""A linear estimator's coefficients, under readable names."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from scipy import sparse

from audit.arrays import Floats
from audit.errors import listing
from audit.models.specification.encoded import Encoded
from audit.models.specification.reader import Weights
from audit.results.numbers import counted
from audit.sections.model.result import Coefficient, Equation
from audit.sections.model.senses import Sample, Sense, sense_of
from audit.stats.inflation import MAX_COLUMNS, variance_inflation

_MOST_COLUMNS = 5_000
Groups = Mapping[object, list[int]]


def equation(
    weights: Weights, columns: Encoded, rows: Sample, binned: Collection[int], blank: Equation
) -> Equation:
    """`blank` with its coefficients. `binned` are the columns that hold the values of the model's bins."""
    width = weights.values.shape[1]
    kept = np.sort(np.argsort(-np.abs(weights.values).max(axis=0), kind="stable")[:_MOST_COLUMNS]).tolist()
    senses = {at: sense_of(columns, at, rows) for at in kept}
    senses |= {
        at: sense._replace(name=columns.inputs[at][0], scale="evidence", unit=None)
        for at, sense in senses.items()
        if at in binned and sense.scale != "withheld"
    }
    groups = _groups(columns, senses, rows)
    side = "train" if "train" in rows.sides else "test"
    factors = _inflation(columns, groups, rows.sides[side], rows.weight)
    described = list(_described(columns, senses, groups, rows, {} if isinstance(factors, str) else factors))
    outputs = rows.model.classes if len(weights.values) > 1 else [None]
    coefficients = []
    for output, name in enumerate(outputs):
        if weights.intercept is not None:
            error = None if weights.intercept_error is None else weights.intercept_error[output]
            first = Coefficient(name="Intercept", scale="intercept")
            coefficients.append(_valued(first, name, weights.intercept[output], error))
        for at, each in described:
            error = None if at is None or weights.errors is None else weights.errors[output, at]
            coefficients.append(
                _valued(each, name, None if at is None else weights.values[output, at], error)
            )
    measured = not isinstance(factors, str)
    return blank.model_copy(
        update={
            "coefficients": coefficients,
            "left_out": width - len(kept),
            "inflation_on": side if measured else None,
            "inflation_rows": len(rows.weight[rows.sides[side]]) if measured else 0,
            "notes": [weights.note, *([] if measured else [factors])],
        }
    )


def _valued(blank: Coefficient, output: str | None, value: float | None, error: float | None) -> Coefficient:
    figures = {"value": value, "error": error}
    finite = {name: float(x) if x is not None and np.isfinite(x) else None for name, x in figures.items()}
    return blank.model_copy(update={"output": output, **finite})


def _groups(columns: Encoded, senses: Mapping[int, Sense], rows: Sample) -> Groups:
    """One feature's columns go together, as do a formula's for one term. Other mixes, such as components, don't."""
    groups: dict[object, list[int]] = defaultdict(list)
    for at, inputs in enumerate(columns.inputs):
        is_term = ":" in columns.names[at] or (at in senses and senses[at].scale == "withheld")
        is_feature = len(inputs) == 1 or len(rows.sources(inputs)) == 1
        groups[inputs if is_feature or is_term else at].append(at)
    return groups


def _inflation(columns: Encoded, groups: Groups, side: slice, weight: Floats) -> dict[object, float] | str:
    """By group, or why there is none."""
    width, rows = columns.values.shape[1], np.count_nonzero(weight[side])
    if width > MAX_COLUMNS:
        return f"Variance inflation isn't computed for over {MAX_COLUMNS:,} columns."
    if rows <= width + 1:
        return f"Variance inflation needs more rows than the {counted(width, 'column')}."
    values = (
        sparse.csr_array(columns.values)[side] if sparse.issparse(columns.values) else columns.values[side]
    )
    if not np.isfinite(values.sum()):
        return "Variance inflation isn't computed, as some columns hold blank or infinite values."
    return dict(zip(groups, variance_inflation(values, list(groups.values()), weight[side]), strict=True))


def _described(
    columns: Encoded,
    senses: Mapping[int, Sense],
    groups: Groups,
    rows: Sample,
    factors: Mapping[object, float],
) -> Iterator[tuple[int | None, Coefficient]]:
    """Each column with its position. Those withheld from one group share an entry, without a position."""
    for key, group in groups.items():
        inputs, factor = list(columns.inputs[group[0]]), factors.get(key, np.nan)
        shared = {
            "inputs": inputs,
            # A large factor's later digits are rounding, which differs between processors.
            "inflation": float(f"{factor:.7g}") if np.isfinite(factor) else None,
            "grouped": len(group) > 1,
            "collinear": bool(np.isinf(factor)),
        }
        own = {at: senses[at] for at in group if at in senses}
        shown = {at: sense for at, sense in own.items() if sense.scale != "withheld"}
        reference = _reference(columns, group, list(shown.values()), rows)
        for at, sense in shown.items():
            against = reference if sense.scale == "indicator" else None
            yield (
                at,
                Coefficient(name=sense.name, scale=sense.scale, unit=sense.unit, reference=against, **shared),
            )
        if count := len(own) - len(shown):
            kind = "masked" if rows.rules.hides(inputs or None) else "rare"
            name = ": ".join(filter(None, [listing(inputs, 4), counted(count, f"{kind} column")]))
            yield None, Coefficient(name=name, scale="withheld", **shared)


def _reference(columns: Encoded, group: list[int], senses: Sequence[Sense], rows: Sample) -> str | None:
    """The values that have no column, if the input has nothing but indicators and no row is in two."""
    if not senses or any(sense.scale != "indicator" or sense.unit for sense in senses):
        return None
    total, source = np.asarray(columns.values[:, group].sum(axis=1)).ravel(), str(senses[0].source)
    if not np.isin(total, (0, 1)).all() or total.all():
        return None
    return rows.rules.held(source, rows.X[source], total == 0)
