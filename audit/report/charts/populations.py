"""Groups against each other, and the audited rows against the training rows."""

from collections.abc import Sequence

from audit.report.charts.axes import Label, Rows, paired_bars, pitch_for
from audit.report.drawing import ACCENT, INK, ORANGE, SOFT, Drawing
from audit.report.wording import capital, measure_name, segment_name
from audit.results.base import Estimate
from audit.results.numbers import fixed, percent, with_interval
from audit.results.profiles import Shift
from audit.results.run import Results

MOST_GROUPS = 20
MOST_SHIFTS = 10


def ratios(results: Results) -> list[Drawing]:
    """A panel for each ratio, with the groups of every segment."""
    by_measure: dict[str, list[tuple[str, Estimate]]] = {}
    for segment in results.evidence.segments:
        prefix = f"{segment_name(results, segment)}: "
        for group in segment.groups[:MOST_GROUPS]:
            for key, estimate in group.measures.items():
                if key.endswith("_ratio") and estimate.value is not None:
                    by_measure.setdefault(key, []).append((prefix + group.name, estimate))
    return [
        _forest(key, rows[start : start + 2 * MOST_GROUPS])
        for key, rows in by_measure.items()
        for start in range(0, len(rows), 2 * MOST_GROUPS)
    ]


def _forest(key: str, rows: list[tuple[str, Estimate]]) -> Drawing:
    names, texts = [name for name, _ in rows], [with_interval(estimate) for _, estimate in rows]
    alt = "; ".join(map(" ".join, zip(names, texts, strict=True)))
    panel = Rows(capital(measure_name(key)), names, alt, pitch_for(names, 120), room=120)
    panel.key([("dot", ACCENT, "Ratio"), ("line", SOFT, "95% interval")])
    ends = [at for _, estimate in rows for at in (estimate.low, estimate.value, estimate.high)]
    x = panel.scale([1, *ends], panel.figures(texts), "Ratio to the reference group", margin=0.06)
    panel.upright(x(1))
    for row, (_, estimate) in enumerate(rows):
        if estimate.low is not None and estimate.high is not None:
            panel.line([(x(estimate.low), panel.y(row)), (x(estimate.high), panel.y(row))], SOFT, 1.5)
        panel.dot(x(estimate.value or 0), panel.y(row), ACCENT, 2.7)
    return panel


def stability(shifts: Sequence[Shift], label: Label) -> Drawing:
    shifts = shifts[:MOST_SHIFTS]
    names, texts = [label(shift.feature) for shift in shifts], [fixed(shift.psi.value, 3) for shift in shifts]
    alt = "; ".join(f"{name} {text}, {s.band}" for name, text, s in zip(names, texts, shifts, strict=True))
    panel = Rows("The features that moved most", names, alt, pitch_for(names))
    ends = [at for shift in shifts for at in (shift.psi.value, shift.noise)]
    x = panel.scale([0, 0.1, *ends], panel.figures(texts), "Population stability index (PSI)")
    for row, shift in enumerate(shifts):
        panel.bar(row, x(0), x(shift.psi.value or 0), SOFT if shift.band == "stable" else ORANGE)
    for row, shift in enumerate(shifts):
        panel.mark("tick", x(shift.noise), panel.y(row), INK)
    panel.key(
        [
            ("bar", SOFT, "Stable"),
            ("bar", ORANGE, "Past the limits"),
            ("tick", INK, "Limit of sampling noise"),
        ]
    )
    return panel


def score_shift(shift: Shift) -> Drawing:
    shown = sorted(
        sorted(range(len(shift.bins)), key=lambda at: -shift.train[at] - shift.test[at])[:MOST_GROUPS]
    )
    series = [
        (name, colour, [100 * shares[at] for at in shown])
        for name, colour, shares in [("Training", SOFT, shift.train), ("Audited", ACCENT, shift.test)]
    ]
    names, title = [shift.bins[at] for at in shown], f"Distribution of the {shift.feature}"
    return paired_bars(title, names, series, "Per cent of rows", lambda x: percent((x or 0) / 100))
