"""Every table in full, as CSV: all rows, at full precision."""

import csv
from collections.abc import Callable, Iterable, Iterator
from io import StringIO
from typing import Any

from audit.report.wording import case_lines, waiver_note
from audit.results.base import Estimate
from audit.results.explanations import Example
from audit.results.run import Results

Row = dict[str, Any]
_FORMULA_STARTS = ("=", "+", "-", "@")
_WAIVER_COLUMNS = ("reason", "owner", "expires", "expired")


def csv_tables(results: Results) -> dict[str, str]:
    """The tables that have rows, by file name."""
    tables = {f"{name}.csv": list(rows(results)) for name, rows in _TABLES.items()}
    return {name: _csv(rows) for name, rows in tables.items() if rows}


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet would take for a formula, behind an apostrophe."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text


def _csv(rows: list[Row]) -> str:
    out = StringIO()
    # Text is always quoted, so that a spreadsheet that splits at semicolons finds no cell inside it.
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer.writerow(columns)
    for row in rows:
        cells = (row.get(column) for column in columns)
        writer.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return out.getvalue()


def _estimate(name: str, estimate: Estimate | None) -> Row:
    estimate = estimate or Estimate(value=None)
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def _checks(results: Results) -> Iterator[Row]:
    for check in results.checks:
        waiver = {f"waiver_{key}": cell for key, cell in check.waiver or () if key in _WAIVER_COLUMNS}
        texts = {"cases": "\n".join(case_lines(check)), "waivers": waiver_note(check)}
        yield check.model_dump(exclude={"waiver", *texts}) | waiver | texts


def _features(results: Results) -> Iterator[Row]:
    for data, profile in [("test", results.evidence.test), ("train", results.evidence.train)]:
        for feature in profile.features if profile else []:
            yield {"data": data, **feature.model_dump(exclude={"levels"})}


def _patterns(results: Results) -> Iterator[Row]:
    for pattern, members in results.patterns.members.items():
        for feature in members:
            yield {"pattern": pattern, "regex": results.patterns.regexes.get(pattern), "feature": feature}


def _performance(results: Results) -> Iterator[Row]:
    evidence = results.evidence
    for measure, estimate in results.performance.items():
        yield (
            {"measure": measure}
            | _estimate("test", estimate)
            | _estimate("train", evidence.train_performance.get(measure))
            | _estimate("trivial", evidence.trivial_performance.get(measure))
        )


def _classes(results: Results) -> Iterator[Row]:
    for one in results.evidence.classes:
        for measure, estimate in one.measures.items():
            yield {"class": one.name, "rows": one.rows, "measure": measure, **dict(estimate)}


def _deciles(results: Results) -> Iterator[Row]:
    for band in results.evidence.calibration.bands if results.evidence.calibration else []:
        yield (
            band.model_dump(exclude={"actual", "actual_expected"})
            | _estimate("actual", band.actual)
            | _estimate("actual_expected", band.actual_expected)
        )


def _confusion(results: Results) -> Iterator[Row]:
    if confusion := results.evidence.confusion:
        for actual, counts, shares in zip(confusion.classes, confusion.rows, confusion.shares, strict=True):
            for decided, rows, share in zip(confusion.classes, counts, shares, strict=True):
                yield {"actual": actual, "decided": decided, "rows": rows, "share": share}


def _importance(results: Results) -> Iterator[Row]:
    for kind in ("test", "train", "groups", "impurity", "shap", "shap_groups"):
        for item in getattr(results.importance, kind):
            yield {"kind": kind, **dict(item)}


def _dependence(results: Results) -> Iterator[Row]:
    for curve in results.dependence:
        for label, averages in curve.by_class.items() or [(curve.label, curve.average)]:
            for at, average, share in zip(curve.grid, averages, curve.share, strict=True):
                yield {
                    "feature": curve.feature,
                    "class": label,
                    "value": at,
                    "average": average,
                    "share": share,
                }


def _local_effects(results: Results) -> Iterator[Row]:
    for curve in results.dependence:
        for at, effect in zip(curve.ale.grid, curve.ale.effect, strict=True) if curve.ale else []:
            yield {"feature": curve.feature, "class": curve.label, "value": at, "effect": effect}


def _pairs(results: Results) -> Iterator[Row]:
    for pair in results.pairs:
        names = {"first": pair.features[0], "second": pair.features[1], "class": pair.label}
        for first, averages in zip(pair.grids[0], pair.average, strict=True):
            for second, average in zip(pair.grids[1], averages, strict=True):
                yield names | {"first_value": first, "second_value": second, "average": average}


def _examples(results: Results) -> Iterator[Row]:
    for example in results.examples:
        row: Row = {"id": example.name, "why": " ".join(example.why), "class": example.label}
        row |= example.model_dump(include={"prediction", "output", "decision", "actual", "adverse"})
        for method, made in [("lorax", example.lorax), ("shap", example.shap)]:
            if made:
                row |= {f"{method}_base": made.base, f"{method}_residual": made.residual}
        yield row


def _amounts(example: Example, part: str, names: Iterable[str]) -> Iterator[tuple[str, Row]]:
    """Each name's Lorax and SHAP amounts. Redacted ones are blank, and their sum has a row of its own."""
    lorax: Row = getattr(example.lorax, part, {})
    shap: Row = getattr(example.shap, part, {})
    for name in dict.fromkeys([*names, *lorax, *shap]):
        yield name, {"lorax": lorax.get(name), "shap": shap.get(name)}


def _contributions(results: Results) -> Iterator[Row]:
    for example in results.examples:
        for feature, amounts in _amounts(example, "contributions", results.model.features):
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


def _example_reasons(results: Results) -> Iterator[Row]:
    for example in results.examples:
        for rank, reason in enumerate(example.reasons, 1):
            yield {"id": example.name, "rank": rank, **dict(reason)}


def _segments(results: Results) -> Iterator[Row]:
    for segment in results.evidence.segments:
        for group in segment.groups:
            row: Row = {
                "segment": segment.name,
                "group": group.name,
                "reference": group.name == segment.reference,
            }
            row |= group.model_dump(include={"rows", "share", "withheld"})
            for measure in segment.measures:
                row |= _estimate(measure, group.measures.get(measure))
            yield row | group.model_dump(include={"pooled", "labels"})


def _drift(results: Results) -> Iterator[Row]:
    if drift := results.evidence.drift:
        for shift in [drift.score, *drift.features]:
            names = {"of": "score" if shift is drift.score else "feature", "feature": shift.feature}
            yield names | _estimate("psi", shift.psi) | shift.model_dump(include={"noise", "p_value", "band"})


def _measure_changes(results: Results) -> Iterator[Row]:
    for row in results.comparison.measures if results.comparison else []:
        estimates = _estimate("old", row.old) | _estimate("new", row.new) | _estimate("change", row.change)
        yield {"measure": row.measure, **estimates, "verdict": row.verdict}


def _contribution_changes(results: Results) -> Iterator[Row]:
    for example in results.comparison.examples if results.comparison else []:
        for change in example.contributions:
            yield {"id": example.name, "method": example.method, **dict(change)}


_TABLES: dict[str, Callable[[Results], Iterable[Row]]] = {
    "checks": _checks,
    "features": _features,
    "patterns": _patterns,
    "performance": _performance,
    "classes": _classes,
    "deciles": _deciles,
    "confusion": _confusion,
    "importance": _importance,
    "ranks": lambda results: map(dict, results.importance.ranks),
    "correlations": lambda results: (
        {"first": pair.features[0], "second": pair.features[1], "correlation": pair.correlation}
        for pair in results.evidence.correlations
    ),
    "dependence": _dependence,
    "local_effects": _local_effects,
    "pairs": _pairs,
    "examples": _examples,
    "contributions": _contributions,
    "pattern_contributions": _pattern_contributions,
    "example_reasons": _example_reasons,
    "reconciliation": lambda results: (
        {"of": name, **dict(part)} for name, part in results.integrity if part
    ),
    "segments": _segments,
    "proxies": lambda results: (
        proxy.model_dump(exclude={"auc"}) | _estimate("auc", proxy.auc) for proxy in results.evidence.proxies
    ),
    "drift": _drift,
    "reasons": lambda results: (
        count.model_dump(exclude={"features"})
        for count in (results.reasons.counts if results.reasons else [])
    ),
    "measure_changes": _measure_changes,
    "rank_changes": lambda results: map(dict, results.comparison.importance if results.comparison else []),
    "contribution_changes": _contribution_changes,
}
