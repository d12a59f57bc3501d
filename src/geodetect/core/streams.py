"""Random streams with explicit state.

The generator is SplitMix64. Draw i of a stream is a pure function of the stream's key and i, so
loops over draws vectorise, and work can be split in any way without changing a result.
"""

import hashlib
import secrets

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.checks import check_integer
from geodetect.core.elementary import log, log1p
from geodetect.core.jit import inline, kernel

GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 / φ; its multiples spread near numbers far apart
_BITS_OF_ONE = np.uint64(0x3FF0000000000000)


def resolve_seed(seed: int | None) -> int:
    """The user's seed, checked, or a fresh one for None."""
    return secrets.randbits(63) if seed is None else check_integer("seed", seed, 0)


def derive_key(seed: int, purpose: str) -> int:
    """The key of the stream that `seed` gives to `purpose`. It can serve as a seed in turn."""
    hashed = hashlib.blake2b(f"{seed}/{purpose}".encode(), digest_size=8).digest()
    return int.from_bytes(hashed) >> 1  # 63 bits, so that numba always sees an int64


@inline
def random_bits(key: int, index: int) -> np.uint64:
    """Draw `index` of a stream, as 64 bits."""
    z = np.uint64(key) + np.uint64(index + 1) * GOLDEN
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inline
def substream(key: int, index: int) -> np.int64:
    """The key of a stream's child. A stream that has children is not drawn from."""
    return np.int64(random_bits(key, index))


@inline
def uniform(key: int, index: int) -> float:
    """Draw `index` of a stream, uniform on (0, 1) without either end."""
    one_to_two = np.uint64((random_bits(key, index) >> np.uint64(12)) | _BITS_OF_ONE)
    return one_to_two.view(np.float64) - (1.0 - 2.0**-53)


@inline
def exponential(key: int, index: int) -> float:
    """Draw `index` of a stream, exponential with mean 1."""
    return -log(uniform(key, index))


@kernel
def fill_uniform(out: Floats, key: int, first: int) -> None:
    for i in range(out.size):
        out[i] = uniform(key, first + i)


@kernel
def fill_exponential(out: Floats, key: int, first: int) -> None:
    for i in range(out.size):
        out[i] = exponential(key, first + i)


@inline
def skip_scale(probability: float) -> float:
    """The factor that turns an exponential draw into the failures before a success."""
    return 0.0 if probability >= 1.0 else -1.0 / log1p(-probability)


@inline
def next_success(trial: int, draw: float, scale: float) -> int:
    """The first success after `trial`, in a run of fewer than 2^61 independent trials."""
    return trial + 1 + int(min(draw * scale, 2.0**62))
