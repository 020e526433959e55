import re
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from itertools import combinations, pairwise

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import rgb_to_hsv, to_rgb
from matplotlib.dates import date2num, num2date
from report_samples import LONG, SAMPLES, laid_out, presented, sample

from audit.api.plots import plot_lorax
from audit.charts.style import ACCENT, INK, LOWERS, RAISES, styled
from audit.charts.text import shorten, width, wrap, wrap_apart
from audit.charts.ticks import date_ticks, limits, number_ticks
from audit.errors import InputError
from audit.monitoring.entry import GateReading
from audit.report import document
from audit.report.index.series import Trend
from audit.report.pictures import picture
from audit.report.vocabulary import CHARTS
from audit.results.base import Estimate
from audit.sections.comparison.result import CurveChange
from audit.sections.dependence.result import Dependence, PairDependence
from audit.sections.examples.charts import Bars

DAYS = [str(date(2019, 11, 20) + timedelta(45 * n)) for n in range(20)]


@pytest.fixture
def style():
    with styled():
        yield


def box(text):
    size = float(text.get("font-size").removesuffix("px"))
    across = width(text.text.replace("\u200e", ""), size, "font-weight" in text.attrib)
    left = (
        float(text.get("x"))
        - {"start": 0, "middle": 0.5, "end": 1}[text.get("text-anchor", "start")] * across
    )
    return left, float(text.get("y")) - 0.7 * size, left + across, float(text.get("y")) + 0.2 * size


def faults(chart):
    texts = [element for element in chart.elements if element.tag == "text"]
    assert texts
    for hidden in ("beside", "stacked"):
        boxes = [(text.text, box(text)) for text in texts if text.get("class") != hidden]
        for text, (left, top, right, bottom) in boxes:
            if left < -0.5 or top < -0.5 or right > chart.width + 0.5 or bottom > chart.height:
                yield f"{text} is clipped"
        for (first, a), (second, b) in combinations(boxes, 2):
            if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]:
                yield f"{first} overlaps {second}"
    for path in (each for each in chart.elements if each.tag == "path" and "clip-path" not in each.attrib):
        for x, y in re.findall(r"([-\d.]+) ([-\d.]+)", path.get("d")):
            if not (-0.5 <= float(x) <= chart.width + 0.5 and 0 <= float(y) <= chart.height):
                yield f"a mark of {chart.alt[:30]} is outside it"


def line(panel, colour):
    return next(each for each in panel.ax.lines if each.get_color() == colour).get_xydata()


def curves(*dependence, **options):
    results = sample("regression").model_copy(update={"dependence": list(dependence)})
    return CHARTS["dependence"](results, str, **options)


def curve(grid, kind="number", scale=1.0, **fields):
    average = [scale * step / len(grid) for step in range(len(grid))]
    return Dependence(feature="x", kind=kind, grid=grid, average=average, share=[0.05] * len(grid), **fields)


@pytest.mark.parametrize("name", SAMPLES)
def test_no_label_is_clipped_or_overlaps(name):
    assert [fault for chart in laid_out(name).pictures for fault in faults(chart)] == []


def test_bars_are_the_largest_by_size_and_the_rest_are_summed():
    bars = Bars({"a": 0.1, "b": -3.0, "c": 2.0, "d": -0.25, "e": 0.0}, 2, str.upper, "feature")
    assert bars.names == ["C", "B", "3 other features"]
    assert bars.values == pytest.approx([2.0, -3.0, -0.15])


def test_bars_are_as_long_as_their_contributions_and_dots_stand_at_their_percentiles(style):
    results = presented(sample("review"), num_features=20)
    example = results.examples[0]
    (bars, places), _ = CHARTS["example"](example, results, str)
    ordered = sorted(
        (item for item in example.lorax.contributions.items() if item[1]), key=lambda item: -item[1]
    )
    drawn = bars.ax.patches[: len(ordered)]
    assert [bar.get_width() for bar in drawn] == [x for _, x in ordered]
    assert [bar.get_facecolor()[:3] for bar in drawn] == [
        to_rgb(RAISES if x > 0 else LOWERS) for _, x in ordered
    ]
    assert abs(rgb_to_hsv(to_rgb(RAISES))[0] - rgb_to_hsv(to_rgb(LOWERS))[0]) > 0.3

    stored = [getattr(example.distribution.get(name), "percentile", None) for name, _ in ordered]
    assert line(places, INK).tolist() == [[100 * at, row] for row, at in enumerate(stored) if at is not None]
    assert "redacted" in [text.get_text() for text in places.ax.texts]


def test_whiskers_are_the_results_own_intervals(style):
    found = sample("review").importance
    panel = CHARTS["permutation"]("Title", found.test, found.train, found.metric, str)
    ends = [x for x, _ in line(panel, INK) if not np.isnan(x)]
    assert ends == [x for item in found.test for x in (item.estimate.low, item.estimate.high)]


def test_a_weak_features_curve_fills_its_own_scale_and_the_shared_scale_remains(style):
    grid = list(np.linspace(0, 9, 10))
    weak = curve(grid, scale=0.001, ice=[[0.5 + x / 100 for x in grid], [-0.5] * 10])
    own, _ = curves(weak, curve(grid), own_scale=True)
    assert np.ptp(weak.average) / np.ptp(own.ax.get_ylim()) > 0.45
    assert line(own, ACCENT).tolist() == [list(point) for point in zip(grid, weak.average, strict=True)]
    (bounded,) = curves(
        curve(grid, ice=[[0.0] * 5 + [0.9] * 5, [0.0] * 9 + [0.9], [0.0] + [0.9] * 9]), own_scale=True
    )
    assert bounded.ax.get_ylim() == pytest.approx(limits([0, 0.9]))
    first, second = curves(weak, curve(grid))
    assert first.ax.get_ylim() == second.ax.get_ylim()
    assert first.ax.lines[1].get_xydata()[:10, 1].tolist() == weak.ice[0]


@pytest.mark.parametrize(
    "grid",
    [
        [*DAYS, None],
        [f"2024-03-31T0{hour}:30:00+02:00" for hour in range(9)],
        ["2024-02-28", "2024-02-29"],
        ["0001-01-01", "2024-01-01", "9999-12-31"],
    ],
)
def test_dates_lie_on_a_time_axis(style, grid):
    (panel,) = curves(curve(grid, "date"))
    moments = [datetime.fromisoformat(text) for text in grid if text]
    drawn = [num2date(x) for x, _ in line(panel, ACCENT)]
    assert drawn == [moment.replace(tzinfo=UTC) for moment in moments]
    assert len(panel.ax.get_xticks()) >= 2
    assert list(faults(picture(panel, 0))) == []


def test_dates_are_drawn_in_pairs_and_comparisons(style):
    results, rising = sample("compared"), list(range(20))
    change = CurveChange(
        feature="x",
        kind="date",
        old_grid=DAYS,
        old_average=rising,
        new_grid=DAYS,
        new_average=rising,
        largest_gap=0,
    )
    pair = PairDependence(features=("x", "y"), dates=(True, True), grids=(DAYS, DAYS), average=[rising] * 20)
    comparison = results.comparison.model_copy(update={"dependence": [change]})
    results = results.model_copy(update={"pairs": [pair], "comparison": comparison})
    (changed,), (paired,) = CHARTS["curve_changes"](results, str), CHARTS["pairs"](results, str)
    assert [num2date(x).date().isoformat() for x, _ in line(changed, ACCENT)] == DAYS
    for axis in (paired.ax.xaxis, paired.ax.yaxis):
        assert len(axis.get_ticklocs()) >= 2
        for cell, label in zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True):
            day = date(2019, 11, 20) + timedelta(round(45 * cell))
            assert (day.day, str(day).startswith(label.get_text())) == (1, True)
    assert [*faults(picture(changed, 0)), *faults(picture(paired, 1))] == []


def test_long_titles_and_the_dates_of_many_runs_stay_inside_their_panels(style):
    reading = GateReading(name="PSI of " + "a" * 200, measure="psi", estimate=Estimate(value=0.5), max=0.25)
    days = [date(2026, 9, 28) + timedelta(n) for n in range(300)]
    panels = [
        *CHARTS["trends"]([Trend("gate.psi", reading, [reading] * 300)], days),
        *CHARTS["trends"]([Trend("gate.psi", reading, [reading] * 300)], days[:1] * 300),
        *CHARTS["trends"]([Trend("gate.psi", reading, [reading])], days[:1]),
        *curves(curve([1.0, 2.0]).model_copy(update={"feature": "a" * 200})),
    ]
    assert [fault for panel in panels for fault in faults(picture(panel, 0))] == []


def test_a_far_off_code_doesnt_squeeze_the_curve(style):
    grid = [-999.0, *np.linspace(0.1, 2, 20)]
    (panel,) = curves(curve([*grid, None]))
    assert line(panel, ACCENT)[:, 0].tolist() == grid
    steps = np.diff(panel.ax.transData.transform(line(panel, ACCENT))[:, 0])
    assert steps == pytest.approx(steps[0]) and steps[0] > 8
    assert "uneven" in panel.ax.get_xlabel()
    assert list(faults(picture(panel, 0))) == []


def test_a_quantile_models_coverage_is_set_against_its_quantile(style):
    results = sample("regression")
    bands = [band.model_copy(update={"predicted": None}) for band in results.evidence.calibration.bands]
    calibration = results.evidence.calibration.model_copy(update={"bands": bands})
    changes = {
        "model": results.model.model_copy(update={"quantile": 0.9}),
        "evidence": results.evidence.model_copy(update={"calibration": calibration}),
    }
    ax = CHARTS["performance"](results.model_copy(update=changes))[0].ax
    assert ax.get_title("left") == "Coverage by band"
    assert list(ax.lines[0].get_ydata()) == [0.9, 0.9]
    assert ax.get_ylim()[0] < 0.9


def test_awkward_characters_stay_inside_their_names(style):
    items = [item.model_copy(update={"feature": "גיל 1"}) for item in sample("review").importance.shap[:1]]
    items += [items[0].model_copy(update={"feature": "a\u202eb\x00\nc"})]
    svg = picture(CHARTS["magnitudes"]("Title", items, "Axis", str), 0).for_screen()
    assert ">a[U+202E]b[U+0000] c<" in svg
    assert re.search(">\u200eגיל[^<]*\u200e[^<]*<", svg)
    assert not re.search("[\u202e\x00]", svg)


@given(st.floats(-1e12, 1e12), st.floats(1e-9, 1e12))
def test_a_tick_says_where_it_stands(low, extent):
    span = limits([low, low + max(extent, abs(low) * 1e-6)])
    ticks = number_ticks(span, 300)
    assert len(set(ticks.values())) == len(ticks) >= 2
    for at, text in ticks.items():
        for suffix, power in {"k": "e3", "m": "e6", "bn": "e9", "−": "-", ",": ""}.items():
            text = text.replace(suffix, power)
        assert abs(float(text) - at) <= (span[1] - span[0]) / 30_000


@given(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)), st.floats(0.5, 9.5))
def test_a_date_tick_says_where_it_stands_and_has_room(start, digits):
    low, high = date2num([start, start + timedelta(seconds=10**digits)])
    ticks = date_ticks((low, high), 250)
    assert len(ticks) >= 2
    for at, text in ticks.items():
        stated = datetime.fromisoformat(text + "0000-01-01 00:00"[len(text) :])
        assert date2num(stated) == pytest.approx(at, abs=1e-8, rel=0)
    assert all((b - a) / (high - low) * 250 > width(ticks[a], 9) for a, b in pairwise(ticks))


@given(st.text(max_size=120), st.floats(30, 300))
def test_a_shortened_text_fits(text, room):
    assert width(shorten(text, room, 10), 10) <= room


@pytest.mark.parametrize("lines", [1, 2, 3])
def test_long_names_stay_distinct(lines):
    labels = wrap_apart(LONG, 130, 9, lines)
    assert len(set(labels)) == len(LONG)
    assert all(width(line, 9) <= 130 for label in labels for line in label)


def test_the_users_matplotlib_settings_are_neither_obeyed_nor_changed():
    expected = laid_out("regression").html()
    theirs = {
        "font.size": 30,
        "text.usetex": True,
        "axes.grid": True,
        "svg.fonttype": "path",
        "xtick.top": True,
    }
    with matplotlib.rc_context(theirs):
        before = matplotlib.rcParams.copy()
        assert document.report(sample("regression")).html() == expected
        assert dict(matplotlib.rcParams.copy()) == dict(before)


def test_a_template_gets_a_charts_size_but_not_its_figure():
    def signed_off(source):
        return document.report(presented(sample("regression"), templates={"signoff.html": source})).html()

    assert "[316]" in signed_off("[{{ charts.dependence(results, label)[0].width }}]")
    with pytest.raises(InputError, match="no attribute 'ax'"):
        signed_off("{{ charts.dependence(results, label)[0].ax }}")


def test_charts_on_one_page_share_no_id_or_style():
    html = laid_out("compared").html()
    ids = re.findall(r' id="(chart-.*?)"', html)
    assert len(set(ids)) == len(ids)
    assert set(re.findall(r'#(chart-[^")]*)', html)) == set(ids)
    assert "<style" not in html.partition("<body>")[2]


@pytest.mark.slow
def test_another_process_draws_the_same_bytes():
    script = (
        "import sys; from audit.report.document import report; from audit.sections.results import Results;"
        "sys.stdout.buffer.write(report(Results.model_validate_json(sys.stdin.buffer.read())).html().encode())"
    )
    stored = sample("compared").model_dump_json(by_alias=True).encode()
    done = subprocess.run([sys.executable, "-c", script], input=stored, capture_output=True, check=True)
    assert (done.stdout.decode(), done.stderr) == (laid_out("compared").html(), b"")


@pytest.mark.parametrize(
    ("how", "panels", "name"), [("features", 2, "$x^$"), ("patterns", 1, "<i>signs</i>")]
)
def test_the_lorax_figure_has_real_axes_and_names_its_class(how, panels, name):
    example = sample("review").examples[0]
    figure = plot_lorax(example, "probability", 20, how)
    assert figure.canvas.manager is None
    assert [ax.axison for ax in figure.axes] == [True] * panels
    ax = figure.axes[0]
    lengths = {
        label.get_text(): bar.get_width() for label, bar in zip(ax.get_yticklabels(), ax.patches, strict=True)
    }
    assert lengths[name] == (example.lorax.contributions | example.lorax.groups)[name]
    assert "class =yes" in figure.get_suptitle()
    assert figure._repr_png_().startswith(b"\x89PNG")  # as mathematics, $x^$ would raise


def test_a_wrapped_label_keeps_a_minus_sign_with_its_number():
    room = width("Monthly income: under -0", 9) + 0.1
    assert wrap("Monthly income: under -0.67", room, 9, 2) == ("Monthly income: under", "-0.67")
