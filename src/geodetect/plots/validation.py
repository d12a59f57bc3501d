"""The figure of a validation study."""

import numpy as np
from matplotlib.figure import Figure

from geodetect.plots import facets
from geodetect.plots.style import BLUE, ORANGE
from geodetect.studies.common.results import Results

# Each panel's column, label, range and aims.
_PANELS = (
    ("f1", "F1", (0, 1), ()),
    ("capped_error", "size error,\nat most 1", (0, 1), ()),
    ("coverage", "coverage", (0, 1.02), (0.9,)),
    ("probability_gap", "stated less\nobserved", (-0.3, 1), (-0.05, 0.05)),
    ("power", "power", (0, 1.02), ()),
)
_STYLES = {"propagation": (BLUE, "o"), "paper": (ORANGE, "s")}


def slices(results: Results) -> Figure:
    cells, summary = results.experiment.cells, results.table("summary")
    panels = [panel for panel in _PANELS if summary[panel[0]].notna().any()] or _PANELS[:1]
    figure = Figure(figsize=(6.5, 6.2), layout="constrained")
    figure.set_label("Scores on models drawn at random")
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (name, label, limits, aims) in zip(row, panels, strict=True):
        for cell in cells:
            rows, (colour, marker) = results.rows(cell, "summary"), _STYLES[cell["method"]]
            axes.errorbar(
                rows[name],
                np.arange(len(rows)),
                xerr=facets.error_bars(rows, name),
                fmt=marker,
                markersize=3,
                color=colour,
                label=facets.caption([cell], cells) or cell["method"],
            )
        for aim in aims:
            axes.axvline(aim, color="black", linestyle="--", lw=0.8)
        axes.set(xlabel=label, xlim=limits)
    row[0].set_yticks(range(len(rows)), rows["slice"], size="small")
    row[0].set_ylim(len(rows) - 0.3, -0.7)
    facets.shared_legend(figure)
    return figure
