"""The look that all figures share, and how they are saved."""

import textwrap
from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

from geodetect.core.atomic import atomic_writer
from geodetect.studies.common.results import Results

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
BLUE, ORANGE, GREEN = COLOURS[:3]
MARKERS = "os^Dv<>PXph*"
STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "figure.titlesize": 10,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
}


def draw_figure(draw: str, results: Results) -> Figure:
    """Call the function that a FigureSpec names. The title repeats the summary's warnings."""
    module, _, function = draw.rpartition(".")
    figure = getattr(import_module(f"geodetect.plots.{module}"), function)(results)
    summary = results.table("summary")
    for text, count in summary["warning"].value_counts().items() if "warning" in summary else ():
        warning = f"Warning, for {count:,} of {len(summary):,} rows of summary.csv: {text}"
        lines = textwrap.fill(warning, int(12 * figure.get_figwidth()))
        figure.suptitle(f"{figure.get_suptitle()}\n{lines}")
    return figure


def render(draw: str, results: Results, png: Path, pdf: Path) -> None:
    """Draw a figure, and save it in both formats."""
    with mpl.rc_context(STYLE):  # type: ignore[arg-type]
        figure = draw_figure(draw, results)
        with atomic_writer(png, binary=True) as file:
            figure.savefig(file, format="png")
        figure.set_layout_engine("none")  # the layout is settled, and costs as much as drawing
        with atomic_writer(pdf, binary=True) as file:
            figure.savefig(file, format="pdf", metadata={"CreationDate": None})


def series_style(index: int, count: int) -> dict[str, Any]:
    """Colour and marker of one of `count` lines. Many lines get an ordered scale."""
    few = count <= len(COLOURS)
    colour = COLOURS[index] if few else mpl.colormaps["viridis"](0.9 * index / (count - 1))
    return {"color": colour, "marker": MARKERS[index % len(MARKERS)]}
