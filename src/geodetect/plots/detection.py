"""Figures of a detection study."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geodetect.plots import facets
from geodetect.plots.style import BLUE, ORANGE, series_style
from geodetect.studies.common.axes import numeric_axes, varying
from geodetect.studies.common.interface import Cell
from geodetect.studies.common.planted import model_of, null_of
from geodetect.studies.common.results import Results

_BINS = 60


def histograms(results: Results) -> Figure:
    groups = [[cell] for cell in results.experiment.cells]
    replicates = results.experiment.options["replicates"]
    figure, placed = facets.panels(f"W in {replicates:,} graphs of each model", groups)
    samples = [
        [results.rows(model)["W"].to_numpy() for model in (null_of(cell), model_of(cell))]
        for _, (cell,) in placed
    ]
    thresholds = [_summary(results, cell)["threshold"] for _, (cell,) in placed]
    tops = [
        max(np.quantile(np.concatenate(pair), 0.998), 1.2 * threshold, 1e-3)
        for pair, threshold in zip(samples, thresholds, strict=True)
    ]
    if max(tops) < 4 * min(tops):  # near enough for one scale, which makes panels comparable
        tops = [max(tops)] * len(tops)
    for (axes, (cell,)), pair, threshold, top in zip(
        placed, samples, thresholds, tops, strict=True
    ):
        edges = np.linspace(0, top, _BINS + 1)
        kinds = [("null", BLUE), ("planted", ORANGE)][: 1 + bool(cell["k"])]
        for values, (label, colour) in zip(pair, kinds, strict=False):
            counts = np.histogram(np.minimum(values, top), edges)[0]
            axes.stairs(counts, edges, fill=True, color=colour, alpha=0.55, label=label)
            axes.stairs(counts, edges, color=colour, linewidth=0.8)
        axes.axvline(threshold, color="black", linestyle="--", linewidth=1, label="threshold f(n)")
        row = _summary(results, cell)
        rates = f"level {row['level']:.3f}" + (f"\npower {row['power']:.3f}" if cell["k"] else "")
        axes.text(0.97, 0.97, rates, transform=axes.transAxes, ha="right", va="top")
        axes.set(
            xlabel="W (the last bin includes all larger values)", ylabel="graphs", xlim=(0, top)
        )
    facets.shared_legend(figure)
    return figure


def roc(results: Results) -> Figure:
    figure, lines = _line_panels("ROC curves of W", _with_community(results), along=[])
    for axes, (cell,), style in lines:
        null, values = (results.rows(of(cell))["W"].to_numpy() for of in (null_of, model_of))
        axes.plot(*roc_points(null, values), markevery=0.2, **style)
    for axes in figure.axes:
        axes.plot([0, 1], [0, 1], color="grey", linestyle=":", linewidth=1)
        axes.set(xlabel="level (false alarms)", ylabel="power", xlim=(0, 1), ylim=(0, 1.02))
    facets.shared_legend(figure)
    return figure


def roc_points(null: np.ndarray, values: np.ndarray) -> list[np.ndarray]:
    """Level and power over a spread of thresholds."""
    cuts = np.unique(np.quantile(np.r_[null, values], np.linspace(0, 1, 400), method="lower"))
    return [np.r_[1 - np.searchsorted(np.sort(w), cuts) / w.size, 0] for w in (null, values)]


def power(results: Results) -> Figure:
    cells = _with_community(results)
    x = numeric_axes(cells)[0]
    figure, lines = _line_panels("Power of W, with 95% intervals", cells, along=[x])
    for axes, line, style in lines:
        place = facets.place_on_x(axes, x, (cell[x] for cell in cells))
        line = sorted(line, key=lambda cell: cell[x])
        rows = pd.DataFrame([_summary(results, cell) for cell in line])
        errors = facets.error_bars(rows, "power")
        axes.errorbar([place[cell[x]] for cell in line], rows["power"], errors, **style)
        axes.set(ylabel="power", ylim=(0, 1.02))
    options = results.experiment.options
    if options["threshold"] == "simulated":
        for axes in figure.axes:
            axes.axhline(options["level"], color="grey", linestyle=":", label="nominal level")
    facets.shared_legend(figure)
    return figure


def heatmap(results: Results) -> Figure:
    import seaborn as sns  # a second or more to import, and only needed here

    cells = _with_community(results)
    x, y = numeric_axes(cells)[:2]
    groups = facets.split(cells, (name for name in varying(cells) if name not in (x, y)))
    figure, placed = facets.panels("Power of W", groups, size=(3.6, 3.0))
    for axes, group in placed:
        rows = pd.DataFrame(
            {x: c[x], y: c[y], "power": _summary(results, c)["power"]} for c in group
        )
        grid = rows.pivot(index=y, columns=x, values="power").iloc[::-1]
        grid = grid.rename(index=facets.value_label, columns=facets.value_label)
        readable = max(grid.shape) <= 7
        ticks = {"xticklabels": -(-grid.shape[1] // 8), "yticklabels": -(-grid.shape[0] // 10)}
        sns.heatmap(
            grid,
            ax=axes,
            vmin=0,
            vmax=1,
            cmap="cividis",
            cbar=False,
            annot=readable,
            fmt=".2f",
            **ticks,
        )
        axes.set(xlabel=facets.axis_label(x), ylabel=facets.axis_label(y))
        axes.tick_params(axis="y", rotation=0)
    figure.colorbar(figure.axes[0].collections[0], ax=figure.axes, label="power", aspect=30)
    return figure


def _with_community(results: Results) -> list[Cell]:
    return [cell for cell in results.experiment.cells if cell["k"]]


def _summary(results: Results, cell: Cell) -> pd.Series:
    return results.rows(model_of(cell), "summary").iloc[0]


def _line_panels(
    title: str, cells: list[Cell], along: Sequence[str]
) -> tuple[Figure, Iterator[tuple[Axes, list[Cell], dict]]]:
    """One more varying parameter tells the lines apart, and the rest the panels."""
    others = [name for name in varying(cells) if name not in along]
    others.sort(key=lambda name: name not in ("k", "k_rule"))
    hue, rest = others[:1], others[1:]
    series = facets.split(cells, hue)
    shown = facets.thinned(series, facets.MAX_LINES)
    figure, placed = facets.panels(
        title, facets.split(cells, rest), hidden=len(shown) < len(series)
    )

    def lines() -> Iterator[tuple[Axes, list[Cell], dict]]:
        for index, members in enumerate(shown):
            style = series_style(index, len(shown)) | {"label": facets.caption(members, cells)}
            for axes, group in placed:
                line = [c for c in group if all(c.get(n) == members[0].get(n) for n in hue)]
                if line:
                    yield axes, line, style

    return figure, lines()
