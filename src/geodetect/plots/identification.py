"""Figures of an identification study."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from geodetect.plots import facets
from geodetect.plots.style import BLUE, ORANGE, series_style
from geodetect.studies.common.interface import Cell
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of

_TYPES = (("type A: outside", BLUE, "o"), ("type B: community", ORANGE, "^"))


def vertices(results: Results) -> Figure:
    functions = results.experiment.options["functions"]
    groups = [
        [c] for c in facets.labelled(results) if "vertices" in functions[c["method"]]["figures"]
    ]
    figure, placed = facets.panels("W(a) against weight in one graph", groups, size=(4.2, 4.6))
    for axes, (cell,) in placed:
        points, zeros = (
            results.rows(parameters_of(cell), table) for table in ("vertices", "zeros")
        )
        halves = axes.get_subplotspec().subgridspec(2, 1, height_ratios=(4, 1))  # type: ignore[union-attr]
        axes.set_subplotspec(halves[0])
        strip = figure.add_subplot(halves[1], sharex=axes)
        for member, (label, colour, marker) in enumerate(_TYPES):
            of_type = points[points["member"] == member]
            dots = axes.scatter(of_type["weight"], of_type["W_a"], 7, colour, marker=marker)
            dots.set(label=label, linewidth=0, alpha=0.6, rasterized=True)
            bins = zeros[(zeros["member"] == member) & (zeros["vertices"] > 0)]
            middles = np.sqrt(bins["weight_from"] * bins["weight_to"])
            strip.plot(middles, 100 * bins["zeros"] / bins["vertices"], color=colour, marker=marker)
        scored = results.rows(parameters_of(cell), "summary")
        constant, tuned_for = scored[["C", "min_weight"]].iloc[len(scored) // 2]
        ends, n = (
            np.array([zeros["weight_from"].min(), zeros["weight_to"].max()]),
            cell["n"] or zeros["vertices"].sum(),
        )
        line = constant * n / (ends * math.sqrt(math.log(n)))
        axes.plot(ends, line, color="black", linestyle="--", label="C n / (w √log n)")

        totals = zeros.groupby("member")[["zeros", "vertices"]].sum()
        notes = [
            f"C = {constant:.3g}"
            + f", tuned for w ≥ {tuned_for:g}" * isinstance(cell["constant"], str)
        ] + [
            f"W(a) = 0 for {row.zeros:,} of {row.vertices:,} type {'AB'[member]}"
            for member, row in enumerate(totals.itertuples())
        ]
        if len(thinned := points[points["stands_for"] > 1]):
            step, below = thinned["stands_for"].max(), thinned["weight"].max()
            notes.append(f"1 in {step} drawn below weight {below:.3g}")
        axes.text(
            1, 1, "\n".join(notes), transform=axes.transAxes, ha="right", va="top", size="small"
        )
        axes.set(xscale="log", yscale="log", ylabel="W(a)")
        axes.tick_params(which="both", labelbottom=False)
        strip.set(xlabel="weight w", ylabel="W(a) = 0 (%)", ylim=(-8, 108), yticks=(0, 50, 100))
    facets.shared_legend(figure)
    for legend in figure.legends:
        for handle in legend.legend_handles[: len(_TYPES)]:
            handle.set(sizes=[25], alpha=1)  # type: ignore[union-attr]
    return figure


def scores(results: Results) -> Figure:
    groups = [[cell] for cell in facets.labelled(results)]
    replicates = results.experiment.options["replicates"]
    figure, placed = facets.panels(f"Recovery in {replicates:,} graphs, with 95% intervals", groups)
    for axes, (cell,) in placed:
        x, rows = _by_weight(results, cell)
        for index, name in enumerate(("precision", "recall", "risk")):
            style = series_style(index, 3)
            axes.plot(x, rows[name], label=name, **style)
            band = rows[f"{name}_low"], rows[f"{name}_high"]
            axes.fill_between(x, *band, color=style["color"], alpha=0.2, linewidth=0)
        axes.set(xscale="log", xlabel="minimum weight", ylabel="score among heavier vertices")
        axes.set_ylim(0, max(1.03, 1.05 * rows["risk"].fillna(0).max()))
    facets.shared_legend(figure)
    return figure


def _by_weight(results: Results, cell: Cell) -> tuple[pd.Series, pd.DataFrame]:
    """A cell's scores, and their places on a log axis. That of all vertices lies left of w0."""
    rows = results.rows(parameters_of(cell), "summary").drop_duplicates("min_weight")
    return rows["min_weight"].replace(0, (cell["w0"] or 1) / 2), rows


def _compared(results: Results, name: str, label: str) -> Figure:
    title = f"{label[0].upper()}{label[1:]}, with 95% intervals"
    figure, lines = facets.line_panels(title, results, facets.labelled(results))
    for axes, (cell,), style in lines:
        x, rows = _by_weight(results, cell)
        axes.errorbar(x, rows[name], facets.error_bars(rows, name), elinewidth=0.8, **style)
        axes.set(xscale="log", xlabel="minimum weight", ylabel=label, ylim=(0, 1.03))
    facets.shared_legend(figure)
    return figure


def precision(results: Results) -> Figure:
    return _compared(results, "precision", "precision")


def recall(results: Results) -> Figure:
    return _compared(results, "recall", "recall")


def f1(results: Results) -> Figure:
    return _compared(results, "f1", "F1")


def reliability(results: Results) -> Figure:
    title = "Reliability of the probabilities, with 95% intervals"
    figure, lines = facets.line_panels(title, results, facets.labelled(results))
    for axes, (cell,), style in lines if results.has("reliability") else ():
        rows = results.rows(parameters_of(cell), "reliability")
        if rows["stated"].notna().any():
            errors = facets.error_bars(rows, "observed")
            axes.errorbar(rows["stated"], rows["observed"], errors, elinewidth=0.8, **style)
    for axes in figure.axes:
        if not axes.has_data():
            axes.text(0.05, 0.9, "no method gave probabilities")
        axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8, label="calibrated")
        axes.set(xlabel="stated probability", ylabel="share of members", ylim=(-0.02, 1.03))
    facets.shared_legend(figure)
    return figure
