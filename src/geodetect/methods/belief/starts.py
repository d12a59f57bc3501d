"""Where the full fit starts, and whether what it settles on is a community."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.elementary import total
from geodetect.methods.belief.boundary import leak
from geodetect.methods.belief.classes import ClassedGraph
from geodetect.methods.belief.evidence import LEARNING_COST, Search
from geodetect.methods.belief.full_fit import FullFit
from geodetect.methods.belief.interval import Z
from geodetect.methods.belief.packing import pack_triangles
from geodetect.methods.groups.adjacency import adjacency
from geodetect.methods.groups.likelihood import Host, inner_edges, judge, prepare_host
from geodetect.methods.groups.search import Group, find_groups

DECISIVE = 50.0  # evidence that no other search need confirm
_GLANCE = 0.05  # the tolerance of a first scan, which is all that a clear community needs
SMALL = 0.1  # a scan that takes a greater share of the vertices may have taken the wrong side
WIDESPREAD = 1 / 3  # of a graph
_PRECISION = 0.06  # a fit has settled when a sweep moves it by this share of its sampling error
_LOOSEST = 1.5e-3  # or by this share of its members, as small fits creep
_LIKELY = 10.0  # the odds of a vertex that starts as a member
_SURE = 5.0  # the log odds of a vertex that a group cannot do without


class Clues:
    """What the quick searches have seen: the scan of `detect`, W, and local groups."""

    def __init__(self, search: Search, least: float) -> None:
        self.search, self.least, self.n = search, least, search.graph.weights.size
        self.scan = search.large_fit(_GLANCE)
        self.by_scan = self.scan.log_ratio() - LEARNING_COST
        if self.by_scan < DECISIVE:
            self.scan = search.large_fit()
            self.by_scan = self.scan.log_ratio() - LEARNING_COST
            small = search.small_fit()
            if (evidence := small.log_ratio()) > self.by_scan:
                self.scan, self.by_scan = small, evidence
        self.plain = self.by_scan >= DECISIVE and self.scan.size < SMALL * self.n
        self.evidence = max(self.by_scan, search.triangle_evidence(search.total))
        if not self.plain and self.groups:
            self.evidence = max(self.evidence, self.groups[0].evidence)

    @cached_property
    def host(self) -> Host:
        graph = self.search.graph
        return prepare_host(adjacency(graph.tails, graph.heads, self.n))

    @cached_property
    def groups(self) -> list[Group]:
        edges = self.search.graph.tails, self.search.graph.heads
        return find_groups(self.host, edges, self.search.in_triangles, self.least)

    def leak(self, fit: FullFit) -> float:
        return leak(self.search.graph, self.host.graph, fit.probabilities())

    def first_odds(self) -> Floats:
        """Everything that any search has seen. EM grows a start more safely than it shrinks one."""
        search, odds = self.search, np.full(self.n, 1 / self.n)
        groups = [] if self.plain else self.groups
        for group in groups:
            odds[group.members] = _LIKELY
        outdone = groups and groups[0].evidence > self.by_scan
        if self.by_scan >= self.least and (self.scan.size < SMALL * self.n or not outdone):
            seen = self.scan.beliefs.odds
            seen = seen if 2 * self.scan.size < self.n else 1 / seen
            if self.plain:  # its doubtful members too, which EM would take long to gather again
                np.minimum(seen, _LIKELY, out=odds)
            else:
                likely = np.flatnonzero(seen > min(seen.max() / _LIKELY, 1.0))
                odds[likely] = np.minimum(seen[likely], _LIKELY)
        outside = search.outside(odds)
        if search.triangle_evidence(outside) >= self.least or odds.max() * self.n < 2:
            surprise = search.triangle_odds(max(outside - search.null_mean, 0) or search.excess)
            # A hub gathers many ordinary triangles.
            odds[search.in_triangles] += np.clip(
                np.minimum(surprise, search.enrichment() - 1), 0, _LIKELY
            )
        return odds


class Fitted(NamedTuple):
    fit: FullFit
    settled: bool
    first: bool  # whether it is the fit that the clues led to unaided


def fit_community(clues: Clues, sweeps: int) -> Fitted | None:
    """The first fit that stands as a community.

    None if the weights do not predict the degrees, and the evidence may show only that.
    """
    search, n = clues.search, clues.n
    graph, triangles = pack_triangles(search.graph, search.in_triangles, search.local)
    start, odds = partial(FullFit, graph, triangles), clues.first_odds()
    fit = first = start(odds)
    fit.favoured = clues.plain  # a guess, which spares most large graphs a second stage
    settled = _settle(fit, sweeps)
    if _stands(clues, fit) and not clues.plain and (sure := _dropped(clues, fit)).size:
        fit = start(odds)
        fit.sure = sure
        settled = _settle(fit, sweeps)
    took_host = fit.majority and _failed(clues, fit)
    # Labels are all but symmetric, so the fit may have taken the host for its community.
    others = [fit.beliefs.odds < fit.size / (n * _LIKELY * _LIKELY)]
    if graph.from_degrees:  # the null rates absorb a community that holds the higher degrees
        others.append(
            graph.weights > total(graph.weights * graph.weights) / (total(graph.weights) * 4)
        )
    while _failed(clues, fit) and others:
        fit = start(np.where(others.pop(0), _LIKELY, 1 / n))
        settled = _settle(fit, sweeps)
    misfit = _misfit(search.graph)
    everyone = _all_space(clues, fit, start, sweeps, trust_w=misfit < DECISIVE)
    fit = everyone or fit
    # Weights that miss the degrees leave W in excess, and a fit can mend that without any space.
    misled = took_host or fit.majority or misfit > max(DECISIVE, clues.evidence / 2)
    if misled and (fit.shapeless or not _stands(clues, fit)) and not graph.from_degrees:
        return None
    if everyone:
        return Fitted(everyone, True, False)
    # A sparse community shows in its triangles. Without those, EM has only a misfit to feed on.
    thin = fit.sparse and search.triangle_evidence(search.total) < clues.least
    # And so much of a graph cannot be a community without leaving decisive evidence.
    faint = clues.evidence < DECISIVE and (thin or fit.size > WIDESPREAD * n)
    if faint or not _stands(clues, fit):  # there is too little to learn a size from
        fit = start(odds)
        fit.held_size = min(fit.size + 1, n / 4)
        settled = _settle(fit, sweeps)
    return Fitted(fit, settled, fit is first)


def _all_space(
    clues: Clues, fit: FullFit, start: Callable[[Floats], FullFit], sweeps: int, *, trust_w: bool
) -> FullFit | None:
    """A fit that starts from everyone, if the given one is only a part of a larger space."""
    search, n = clues.search, clues.n
    left = search.outside(fit.beliefs.odds)
    missed = 2 * (left - search.null_mean) > search.excess
    missed = missed and trust_w and search.triangle_evidence(left) > DECISIVE
    goes_on = missed or fit.size > WIDESPREAD * n or (not clues.plain and clues.leak(fit) > 2 * Z)
    if not (goes_on or fit.weight_share > WIDESPREAD):  # it may be the space's hubs
        return None
    everyone = start(np.full(n, _LIKELY))
    everyone.favoured = True
    everyone.settle(tolerance(everyone), sweeps)
    if not everyone.majority or not _stands(clues, everyone):
        return None
    # What it leaves may be too little for a host.
    if min(everyone.size / n, everyone.weight_share, everyone.inner_share) > 1 - SMALL:
        everyone.sure = np.arange(n)
        everyone.sweep(0.0)
        return everyone
    # Given degrees, each class has its own share of members, so a fit can claim the host's light
    # vertices for nothing. A larger space has more edges inside.
    gained = everyone.tallies.edges[2].sum() - fit.tallies.edges[2].sum()
    idle = fit.graph.from_degrees and 2 * gained <= everyone.size - fit.size
    return everyone if goes_on and not idle else None


def _misfit(graph: ClassedGraph) -> float:
    """About the log likelihood that the null model loses on the classes' total degrees."""
    seen = graph.between.sum(axis=0) + graph.between.sum(axis=1)
    expected = graph.totals * (graph.null_rates * graph.totals).sum(axis=1)
    return 2 * math.fsum(np.square(np.sqrt(seen) - np.sqrt(expected)))


def tolerance(fit: FullFit) -> float:
    """The share of the community that a sweep of a settled fit may move."""
    return min(_PRECISION / math.sqrt(fit.size + 1), _LOOSEST)


def _settle(fit: FullFit, sweeps: int) -> bool:
    settled = fit.settle(tolerance(fit), sweeps)
    if fit.graph.from_degrees and fit.favoured != fit.ordinary:
        fit.favoured = fit.ordinary
        settled = fit.settle(tolerance(fit), sweeps)
    return settled


def _failed(clues: Clues, fit: FullFit) -> bool:
    """One hub whose weight misses its degree can draw everyone into a fit."""
    drawn_in = fit.majority and fit.shapeless and not fit.graph.from_degrees
    return drawn_in or not _stands(clues, fit)


def _stands(clues: Clues, fit: FullFit) -> bool:
    """A community is the smaller and denser side, or a majority that holds the triangles."""
    (outer, _, inner), others = fit.tallies.edges.sum((1, 2)), fit.graph.weights.size - fit.size
    if not fit.majority:
        # A small space can cost its members degree. They still keep to themselves, and have cycles.
        closed = not fit.sparse and inner > fit.size
        return bool(closed or inner * others * others > outer * fit.size * fit.size)
    left = clues.search.outside(fit.beliefs.odds)
    held = clues.search.total - left
    clustered = held > left and clues.search.triangle_evidence(held) > DECISIVE
    return bool(inner > outer) and not fit.sparse and clustered


def _dropped(clues: Clues, fit: FullFit) -> Integers:
    """The cores of the groups that are denser than the fit, and that it has let go.

    One patch of a torus fits better than the whole, so EM can slide off the rest.
    """
    density, cores = fit.tallies.edges[2].sum() / fit.size**2, [np.empty(0, np.int64)]
    for _, members in clues.groups:
        lost = np.median(fit.beliefs.odds[members]) < 1
        if lost and inner_edges(clues.host, members) > density * members.size**2:
            cores.append(members[judge(clues.host, members)[2][: members.size] > _SURE])
    return np.concatenate(cores)
