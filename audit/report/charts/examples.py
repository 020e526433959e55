"""One example's charts."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from math import ceil

from audit.report.charts.axes import SMALL, TOP, Label, Rows, Scale, paired_bars
from audit.report.drawing import ACCENT, GREY, INK, MUTED, ORANGE, PALE, RULE, SIZE, SOFT, Drawing
from audit.report.typeface import shorten, width, wrap
from audit.report.wording import UNITS, score_name
from audit.results.base import Units
from audit.results.explanations import Attribution, Example, Placement
from audit.results.numbers import counted, fixed, percent, shared_places, value
from audit.results.run import Results

_ROWS_ROOM = {"A4": 560, "Letter": 508}  # what a page leaves for the rows of an example's two figures
_METHODS = ("#4c5763", "#b4bcc5")  # grey, since blue shows a contribution's sign
_FOOT = 11  # for the waterfall's last label


class Bars:
    """The largest contributions by size, from most positive to most negative, and then the rest summed."""

    def __init__(self, contributions: Mapping[str, float], most: int, label: Label, noun: str) -> None:
        by_size = sorted(contributions, key=lambda name: -abs(contributions[name]))
        shown = [name for name in by_size[:most] if contributions[name]]
        self.keys = sorted(shown, key=lambda name: -contributions[name])
        self.rest = by_size[len(shown) :]
        self.names = [label(name) for name in self.keys] + [counted(len(self.rest), f"other {noun}")] * bool(
            self.rest
        )
        self.values = self.of(contributions)

    def of(self, contributions: Mapping[str, float]) -> list[float]:
        values = [contributions.get(name, 0.0) for name in self.keys]
        return values + [sum(contributions.get(name, 0.0) for name in self.rest)] * bool(self.rest)

    def texts(self) -> list[str]:
        decimals = shared_places(self.values)
        return [fixed(x, decimals, signed=True) for x in self.values]

    def alt(self) -> str:
        return "; ".join(f"{name} {text}" for name, text in zip(self.names, self.texts(), strict=True))


def example_figures(example: Example, results: Results, label: Label) -> list[list[Drawing]]:
    """The panels of an example's first and second figure, sized so that the example fits a page."""
    methods = {name: made for name, made in [("Lorax", example.lorax), ("SHAP", example.shap)] if made}
    if not methods:
        return [[], []]
    units, most = results.model.units, results.presentation.num_features
    lead = example.lorax or methods["SHAP"]
    rows = 2 * min(most + 1, len(lead.contributions))
    room = _ROWS_ROOM[results.presentation.paper] - _text_height(example, results, label)
    pitch = min(max(room // rows, 10), 40)
    if example.lorax:
        first = lorax_chart(example, units, label, most, "features", pitch)
        second = [_waterfall(example.shap, example.output, units, label, most, pitch)] if example.shap else []
    else:
        bars = Bars(lead.contributions, most, label, "feature")
        first = [
            _waterfall(lead, example.output, units, label, most, pitch),
            _places(example, bars, pitch, _FOOT),
        ]
        second = []
    if lead.groups or len(methods) > 1:
        roomy = min(pitch * rows // 2 // min(most + 1, len(lead.groups or lead.contributions)), 30)
        second.append(_side_by_side(methods, units, label, most, max(pitch, roomy)))
    return [first, second]


def _text_height(example: Example, results: Results, label: Label) -> int:
    """About how much of the page goes to an example's reasons, and to names that run long."""
    longest = max(map(label, example.distribution), key=len, default="")
    names = f"{longest} {score_name(results, example.label)} {example.decision} {example.actual}"
    outside = [name for name, place in example.distribution.items() if place.outside][:4]
    reasons = sum(6 + 16 * len(wrap(reason.text, 410, 11.7, 20)) for reason in example.reasons)
    return (
        20 * round(width(names, 15.5) / 400)
        + 22 * int(width(example.name, 18) // 540)
        + 15 * ceil(width(", ".join(outside), 11) / 420)
        + (reasons and reasons + 56)
    )


def lorax_chart(
    example: Example, units: Units, label: Label, most: int, how: str, pitch: float = 18
) -> list[Drawing]:
    """The bars and, by features, the distribution panel."""
    if example.lorax is None:
        raise ValueError("This example has no Lorax contributions.")
    by_feature = how == "features"
    contributions = example.lorax.contributions if by_feature else example.lorax.groups
    bars = Bars(contributions, most, label, how.removesuffix("s"))
    panel = Rows("Lorax contributions" + ("" if by_feature else " by pattern"), bars.names, bars.alt(), pitch)
    x = panel.scale([0, *bars.values], panel.figures(bars.texts()), f"Contribution, in {UNITS[units]}")
    for row, at in enumerate(bars.values):
        panel.bar(row, x(0), x(at), ACCENT if at > 0 else SOFT)
    panel.key([("bar", ACCENT, "Raises the output"), ("bar", SOFT, "Lowers it")])
    panel.upright(x(0))
    return [panel, _places(example, bars, pitch)] if by_feature else [panel]


def _places(example: Example, bars: Bars, pitch: float, foot: float = 0) -> Drawing:
    places = [example.distribution.get(name, Placement(redacted=True)) for name in bars.keys]
    values = ["redacted" if place.redacted else value(place.value) for place in places]
    alt = "; ".join(
        f"{name} is {text}"
        + ("" if place.percentile is None else f", percentile {100 * place.percentile:.0f}")
        for name, text, place in zip(bars.names, values, places, strict=False)
    )
    panel = Rows("Its values among the audited rows", [""] * len(bars.names), alt, pitch, foot)
    panel.key([("bar", PALE, "5th to 95th"), ("dot", GREY, "Mean"), ("dot", ORANGE, "This row")])
    right = panel.figures([fixed(place.z_score, 1, signed=True) for place in places], "z-score")
    x = Scale(0, 1, 138, right - 2)
    panel.axis(x, panel.bottom, "Percentile", [(at / 100, str(at)) for at in range(0, 101, 25)])
    for row, (name, text, place) in enumerate(zip(bars.names, values, places, strict=False)):
        y = panel.y(row)
        panel.line([(0, y + pitch / 2), (panel.width, y + pitch / 2)], RULE, 0.4)
        panel.text(130, y, shorten(text, 128, SIZE), "end", only="beside")
        # Beneath the bars, the row needs its name again.
        text = " = " + shorten(text, 58, SIZE)
        panel.text(0, y, shorten(name, 130 - width(text, SIZE), SIZE) + text, only="stacked")
        if place.percentile is not None:
            panel.rect(x(0.05), y - 2.5, x(0.95), y + 2.5, PALE)
            if place.mean_percentile is not None:
                panel.dot(x(place.mean_percentile), y, GREY)
            panel.dot(x(place.percentile), y, ORANGE, 3.4)
        elif place.share is not None:
            panel.text(x(0.05), y, f"as in {percent(place.share)} of rows", colour=MUTED, size=SMALL)
    return panel


def _waterfall(
    shap: Attribution, output: float, units: Units, label: Label, most: int, pitch: float
) -> Drawing:
    bars = Bars(shap.contributions, most, label, "feature")
    steps = list(accumulate(bars.values, initial=shap.base))
    decimals = shared_places(bars.values)
    base, end = f"Base {fixed(shap.base, decimals)}", f"Output {fixed(output, decimals)}"
    panel = Rows("SHAP values, from base to output", bars.names, f"{base}; {bars.alt()}; {end}", pitch, _FOOT)
    x = panel.scale([*steps, output], panel.figures(bars.texts()), f"Running total, in {UNITS[units]}")
    reach = panel.reach
    for row, (before, after) in enumerate(pairwise(steps)):
        y, start, tip = panel.y(row), x(before), x(after)
        neck = tip - max(min(tip - start, 3.5), -3.5)
        panel.line([(start, y - pitch + reach if row else TOP - 5), (start, y + reach)], MUTED)
        outline = [(start, y - reach), (neck, y - reach), (tip, y), (neck, y + reach), (start, y + reach)]
        panel.area(outline, ACCENT if after > before else SOFT)
    last = panel.y(len(bars.values) - 1)
    panel.line([(x(steps[-1]), last), (x(steps[-1]), last + reach + 1)], MUTED)
    panel.centred(x(shap.base), 22, base, INK, bold=True)
    panel.centred(x(output), panel.bottom - 6.5, end, INK, bold=True)
    return panel


def _side_by_side(
    methods: Mapping[str, Attribution], units: Units, label: Label, most: int, pitch: float
) -> Drawing:
    """The methods by pattern or, if there are no patterns, by feature."""
    noun = "pattern" if any(made.groups for made in methods.values()) else "feature"
    parts: Sequence[Mapping[str, float]] = [made.groups or made.contributions for made in methods.values()]
    largest = {name: max((part.get(name, 0.0) for part in parts), key=abs) for name in parts[-1]}
    bars = Bars(largest, most, label, noun)
    values = [bars.of(part) for part in parts]
    decimals = shared_places(x for series in values for x in series)
    series = list(zip(methods, _METHODS, values, strict=False))
    title, axis = f"{' and '.join(methods)} by {noun}", f"Contribution, in {UNITS[units]}"
    return paired_bars(
        title, bars.names, series, axis, lambda x: fixed(x, decimals, signed=True), pitch, _FOOT
    )
