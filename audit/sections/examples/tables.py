"""The examples section's CSV tables."""

from collections.abc import Iterable, Iterator

from audit.sections.examples.result import Example
from audit.sections.results import Results
from audit.sections.tables import Row


def _examples(results: Results) -> Iterator[Row]:
    for example in results.examples:
        row: Row = {"id": example.name, "why": " ".join(example.why), "class": example.label}
        row |= example.model_dump(include={"prediction", "output", "decision", "actual", "adverse"})
        if results.data.exposure:
            row["exposure"] = example.exposure
        for method, made in [("lorax", example.lorax), ("shap", example.shap)]:
            if made:
                row |= {f"{method}_base": made.base, f"{method}_residual": made.residual}
        yield row


def _amounts(example: Example, part: str, names: Iterable[str]) -> Iterator[tuple[str, Row]]:
    """Each name's Lorax and SHAP amounts. Redacted ones are blank, and their sum has a row of its own."""
    lorax: Row = getattr(example.lorax, part, {})
    shap: Row = getattr(example.shap, part, {})
    errors: Row = getattr(example.shap, "group_errors" if part == "groups" else "errors", {})
    for name in dict.fromkeys([*names, *lorax, *shap]):
        amounts = {"lorax": lorax.get(name), "shap": shap.get(name)}
        yield name, amounts | {"shap_error": errors.get(name)} if errors else amounts


def _contributions(results: Results) -> Iterator[Row]:
    for example in results.examples:
        for feature, amounts in _amounts(example, "contributions", results.model.players):
            yield {
                "id": example.name,
                "feature": feature,
                **amounts,
                **dict(example.distribution.get(feature) or {}),
            }


def _pattern_contributions(results: Results) -> Iterator[Row]:
    for example in results.examples:
        for pattern, amounts in _amounts(example, "groups", results.patterns.members):
            yield {"id": example.name, "pattern": pattern, **amounts}


TABLES = {
    "examples": _examples,
    "contributions": _contributions,
    "pattern_contributions": _pattern_contributions,
}
