"""The figures of one network's report, and the figure that compares several networks."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from geodetect.core.arrays import Floats
from geodetect.network import wording
from geodetect.plots import facets
from geodetect.plots.style import BLUE, GREEN, ORANGE
from geodetect.studies.common.results import Results

if TYPE_CHECKING:
    from geodetect.network.mixing import Mixing
    from geodetect.network.result import Analysis

_GREY = "#8c8c8c"
_MOST_NETWORKS = 60


def _figure(columns: int) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(7.2, 3.1), layout="constrained")
    return figure, [figure.add_subplot(1, columns, column + 1) for column in range(columns)]


def null_histograms(analysis: "Analysis") -> Figure:
    finding, test = analysis.finding, analysis.finding.structure
    assert test is not None
    figure, panels = _figure(1 + (finding.statistic == "evidence"))
    if finding.statistic == "evidence":
        _histogram(panels[0], test.null_statistics, test.statistic, "evidence for a community")
    _histogram(panels[-1], np.array(finding.null_W), analysis.triangles.total, "W")
    facets.shared_legend(figure)
    return figure


def _histogram(axes: Axes, null: Floats, observed: float, statistic: str) -> None:
    """The null values and the observed one, which becomes an arrow if it is far off the scale."""
    low, high = min(null), max(null)
    spread = high - low if high - low > 1e-6 * abs(high) else 0.1 * abs(high) or 1.0
    label = f"{len(null):,} rewirings"
    axes.hist(null, 20, range=(low, max(high, low + spread)), color=BLUE, label=label)
    axes.set(xlabel=statistic, ylabel="rewirings")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.margins(y=0.25)
    if low - 2 * spread <= observed <= high + 2 * spread:
        axes.axvline(observed, color=ORANGE, linewidth=2, label="this network")
        return
    tip, start, side = (1, 0.86, "right") if observed > high else (0, 0.14, "left")
    axes.annotate(
        f"this network: {wording.format_number(observed)}",
        (tip, 0.93),
        (start, 0.93),
        xycoords="axes fraction",
        ha=side,
        va="center",
        arrowprops={"color": ORANGE, "width": 1.5, "headwidth": 7, "headlength": 7},
    )


def local_scatter(analysis: "Analysis") -> Figure:
    figure, (axes,) = _figure(1)
    local, given = analysis.triangles.local, analysis.weights
    weights = analysis.network.graph.degrees() if given is None else given
    groups = [("vertices", np.ones(local.size, np.bool_), _GREY, "o", 3)]
    if analysis.communities:
        members = analysis.labels > 0
        groups = [("other vertices", ~members, _GREY, "o", 3), ("members", members, ORANGE, "^", 5)]
    for name, group, colour, marker, size in groups:
        shown = group & (local > 0)
        # Many vertices share a point, or as good as share it.
        spots = np.round(np.log(weights[shown]) * 200) + 1j * np.round(np.log(local[shown]) * 50)
        drawn = np.flatnonzero(shown)[np.unique(spots, return_index=True)[1]]
        label = f"{name}: {shown.sum():,} shown, {group.sum() - shown.sum():,} with W(a) = 0"
        axes.plot(weights[drawn], local[drawn], marker, c=colour, ms=size, mew=0, label=label)
    xlabel = "degree" if given is None else "weight"
    axes.set(xlabel=xlabel, ylabel="W(a)", xscale="log", yscale="log")
    facets.shared_legend(figure)
    return figure


def degree_fit(analysis: "Analysis") -> Figure:
    figure, (axes,) = _figure(1)
    degrees = analysis.network.graph.degrees()
    values, counts = np.unique(degrees[degrees > 0], return_counts=True)
    axes.plot(values, np.cumsum(counts[::-1])[::-1], "o", color=BLUE, ms=3, label="this network")
    if tail := analysis.tail:
        grid = np.geomspace(tail.min_degree, values[-1], 50)
        fitted, shallow, steep = (
            [tail.vertices * tail.survival(degree, tau) for degree in grid]
            for tau in (tail.tau, *tail.interval)
        )
        label = f"power law, τ = {tail.tau:.2f}, from degree {tail.min_degree:,}"
        axes.plot(grid, fitted, color=ORANGE, label=label)
        axes.fill_between(grid, steep, shallow, color=ORANGE, alpha=0.2, lw=0, label="95% for τ")
    axes.set(xlabel="degree", ylabel="vertices of at least this degree", xscale="log", yscale="log")
    axes.set_ylim(0.6, 1.6 * counts.sum())
    facets.shared_legend(figure)
    return figure


def mixing_trace(mixing: "Mixing") -> Figure:
    figure, (left, right) = _figure(2)
    swaps = mixing.swaps_per_edge
    left.plot(swaps, 100 * np.array(mixing.edges_kept), "o-", color=BLUE)
    left.set(ylabel="the network's edges still present (%)")
    right.plot(swaps, mixing.W, "o-", color=BLUE)
    right.set(ylabel="W, with degrees as weights")
    for axes in (left, right):
        axes.set(xlabel="attempted swaps per edge", ylim=(0, None))
    return figure


def comparison(results: Results) -> Figure:
    """W of each network beside that of its rewirings."""
    table = results.table("summary")
    title = "W against degree-preserving rewirings"
    if len(table) > _MOST_NETWORKS:
        table, title = table[:_MOST_NETWORKS], f"{title} (the first {_MOST_NETWORKS} networks)"
    figure = Figure(figsize=(7.2, 1.5 + 0.3 * len(table)), layout="constrained")
    axes, rows = figure.add_subplot(), np.arange(len(table))
    mean, sd = table["W_null_mean"].astype(float), table["W_null_sd"].astype(float)
    axes.errorbar(mean, rows, xerr=2 * sd, fmt="s", color=BLUE, label="rewirings: mean ± 2 sd")
    axes.plot(table["W"].where(table["W"] > 0), rows, "o", color=GREEN, ms=6, label="network")
    axes.set_yticks(rows, [facets.value_label(str(name)[-40:]) for name in table["network"]])
    axes.set(xlabel="W", ylim=(len(table) - 0.5, -0.5), title=title)
    if (table["W"] > 0).any():
        axes.set_xscale("log")
    axes.grid(axis="y", color="0.9")
    verdicts = [f"{row.verdict}, p = {row.p_value:.2g}" for row in table.itertuples()]
    beside = axes.secondary_yaxis("right")
    beside.set_yticks(rows, verdicts)
    beside.tick_params(length=0)
    facets.shared_legend(figure)
    return figure
