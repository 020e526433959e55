"""Page one's strip: the figures that have limits, and then those that a reviewer asks for first."""

from collections.abc import Iterator
from typing import NamedTuple

from audit.config.schema import Gate
from audit.report import wording
from audit.results.base import Estimate
from audit.results.checks import Check
from audit.results.measures import FigureKey
from audit.results.numbers import counted, interval, point
from audit.sections.drift.checks import memorises
from audit.sections.figures import figures
from audit.sections.prose import capital, joined
from audit.sections.results import Results
from audit.sections.segments.limits import RATIOS
from audit.sections.wording import measure_name
from audit.verdict.gate_figures import deciding_figure
from audit.verdict.gates import gates_of, limits_text, measured

_MOST = 5  # gates in the strip
_USUAL = 4  # figures without a limit fill it up to so many
_STANDINGS = {"pass": "Met", "fail": "Not met", "inconclusive": "Inconclusive", "waived": "Waived"}


class KeyFigure(NamedTuple):
    name: str
    value: str
    interval: str
    limit: str = ""
    standing: str = ""
    tone: str = ""  # the gate's status


def key_figures(results: Results) -> list[KeyFigure]:
    """Gates that need attention come first, so that they are the last to lose their place."""
    gates, known = gates_of(results), figures(results)
    checks = [check for check in wording.ordered_checks(results) if check.code in gates][:_MOST]
    shown = [_of_gate(gates[check.code], check, results, known) for check in checks]
    limited = {
        "roc_auc" if gate.measure == "gini" else gate.measure  # a limit on either is one on both
        for gate in gates.values()
        if not (gate.feature or gate.scenario or gate.change or (gate.segment and gate.measure not in RATIOS))
    }
    usual = [
        KeyFigure(name, point(found, key), interval(found, key))
        for key, name, found in _usual(results, known)
        if key not in limited and found and found.value is not None
    ]
    return shown + usual[: max(_USUAL - len(shown), 0)]


def figure_name(gate: Gate, results: Results) -> str:
    """The heading of the one figure that stands for a gate."""
    return capital(measured(gate, results)) + (", worst group" if gate.segment else "")


def _of_gate(gate: Gate, check: Check, results: Results, known: dict[FigureKey, Estimate]) -> KeyFigure:
    found = deciding_figure(gate, check, results, known)
    return KeyFigure(
        name=figure_name(gate, results),
        value=point(found, gate.measure, gate.change),
        interval=interval(found, gate.measure, gate.change),
        limit=capital(limits_text(gate)),
        standing=_STANDINGS.get(check.status, ""),
        tone="fail" if check.fails_run else check.status,
    )


def _usual(results: Results, known: dict[FigureKey, Estimate]) -> Iterator[tuple[str, str, Estimate | None]]:
    """Each one's measure, name and estimate."""

    def overall(key: str) -> tuple[str, str, Estimate | None]:
        return key, capital(measure_name(key)), known.get(FigureKey(key))

    leading = [results.evidence.headline or "", "lorenz_gini", "coverage", "actual_expected"]
    yield from map(overall, leading)
    current = next((each for each in results.cut_offs if each.current), None)
    if current and current.lowest_ratio:
        yield "favourable_ratio", "Lowest favourable ratio, groups of 30 or more", current.lowest_ratio.ratio
    if results.evidence.drift and not memorises(results):
        yield "psi", "Drift of the score (PSI)", results.evidence.drift.score.psi
    if current:
        yield "favourable_rate", "Favourable rate", current.favourable_rate
    yield from (overall(key) for key in ("accuracy", "rmse", "mae", "brier") if key not in leading)


def key_figures_note(results: Results) -> str:
    """What the strip's small print says."""
    rest = len(gates_of(results)) - _MOST
    return joined(
        "Ranges are 95% intervals." if any(each.interval for each in key_figures(results)) else "",
        f"The list of all checks has {counted(rest, 'more limit')}." if rest > 0 else "",
    )
