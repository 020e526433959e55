"""Every table in full, as CSV: all rows, at full precision."""

import csv
from collections.abc import Callable, Iterable, Iterator
from io import StringIO

from audit.report.wording import case_lines, waiver_note
from audit.sections.comparison.tables import _contribution_changes, _measure_changes
from audit.sections.data.tables import _features
from audit.sections.dependence.tables import _dependence, _local_effects, _pairs
from audit.sections.drift.tables import _drift
from audit.sections.examples.tables import _contributions, _examples, _pattern_contributions
from audit.sections.importance.tables import _importance
from audit.sections.model.tables import _patterns
from audit.sections.performance.tables import _classes, _confusion, _deciles, _performance
from audit.sections.reasons.tables import _example_reasons
from audit.sections.results import Results
from audit.sections.segments.tables import _segments
from audit.sections.tables import Row, _estimate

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


def _checks(results: Results) -> Iterator[Row]:
    for check in results.checks:
        waiver = {f"waiver_{key}": cell for key, cell in check.waiver or () if key in _WAIVER_COLUMNS}
        texts = {"cases": "\n".join(case_lines(check)), "waivers": waiver_note(check)}
        yield check.model_dump(exclude={"waiver", *texts}) | waiver | texts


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
