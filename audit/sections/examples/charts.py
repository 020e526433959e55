"""One example's charts."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from audit.charts.panel import KEY, Panel
from audit.charts.rows import Rows, Series, bar_chart, pitch_for
from audit.charts.style import GREY, INK, LOWERS, MUTED, PALE, RAISES, RULE, SIZE, SMALL
from audit.charts.text import Label, shorten, width
from audit.results.attribution import BAR_ERRORS, Attribution
from audit.results.base import Units
from audit.results.numbers import counted, fixed, percent, shared_places, value
from audit.sections.examples.result import Example, Placement
from audit.sections.examples.sentences import attributions, explained_total
from audit.sections.results import Results
from audit.sections.wording import UNITS

__all__ = ["example"]

_METHODS = ("#4c5763", "#b4bcc5")  # grey, since colour shows a contribution's sign
_FOOT = 11  # for the waterfall's last label
_VALUES = 130  # the width for a row's values, left of their percentiles


class Bars:
    """The largest contributions by size, from most positive to most negative, and then the rest summed."""

    def __init__(self, contributions: Mapping[str, float], most: int, label: Label, noun: str) -> None:
        by_size = sorted(contributions, key=lambda name: -abs(contributions[name]))
        shown = [name for name in by_size[:most] if contributions[name]]
        self.keys = sorted(shown, key=lambda name: -contributions[name])
        self.rest = by_size[len(shown) :]
        self.names = [label(name) for name in self.keys]
        if self.rest:
            self.names.append(counted(len(self.rest), f"other {noun}"))
        self.values = self.of(contributions)

    def of(self, contributions: Mapping[str, float]) -> list[float]:
        values = [contributions.get(name, 0.0) for name in self.keys]
        return [*values, sum(contributions.get(name, 0.0) for name in self.rest)] if self.rest else values

    def texts(self) -> list[str]:
        decimals = shared_places(self.values)
        return [fixed(x, decimals, signed=True) for x in self.values]

    def alt(self) -> str:
        return "; ".join(f"{name} {text}" for name, text in zip(self.names, self.texts(), strict=True))


def example(example: Example, results: Results, label: Label) -> list[list[Panel]]:
    """The panels of an example's first and second figure."""
    methods = attributions(example)
    if not methods:
        return [[], []]
    units, most = results.model.units, results.presentation.num_features
    bars = {name: Bars(made.contributions, most, label, "feature") for name, made in methods.items()}
    pitch = pitch_for((name for each in bars.values() for name in each.names), least=13)
    panels = []
    if example.lorax:
        panels.append(lorax_bars(bars["Lorax"], "Lorax contributions", units, pitch=pitch))
    if example.shap:
        total, output, shap_units = explained_total(results, example, example.shap)
        base, errors = example.shap.base, example.shap.errors
        panels.append(
            waterfall(
                bars["SHAP"],
                "SHAP values",
                shap_units,
                base=base,
                output=output,
                pitch=pitch,
                errors=errors,
                total=total,
            )
        )
    beside = placements(example, bars.get("Lorax") or bars["SHAP"], pitch, foot=0 if example.lorax else _FOOT)
    first, second = [panels[0], beside], panels[1:]
    if results.shap_of_prediction:  # Lorax contributions of something else can't share its axis
        methods, units = {"SHAP": methods["SHAP"]}, results.shap_units
    if any(made.groups for made in methods.values()) or len(methods) > 1:
        second.append(_side_by_side(methods, units, label, most))
    return [first, second]


def lorax_bars(bars: Bars, title: str, units: Units, *, pitch: float, ax: Axes | None = None) -> Panel:
    panel = Rows(title, bars.names, bars.alt(), figures={"": bars.texts()}, pitch=pitch, ax=ax)
    panel.scale([0, *bars.values], f"Contribution, in {UNITS[units]}")
    for row, x in enumerate(bars.values):
        panel.bar(row, x, RAISES if x > 0 else LOWERS)
    panel.key([("bar", RAISES, "Raises the output"), ("bar", LOWERS, "Lowers it")])
    panel.upright(0)
    return panel


def placements(example: Example, bars: Bars, pitch: float, foot: float = 0, ax: Axes | None = None) -> Panel:
    """Where the value behind each bar lies among the audited rows. It lines up with the bars' panel."""
    places = [example.distribution.get(name, Placement(redacted=True)) for name in bars.keys]
    values = ["redacted" if place.redacted else value(place.value) for place in places]
    alt = "; ".join(
        f"{name} is {text}"
        + ("" if place.percentile is None else f", percentile {100 * place.percentile:.0f}")
        for name, text, place in zip(bars.names, values, places, strict=False)
    )
    panel = Rows(
        "Its values among the audited rows",
        [""] * len(bars.names),
        alt,
        figures={"z-score": [fixed(place.z_score, 1, signed=True) for place in places]},
        pitch=pitch,
        foot=foot,
        left=_VALUES + 5,
        ax=ax,
    )
    panel.key([("bar", PALE, "5th to 95th"), ("dot", GREY, "Mean"), ("dot", INK, "This row")])
    panel.x_axis((-3, 103), {at: str(at) for at in range(0, 101, 25)}, "Percentile")
    ends = (-panel.left / panel.length, 1 + panel.right / panel.length)
    rules = [[(x, row + 0.5) for x in ends] for row in range(len(places))]
    panel.lines(rules, RULE, clip=False, transform=panel.by_row, linewidth=0.4, in_layout=False)
    for row, (name, text, place) in enumerate(zip(bars.names, values, places, strict=False)):
        _write_value(panel, row, name, text)
        if place.percentile is None and place.share is not None:
            kind = "a code, " if place.code else ""
            panel.write((5, row), f"{kind}as in {percent(place.share)} of rows", on=panel.ax.transData)
    ranked = [(row, place) for row, place in enumerate(places) if place.percentile is not None]
    panel.lines([[(5, row), (95, row)] for row, _ in ranked], PALE, linewidth=5, solid_capstyle="butt")
    means = [(100 * place.mean_percentile, row) for row, place in ranked if place.mean_percentile is not None]
    panel.marks("dot", means, GREY)
    panel.marks("dot", [(100 * (place.percentile or 0), row) for row, place in ranked], INK, markersize=6.4)
    return panel


def _write_value(panel: Rows, row: int, name: str, text: str) -> None:
    """On a phone the panel stands beneath the bars, and so its rows need their names again."""
    named = " = " + shorten(text, 58, SIZE)
    layouts = {"beside": (shorten(text, _VALUES - 2, SIZE), "right", -5.0)}
    if not panel.editable:
        layouts["stacked"] = (shorten(name, _VALUES - width(named, SIZE), SIZE) + named, "left", -panel.left)
    for gid, (shown, align, shift) in layouts.items():
        panel.write(
            (0, row), shown, on=panel.by_row, shift=(shift, 0), align=align, size=SIZE, color=INK, gid=gid
        )


def waterfall(
    bars: Bars,
    noun: str,
    units: Units,
    *,
    base: float,
    output: float,
    pitch: float,
    errors: Mapping[str, float] | None = None,
    total: str = "output",
    ax: Axes | None = None,
) -> Panel:
    """`errors` are the standard errors of contributions that are estimates. `total` names what they add up to."""
    steps = list(accumulate(bars.values, initial=base))
    decimals = shared_places(bars.values)
    start, end = f"Base {fixed(base, decimals)}", f"{total.capitalize()} {fixed(output, decimals)}"
    figures = {"": bars.texts()}
    if errors:
        reaches = [errors.get(name) for name in bars.keys]
        figures["±"] = ["" if error is None else fixed(BAR_ERRORS * error, decimals) for error in reaches]
    panel = Rows(
        f"{noun}, from base to {total}",
        bars.names,
        f"{start}; {bars.alt()}; {end}",
        figures=figures,
        pitch=pitch,
        foot=_FOOT,
        ax=ax,
    )
    panel.scale([*steps, output], f"Running total, in {UNITS[units]}")
    reach, head = panel.reach, 3.5 * panel.x_per_point
    for row, (before, after) in enumerate(pairwise(steps)):
        neck = after - max(min(after - before, head), -head)
        top, bottom = row - reach, row + reach
        arrow = [(before, top), (neck, top), (after, row), (neck, bottom), (before, bottom)]
        panel.add(Polygon(arrow, facecolor=RAISES if after > before else LOWERS, linewidth=0))
    first, last = -0.5 - 5 / pitch, len(bars.values) - 1 + reach + 1 / pitch
    links = [[(x, row - 1 if row else first), (x, min(row + reach, last))] for row, x in enumerate(steps)]
    panel.lines(links, MUTED, zorder=0.9)
    _name_total(panel, start, (base, 1), KEY - 1)
    _name_total(panel, end, (output, 0), 6.5)
    return panel


def _name_total(panel: Rows, text: str, at: tuple[float, float], up: float) -> None:
    centre = panel.left + (at[0] - panel.ax.get_xlim()[0]) / panel.x_per_point
    shift = (panel.inward(centre, width(text, SMALL, bold=True)), up)
    on = panel.ax.get_xaxis_transform()
    panel.write(at, text, on=on, shift=shift, align="center", color=INK, weight="bold")


def _side_by_side(methods: Mapping[str, Attribution], units: Units, label: Label, most: int) -> Panel:
    """The methods by pattern or, if there are no patterns, by feature."""
    noun = "pattern" if any(made.groups for made in methods.values()) else "feature"
    parts: Sequence[Mapping[str, float]] = [made.groups or made.contributions for made in methods.values()]
    largest = {name: max((part.get(name, 0.0) for part in parts), key=abs) for name in parts[-1]}
    bars = Bars(largest, most, label, noun)
    values = [bars.of(part) for part in parts]
    decimals = shared_places(x for series in values for x in series)
    return bar_chart(
        f"{' and '.join(methods)} by {noun}",
        bars.names,
        list(map(Series, methods, _METHODS, values)),
        axis=f"Contribution, in {UNITS[units]}",
        show=lambda x: fixed(x, decimals, signed=True),
        foot=_FOOT,
    )
