"""The choice of d. The fitted edges favour too high a d; held-out edges do not."""

import numpy as np

from geodetect.core.streams import derive_key
from geodetect.methods.embedding.held_out import HeldOut
from geodetect.methods.embedding.order import Ordered, hubs_first
from geodetect.methods.embedding.schedule import Embedder, Progress

MAX_CHOSEN = 6
_CORE_EDGES = 30_000  # the hubs' graph has the whole one's dimension, and this much tells it
_SHARE = 0.15
_CHAINS = 2
_LEAST_EDGES = 100  # with fewer, too few are held out to prefer any d to 1


def choose_dimension(
    ordered: Ordered, seed: int, progress: Progress
) -> tuple[int, dict[int, float]]:
    """Raise d for as long as held-out edges are predicted better, by a standard error or more.

    Returns it, and the score of each d that was tried less its own.
    """
    core = ordered.heavy_core(_CORE_EDGES)
    if core.m < _LEAST_EDGES:
        return 1, {}
    held = HeldOut(core, _SHARE, derive_key(seed, "dimension"))
    embedder = Embedder(hubs_first(held.training), seed, lambda at: progress(f"choosing d: {at}"))
    scores, best = {}, 1
    for d in range(1, MAX_CHOSEN + 1):
        posterior = embedder.posterior(d, _CHAINS)
        scores[d] = held.scores(np.log(posterior.probability(held.u, held.v)))
        gain = held.gain(scores[d], scores[best])
        if gain.mean < gain.error:
            break
        best = d
    return best, {d: held.gain(scores[d], scores[best]).mean for d in scores}
