"""The figures of an embedding study."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from geodetect.plots import facets
from geodetect.plots.style import COLOURS
from geodetect.studies.common.axes import varying
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of

_ALONG = ("d", "gamma", "mean_degree", "tau", "n", "k", "w0")  # the first that varies is on x


def true_against_found(results: Results) -> Figure:
    groups = [[cell] for cell in facets.labelled(results)]
    title = "True against inferred positions; larger dots are heavier"
    figure, placed = facets.panels(title, groups, size=(3.0, 3.0))
    for axes, (cell,) in placed:
        axes.set(xlabel="true coordinate", ylabel="inferred", xlim=(0, 1), ylim=(0, 1))
        if not results.has("positions") or results.table("positions").empty:
            continue
        for axis, rows in results.rows(parameters_of(cell), "positions").groupby("true_axis"):
            sizes = 3 * np.sqrt(rows["weight"] / rows["weight"].median())
            x, y, colour = rows["true_position"], rows["found_position"], COLOURS[(axis - 1) % 7]
            axes.scatter(x, y, sizes, color=colour, alpha=0.6, linewidth=0, label=f"axis {axis}")
    facets.shared_legend(figure)
    return figure


def distances(results: Results) -> Figure:
    return _lines(results, "distance_rho", "ρ of true and inferred distances")


def precision(results: Results) -> Figure:
    return _lines(results, "average_precision", "average precision")


def dimension(results: Results) -> Figure:
    return _lines(results, "found_d", "inferred d", truth="d")


def gamma(results: Results) -> Figure:
    return _lines(results, "found_gamma", "inferred γ", truth="gamma")


def _lines(results: Results, column: str, label: str, truth: str | None = None) -> Figure:
    cells = facets.labelled(results)
    known = [name for name in _ALONG if all(cell.get(name) is not None for cell in cells)]
    choices = [name for name in (truth, *known) if name in known and name in varying(cells)]
    along = next(iter(choices + known), None)
    title = f"Mean {label}, with 95% intervals"
    figure, lines = facets.line_panels(title, results, cells, [along] if along else [])
    for axes, line, style in lines:
        values = [cell[along] if along else 0 for cell in cells]
        places = facets.place_on_x(axes, along or "", values)
        line = sorted(line, key=lambda cell: cell[along] if along else 0)
        rows = pd.concat([results.rows(parameters_of(cell), "summary")[:1] for cell in line])
        x = [places[cell[along] if along else 0] for cell in line]
        axes.errorbar(x, rows[column], facets.error_bars(rows, column), **style)
        if truth in known:
            true = [cell[truth] for cell in line]
            axes.plot(x, true, "_", color="black", markersize=14, label="truth")
        axes.set_ylabel(label)
    for axes in figure.axes:
        axes.set_ylim(min(0, axes.get_ylim()[0]), None if truth else 1.02)
    facets.shared_legend(figure)
    return figure
