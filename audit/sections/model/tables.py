"""The model section's CSV tables."""

from collections.abc import Iterator

from audit.sections.model.result import BinCounts, Binning
from audit.sections.results import Results
from audit.sections.tables import Row


def _patterns(results: Results) -> Iterator[Row]:
    for pattern, members in results.patterns.members.items():
        for feature in members:
            yield {"pattern": pattern, "regex": results.patterns.regexes.get(pattern), "feature": feature}


def _parts(results: Results) -> Iterator[Row]:
    for part in results.specification.parts if results.specification else ():
        cells = part.model_dump(exclude={"hyperparameters"})
        yield cells | {"takes": ", ".join(part.takes)}


def _hyperparameters(results: Results) -> Iterator[Row]:
    for part in results.specification.parts if results.specification else ():
        for name, text in part.hyperparameters.items():
            yield {"part": part.name, "kind": part.kind, "hyperparameter": name, "value": text}


def _derived(results: Results) -> Iterator[Row]:
    for made, inputs in results.model.derived.items():
        yield from ({"derived": made, "input": name} for name in inputs)


def _constraints(results: Results) -> Iterator[Row]:
    for each in results.specification.constraints if results.specification else ():
        yield dict(each) | {"inputs": ", ".join(each.inputs)}


def _coefficients(results: Results) -> Iterator[Row]:
    for equation in results.specification.equations if results.specification else ():
        for each in equation.coefficients:
            per_unit = each.value / each.unit if each.unit and each.value is not None else None
            yield {
                "member": equation.name,
                **dict(each),
                "output": each.output or equation.of_class,
                "inputs": ", ".join(each.inputs),
                "units": equation.units,
                "value_per_input_unit": per_unit,
            }


def _binnings(results: Results) -> list[Binning]:
    card = results.specification and results.specification.scorecard
    return card.features if card else []


def _bins(results: Results) -> Iterator[Row]:
    for feature in _binnings(results):
        for each in feature.bins:
            row: Row = {"member": feature.member, "feature": feature.name, "bin": each.name}
            row |= {"applied": each.applied, "points": each.points}
            for side, counts in (("train", each.train), ("test", each.test)):
                row |= {f"{side}_{name}": counts and getattr(counts, name) for name in BinCounts.model_fields}
            yield row


def _information(results: Results) -> Iterator[Row]:
    for each in _binnings(results):
        figures = each.model_dump(include={"train_iv", "test_iv", "pooled"})
        yield {"member": each.member, "feature": each.name, **figures}


TABLES = {
    "model_parts": _parts,
    "hyperparameters": _hyperparameters,
    "derived_features": _derived,
    "constraints": _constraints,
    "coefficients": _coefficients,
    "bins": _bins,
    "information_values": _information,
    "patterns": _patterns,
}
