"""The figures of a block model study."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from geodetect.block_model.information import gaps_matter
from geodetect.plots import facets
from geodetect.plots.style import BLUE, COLOURS, GREEN, MARKERS, ORANGE, series_style
from geodetect.studies.block_model import estimators_of, plane_of, row_of, task_of
from geodetect.studies.common.block import DENSITY_KEYS
from geodetect.studies.common.interface import Cell
from geodetect.studies.common.results import Results

_NAMES = {
    "genie": "genie",
    "grow": "grow and refine (default)",
    "fitted": "grow, with a fitted kernel",
    "two_phase": "two-phase (published)",
    "spectral": "spectral, without positions",
}
_STYLES: dict[str, dict[str, Any]] = {
    "genie": {"color": "black", "marker": "o", "markerfacecolor": "none", "markersize": 6},
    "grow": {"color": BLUE, "marker": "s", "markersize": 3},
    "fitted": {"color": "0.45", "marker": "x"},
    "two_phase": {"color": ORANGE, "marker": "^"},
    "spectral": {"color": GREEN, "marker": "v"},
}
_MOST_ROWS = 60
_GUIDE: dict[str, Any] = {"color": "0.45", "linewidth": 1, "zorder": 0}


def _estimators(results: Results) -> list[str]:
    return estimators_of(results.experiment.options)


def _look(results: Results, name: str) -> dict[str, Any]:
    """A user's estimators take the colours and markers that ours leave."""
    index = _estimators(results).index(name)
    own = {"color": COLOURS[3 + index % 3], "marker": MARKERS[3 + index % 9]}
    return _STYLES.get(name, own) | {"label": _NAMES.get(name, facets.value_label(name))}


def _groups(cells: list[Cell], within: tuple[str, ...]) -> list[list[Cell]]:
    """Cells that differ only in the parameters `within`."""
    return facets.split(cells, (name for name in cells[0] if name not in within))


def _summary(results: Results, cells: list[Cell], estimator: str, by: str) -> pd.DataFrame:
    keys = (
        row_of(c, estimator, results.experiment.options) | {"estimator": estimator} for c in cells
    )
    labels = [results.rows(key, "summary").index[0] for key in keys]
    return results.table("summary").loc[labels].sort_values(by)


def _with_interval(axes: Axes, rows: pd.DataFrame, x: str, y: str, **style: Any) -> None:
    axes.errorbar(rows[x], rows[y], facets.error_bars(rows, y), elinewidth=0.7, **style)


def _graphs(results: Results) -> str:
    return f"{results.experiment.options['replicates']:,} graphs a point"


def rate(results: Results) -> Figure:
    return _curves(results, "exact", "rate of exact recovery", 1.0)


def wrong_share(results: Results) -> Figure:
    return _curves(results, "wrong_share", "share of wrong labels", 0.5)


def _curves(results: Results, column: str, what: str, top: float) -> Figure:
    cells = results.experiment.cells
    if results.table("summary")["lambda_i"].nunique() == 1:
        return _cell_by_cell(results, column, what)
    x = "lambda_s" if all(cell["lambda_s"] is not None for cell in cells) else "lambda_i"
    groups = _groups(cells, DENSITY_KEYS)
    if len(groups) == len(cells):  # λI varies through the kernel, if at all
        groups = _groups(cells, (*DENSITY_KEYS, "p", "q", "radius", "scale"))
    groups.sort(key=lambda group: group[0]["d"])
    title = f"{what.capitalize()}, with 95% intervals from {_graphs(results)}"
    figure, placed = facets.panels(title, groups, columns=4 if len(groups) == 8 else 3)
    for axes, group in placed:
        for name in _estimators(results):
            rows = _summary(results, group, name, x)
            _with_interval(axes, rows, x, column, **_look(results, name))
        _mark_thresholds(axes, rows, x)
        axes.set(xlabel=facets.axis_label(x), ylabel=what, ylim=(-0.04 * top, 1.04 * top))
    facets.shared_legend(figure)
    return figure


def _cell_by_cell(results: Results, column: str, what: str) -> Figure:
    """A row for each cell, for a grid that has no λI to plot against."""
    cells, names = results.experiment.cells, _estimators(results)
    shown = [cell for (cell,) in facets.thinned([[cell] for cell in cells], _MOST_ROWS)]
    figure = Figure(figsize=(6.5, 2 + 0.13 * len(shown) * max(len(names), 2)), layout="constrained")
    title = f"{what.capitalize()}, with 95% intervals from {_graphs(results)}"
    # A parameter that only some kernels have belongs in their rows, not in the title.
    common = [
        {key: cell[key] for key in cell if all(c[key] is not None for c in shown)} for cell in shown
    ]
    figure.set_label(title)
    if len(shown) < len(cells):
        figure.suptitle("Part of the grid; summary.csv has all of it")
    axes = figure.add_subplot()
    for index, name in enumerate(names):
        rows = pd.concat([_summary(results, [cell], name, "n") for cell in shown])
        heights = np.arange(len(shown)) + 0.6 * ((index + 0.5) / len(names) - 0.5)
        spread = facets.error_bars(rows, column)
        style: dict[str, Any] = _look(results, name) | {"linestyle": "none"}
        axes.errorbar(rows[column], heights, xerr=spread, elinewidth=0.7, **style)
    labels = [facets.caption([cell], common, width=65) for cell in shown]
    axes.set_yticks(range(len(shown)), labels, size="small")
    axes.set(xlabel=what, ylim=(len(shown) - 0.5, -0.5))
    facets.shared_legend(figure)
    return figure


def _mark_thresholds(axes: Axes, rows: pd.DataFrame, x: str) -> None:
    """A line where each product is 1, if that is at one place on this axis, and near the data."""
    products = [("lambda_i", "λI = 1", "--")]
    if gaps_matter(rows["d"].iloc[0]):
        products.append(("lambda_s", "λs = 1", "-."))
    if (rows["weights"] != "none").all():
        products.append(("lambda_mean_i", "λI = 1 with the mean in place of the infimum", ":"))
    for column, label, dashes in products:
        places = (rows[x] / rows[column]).dropna().to_numpy()
        near = places.size and 0.5 * rows[x].min() <= places[0] <= 2 * rows[x].max()
        if near and np.allclose(places, places[0]):
            axes.axvline(places[0], linestyle=dashes, label=label, **_GUIDE)


def errors(results: Results) -> Figure:
    groups = _groups(results.experiment.cells, (*DENSITY_KEYS, "n"))
    title = f"Wrong labels against n, with 95% intervals from {_graphs(results)}"
    figure, placed = facets.panels(title, groups, size=(3.9, 3.4))
    names = _estimators(results)
    for axes, group in placed:
        lines = facets.thinned(facets.split(group, DENSITY_KEYS), len(COLOURS))
        for index, line in enumerate(lines):
            colour = series_style(index, len(lines))["color"]
            for name in reversed(names):
                rows = _summary(results, line, name, "n").query("errors > 0")
                style = _look(results, name) | {"color": colour, "linestyle": "none", "label": None}
                _with_interval(axes, rows, "n", "errors", **style)
            if len(rows):  # of the first estimator, which is the genie if it ran
                n, last = rows["n"].to_numpy(float), rows.iloc[-1]
                guide = last["errors"] * (n / n[-1]) ** (1 - last["lambda_i"])
                label = f"slope 1 − λI, λI = {last['lambda_i']:.3g}"
                axes.plot(n, guide, "--", color=colour, linewidth=1, label=label)
        for name in names:
            key: dict[str, Any] = _look(results, name) | {"color": "black", "linestyle": "none"}
            axes.plot([], [], **key)
        sizes = [cell["n"] for cell in group]
        axes.set(xlabel="n", ylabel="mean wrong labels", xlim=(min(sizes) / 1.5, max(sizes) * 1.5))
        if not axes.dataLim.ymax > 0:
            axes.set_ylim(0.1, 10)
            axes.text(0.5, 0.5, "no wrong label", transform=axes.transAxes, ha="center")
        axes.set(xscale="log", yscale="log")
    facets.shared_legend(figure)
    return figure


def _by_estimator(groups: list[list[Cell]], names: list[str]) -> list[list[Cell]]:
    return [[c | {"labels": name} for c in group] for group in groups for name in names]


def phase(results: Results) -> Figure:
    groups = _by_estimator(_groups(results.experiment.cells, ("p", "q")), _estimators(results))
    figure, placed = facets.panels(
        f"Exact recovery, from {_graphs(results)}", groups, size=(3.9, 3.5)
    )
    for axes, group in placed:
        rows = _summary(results, group, group[0]["labels"], "p")
        rates = rows.pivot(index="q", columns="p", values="exact")
        mesh = axes.pcolormesh(
            _borders(rates.columns), _borders(rates.index), rates, cmap="cividis", vmin=0, vmax=1
        )
        grid = results.rows(plane_of(group[0]), "threshold")
        products = grid.pivot(index="q", columns="p", values="lambda_i")
        if products.max(axis=None) > 1:
            axes.contour(products.columns, products.index, products, [1], colors=[COLOURS[5]])
            axes.plot([], [], color=COLOURS[5], label="λI = 1")
        axes.set(xlabel="p, inside a community", ylabel="q, between the two", aspect="equal")
    figure.colorbar(mesh, ax=[axes for axes, _ in placed], label="rate of exact recovery")
    facets.shared_legend(figure)
    return figure


def _borders(centres: pd.Index) -> np.ndarray:
    """Of the tiles around probabilities."""
    values = centres.to_numpy(float)
    half = np.diff(values) / 2 if values.size > 1 else np.array([0.025])
    inner = values[:-1] + np.diff(values) / 2
    return np.array([values[0] - half[0], *inner, values[-1] + half[-1]]).clip(0, 1)


def sample(results: Results) -> Figure:
    names = _estimators(results)
    groups = _by_estimator([[cell] for cell in results.experiment.cells], ["true", *names])
    figure, placed = facets.panels("One graph and its labels", groups, size=(3.3, 3.4))
    for axes, (cell,) in placed:
        name = cell["labels"]
        task = task_of(cell, names[0] if name == "true" else name, results.experiment.options)
        vertices = results.rows(task, "sample_vertices")
        # On the circle, an arbitrary height keeps the points apart.
        height = vertices["y"] if cell["d"] > 1 else vertices["vertex"] * 0.618034 % 1
        points = np.column_stack([vertices["x"], height])
        labels = vertices["label" if name == "true" else f"label_{name}"].to_numpy()
        area = min(9000 / len(points), 25)
        for label, colour, marker in ((1, BLUE, "o"), (-1, ORANGE, "s")):
            x, y = points[labels == label].T
            axes.scatter(x, y, s=area, color=colour, marker=marker, lw=0, label=f"{label:+}")
        if name == "true":
            ends = points[results.rows(task, "sample_edges")[["one", "other"]].to_numpy(int)]
            inside = ends[(np.abs(ends[:, 0] - ends[:, 1]) < 0.5)[:, : cell["d"]].all(axis=1)]
            axes.add_collection(LineCollection(list(inside), colors="0.6", lw=0.15, zorder=0))
            if len(ends) < (edges := results.rows(task)["edges"].iloc[0]):
                axes.set_title(f"{axes.get_title()}: {edges:,} edges, too many to draw")
        else:
            wrong = points[labels != vertices["label"].to_numpy()]
            x, y = wrong.T
            axes.scatter(x, y, s=2.2 * area, facecolor="none", ec="black", lw=0.4, label="wrong")
            axes.set_title(f"{axes.get_title()}: {len(wrong):,} of {len(points):,} wrong")
        upright = "second coordinate" if cell["d"] > 1 else "arbitrary height"
        axes.set(
            xlim=(0, 1), ylim=(0, 1), aspect="equal", xlabel="first coordinate", ylabel=upright
        )
    facets.shared_legend(figure)
    return figure


def time(results: Results) -> Figure:
    groups, names = _groups(results.experiment.cells, ("n",)), _estimators(results)
    figure, placed = facets.panels(
        f"CPU time for one graph: the median of {_graphs(results)}", groups
    )
    options, ours = results.experiment.options, [name for name in names if name in _NAMES]
    jobs: dict[str, str | None] = {"sampling": None}
    for name in names:
        jobs[f"sampling and recovery ({', '.join(ours) if name in ours else name})"] = name
    for axes, group in placed:
        cells = sorted(group, key=lambda cell: cell["n"])
        edges = _summary(results, cells, names[0], "n")["mean_edges"].to_numpy()
        for index, (label, run) in enumerate(jobs.items()):
            seconds = [
                results.rows(task_of(c, run, options), "timings")["cpu_seconds"].item()
                for c in cells
            ]
            axes.plot(edges, seconds, label=label, **series_style(index, len(jobs)))
        axes.plot(edges, edges * seconds[-1] / max(edges[-1], 1), "--", label="linear", **_GUIDE)
        axes.set(xlabel="mean edges", ylabel="CPU seconds", xscale="log", yscale="log")
    facets.shared_legend(figure)
    return figure
