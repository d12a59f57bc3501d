"""The figure of a significance study."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from geodetect.plots import facets
from geodetect.plots.style import series_style
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of

_MOST_CELLS = 40
_OUTCOMES = (("rejected", "the test rejects", -0.13), ("found", "identify finds a community", 0.13))


def rejections(results: Results) -> Figure:
    cells, options = facets.labelled(results), results.experiment.options
    shown = [cell for (cell,) in facets.thinned([[cell] for cell in cells], _MOST_CELLS)]
    title = f"Rejections in {options['replicates']:,} graphs, with 95% intervals"
    figure, ((axes, _),) = facets.panels(
        title, [cells], size=(8, 0.3 * len(shown) + 0.6), hidden=len(shown) < len(cells)
    )
    rows = pd.concat(results.rows(parameters_of(cell), "summary")[:1] for cell in shown)
    places = np.arange(len(shown))
    for index, (name, label, shift) in enumerate(_OUTCOMES):
        errors = facets.error_bars(rows, name)
        style = series_style(index, len(_OUTCOMES))
        axes.errorbar(rows[name], places + shift, xerr=errors, ls="", label=label, **style)
    axes.axvline(options["level"], color="grey", linestyle=":", label="nominal level")
    axes.set_yticks(places, [facets.caption([cell], cells, width=60) for cell in shown])
    axes.set(xlabel="share of graphs", ylim=(len(shown) - 0.5, -0.5))
    axes.grid(axis="y", linewidth=0.3)
    facets.shared_legend(figure)
    return figure
