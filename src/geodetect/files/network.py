"""A graph under its owner's vertex names, with a record of how it was read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from geodetect.core.checks import InputError
from geodetect.core.graph import Graph

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

    from geodetect.core.arrays import Integers

MAX_FILE_VERTICES = 10**8
MAX_FILE_EDGES = 3 * 10**8


@dataclass(frozen=True)
class Options:
    """What the user has said about a source; see `read_network`."""

    format: str | None = None
    columns: Sequence[str | int] | None = None
    header: bool | None = None
    bipartite: bool = False
    encoding: str | None = None
    threshold: float | None = None
    values: str | int | None = None
    part: str | None = None

    def allow(self, subject: str, *names: str) -> None:
        """Refuse any other option that is given, as it would silently do nothing."""
        for name, value in vars(self).items():
            if name not in names and value is not getattr(Options, name):
                raise InputError(f"{name} does not apply to {subject}: leave it out")


@dataclass(frozen=True)
class Reading:
    """What a reader found besides the edges."""

    format: str
    edge_weights_ignored: bool = False
    bipartite: bool = False
    notes: tuple[str, ...] = ()
    left_out: int = 0  # rows that are no edges, each for a reason that a note gives


class Edges(NamedTuple):
    """What a reader hands over. The graph is built from it once the file's text is freed."""

    pairs: Integers
    names: np.ndarray
    reading: Reading

    def noting(self, *notes: str) -> Edges:
        return self._replace(reading=replace(self.reading, notes=(*self.reading.notes, *notes)))


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A simple undirected graph whose vertex i is called `names[i]`."""

    graph: Graph
    names: np.ndarray
    reading: Reading
    loops_dropped: int
    repeats_dropped: int  # the second direction of an edge counts as a repeat
    file: str | None = None

    @classmethod
    def from_pairs(cls, pairs: Integers, names: np.ndarray, reading: Reading) -> Network:
        """Build from rows of positions in `names`, which may hold loops and repeats."""
        check_size(len(names), len(pairs))
        graph = Graph.from_edges(pairs, n=len(names))
        loops = int(np.count_nonzero(pairs[:, 0] == pairs[:, 1]))
        return cls(graph, names, reading, loops, len(pairs) - loops - graph.m)

    @property
    def rows_read(self) -> int:
        """The rows or entries of the source: its edges, and all that was dropped."""
        return self.graph.m + self.loops_dropped + self.repeats_dropped + self.reading.left_out

    def frame(self, **columns: ArrayLike) -> pd.DataFrame:
        """Per-vertex arrays as a frame indexed by name, as in `network.frame(W=stats.local)`."""
        import pandas as pd

        index = pd.Index(self.names, name="name", tupleize_cols=False)
        return pd.DataFrame(columns, index=index)

    def __repr__(self) -> str:
        return f"Network(n={self.graph.n}, m={self.graph.m}, format={self.reading.format!r})"


def check_size(vertices: int, edges: int) -> None:
    """Refuse a size past the limits. Readers call this on declared sizes, before they allocate."""
    if vertices > MAX_FILE_VERTICES:
        raise InputError(f"{vertices:,} vertices are more than the limit of {MAX_FILE_VERTICES:,}")
    if edges > MAX_FILE_EDGES:
        raise InputError(f"{edges:,} edges are more than the limit of {MAX_FILE_EDGES:,}")


def object_array(values: list[Any]) -> np.ndarray:
    """One entry per value, even where the values are tuples."""
    return np.fromiter(values, object, len(values))


def two_sides(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Distinct names for the vertices of two sides that are numbered separately."""
    sides = (("left", left), ("right", right))
    return object_array([f"{side}:{name}" for side, names in sides for name in names.tolist()])
