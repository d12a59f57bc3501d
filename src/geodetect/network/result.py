"""What the analysis of a network found, as arrays, a table and a summary."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from geodetect.core.arrays import Floats, Integers, Mask
from geodetect.core.triangles import TriangleStatistics
from geodetect.files.network import Network
from geodetect.inference.comparison import ModelComparison
from geodetect.inference.geometry import GeometryTest
from geodetect.inference.monte_carlo import effect_sizes
from geodetect.methods.common.estimate import Community, Estimate
from geodetect.network import wording
from geodetect.network.counts import count_summary
from geodetect.network.explanation import Explanation
from geodetect.network.mixing import Mixing
from geodetect.network.tail import TailFit
from geodetect.network.verdict import Finding, Settings

if TYPE_CHECKING:
    import pandas as pd


class TestedCommunity(Community):
    """A community of `identify`, with its test for geometry."""

    geometry: GeometryTest

    def summary(self) -> dict[str, Any]:
        return {
            "geometry": self.geometry.verdict,
            "size": round(self.size),
            "size_interval": _whole(self.size_interval),
            "members": self.vertices.size,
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
    explanation: Explanation | None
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
    def comparison(self) -> ModelComparison | None:
        """That of `compare_models`. None with the verdict `none`, or if it was not asked for."""
        return self.explanation.comparison if self.explanation else None

    @property
    def _confined_search(self) -> Estimate | None:
        return self.finding.search if self.communities and self.verdict != "widespread" else None

    def columns(self) -> dict[str, np.ndarray]:
        """The per-vertex results."""
        given = {} if self.weights is None else {"weight": self.weights}
        found = {"W": self.triangles.local, "probability": self.probability, "member": self.members}
        columns = {
            "degree": self.network.graph.degrees(),
            **given,
            **found,
            "community": self.labels,
        }
        axes = self.explanation.positions(self.labels.size).T if self.explanation else ()
        return columns | {f"x{number}": axis for number, axis in enumerate(axes, 1)}

    @cached_property
    def vertices(self) -> pd.DataFrame:
        """Degree, W(a), probability, membership, community and position, indexed by vertex name."""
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
            "best_model": self.comparison and self.comparison.best,
            "dimension": self.comparison and self.comparison.d,
            "comparison": self.comparison and self.comparison.summary,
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
