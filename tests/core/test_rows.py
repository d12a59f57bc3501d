"""Building a graph at sizes where arcs are dealt to bands, against numpy's stable sort."""

import subprocess
import sys

import numpy as np
import pytest

import geodetect as gd
from geodetect.core.rows import Band, group_by_tail

pytestmark = pytest.mark.usefixtures("default_threads_afterwards")


def arcs_with_tails_in(low, high, count, random):
    tails = random.integers(max(low, 1), high, count)
    return np.c_[tails, random.integers(0, tails)].astype(np.uint32)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("n", "tops"),
    [(3_000_000, []), (1000, []), (3_000_000, [0, 2, 3, 700, 1_234_567, 2_999_999])],
    ids=["many rows", "few rows", "uneven bands"],
)
def test_rows_keep_their_arcs_in_order(n, tops, threads):
    gd.set_threads(threads)
    random = np.random.default_rng(1)
    bands = [
        Band(low, [arcs_with_tails_in(low, high, count, random) for count in (900, 0, 50)])
        for low, high in zip(tops, [*tops[1:], n], strict=False)
    ]
    loose = [arcs_with_tails_in(0, n, count, random) for count in (250_000, 0, 1, 150_000)]
    arcs = np.concatenate([*(arcs for band in bands for arcs in band.pieces), *loose])
    arcs = arcs[np.argsort(arcs[:, 0], kind="stable")]
    offsets, tails, heads = group_by_tail(loose, n, bands)
    assert np.array_equal(np.c_[tails, heads], arcs)
    assert np.array_equal(offsets, np.searchsorted(arcs[:, 0], np.arange(n + 1)))


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("n", [700, 200_000], ids=["dense", "sparse"])
def test_loops_and_repeats_go_from_a_large_graph(n, threads):
    gd.set_threads(threads)
    random = np.random.default_rng(n)
    edges = random.integers(0, n, (400_000, 2))
    edges = random.permutation(np.r_[edges, edges[::3, ::-1], edges[::50, [0, 0]]])
    simple = np.unique(np.sort(edges[edges[:, 0] != edges[:, 1]], axis=1) @ [n, 1])
    graph = gd.Graph.from_edges(edges, n=n)
    assert np.array_equal(np.sort(graph.edges() @ [n, 1]), simple)
    assert np.array_equal(graph.degrees(), np.bincount(np.ravel(divmod(simple, n)), minlength=n))


def test_loops_may_rank_a_hub_behind_all_its_neighbours():
    code = """
import numpy as np, geodetect as gd
leaves = np.arange(600)
loops = np.repeat(np.c_[leaves, leaves], 302, axis=0)
graph = gd.Graph.from_edges(np.r_[np.c_[leaves, np.full(600, 600)], loops])
assert np.diff(graph.offsets).max() == graph.m == 600
"""
    # Apart, as a hash table that fills up would never return.
    subprocess.run([sys.executable, "-c", code], check=True, timeout=300)
