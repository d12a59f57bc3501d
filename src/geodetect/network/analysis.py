"""The whole analysis of one network, under its own vertex names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from geodetect.core.arrays import Floats, Integers, Mask
from geodetect.core.checks import check_real
from geodetect.core.streams import resolve_seed
from geodetect.core.triangles import TriangleStatistics, weighted_triangles
from geodetect.files.network import Network
from geodetect.files.read import read_network
from geodetect.files.weights import read_weights
from geodetect.inference.geometry import GeometryTest
from geodetect.inference.monte_carlo import check_test, effect_sizes, fewest_draws
from geodetect.inference.nulls import enough_swaps
from geodetect.methods.common.estimate import Community, Estimate
from geodetect.network import wording
from geodetect.network.canonical import canonical_form, inverse_order
from geodetect.network.counts import count_summary
from geodetect.network.mixing import Mixing, trace_mixing
from geodetect.network.tail import TailFit, fit_tail
from geodetect.network.verdict import Finding, Settings, find_verdict

if TYPE_CHECKING:
    import pandas as pd

_PROBABILITY_DECIMALS = 6
_USUAL_REWIRINGS = 199
_LARGE_NETWORK = 500_000  # edges, from which only as many are drawn as the level needs
_SLIM_SHARE = 0.02  # of the level: a test with no more chance than this is not worth finishing


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TestedCommunity(Community):
    """A community of `identify`, with its test for geometry."""

    geometry: GeometryTest

    def summary(self) -> dict[str, Any]:
        return {
            "geometry": self.geometry.verdict,
            "size": round(self.size),
            "size_interval": _whole(self.size_interval),
            "members": int(np.count_nonzero(self.members)),
            "evidence": self.evidence,
            "test": self.geometry.summary(),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """What `analyze` found. Arrays are in the order of `network.names`.

    `communities` lists each one, strongest first, and `labels` numbers them from 1. `members` is
    their union, except that with the verdict `widespread` it holds every vertex that has an edge.
    """

    network: Network
    weights: Floats | None  # None stands for the degrees
    triangles: TriangleStatistics
    tail: TailFit | None
    mixing: Mixing | None
    finding: Finding
    communities: tuple[TestedCommunity, ...]
    labels: Integers
    probability: Floats
    members: Mask
    settings: Settings

    @property
    def verdict(self) -> str:
        """`none`, `undecided`, `dense`, `localized` or `widespread`."""
        return self.finding.verdict

    @property
    def p_value(self) -> float:
        """Of the hypothesis that the network is a uniformly random graph with its degrees."""
        return self.finding.structure.p_value if self.finding.structure else 1.0

    @property
    def community_size(self) -> int:
        """The estimated number of the network's vertices that are members, named or not."""
        search = self._confined_search
        return round(search.size) if search else int(np.count_nonzero(self.members))

    @property
    def _confined_search(self) -> Estimate | None:
        return self.finding.search if self.communities and self.verdict != "widespread" else None

    def columns(self) -> dict[str, np.ndarray]:
        """The per-vertex results."""
        given = {} if self.weights is None else {"weight": self.weights}
        found = {"W": self.triangles.local, "probability": self.probability, "member": self.members}
        return {"degree": self.network.graph.degrees()} | given | found | {"community": self.labels}

    @cached_property
    def vertices(self) -> pd.DataFrame:
        """Degree, W(a), probability, membership and community, indexed by vertex name."""
        return self.network.frame(**self.columns())

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Everything but the per-vertex results, ready for JSON."""
        finding, search, confined = self.finding, self.finding.search, self._confined_search
        counts = count_summary(self.network, self.triangles, self.weights is not None)
        tests = {
            "structure": finding.structure
            and finding.structure.summary() | {"name": finding.statistic},
            "remainder": finding.remainder and finding.remainder.summary(),
            "geometry": finding.geometry[0].summary() if finding.geometry else None,
        }
        # A lone community's interval is the whole search's, and is slow to work out twice.
        whole = self.communities[0] if confined and len(self.communities) == 1 else confined
        summary = counts | {
            "verdict": self.verdict,
            "p_value": self.p_value,
            "community_size": self.community_size,
            "community_size_interval": whole and _whole(whole.size_interval),
            "members": int(np.count_nonzero(self.members)),
            "communities": [community.summary() for community in self.communities],
            "explanation": wording.EXPLANATIONS[finding.reason],
            "caveat": wording.CAVEATS[self.verdict],
            "weights_fit_degrees": _weights_fit(self.weights, self.network.graph.degrees()),
            "heavy_tailed": bool(self.tail and self.tail.heavy),
            "tail": self.tail and asdict(self.tail),
            "clustering": finding.structure and effect_sizes(counts["W"], np.array(finding.null_W)),
            "tests": tests,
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


def _whole(interval: tuple[float, float]) -> list[int]:
    return [round(end) for end in interval]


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
    swaps_per_edge: float | None = None,
    progress: Callable[[str], None] | None = None,
) -> Analysis:
    """Say whether a network holds geometric communities, and who is in them.

    Parameters
    ----------
    network : anything that `read_network` takes or returns.
    weights : anything that `read_weights` takes. By default the degrees.
    seed : fixes the result.
    level : of the tests.
    rewirings : the most that the first test draws. By default 199, or 79 for a large network.
    swaps_per_edge : attempted in one rewiring. By default so many that about two succeed.
    progress : a function that is called with a few words on each step.

    Examples
    --------
    >>> analyze([("a", "b"), ("b", "c"), ("c", "d")]).verdict
    'none'
    """
    level, rewirings = check_test(level, rewirings)
    if swaps_per_edge is not None:
        swaps_per_edge = check_real("swaps_per_edge", swaps_per_edge, 0, 1e4, closed="high")
    seed, progress = resolve_seed(seed), progress or (lambda step: None)
    network = read_network(network)
    given = None if weights is None else read_weights(weights, network)
    sparing = rewirings is None and network.graph.m >= _LARGE_NETWORK
    most = rewirings or max(0 if sparing else _USUAL_REWIRINGS, fewest_draws(level))
    settings = Settings(seed, level, most, swaps_per_edge, sparing * level * _SLIM_SHARE)
    progress("ordering the vertices")
    graph, order = canonical_form(network.graph, given)
    ordered, back = None if given is None else given[order], inverse_order(order)
    triangles = weighted_triangles(graph, ordered)
    mixing, finding = None, Finding("no triangles")
    if triangles.count:
        progress("checking that rewirings mix")
        mixing = trace_mixing(graph, swaps_per_edge or enough_swaps(graph), seed)
        finding = find_verdict(graph, ordered, settings, progress)
    search = finding.search or Estimate.nothing(graph.n)
    members, probability = search.members, search.probability
    if finding.verdict == "widespread":
        members = graph.degrees() > 0
        probability = members.astype(np.float64)
    return Analysis(
        network,
        given,
        TriangleStatistics(triangles.count, triangles.total, triangles.local[back]),
        fit_tail(graph.degrees()),
        mixing,
        finding,
        tuple(
            _reordered(community, test, back)
            for community, test in zip(search.communities, finding.geometry, strict=True)
        ),
        search.labels[back],
        probability[back].round(_PROBABILITY_DECIMALS),
        members[back],
        settings,
    )


def _reordered(found: Community, geometry: GeometryTest, back: Integers) -> TestedCommunity:
    probability = None if found.probability is None else found.probability[back]
    rest = found.size, found.interval, found.evidence
    return TestedCommunity(found.members[back], probability, *rest, geometry=geometry)
