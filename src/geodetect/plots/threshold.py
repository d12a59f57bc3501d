"""The figures of critical values."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from geodetect.plots import facets
from geodetect.studies.common.axes import numeric_axes, varying
from geodetect.studies.common.interface import Cell
from geodetect.studies.common.results import Results
from geodetect.studies.common.thresholds import without_effort

_NAMES = {
    "threshold": ("k_critical", "critical k"),
    "block_threshold": ("lambda_i_critical", "critical λI"),
}


def _cells(results: Results) -> tuple[list[Cell], list[str]]:
    """Also their numeric axes, with n first."""
    cells = list(map(without_effort, facets.labelled(results)))
    return cells, sorted(numeric_axes(cells), key=lambda name: name != "n")


def _rows(results: Results, cells: list[Cell]) -> pd.DataFrame:
    return pd.concat(results.rows(cell, "summary")[:1] for cell in cells)


def _theory(cell: Cell) -> tuple[str, float] | None:
    """The label of the theory's critical value, and that value up to a constant."""
    if "kernel" in cell:
        return "theory: λI = 1", 1.0
    if cell["power"] and cell["scaling"] == "sparse" and cell["model"] == "planted":
        return "theory for W: $n^{2/3}$", cell["n"] ** (2 / 3)
    return None


def critical(results: Results) -> Figure:
    (cells, numeric), (name, label) = _cells(results), _NAMES[results.experiment.study]
    x, done = (numeric or ["n"])[0], set()
    figure, lines = facets.line_panels(f"The {label}, with 95% intervals", results, cells, [x])
    for axes, line, style in lines:
        place = facets.place_on_x(axes, x, (cell[x] or 0 for cell in cells))
        line = sorted(line, key=lambda cell: cell[x] or 0)
        rows, places = _rows(results, line), np.array([place[cell[x] or 0] for cell in line])
        value, low, high = (rows[name + end].to_numpy() for end in ("", "_low", "_high"))
        spread = np.array([value - np.fmax(low, value / 100), np.fmin(high, value * 100) - value])
        axes.errorbar(places, value, spread, elinewidth=0.8, **style)
        for bound, marker in ((low, "$↑$"), (high, "$↓$")):
            if (outside := np.isnan(value) & (bound > 0) & (bound < np.inf)).any():
                axes.plot(
                    places[outside],
                    bound[outside],
                    marker=marker,
                    ls="",
                    ms=8,
                    color=style["color"],
                )
                axes.plot(
                    [],
                    [],
                    marker=marker,
                    ls="",
                    ms=8,
                    color="black",
                    label="beyond the range searched",
                )
        theory = list(filter(None, map(_theory, line)))
        if axes not in done and len(theory) == len(line):
            axes.plot(places, [value for _, value in theory], "k_--", lw=0.8, label=theory[0][0])
            done.add(axes)
        axes.set(ylabel=label, yscale="log" if name == "k_critical" else "linear")
    facets.shared_legend(figure)
    return figure


def phase(results: Results) -> Figure:
    (cells, (x, y, *_)), (name, label) = _cells(results), _NAMES[results.experiment.study]
    groups = facets.split(cells, (key for key in varying(cells) if key not in (x, y)))
    figure, placed = facets.panels(f"The {label}", groups, size=(3.3, 2.8))
    known = results.table("summary")[name].dropna()
    scale = LogNorm(*((known.min(), 1.01 * known.max()) if known.size else (1, 10)))
    for axes, group in placed:
        rows = _rows(results, group).assign(theory=[(_theory(c) or ("", np.nan))[1] for c in group])
        values, theory = (rows.pivot(index=y, columns=x, values=key) for key in (name, "theory"))
        image = axes.imshow(values, norm=scale, cmap="cividis", origin="lower", aspect="auto")
        for (row, column), value in np.ndenumerate(values) if max(values.shape) <= 7 else ():
            colour = "white" if value == value and scale(value) < 0.5 else "black"
            text = f"{float(f'{value:.3g}'):,g}" if value == value else "–"
            axes.text(column, row, text, ha="center", va="center", color=colour, size="small")
        _theory_curves(axes, theory, group[0])
        axes.set_xticks(range(values.shape[1]), map(facets.value_label, values.columns.tolist()))
        axes.set_yticks(range(values.shape[0]), map(facets.value_label, values.index.tolist()))
        axes.set(xlabel=facets.axis_label(x), ylabel=facets.axis_label(y))
    plain = LogFormatter(labelOnlyBase=False)
    bar = figure.colorbar(
        image, ax=[axes for axes, _ in placed], label=label, format=plain, aspect=30
    )
    bar.ax.yaxis.set_minor_formatter(LogFormatter(labelOnlyBase=False))
    if "kernel" in cells[0]:
        bar.ax.axhline(1, color="#D55E00")
    facets.shared_legend(figure)
    return figure


def _theory_curves(axes: Axes, theory: pd.DataFrame, cell: Cell) -> None:
    """Curves on which the theory's critical value is constant, if it varies over the plane."""
    if (named := _theory(cell)) and theory.stack().nunique() > 1 and min(theory.shape) > 1:
        curves = axes.contour(np.log(theory), 3, colors="#D55E00", linestyles="--", linewidths=0.8)
        axes.clabel(
            curves, fmt=lambda level: f"{float(f'{np.exp(level):.2g}'):,g}", fontsize="small"
        )
        axes.plot([], [], "--", color="#D55E00", lw=0.8, label=named[0])
