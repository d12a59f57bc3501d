"""How the chains are run: a start among the hubs, then growth, then draws.

The heaviest vertices form a geometric graph of their own, which is small enough to map from several
starts. Lighter ones then fill it in. A chain keeps the small folds that it makes on the way, so
several chains branch off the same start, and their draws are pooled.
"""

from collections.abc import Callable

import numpy as np

from geodetect.core.streams import derive_key
from geodetect.methods.embedding.chain import Chain
from geodetect.methods.embedding.link import Link
from geodetect.methods.embedding.order import Ordered
from geodetect.methods.embedding.posterior import Posterior
from geodetect.methods.embedding.waves import wave_coordinates

Progress = Callable[[str], object]

_LEAST_CORE = 256
_WAVE_VERTICES = (2500, 30_000)  # the least and the most, if the graph has them
_HOPS = (4, 6, 4, 8)  # of the waves of each start
_START_SWEEPS = 15
_STAGE_SWEEPS = 16
_HOTTEST = 0.4  # the power of the likelihood as a stage begins; heat undoes folds
_GROWTH = 2.0
_DRAWS = 8  # from each chain


def silent(step: str) -> None:
    """The progress of work that shows none."""


def draw_posterior(
    ordered: Ordered, d: int, seed: int, chains: int, progress: Progress = silent
) -> Posterior:
    """Run the chains on a graph that has an edge."""
    start = _best_start(ordered, d, seed, progress)
    n, sizes = ordered.components.size, [ordered.vertices.size]
    while sizes[0] > _GROWTH * len(start.points):
        sizes.insert(0, int(sizes[0] / _GROWTH))
    draws = np.zeros((n, chains, _DRAWS, d + 1), np.int32)
    links, fits = [], np.zeros(chains)
    for index in range(chains):
        chain = start.branch(derive_key(seed, f"chain {index}"))
        step = f"embedding in d = {d}, chain {index + 1} of {chains}"
        for size in sizes:
            chain.grow(size)
            for sweep in range(_STAGE_SWEEPS):
                progress(f"{step}: {size:,} of {sizes[-1]:,} vertices, sweep {sweep + 1}")
                if sweep < 0.75 * _STAGE_SWEEPS:
                    chain.unfold()
                chain.sweep(min(_HOTTEST + (1 - _HOTTEST) * sweep / (0.75 * _STAGE_SWEEPS), 1.0))
        for draw in range(_DRAWS):
            progress(f"{step}: draw {draw + 1} of {_DRAWS}")
            chain.sweep()
            draws[ordered.vertices, index, draw] = chain.points
            links.append(chain.link)
            fits[index] += chain.log_likelihood
        # A vertex with no edge is as light as the lightest tenth of the others.
        draws[ordered.components < 0, index, :, d] = np.quantile(chain.points[:, d], 0.1)
    best = int(fits.argmax())
    draws[:, [0, best]] = draws[:, [best, 0]]
    link = Link(*np.median(links, axis=0).tolist())
    return Posterior(draws.reshape(n, -1, d + 1), chains, link, ordered.components)


def _best_start(ordered: Ordered, d: int, seed: int, progress: Progress) -> Chain:
    connected = int(np.count_nonzero(ordered.components == 0))
    size = min(_core_size(np.diff(ordered.offsets[: connected + 1])), _WAVE_VERTICES[1])
    waving = min(max(size, _WAVE_VERTICES[0]), connected)
    stretch = max(round((waving / _WAVE_VERTICES[0]) ** 0.5), 1)  # a wider map takes more hops
    starts = []
    for index, hops in enumerate(_HOPS):
        progress(f"embedding in d = {d}: start {index + 1} of {len(_HOPS)}")
        key = derive_key(seed, f"start {index}")
        chain = Chain(
            ordered, wave_coordinates(ordered, waving, d, hops * stretch, key)[:size], key
        )
        for _ in range(_START_SWEEPS):
            chain.unfold()
            chain.sweep()
        starts.append(chain)
    best = max(starts, key=lambda chain: chain.log_likelihood)
    for _ in range(_START_SWEEPS):
        best.unfold()
        best.sweep()
    return best


def _core_size(degrees: np.ndarray) -> int:
    """The fewest first vertices whose degrees alone would join them as well as the whole graph."""
    volumes, sizes = degrees.cumsum(), np.arange(1, degrees.size + 1)
    enough = (volumes / volumes[-1]) ** 2 >= sizes / degrees.size
    return int(np.argmax(enough & (sizes >= min(_LEAST_CORE, degrees.size)))) + 1
