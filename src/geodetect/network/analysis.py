"""The whole analysis of one network, under its own vertex names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from geodetect.core.arrays import Floats, Integers, Mask
from geodetect.core.checks import check_real
from geodetect.core.rewiring import SWAPS_PER_EDGE
from geodetect.core.streams import resolve_seed
from geodetect.core.triangles import TriangleStatistics, weighted_triangles
from geodetect.files.network import Network
from geodetect.files.read import read_network
from geodetect.files.weights import read_weights
from geodetect.network import wording
from geodetect.network.canonical import canonical_form, inverse_order
from geodetect.network.counts import count_summary
from geodetect.network.mixing import Mixing, trace_mixing
from geodetect.network.sequential import check_test, effect_sizes, fewest_draws
from geodetect.network.tail import TailFit, fit_tail
from geodetect.network.verdict import Finding, Settings, find_verdict

if TYPE_CHECKING:
    import pandas as pd

_PROBABILITY_DECIMALS = 6
_USUAL_REWIRINGS = 199
_LARGE_NETWORK = 500_000  # edges, from which only as many are drawn as the level needs


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """What `analyze` found. Arrays are in the order of `network.names`.

    With the verdict `none` no vertex is a member. With `widespread`, every vertex with an edge is.
    """

    network: Network
    weights: Floats | None  # None stands for the degrees
    triangles: TriangleStatistics
    tail: TailFit | None
    mixing: Mixing | None
    finding: Finding
    probability: Floats
    members: Mask
    settings: Settings

    @property
    def verdict(self) -> str:
        """`none`, `dense`, `localized` or `widespread`."""
        return self.finding.verdict

    @property
    def p_value(self) -> float:
        """Of the hypothesis that the network is a uniformly random graph with its degrees."""
        return self.finding.structure.p_value if self.finding.structure else 1.0

    @property
    def community_size(self) -> int:
        """The estimated number of the network's vertices that are members, named or not."""
        return self._size[0]

    @property
    def _size(self) -> tuple[int, list[int] | None]:
        search = self.finding.search
        if search is None or self.verdict == "widespread":
            return int(np.count_nonzero(self.members)), None
        return round(search.size), [round(end) for end in search.size_interval]

    def columns(self) -> dict[str, np.ndarray]:
        """The per-vertex results."""
        given = {} if self.weights is None else {"weight": self.weights}
        found = {"W": self.triangles.local, "probability": self.probability, "member": self.members}
        return {"degree": self.network.graph.degrees()} | given | found

    @cached_property
    def vertices(self) -> pd.DataFrame:
        """Degree, W(a), probability and membership, indexed by vertex name."""
        return self.network.frame(**self.columns())

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Everything but the per-vertex results, ready for JSON."""
        finding, search = self.finding, self.finding.search
        counts = count_summary(self.network, self.triangles, self.weights is not None)
        tests = {name: getattr(finding, name) for name in wording.TESTS}
        null_totals = finding.null_W
        summary = counts | {
            "verdict": self.verdict,
            "p_value": self.p_value,
            "community_size": self.community_size,
            "community_size_interval": self._size[1],
            "members": int(np.count_nonzero(self.members)),
            "explanation": wording.EXPLANATIONS[finding.reason],
            "caveat": wording.CAVEATS[self.verdict],
            "weights_fit_degrees": _weights_fit(self.weights, self.network.graph.degrees()),
            "heavy_tailed": bool(self.tail and self.tail.heavy),
            "tail": self.tail and asdict(self.tail),
            "clustering": effect_sizes(counts["W"], null_totals) if null_totals else None,
            "tests": {name: test and test.summary() for name, test in tests.items()},
            "remainder_share": finding.remainder_share,
            "search": search
            and {"size": search.size, "evidence": search.evidence, "converged": search.converged},
            "mixing": self.mixing and asdict(self.mixing),
            "level": self.settings.level,
            "most_rewirings": self.settings.rewirings,
            "seed": self.settings.seed,
        }
        return summary | {"warnings": wording.warnings_of(summary)}

    def __repr__(self) -> str:
        return (
            f"Analysis(verdict={self.verdict!r}, p_value={self.p_value:.3g}, "
            f"community_size={self.community_size})"
        )


def _weights_fit(weights: Floats | None, degrees: Integers) -> bool | None:
    """Whether few edges end at vertices with far more of them than their weights would give."""
    if weights is None or not degrees.any():
        return None
    usual = weights <= np.quantile(weights[degrees > 0], 0.99)  # a hub's degree is capped
    expected = weights * (degrees[usual].sum() / weights[usual].sum())
    beyond = degrees > 2 * expected + 5 * np.sqrt(expected) + 3
    return bool(degrees[beyond].sum() <= 0.05 * degrees.sum())


def analyze(
    network: Any,
    weights: Any = None,
    *,
    seed: int | None = 1,
    level: float = 0.05,
    rewirings: int | None = None,
    swaps_per_edge: float = SWAPS_PER_EDGE,
    progress: Callable[[str], None] | None = None,
) -> Analysis:
    """Say whether a network holds a geometric community, and who is in it.

    `network` is anything that `read_network` takes or returns, and `weights`, which default to the
    degrees, anything that `read_weights` takes. `rewirings` is the most that one test draws.
    `progress` is called with a few words on each step.
    """
    level, rewirings = check_test(level, rewirings)
    swaps_per_edge = check_real("swaps_per_edge", swaps_per_edge, 0, 1e4, closed="high")
    seed, progress = resolve_seed(seed), progress or (lambda step: None)
    network = read_network(network)
    given = None if weights is None else read_weights(weights, network)
    usual = _USUAL_REWIRINGS if network.graph.m < _LARGE_NETWORK else 0
    settings = Settings(
        seed=seed,
        level=level,
        rewirings=rewirings or max(usual, fewest_draws(level)),
        swaps_per_edge=swaps_per_edge,
        progress=progress,
    )
    progress("ordering the vertices")
    graph, order = canonical_form(network.graph, given)
    ordered = None if given is None else given[order]
    triangles = weighted_triangles(graph, ordered)
    mixing, finding = None, Finding("none", "no triangles")
    if triangles.count:
        progress("checking that rewirings mix")
        mixing = trace_mixing(graph, swaps_per_edge, seed)
        finding = find_verdict(graph, ordered, settings)
    members = (graph.degrees() > 0) & (finding.verdict == "widespread")
    probability = members.astype(np.float64)
    if finding.search and finding.verdict != "widespread":
        members, probability = finding.search.members, finding.search.probability
    back = inverse_order(order)
    return Analysis(
        network,
        given,
        TriangleStatistics(triangles.count, triangles.total, triangles.local[back]),
        fit_tail(graph.degrees()),
        mixing,
        finding,
        probability[back].round(_PROBABILITY_DECIMALS),
        members[back],
        settings,
    )
