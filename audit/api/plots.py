"""The figures of the Python interface, drawn by the same code as the report's charts."""

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from audit.charts.figures import figure_for
from audit.charts.rows import pitch_for
from audit.charts.style import styled
from audit.errors import InputError
from audit.results.attribution import BAR_ERRORS
from audit.results.base import Units, Value
from audit.results.numbers import number
from audit.sections.dependence import charts as dependence
from audit.sections.dependence.result import Dependence, PairDependence
from audit.sections.examples import charts as examples
from audit.sections.examples.result import Example
from audit.sections.importance import charts as importance
from audit.sections.importance.result import Importance
from audit.sections.importance.swarms import swarms
from audit.sections.interactions import charts as interactions
from audit.sections.interactions.result import SHOWN_PAIRS, InteractionSummary, PairStrength
from audit.stats.columns import label_text

if TYPE_CHECKING:
    from audit.api.dependence import PartialDependence, TwoWayDependence
    from audit.api.explanation import Explanation
    from audit.api.importance import PermutationImportance
    from audit.api.interactions import Interactions

_PLOT_DEPTH = 170
_MOST_BARS = 10
_MOST_ROWS = 30  # whose own curves are drawn


def plot_explanation(found: "Explanation", ax: Axes | None) -> Figure:
    noun = "Lorax contribution" if found.kind == "lorax" else "SHAP value"
    classes = [] if found.classes is None else found.classes.unique()
    named = [f"“{name}”" if (name := found.class_names.get(each)) else f"class {each}" for each in classes]
    about = f" for {named[0] if len(named) == 1 else 'the predicted class'}" if named else ""
    if len(found.values) == 1:
        bars = examples.Bars(found.values.iloc[0].to_dict(), _MOST_BARS, str, "feature")
        pitch, base, output = pitch_for(bars.names) + 3, found.base.iloc[0], found.output.iloc[0]
        errors = None if found.error is None else found.error.iloc[0].to_dict()
        title = f"{noun}s{about}" + (f" (± {BAR_ERRORS} standard errors)" if errors else "")
        return _drawn(
            lambda ax: examples.waterfall(
                bars, title, found.units, base=base, output=output, pitch=pitch, errors=errors, ax=ax
            ),
            ax,
            depth=pitch * (len(bars.names) + 1),
        )
    leading = _leading(found.values.abs().mean())
    binned = swarms(found.data[leading], found.values[leading].to_numpy())
    return _drawn(
        lambda ax: importance.beeswarm(binned, found.units, str, noun=noun, about=about, ax=ax),
        ax,
        depth=_depth_of_rows(leading),
    )


def plot_importance(found: "PermutationImportance", ax: Axes | None) -> Figure:
    leading = _leading(found.mean)
    items = [Importance(feature=name, mean=found.mean[name], std=found.std[name]) for name in leading]
    title = "Permutation importance, ± one standard deviation"
    return _drawn(
        lambda ax: importance.permutation(title, items, [], found.metric, str, ax=ax),
        ax,
        depth=_depth_of_rows(leading),
    )


def plot_dependence(found: "PartialDependence", ax: Axes | None) -> Figure:
    curve = _curve(found)
    score = _score_name(curve.label)
    extent = dependence.whole_extent(curve)
    return _drawn(
        lambda ax: dependence.curve_panel(curve, name=found.feature, score=score, extent=extent, ax=ax),
        ax,
        depth=max(_PLOT_DEPTH, _depth_of_rows([str(at) for at in curve.grid]) * (curve.kind == "category")),
    )


def plot_two_way(found: "TwoWayDependence", ax: Axes | None) -> Figure:
    (down_kind, down), (across_kind, across) = map(_grid, found.grids)
    average, label = found.average, found.classes[1] if found.classes else None
    if average.ndim == 3:
        main = int(np.ptp(average, axis=(1, 2)).argmax())
        average, label = average[main], found.classes[main]
    dates = (down_kind == "date", across_kind == "date")
    pair = PairDependence(
        features=found.features, dates=dates, grids=(down, across), average=average.tolist()
    )
    score = _score_name(label)
    return _drawn(
        lambda ax: dependence.pair_panel(pair, score, str, title=f"The average {score}", ax=ax),
        ax,
        depth=_PLOT_DEPTH + 30,
    )


def plot_interactions(found: "Interactions", ax: Axes | None) -> Figure:
    strongest = found.pairs[found.pairs > 0].head(SHOWN_PAIRS)
    summary = InteractionSummary(
        main_effects=found.main_effects.to_dict(),
        pairs=[PairStrength(features=names, mean=mean) for names, mean in strongest.items()],
    )
    return _drawn(
        lambda ax: interactions.ranking(summary, found.units, str, ax=ax),
        ax,
        depth=_depth_of_rows(interactions.bar_names(summary, str)),
    )


def plot_lorax(example: Example, units: Units, num_features: int, how: str) -> Figure:
    """The contributions as bars and, if they are by feature, where each value lies in the data."""
    assert example.lorax
    by_feature = how == "features"
    contributions = example.lorax.contributions if by_feature else example.lorax.groups
    bars = examples.Bars(contributions, num_features, str, how.removesuffix("s"))
    of_class = "" if example.label is None else f" for class {example.label}"
    heading = f"Example {example.name}: the prediction{of_class} is {number(example.prediction, 4)}"
    pitch = pitch_for(bars.names) + 3
    with styled():
        figure = figure_for(len(bars.names) * pitch, panels=2 if by_feature else 1, heading=heading)
        title = f"Lorax contributions{'' if by_feature else ' by pattern'}{of_class}"
        examples.lorax_bars(bars, title, units, pitch=pitch, ax=figure.axes[0])
        if by_feature:
            examples.placements(example, bars, pitch, ax=figure.axes[1])
    return figure


def _score_name(label: str | None) -> str:
    return "prediction" if label is None else f"prediction for class {label}"


def _curve(found: "PartialDependence") -> Dependence:
    """A multiclass model's main line is that of the class whose average moves most."""
    kind, grid = _grid(found.grid)
    shared = {"feature": found.feature, "kind": kind, "grid": grid, "share": [0.0] * len(grid)}
    if found.average.ndim == 2:
        by_class = dict(zip(found.classes, found.average.tolist(), strict=True))
        main = found.classes[int(np.ptp(found.average, axis=1).argmax())]
        return Dependence(**shared, average=by_class[main], label=main, by_class=by_class)
    # Rows from the lowest curve to the highest, whatever their order in the data.
    order = np.argsort(found.ice.mean(axis=1), kind="stable")
    rows = order[np.linspace(0, len(order) - 1, min(len(order), _MOST_ROWS)).round().astype(int)]
    label = found.classes[1] if found.classes else None
    return Dependence(**shared, average=found.average.tolist(), label=label, ice=found.ice[rows].tolist())


def _grid(points: Any) -> tuple[Any, list[Value]]:
    """The kind of a grid, and its points as results hold them."""
    if points.dtype.kind == "f":
        return "number", [None if np.isnan(at) else float(at) for at in points]
    present = points[~pd.isna(points)]
    missing: list[Value] = [None] * (len(points) - len(present))
    texts = [label_text(at) for at in present]
    return "date" if all(map(_is_date, texts)) else "category", [*texts, *missing]


def _is_date(text: str) -> bool:
    try:
        # Eight digits are an ISO date too, but are more likely a code.
        return text.startswith(datetime.fromisoformat(text).date().isoformat())
    except ValueError:
        return False


def _leading(sizes: pd.Series) -> list[str]:
    return list(sizes.sort_values(ascending=False, kind="stable").index[: importance.shown(len(sizes))])


def _depth_of_rows(names: list[str]) -> float:
    return (pitch_for(names) + 3) * len(names)


def _drawn(draw: Callable[[Axes], object], ax: Axes | None, depth: float) -> Figure:
    if not isinstance(ax, Axes | None):
        raise InputError(f"ax is a {type(ax).__name__}. Give one Matplotlib Axes, or leave it out.")
    with styled():
        ax = ax or figure_for(depth).axes[0]
        draw(ax)
    figure = ax.get_figure(root=True)
    assert isinstance(figure, Figure)
    return figure
