"""How the chains are run: a start among the hubs, then growth, then draws.

The heaviest vertices form a geometric graph of their own, which is small enough to map from several
starts. Lighter ones then fill it in. A chain keeps the small faults that it makes on the way, so
several chains branch off the same start, and their draws are pooled.
"""

import math
from collections.abc import Callable

import numpy as np

from geodetect.core.streams import derive_key
from geodetect.core.threads import get_threads, parallel_map
from geodetect.methods.embedding.chain import LEAST_SHARED_ARCS, Chain
from geodetect.methods.embedding.levels import Points
from geodetect.methods.embedding.link import Link
from geodetect.methods.embedding.order import Ordered
from geodetect.methods.embedding.posterior import Posterior
from geodetect.methods.embedding.waves import wave_axes

Progress = Callable[[str], object]

_LEAST_CORE = 256
_WAVE_VERTICES = (2500, 20_000)  # the least and the most, if the graph has them
# Each start's waves: the share of those vertices that they run on, and their hops. No one choice
# suits all graphs. The circle needs only the first half of the starts.
_STARTS = ((1, 8), (0.5, 6), (0.25, 4), (1, 12), (0.5, 8), (0.25, 4), (1, 8), (1, 16))
_START_SWEEPS = 12
_STAGE_SWEEPS = 12  # each time that the number of vertices has doubled
_WARM_SWEEPS = 8  # of those; in them the likelihood's power rises from a half, to loosen faults
_DRAWS = 8  # from each chain


def silent(step: str) -> None:
    """The progress of work that shows none."""


class Embedder:
    """Runs chains on a graph that has an edge. The starts of one d serve for the next too."""

    def __init__(self, ordered: Ordered, seed: int, progress: Progress = silent) -> None:
        self._ordered, self._seed, self._progress = ordered, seed, progress
        connected = int(np.count_nonzero(ordered.components == 0))
        self._core = min(_core_size(np.diff(ordered.offsets[: connected + 1])), _WAVE_VERTICES[1])
        waving = min(max(self._core, _WAVE_VERTICES[0]), connected)
        width = max(round((waving / _WAVE_VERTICES[0]) ** 0.5), 1)  # a wider map takes more hops
        self._waves = []
        for index, (share, hops) in enumerate(_STARTS):
            size, key = max(int(share * waving), self._core), derive_key(seed, f"waves {index}")
            self._waves.append(wave_axes(ordered, size, hops * width, key))
        self._axes: list[list[Points]] = [[] for _ in _STARTS]

    def posterior(self, d: int, chains: int) -> Posterior:
        start, ordered = self._best_start(d), self._ordered
        n, sizes = ordered.components.size, [ordered.vertices.size]
        while sizes[0] > 2 * self._core:
            sizes.insert(0, sizes[0] // 2)
        draws = np.zeros((n, chains, _DRAWS, d + 1), np.int32)

        def run(index: int) -> tuple[Link, float]:
            chain = start.branch(derive_key(self._seed, f"chain {index}"))
            step = f"embedding in d = {d}, chain {index + 1} of {chains}"
            for size in sizes:
                chain.grow(size)
                chain.even_out()
                for sweep in range(_STAGE_SWEEPS):
                    self._progress(f"{step}: {size:,} of {sizes[-1]:,} vertices, sweep {sweep + 1}")
                    if sweep < _WARM_SWEEPS:
                        chain.unfold()
                    chain.sweep(min((1 + sweep / _WARM_SWEEPS) / 2, 1.0))
                # Light vertices that lie a little wrong blur the link, so γ is the heavy quarter's.
                if size == sizes[-3:][0]:
                    gamma = chain.link.gamma
            for draw in range(_DRAWS):
                self._progress(f"{step}: draw {draw + 1} of {_DRAWS}")
                chain.sweep()
                draws[ordered.vertices, index, draw] = chain.points
            # A vertex with no edge is as light as the lightest tenth of the others.
            draws[ordered.components < 0, index, :, d] = np.quantile(chain.points[:, d], 0.1)
            return chain.link, gamma

        threads = self._side_by_side(sizes[-1])
        links, gammas = zip(*parallel_map(run, range(chains), threads), strict=True)
        link = Link(*np.median(links, axis=0).tolist())
        return Posterior(
            draws.reshape(n, -1, d + 1), link, float(np.median(gammas)), ordered.components
        )

    def _best_start(self, d: int) -> Chain:
        def add_axes(index: int) -> None:
            axes = self._axes[index]
            axes += [next(self._waves[index])[: self._core] for _ in range(len(axes), d)]

        def settle(index: int) -> Chain:
            self._progress(f"embedding in d = {d}: start {index + 1} of {count}")
            key = derive_key(self._seed, f"start {index}")
            return _settled(Chain(self._ordered, np.column_stack(self._axes[index][:d]), key))

        count = len(_STARTS) // (2 if d == 1 else 1)
        self._progress(f"embedding in d = {d}: first positions")
        longest_first = sorted(range(count), key=lambda index: -math.prod(_STARTS[index]))
        parallel_map(add_axes, longest_first, get_threads())
        starts = parallel_map(settle, range(count), self._side_by_side(self._core))
        return _settled(max(starts, key=lambda chain: chain.log_likelihood))

    def _side_by_side(self, size: int) -> int:
        """How many chains of this size run at once. A large one uses every thread itself."""
        return 1 if self._ordered.degrees(size).sum() >= LEAST_SHARED_ARCS else get_threads()


def _settled(chain: Chain) -> Chain:
    for _ in range(_START_SWEEPS):
        chain.unfold()
        chain.sweep()
    return chain


def _core_size(degrees: np.ndarray) -> int:
    """The fewest first vertices whose degrees alone would join them as well as the whole graph."""
    volumes, sizes = degrees.cumsum(), np.arange(1, degrees.size + 1)
    enough = (volumes / volumes[-1]) ** 2 >= sizes / degrees.size
    return int(np.argmax(enough & (sizes >= min(_LEAST_CORE, degrees.size)))) + 1
