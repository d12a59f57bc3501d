"""Figures that compare methods. A method looks the same in all of them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from geodetect.plots import facets
from geodetect.plots.detection import roc_points
from geodetect.plots.style import COLOURS, MARKERS
from geodetect.studies.common.axes import numeric_axes, varying
from geodetect.studies.common.comparison import parameters_of
from geodetect.studies.common.planted import model_of, null_of
from geodetect.studies.common.results import Results

_LOOKS = {
    "propagation": ("propagation", 0, "-"),
    "propagation_degrees": ("propagation, degrees only", 4, "--"),
    "paper": ("the paper's", 1, "-"),
    "paper_best": ("the paper's, at its best tuning", 5, "--"),
    "paper_degrees": ("W with degrees", 5, "--"),
    "triangles": ("triangle count", 2, ":"),
    "clustering": ("average clustering", 3, ":"),
    "leiden": ("Leiden", 2, ":"),
    "genie": ("genie (ceiling)", 6, ":"),
}


def _style(method: str) -> dict[str, Any]:
    label, index, line = _LOOKS[method]
    return {"label": label, "color": COLOURS[index], "marker": MARKERS[index], "linestyle": line}


def _curve(axes: Axes, x: Any, rows: pd.DataFrame, name: str, method: str) -> None:
    axes.errorbar(x, rows[name], facets.error_bars(rows, name), elinewidth=0.8, **_style(method))


def _per_cell(results: Results, title: str) -> tuple[Figure, list[tuple[Axes, list[dict]]]]:
    groups = [[cell] for cell in results.experiment.cells if cell["k"]]
    return facets.panels(f"{title} ({results.experiment.options['replicates']:,} graphs)", groups)


def power(results: Results) -> Figure:
    options = results.experiment.options
    cells = [cell for cell in results.experiment.cells if cell["k"]]
    x = (numeric_axes(cells) or ["k"])[0]
    groups = facets.split(cells, (name for name in varying(cells) if name != x))
    title = f"Power, with 95% intervals ({options['replicates']:,} graphs a point)"
    figure, placed = facets.panels(title, groups)
    for axes, group in placed:
        group = sorted(group, key=lambda cell: cell[x])
        place = facets.place_on_x(axes, x, (cell[x] for cell in group))
        for method in options["method"]:
            rows = [results.rows(model_of(c) | {"method": method}, "summary")[:1] for c in group]
            _curve(axes, [place[cell[x]] for cell in group], pd.concat(rows), "power", method)
        axes.axhline(options["level"], color="grey", linewidth=0.8, label="level")
        axes.set(ylabel="power", ylim=(0, 1.03))
    facets.shared_legend(figure)
    return figure


def roc(results: Results) -> Figure:
    figure, placed = _per_cell(results, "ROC curves")
    for axes, (cell,) in placed:
        for method in results.experiment.options["method"]:
            null, values = (
                results.rows(model | {"method": method})["statistic"].to_numpy()
                for model in (null_of(cell), model_of(cell))
            )
            axes.plot(*roc_points(null, values), markevery=0.2, **_style(method))
        axes.set(xlabel="level (false alarms)", ylabel="power", xlim=(0, 1), ylim=(0, 1.03))
    facets.shared_legend(figure)
    return figure


def _by_weight(results: Results, name: str, label: str) -> Figure:
    figure, placed = _per_cell(results, f"{label[0].upper()}{label[1:]}, with 95% intervals")
    for axes, (cell,) in placed:
        for method in results.experiment.options["method"]:
            rows = results.rows(parameters_of(cell, method), "summary")
            _curve(axes, rows["min_weight"].clip(lower=cell["w0"]), rows, name, method)
        axes.set(xscale="log", xlabel="minimum weight", ylabel=label, ylim=(0, 1.03))
    facets.shared_legend(figure)
    return figure


def precision(results: Results) -> Figure:
    return _by_weight(results, "precision", "precision")


def recall(results: Results) -> Figure:
    return _by_weight(results, "recall", "recall")


def f1(results: Results) -> Figure:
    return _by_weight(results, "f1", "F1")


def reliability(results: Results) -> Figure:
    figure, placed = _per_cell(results, "Reliability of the probabilities, with 95% intervals")
    for axes, (cell,) in placed:
        axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8, label="calibrated")
        for method in results.experiment.options["method"]:
            rows = results.rows(parameters_of(cell, method), "reliability")
            if rows["stated"].notna().any():
                _curve(axes, rows["stated"], rows, "observed", method)
        axes.set(xlabel="stated probability", ylabel="share of members", ylim=(-0.02, 1.03))
    facets.shared_legend(figure)
    return figure


def sizes(results: Results) -> Figure:
    figure, placed = _per_cell(results, "RMS error of the size, with 95% intervals")
    methods = results.experiment.options["method"]
    for axes, (cell,) in placed:
        covered = []
        for index, method in enumerate(methods):
            row = results.rows(parameters_of(cell, method), "summary")[:1]
            _curve(axes, [index], row, "rms_error", method)
            error, coverage = row["rms_error"].iloc[0], row["coverage"].iloc[0]
            axes.annotate(
                f"{error:.1%}", (index, error), (5, 0), textcoords="offset points", size=8
            )
            covered.append("–" if np.isnan(coverage) else f"{coverage:.0%}")
        axes.set_xticks(range(len(methods)), covered)
        axes.set(xlabel="coverage of the method's 95% interval", xlim=(-0.4, len(methods) - 0.2))
        axes.set_yscale("symlog", linthresh=0.01, linscale=0.5)  # so that 0 has a place
        axes.set(ylabel="RMS error over k", ylim=(-0.001, max(5, 1.5 * axes.dataLim.ymax)))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    facets.shared_legend(figure)
    return figure
