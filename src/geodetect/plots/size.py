"""The figures of a size study."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from geodetect.plots import facets
from geodetect.plots.style import BLUE, GREEN, ORANGE
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of

_FORMS = (
    ("k_hat", r"$\hat{k}_m$ as printed", BLUE, "o", -0.17),
    ("k_hat_unbiased", "unbiased form", ORANGE, "s", 0.17),
)
_MOST_GRAPHS_DRAWN = 50
_WILD_RANKS = 2  # their estimates have no finite variance, so they get a scale of their own


def estimates(results: Results) -> Figure:
    groups = [[cell] for cell in facets.labelled(results)]
    replicates = results.experiment.options["replicates"]
    title = f"Size estimates in {replicates:,} graphs: each graph, mean and 95% interval"
    figure, placed = facets.panels(title, groups, size=(6.2, 3.4), columns=2)
    for axes, (cell,) in placed:
        graphs, means = (results.rows(parameters_of(cell), t) for t in ("replicates", "summary"))
        graphs = graphs[graphs["replicate"] < _MOST_GRAPHS_DRAWN]
        axes.set_ylabel("estimated size")
        if means["m"].isna().all():
            _by_graph(axes, graphs)
            continue
        axes.set_xlabel("rank m among the flagged vertices")
        if lacking := (means["replicates"] - means["with_estimate"]).max():
            note = f"up to {lacking} graphs have fewer than m flagged vertices"
            axes.text(1, 1, note, transform=axes.transAxes, ha="right", va="top", size="small")
        if means["m"].max() <= _WILD_RANKS:
            _by_rank(axes, graphs, means)
            continue
        parts = axes.get_subplotspec().subgridspec(1, 2, width_ratios=(1, 6))  # type: ignore[union-attr]
        axes.set_subplotspec(parts[1])
        first = figure.add_subplot(parts[0], xlabel="m", ylabel=axes.get_ylabel())
        axes.set_ylabel("")
        _by_rank(first, *(rows[rows["m"] <= _WILD_RANKS] for rows in (graphs, means)))
        _by_rank(axes, *(rows[rows["m"] > _WILD_RANKS] for rows in (graphs, means)))
    facets.shared_legend(figure)
    return figure


def _true_size(axes: Axes, graphs: pd.DataFrame) -> None:
    axes.axhline(graphs["members"].mean(), color="black", linestyle="--", lw=1, label="true k")


def _by_rank(axes: Axes, graphs: pd.DataFrame, means: pd.DataFrame) -> None:
    _true_size(axes, graphs)
    for name, label, colour, marker, shift in _FORMS:
        axes.scatter(graphs["m"] + shift, graphs[name], s=5, color=colour, alpha=0.35, lw=0)
        errors = facets.error_bars(means, name)
        axes.errorbar(
            means["m"] + shift, means[name], errors, fmt=marker, color=colour, label=label
        )
    axes.xaxis.set_major_locator(MaxNLocator(20, integer=True))
    axes.set(yscale="log", xlim=(means["m"].min() - 0.6, means["m"].max() + 0.6))
    # A mean's interval may reach down to 0, which a log axis would follow.
    drawn = np.r_[graphs["k_hat"], graphs["k_hat_unbiased"], graphs["members"]]
    axes.set_ylim(np.nanmin(drawn) / 1.3, np.nanmax(drawn) * 1.3)


def _by_graph(axes: Axes, graphs: pd.DataFrame) -> None:
    _true_size(axes, graphs)
    spread = facets.error_bars(graphs, "size") * (graphs["size"].to_numpy() > 0)
    label = "estimate and its own interval"
    axes.errorbar(graphs["replicate"], graphs["size"], spread, fmt="^", color=GREEN, label=label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlabel("graph")


def errors(results: Results) -> Figure:
    title = "RMS error of the size, with 95% intervals"
    figure, lines = facets.line_panels(title, results, facets.labelled(results))
    coverages: dict[Axes, list[str]] = {axes: [] for axes in figure.axes}
    for axes, (cell,), style in lines:
        row, place = results.rows(parameters_of(cell), "summary")[:1], len(coverages[axes])
        error, coverage = row["rms_error"].item(), row["coverage"].item()
        axes.errorbar([place], [error], facets.error_bars(row, "rms_error"), ls="", **style)
        axes.annotate(
            f"{error:.1%}", (place, error), (5, 0), textcoords="offset points", size="small"
        )
        coverages[axes].append("–" if np.isnan(coverage) else f"{coverage:.0%}")
    for axes, labels in coverages.items():
        axes.set_xticks(range(len(labels)), labels)
        axes.set(xlabel="coverage of the method's 95% interval", xlim=(-0.4, len(labels) - 0.2))
        axes.set_yscale("symlog", linthresh=0.01, linscale=0.5)  # so that 0 has a place
        axes.set(ylabel="RMS error over k", ylim=(-0.001, max(5, 1.5 * axes.dataLim.ymax)))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    facets.shared_legend(figure)
    return figure
