"""The audited rows against the training rows."""

from collections.abc import Sequence

from audit.charts.panel import Panel
from audit.charts.rows import Rows, Series, bar_chart
from audit.charts.style import ACCENT, GREY, INK, ORANGE, SOFT
from audit.charts.text import Label
from audit.results.numbers import fixed, percent
from audit.sections.drift.result import MODERATE, Shift

__all__ = ["MOST_SHIFTS", "MOST_SHIFT_BINS", "score_shift", "stability"]

MOST_SHIFTS = 10
MOST_SHIFT_BINS = 20
_BANDS = {"stable": SOFT, "moderate": ORANGE, "large": ORANGE}  # any other has no verdict, and is grey
_KEY = {SOFT: "Stable", ORANGE: "Past the limits", GREY: "Not judged"}


def stability(shifts: Sequence[Shift], label: Label) -> Panel:
    shifts = shifts[:MOST_SHIFTS]
    names, texts = [label(shift.feature) for shift in shifts], [fixed(shift.psi.value, 3) for shift in shifts]
    alt = "; ".join(f"{name} {text}, {s.band}" for name, text, s in zip(names, texts, shifts, strict=True))
    panel = Rows("The features that moved most", names, alt, figures={"": texts})
    ends = [x for shift in shifts for x in (shift.psi.value, shift.noise)]
    panel.scale([0, MODERATE, *ends], "Population stability index (PSI)")
    for row, shift in enumerate(shifts):
        panel.bar(row, shift.psi.value or 0, _BANDS.get(shift.band, GREY))
    panel.marks("tick", [(shift.noise, row) for row, shift in enumerate(shifts)], INK)
    drawn = {_BANDS.get(shift.band, GREY) for shift in shifts}
    named = [(colour, name) for colour, name in _KEY.items() if colour in drawn]
    panel.key([*(("bar", *each) for each in named), ("tick", INK, "Limit of noise")])
    return panel


def score_shift(shift: Shift) -> Panel:
    fullest = sorted(range(len(shift.bins)), key=lambda at: -shift.train[at] - shift.test[at])
    shown = sorted(fullest[:MOST_SHIFT_BINS])
    return bar_chart(
        f"Distribution of the {shift.feature}",
        [shift.bins[at] for at in shown],
        [
            Series("Training", SOFT, [100 * shift.train[at] for at in shown]),
            Series("Audited", ACCENT, [100 * shift.test[at] for at in shown]),
        ],
        axis="Per cent of rows",
        show=lambda x: percent((x or 0) / 100),
    )
