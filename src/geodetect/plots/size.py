"""The figure of a size study."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from geodetect.plots import facets
from geodetect.plots.style import BLUE, ORANGE
from geodetect.studies.common.planted import rule_of
from geodetect.studies.common.results import Results

_FORMS = (
    ("k_hat", r"$\hat{k}_m$ as printed", BLUE, "o", -0.17),
    ("k_hat_unbiased", "unbiased form", ORANGE, "s", 0.17),
)
_MOST_GRAPHS_DRAWN = 50


def estimates(results: Results) -> Figure:
    groups = [[cell] for cell in results.experiment.cells]
    replicates = results.experiment.options["replicates"]
    title = f"Size estimates in {replicates:,} graphs: each graph, mean and 95% interval"
    figure, placed = facets.panels(title, groups, size=(6.2, 3.4), columns=2)
    for axes, (cell,) in placed:
        graphs = results.rows(rule_of(cell))
        graphs = graphs[graphs["replicate"] < _MOST_GRAPHS_DRAWN]
        means = results.rows(rule_of(cell), "summary")
        axes.axhline(cell["k"], color="black", linestyle="--", linewidth=1, label="true k")
        for name, label, colour, marker, shift in _FORMS:
            axes.scatter(graphs["m"] + shift, graphs[name], s=5, color=colour, alpha=0.35, lw=0)
            errors = facets.error_bars(means, name)
            axes.errorbar(
                means["m"] + shift, means[name], errors, fmt=marker, color=colour, label=label
            )
        axes.set(xlabel="rank m among the flagged vertices", ylabel="estimated size", yscale="log")
        axes.xaxis.set_major_locator(MaxNLocator(20, integer=True))
        axes.set_xlim(0.3, means["m"].max() + 0.7)
        lacking = replicates - means["with_estimate"].min()
        if lacking:
            note = f"up to {lacking} graphs have fewer than m flagged vertices"
            axes.text(1, 1, note, transform=axes.transAxes, ha="right", va="top", size=8)
    facets.shared_legend(figure)
    return figure
