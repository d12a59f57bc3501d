"""Spread the cells of any grid over panels and lines, and say in each what is fixed."""

import math
import textwrap
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from geodetect.core.text import to_text
from geodetect.studies.common.interface import Cell

MAX_PANELS = 12
MAX_LINES = 12
_SYMBOLS = {"tau": "τ", "gamma": "γ", "w0": "w₀", "k_rule": "k", "intensity": "λ"}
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


def value_label(value: object) -> str:
    if value == math.inf:
        return "∞"
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.6g}" if isinstance(value, float) else str(value).replace("$", r"\$")


def axis_label(name: str) -> str:
    return _AXIS_NAMES.get(name, _SYMBOLS.get(name, name))


def fixed(cells: Sequence[Cell]) -> Cell:
    """The parameters that have one value in all these cells, blanks aside."""
    seen: dict[str, set[object]] = {}
    for cell in cells:
        for name, value in cell.items():
            seen.setdefault(name, set()).update([] if value is None else [value])
    if any("k_rule" not in cell for cell in cells):
        seen.pop("k_rule", None)
    return {name: values.pop() for name, values in seen.items() if len(values) == 1}


def caption(cells: Sequence[Cell], within: Sequence[Cell] = (), width: int = 200) -> str:
    """What is fixed in `cells`, apart from what the wider set `within` has already said."""
    said = fixed(within)
    parts = [
        f"{_SYMBOLS.get(name, name)} = {value_label(value)}".replace(" ", _SPACE)
        for name, value in fixed(cells).items()
        if name not in said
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
    columns = 2 if len(shown) == 4 else min(columns, len(shown))
    rows = math.ceil(len(shown) / columns)
    width, height = max(size[0] * columns, 5.5), max(size[1] * rows, 3.2) + 0.9
    figure = Figure(figsize=(width, height), layout="constrained")
    if hidden or len(shown) < len(groups):
        title += " (part of the grid; summary.csv has all of it)"
    lines = textwrap.fill(title, int(12 * width)), caption(everything, width=int(12 * width))
    figure.suptitle("\n".join(filter(None, lines)))
    placed = []
    for index, group in enumerate(shown):
        axes = figure.add_subplot(rows, columns, index + 1)
        axes.set_title(caption(group, everything, width=int(13 * width / columns)))
        placed.append((axes, group))
    return figure, placed


def shared_legend(figure: Figure) -> None:
    """One legend under the figure, with each label once."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if entries:
        fitting = int(15 * figure.get_figwidth() / (max(map(len, entries)) + 7))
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
