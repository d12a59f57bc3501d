"""Figures of a detection study."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from geodetect.plots import facets
from geodetect.plots.style import BLUE, ORANGE
from geodetect.studies.common.axes import method_keys, numeric_axes, varying
from geodetect.studies.common.interface import Cell
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import null_of, parameters_of

_BINS = 60
_BACKING = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}


def histograms(results: Results) -> Figure:
    cells, keys = facets.labelled(results), method_keys(results.experiment)
    by_method = facets.split(cells, keys)
    title = f"The statistic in {results.experiment.options['replicates']:,} graphs of each model"
    figure, placed = facets.panels(title, [[cell] for group in by_method for cell in group])
    spans = {id(cell): _span(results, cell) for _, (cell,) in placed}
    for axes, (cell,) in placed:
        low, top = spans[id(cell)]
        alike = np.array(
            [spans[id(c)] for _, (c,) in placed if all(c.get(k) == cell.get(k) for k in keys)]
        )
        if np.ptp(alike) < 4 * np.diff(alike).min():  # one scale makes panels comparable
            low, top = alike.min(), alike.max()
        edges = np.linspace(low, top, _BINS + 1)
        kinds = [("null", BLUE), ("with a community", ORANGE)][: 1 + bool(cell["k"])]
        for values, (label, colour) in zip(_both(results, cell), kinds, strict=False):
            counts = np.histogram(values.clip(low, top), edges)[0]
            axes.stairs(counts, edges, fill=True, color=colour, alpha=0.55, label=label)
            axes.stairs(counts, edges, color=colour, linewidth=0.8)
        row = _summary(results, cell)
        if cell["calibration"] == "marginal":
            axes.axvline(
                row["threshold"], color="black", linestyle="--", linewidth=1, label="threshold f(n)"
            )
        rates = f"level {row['level']:.3f}" + (f"\npower {row['power']:.3f}" if cell["k"] else "")
        axes.text(0.97, 0.97, rates, transform=axes.transAxes, ha="right", va="top", bbox=_BACKING)
        is_w = results.rows(null_of(cell)).eval("W == statistic").all()
        axes.set(xlabel="W" if is_w else "statistic", ylabel="graphs", xlim=(low, top))
    facets.shared_legend(figure)
    return figure


def _both(results: Results, cell: Cell, column: str = "statistic") -> list[np.ndarray]:
    """A column of the null graphs, and of the cell's own."""
    rows = (results.rows(of(cell), first=results.count(cell)) for of in (null_of, parameters_of))
    return [each[column].to_numpy(float) for each in rows]


def _span(results: Results, cell: Cell) -> tuple[float, float]:
    """From 0 if that is near, and with room beyond the threshold."""
    low, top = np.quantile(np.concatenate(_both(results, cell)), [0.002, 0.998])
    low = 0 if 0 < low < top / 3 else low
    beyond = np.nan_to_num(low + 1.2 * (_summary(results, cell)["threshold"] - low), nan=low)
    return low, max(top, beyond, low + 1e-3 * max(abs(low), 1))


def roc(results: Results) -> Figure:
    figure, lines = facets.line_panels("ROC curves", results, _with_community(results))
    for axes, (cell,), style in lines:
        null, values = _both(results, cell)
        if cell["calibration"] == "conditional":
            null, values = (-each for each in _both(results, cell, "p_value"))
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
    x = (numeric_axes(cells) or ["k"])[0]
    figure, lines = facets.line_panels("Power, with 95% intervals", results, cells, along=[x])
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
    figure, placed = facets.panels("Power", groups, size=(3.6, 3.0))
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
    return [cell for cell in facets.labelled(results) if cell["k"]]


def _summary(results: Results, cell: Cell) -> pd.Series:
    return results.rows(parameters_of(cell), "summary").iloc[0]
