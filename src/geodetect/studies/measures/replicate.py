"""The seed of a replicate, and the form of its result."""

from collections.abc import Callable, Mapping
from typing import Any

from geodetect.core.streams import derive_key
from geodetect.core.text import describe

# Table, then column, then a scalar or a sequence. Scalars are repeated to fill the rows.
Rows = dict[str, dict[str, Any]]
Replicate = Callable[[int], Rows]
Parameters = Mapping[str, Any]


def cell_seed(seed: int, model: Parameters, purpose: str = "replicates") -> int:
    """The seed of a model's graphs. It ignores the study, the grid and the batch."""
    return derive_key(seed, f"{purpose} of {describe(model)}")


def replicate_seed(seed_of_cell: int, replicate: int) -> int:
    return derive_key(seed_of_cell, f"replicate {replicate}")
