"""The look that all figures share, and how they are saved."""

import tempfile
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.text import Text

from geodetect.core.atomic import atomic_writer
from geodetect.core.checks import InputError
from geodetect.studies.common.results import Results

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
BLUE, ORANGE, GREEN = COLOURS[:3]
MARKERS = "os^Dv<>PXph*"
STYLE = {
    "figure.figsize": (6.5, 4),  # its width is that of a page's text, and the most that one gets
    "font.size": 8,
    "axes.titlesize": "medium",
    "figure.titlesize": "medium",
    "legend.fontsize": "medium",
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "ps.fonttype": 42,
    "svg.hashsalt": "geodetect",
}
_UNDATED: dict[str, Any] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
}


@contextmanager
def styled(settings: Mapping[str, Any]) -> Iterator[None]:
    """Our style, then the config's style file, then its own keys. No matplotlibrc has a say."""
    with mpl.style.context(["default", STYLE]), tempfile.TemporaryDirectory() as folder:
        if settings["style"]:
            (path := Path(folder, "style")).write_text(settings["style"], encoding="utf-8")
            try:
                mpl.rcParams.update(mpl.rc_params_from_file(path, True, False))
            except (ValueError, KeyError) as error:
                raise InputError(f"the style file of the figures has an error: {error}") from None
        if settings["font_size"]:
            mpl.rcParams["font.size"] = settings["font_size"]
        if settings["width"]:
            mpl.rcParams["figure.figsize"] = settings["width"], 1
        yield


def letters(inches: float) -> int:
    """About how many fit in this width."""
    return max(int(130 * inches / mpl.rcParams["font.size"]), 10)


def draw_figure(draw: str, results: Results, *, laid_out: bool = False) -> Figure:
    """Call the function that a FigureSpec names, and apply the config's settings."""
    (module, _, function), settings = draw.rpartition("."), results.experiment.options["figure"]
    with styled(settings):
        figure = getattr(import_module(f"geodetect.plots.{module}"), function)(results)
        (width, height), page = figure.get_size_inches(), mpl.rcParams["figure.figsize"][0]
        wanted = settings["width"] or min(width, page)
        figure.set_size_inches(wanted, height * max(wanted / width, 0.9))
        _relabel(figure, settings["labels"])
        _entitle(figure, results)
        if laid_out:  # ticks take their style when they are first drawn
            figure.draw_without_rendering()
    return figure


def _relabel(figure: Figure, labels: Mapping[str, str]) -> None:
    """A key is a parameter, or the very text that is to be replaced."""
    from geodetect.plots.facets import axis_label

    labels = {axis_label(key): label for key, label in labels.items()} | dict(labels)
    for text in figure.findobj(Text) if labels else ():
        text.set_text(labels.get(text.get_text(), text.get_text()))


def _entitle(figure: Figure, results: Results) -> None:
    """A journal puts the title in the caption. Warnings stay on the figure all the same."""
    title, summary = results.experiment.options["figure"]["title"], results.table("summary")
    lines = [figure.get_label() if title is True else title, figure.get_suptitle()]
    for text, count in summary["warning"].value_counts().items() if "warning" in summary else ():
        lines.append(f"Warning, for {count:,} of {len(summary):,} rows of summary.csv: {text}")
    if any(lines):
        width = letters(figure.get_figwidth())
        figure.suptitle("\n".join(textwrap.fill(str(line), width) for line in lines if line))


def render(draw: str, results: Results, name: str, caption: str) -> None:
    """Draw a figure, and save it in each format, with its caption beside it."""
    settings = results.experiment.options["figure"]
    with styled(settings):
        figure = draw_figure(draw, results)
        for kind in settings["formats"]:
            with atomic_writer(results.folder / f"{name}.{kind}", binary=True) as file:
                figure.savefig(file, format=kind, **_UNDATED.get(kind, {}))
            figure.set_layout_engine("none")  # the layout is settled, and costs as much as drawing
    with atomic_writer(results.folder / f"{name}.txt") as file:
        file.write(caption + "\n")


def series_style(index: int, count: int) -> dict[str, Any]:
    """Colour and marker of one of `count` lines. Many lines get an ordered scale."""
    few = count <= len(COLOURS)
    colour = COLOURS[index] if few else mpl.colormaps["viridis"](0.9 * index / (count - 1))
    return {"color": colour, "marker": MARKERS[index % len(MARKERS)]}
