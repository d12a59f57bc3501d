"""A map of an embedded network, and the comparison of geometry with its rivals."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

from geodetect.core.arrays import Floats, Integers, Mask
from geodetect.core.checks import InputError
from geodetect.inference.comparison import ModelComparison
from geodetect.methods.embedding.order import edges_among
from geodetect.methods.embedding.result import Embedding
from geodetect.plots.style import BLUE, COLOURS

_HUBS = 500  # whose edges are drawn: all edges would cover the map
_EDGES_PER_HUB = 3
_CUTS = 12
_NAMED = 10
_LONGEST_NAME = 18
_GREY = "#8a8f98"


def draw_map(embedding: Embedding, labels: ArrayLike | None = None) -> Figure:
    """The largest component: a dot for each vertex, and the shortest edges among the hubs.

    `labels` has 0 for each vertex outside, and 1, 2, ... for the communities, which get colours.
    In d = 1 the circle is drawn as a disc, with the heavy vertices inside.
    """
    n, d = embedding.graph.n, embedding.d
    groups = np.zeros(n, np.int64) if labels is None else np.asarray(labels).astype(np.int64)
    if groups.shape != (n,):
        raise InputError(f"labels must have the shape ({n},), not {groups.shape}")
    shown = np.flatnonzero(embedding.components == 0)
    shown = shown[np.argsort(-embedding.weights[shown], kind="stable")]
    weights, groups = embedding.weights[shown], np.minimum(groups[shown], len(COLOURS))
    places = _places(embedding.positions[shown], weights, groups > 0)

    figure = Figure(figsize=(6.6, 7.2), layout="constrained")
    axes = figure.add_subplot(aspect="equal", xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[])
    axes.spines[:].set_visible(d > 1)
    edges = _backbone(edges_among(embedding.graph.edges(), shown, n), embedding.positions[shown])
    ends = places[edges]
    if d > 1:  # an edge that crosses a border leaves from both of its ends
        turns = np.round(ends[:, 1:] - ends[:, :1]) * np.array([0, 1])[:, None]
        ends = np.concatenate([ends - turns, (ends + turns[:, ::-1])[turns.any(axis=(1, 2))]])
    axes.add_collection(LineCollection(list(ends), color="#30343a", linewidth=0.35, alpha=0.45))
    # The dots cover about the same share of the map at any n, and the largest stays in bounds.
    areas = weights * min(14_000 / weights.sum(), 30 / np.median(weights))
    areas = np.minimum(areas, 12 * np.sqrt(areas)).clip(0.15, 260)
    for group in np.unique(groups):
        inside = groups == group
        colour = COLOURS[group - 1] if group else _GREY if groups.any() else BLUE
        name = f"community {group}" if group < len(COLOURS) else "further communities"
        sizes = np.maximum(areas[inside], min(5, 4000 / inside.sum()) if group else 0)
        dots: dict[str, Any] = {"color": colour, "linewidth": 0, "alpha": 0.7, "zorder": 2}
        axes.scatter(places[inside, 0], places[inside, 1], sizes, rasterized=True, **dots)
        if groups.any():
            axes.scatter([], [], 25, label=name if group else "outside", **dots)
    _name_hubs(axes, places, embedding.names[shown])
    if groups.any():
        figure.legend(loc="outside lower center", ncols=4)
    figure.suptitle(f"Inferred positions in d = {d}, with γ = {embedding.gamma:.1f}")
    view = "The angle is the position, and heavier vertices lie nearer the centre."
    if d > 1:
        view = f"{'Axes 1 and 2. ' * (d > 2)}Opposite borders are joined. Larger dots are heavier."
    left_out = f"\n{n - shown.size:,} vertices outside the largest component are not shown."
    note = f"{view}\nLines are the shortest edges among the heaviest vertices."
    axes.set_xlabel(note + left_out * (shown.size < n), size="small")
    return figure


def _places(positions: Floats, weights: Floats, members: Mask) -> Floats:
    if positions.shape[1] > 1:  # cut open where the fewest vertices, or members, lie
        crowd = positions[members] if members.any() else positions
        counts = [np.histogram(x, _CUTS, (0, 1))[0] for x in crowd.T[:2]]
        return (positions[:, :2] - (np.argmin(counts, axis=1) + 0.5) / _CUTS) % 1
    depth = np.log(weights / np.quantile(weights, 0.02)).clip(0)
    points = np.exp(2j * np.pi * positions[:, 0]) * (0.49 - 0.43 * depth / max(depth.max(), 3))
    return np.column_stack([points.real, points.imag]) + 0.5


def _backbone(edges: Integers, positions: Floats) -> Integers:
    """Each hub's shortest edges to heavier ones. Vertices are numbered from the heaviest."""
    edges = np.sort(edges[edges.max(axis=1) < _HUBS])
    gaps = abs(positions[edges[:, 0]] - positions[edges[:, 1]])
    edges = edges[np.lexsort((np.minimum(gaps, 1 - gaps).max(axis=1), edges[:, 1]))]
    return edges[np.arange(len(edges)) - np.searchsorted(edges[:, 1], edges[:, 1]) < _EDGES_PER_HUB]


def _name_hubs(axes: Axes, places: Floats, names: np.ndarray) -> None:
    taken: list[Floats] = []
    for place, name in zip(places[:_NAMED], names[:_NAMED], strict=True):
        text = " ".join(str(name).split())
        text = text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…"
        if all((abs(place - other) > (0.12, 0.03)).any() for other in taken):
            taken.append(place)
            halo = [withStroke(linewidth=2, foreground="white")]
            side = "right" if place[0] > 0.8 else "left"
            axes.annotate(
                text, tuple(place), size="small", ha=side, path_effects=halo, parse_math=False
            )


def draw_comparison(comparison: ModelComparison) -> Figure:
    """Each model's lead over degrees alone, and the first one's lead over each of the others."""
    if not comparison.scores:
        raise InputError(str(comparison))
    names = list(comparison.scores)
    figure = Figure(figsize=(7.2, 2.5), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    behind = {name: comparison.differences[names[0], name] for name in names[1:]}
    for axes, leads in ((left, comparison.scores), (right, behind)):
        for name, (mean, low, high) in leads.items():
            colour = BLUE if name == comparison.best else _GREY
            place, reach = names.index(name), [[mean - low], [high - mean]]
            axes.errorbar(mean, place, xerr=reach, fmt="o", color=colour, capsize=3)
            axes.annotate(
                f"{mean:.2f}", (mean, place), (0, 5), textcoords="offset points", ha="center"
            )
        axes.axvline(0, color="black", linewidth=0.6)
        axes.margins(x=0.1)
        axes.set_xlabel("nats per held-out edge, with 95% interval")
    left.set_yticks(range(len(names)), map(comparison.describe, names))
    left.set(ylim=(len(names) - 0.5, -0.7), title="ahead of degrees alone")
    right.set_title(f"behind {comparison.describe(names[0])}")
    verdict = comparison.describe(comparison.best) if comparison.best else "too close to call"
    core = " of the heavy core" * comparison.heavy_core
    figure.suptitle(f"Best explanation of {comparison.held_out:,} held-out edges{core}: {verdict}")
    return figure
