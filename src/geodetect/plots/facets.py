"""Spread the cells of any grid over panels and lines, and say in each what is fixed."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from geodetect.core.text import to_text
from geodetect.plots.style import letters, series_style
from geodetect.studies.common.axes import method_keys, varying
from geodetect.studies.common.interface import Cell
from geodetect.studies.common.notation import SYMBOLS, phrase, value_text, with_labels
from geodetect.studies.common.results import Results

MAX_PANELS = 12
MAX_LINES = 12
_NARROWEST = 0.6  # of the size that a panel asks for, before a row holds fewer panels
_TALLEST = 8.0  # inches, which leaves room for a caption on a page
_AXIS_NAMES = {
    "n": "vertices n",
    "k": "community size k",
    "tau": "tail exponent τ",
    "d": "dimension d",
    "gamma": "decay γ",
    "w0": "minimum weight w₀",
    "weight_from": "weight, from this to twice this",
}
_SPACE = "\N{NO-BREAK SPACE}"


def labelled(results: Results) -> list[Cell]:
    """The cells of an experiment, whose methods show as their labels."""
    return with_labels(results.experiment.cells, results.experiment)


def value_label(value: object) -> str:
    return _literal(value, value_text(value))


def _literal(value: object, text: str) -> str:
    """A dollar in a user's value is no formula. One in a label is."""
    return text if getattr(value, "label", value) != value else text.replace("$", r"\$")


def axis_label(name: str) -> str:
    return _AXIS_NAMES.get(name, SYMBOLS.get(name, name.replace("_", " ")))


def fixed(cells: Sequence[Cell]) -> Cell:
    """The parameters that have one value in all these cells, blanks aside."""
    seen: dict[str, set[object]] = {}
    for cell in cells:
        for name, value in cell.items():
            seen.setdefault(name, set()).update([] if value is None else [value])
    if any("k_rule" not in cell for cell in cells):
        seen.pop("k_rule", None)
    if seen.get("mean_degree"):  # w0 was solved for it
        seen.pop("w0", None)
    return {name: values.pop() for name, values in seen.items() if len(values) == 1}


def caption(cells: Sequence[Cell], within: Sequence[Cell] = (), width: int = 200) -> str:
    """What is fixed in `cells`, apart from what the wider set `within` has already said."""
    said = fixed(within)
    parts = [
        _literal(value, phrase(name, value)).replace(" = ", f"{_SPACE}={_SPACE}")
        for name, value in sorted(fixed(cells).items(), key=lambda item: item[0] != "method")
        if name not in said and name != "test"
    ]
    return textwrap.fill(", ".join(parts), width, break_long_words=False)


def split(cells: Sequence[Cell], by: Iterable[str]) -> list[list[Cell]]:
    """Group cells by their values of some parameters, in order of first appearance."""
    names = list(by)
    groups: dict[tuple[str, ...], list[Cell]] = {}
    for cell in cells:
        groups.setdefault(tuple(to_text(cell.get(name)) for name in names), []).append(cell)
    return list(groups.values())


def thinned(groups: list[list[Cell]], most: int) -> list[list[Cell]]:
    """At most `most` groups, evenly spread and with both ends."""
    picks = np.linspace(0, len(groups) - 1, min(most, len(groups))).round().astype(int)
    return [groups[index] for index in picks]


def panels(
    title: str,
    groups: list[list[Cell]],
    *,
    size: tuple[float, float] = (3.3, 2.7),
    columns: int = 3,
    hidden: bool = False,
) -> tuple[Figure, list[tuple[Axes, list[Cell]]]]:
    """A figure with a titled panel for each group, or for a spread of them if they are many.

    `hidden` tells that the caller leaves out cells too.
    """
    everything = [cell for group in groups for cell in group]
    shown = thinned(groups, MAX_PANELS)
    page = mpl.rcParams["figure.figsize"][0]
    fitting = max(int(page / (_NARROWEST * size[0])), 1)
    columns = min(2 if len(shown) == 4 else columns, len(shown), fitting)
    rows, width = math.ceil(len(shown) / columns), min(max(size[0] * columns, 4.3), page)
    height = min(size[1] * min(width / columns / size[0], 1.1) + 0.15, _TALLEST / rows)
    figure = Figure(figsize=(width, max(height, 1.5) * rows + 0.4), layout="constrained")
    figure.set_label(title)
    if hidden or len(shown) < len(groups):
        figure.suptitle("Part of the grid; summary.csv has all of it")
    placed = []
    for index, group in enumerate(shown):
        axes = figure.add_subplot(rows, columns, index + 1)
        axes.set_title(caption(group, everything, width=letters(width / columns - 0.2)))
        placed.append((axes, group))
    return figure, placed


def shared_legend(figure: Figure) -> None:
    """One legend under the figure, with each label once."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if entries:
        fitting = letters(figure.get_figwidth()) // (max(map(len, entries)) + 7)
        columns = max(min(fitting, len(entries)), 1)
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def error_bars(rows: pd.DataFrame, name: str) -> np.ndarray:
    """How far the interval of a summary's column reaches below and above it."""
    value = rows[name].to_numpy(float)
    return np.array([value - rows[f"{name}_low"], rows[f"{name}_high"] - value]).clip(0)


def place_on_x(axes: Axes, name: str, values: Iterable[float]) -> dict[float, float]:
    """Set up the x axis for a parameter, and return where each of its values lies."""
    ordered = sorted(set(values))
    axes.set_xlabel(axis_label(name))
    if ordered[-1] == math.inf:
        axes.set_xticks(range(len(ordered)), map(value_label, ordered))
        return {value: float(index) for index, value in enumerate(ordered)}
    wide = ordered[0] > 0 and ordered[-1] >= 20 * ordered[0]
    if wide:
        axes.set_xscale("log")
    elif len(ordered) <= 4 or name == "d":
        axes.set_xticks(ordered, map(value_label, ordered))
        axes.xaxis.set_minor_locator(NullLocator())
    return dict(zip(ordered, ordered, strict=True))


def line_panels(
    title: str, results: Results, cells: list[Cell], along: Sequence[str] = ()
) -> tuple[Figure, Iterator[tuple[Axes, list[Cell], dict]]]:
    """Methods tell the lines apart, or else one parameter does. The others make the panels."""
    others = [name for name in varying(cells) if name not in along]
    others.sort(key=lambda name: name not in ("k", "k_rule"))
    hue = [name for name in others if name in method_keys(results.experiment)] or others[:1]
    series = split(cells, hue)
    shown = thinned(series, MAX_LINES)
    groups = split(cells, (name for name in others if name not in hue))
    figure, placed = panels(title, groups, hidden=len(shown) < len(series))

    def lines() -> Iterator[tuple[Axes, list[Cell], dict]]:
        for index, members in enumerate(shown):
            label = caption([{name: members[0].get(name) for name in hue}], [{}])
            style = series_style(index, len(shown)) | {"label": label}
            for axes, group in placed:
                if line := [c for c in group if all(c.get(n) == members[0].get(n) for n in hue)]:
                    yield axes, line, style

    return figure, lines()
