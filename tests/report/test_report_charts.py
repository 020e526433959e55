from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from report_samples import LONG, SAMPLES, laid_out, sample

from audit.report.charts.axes import Scale
from audit.report.charts.examples import Bars, lorax_chart
from audit.report.drawing import ACCENT, ORANGE, PALE, SOFT, Pen
from audit.report.notebook import lorax_figure
from audit.report.typeface import shorten, width, wrap_apart


def box(text):
    across = width(text.text, text.size, text.bold)
    left = text.x - {"start": 0, "middle": 0.5, "end": 1}[text.anchor] * across
    return left, text.y - 0.7 * text.size, left + across, text.y + 0.2 * text.size


def faults(drawing):
    for hidden in ("beside", "stacked"):
        boxes = [(text.text, box(text)) for text in drawing.texts if text.only != hidden]
        for text, (left, top, right, bottom) in boxes:
            if left < -0.5 or top < -0.5 or right > drawing.width + 0.5 or bottom > drawing.height:
                yield f"{text} is clipped"
        for (first, a), (second, b) in combinations(boxes, 2):
            if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]:
                yield f"{first} overlaps {second}"
    for x, y in (point for paths in drawing.paths.values() for path in paths for point in path):
        if not (0 <= x <= drawing.width and 0 <= y <= drawing.height):
            yield f"a mark of {drawing.alt[:30]} is outside it"


@pytest.mark.parametrize("name", SAMPLES)
def test_no_label_is_clipped_or_overlaps(name):
    assert [fault for drawing in laid_out(name).drawings for fault in faults(drawing)] == []


def test_bars_are_the_largest_by_size_and_the_rest_are_summed():
    bars = Bars({"a": 0.1, "b": -3.0, "c": 2.0, "d": -0.25, "e": 0.0}, 2, str.upper, "feature")
    assert bars.names == ["C", "B", "3 other features"]
    assert bars.values == pytest.approx([2.0, -3.0, -0.15])


def test_bars_are_as_long_as_their_contributions_and_dots_stand_at_their_percentiles():
    example = sample("review").examples[0]
    bars, places = lorax_chart(example, "probability", str, 20, "features")
    ordered = sorted(
        filter(lambda item: item[1], example.lorax.contributions.items()), key=lambda item: -item[1]
    )
    drawn = {
        path[0][1]: sign * (path[1][0] - path[0][0])
        for colour, sign in [(ACCENT, 1), (SOFT, -1)]
        for path in bars.paths[Pen(colour)]
        if path[0][1] > 30  # below the key
    }
    lengths, values = [drawn[y] for y in sorted(drawn)][: len(ordered)], [value for _, value in ordered]
    unit = max(lengths, key=abs) / max(values, key=abs)
    assert unit > 0
    assert lengths == pytest.approx([unit * value for value in values], abs=0.2)

    (low, _), (high, _), *_ = places.paths[Pen(PALE)][-1]
    shown = [0.05 + 0.9 * (path[0][0] + 0.1 - low) / (high - low) for path in places.paths[Pen(ORANGE, 6.8)]]
    stored = [example.distribution[name].percentile for name, _ in ordered]
    assert shown == pytest.approx([at for at in stored if at is not None], abs=0.002)
    assert "redacted" in [text.text for text in places.texts]


@given(st.floats(-1e12, 1e12), st.floats(1e-9, 1e12))
def test_a_tick_says_where_it_stands(low, span):
    scale = Scale.over([low, low + max(span, abs(low) * 1e-6)], 0, 300)
    ticks = scale.ticks(40)
    assert len({text for _, text in ticks}) == len(ticks) >= 1
    for at, text in ticks:
        for suffix, power in {"k": "e3", "m": "e6", "bn": "e9", "−": "-", ",": ""}.items():
            text = text.replace(suffix, power)
        assert scale(float(text)) == pytest.approx(scale(at), abs=0.01)


@given(st.text(max_size=120), st.floats(30, 300))
def test_a_shortened_text_fits(text, room):
    assert width(shorten(text, room, 10), 10) <= room


@pytest.mark.parametrize("lines", [1, 2, 3])
def test_long_names_stay_distinct(lines):
    labels = wrap_apart(LONG, 130, 9, lines)
    assert len(set(labels)) == len(LONG)
    assert all(width(line, 9) <= 130 for label in labels for line in label)


@pytest.mark.parametrize(
    ("how", "panels", "name"), [("features", 2, "$x^$"), ("patterns", 1, "<i>signs</i>")]
)
def test_the_matplotlib_figure_replays_the_same_chart(how, panels, name):
    example = sample("review").examples[0]
    figure = lorax_figure(example, "probability", {}, 20, how)
    assert isinstance(figure, Figure)
    assert figure.canvas.manager is None
    drawn = [
        [text.text for text in panel.printed_texts()]
        for panel in lorax_chart(example, "probability", str, 20, how)
    ]
    assert [[text.get_text() for text in axes.texts] for axes in figure.axes] == drawn
    assert len(drawn) == panels
    assert name in drawn[0]
    assert figure._repr_png_().startswith(b"\x89PNG")  # as mathematics, $x^$ would raise
