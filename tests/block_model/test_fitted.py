"""Recovery without a kernel: against the genie, against dense counts, and on real coordinates."""

import math
import pickle
from dataclasses import replace
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial import cKDTree

import geodetect as gd
from geodetect.block_model import space
from geodetect.block_model.pairs import near_pairs
from naive_block import CASES, adjacency, distances, model_of

RNG = np.random.default_rng
SQUARE = RNG(0).random((1500, 2))


def planted(points, radius, p=0.8, q=0.1, share=0.5, long=0.0, box=None):
    """A graph from outside the package, with `long` random edges for each of the others."""
    rng, n = RNG(1), len(points)
    labels = np.where(rng.random(n) < share, 1, -1)
    pairs = cKDTree(points, boxsize=box).query_pairs(radius, output_type="ndarray")
    edges = pairs[rng.random(len(pairs)) < np.where(labels[pairs].prod(axis=1) > 0, p, q)]
    edges = np.vstack([edges, rng.integers(n, size=(int(long * len(edges)), 2))])
    return gd.Graph.from_edges(edges, n), labels


@pytest.mark.parametrize("case", [case for case in CASES if case != "custom"])
@pytest.mark.parametrize("d", [1, 2])
def test_it_keeps_up_with_the_genie(case, d):
    unit = model_of(case, d=d, n=400, intensity=1)
    model = replace(unit, intensity=max(1.3 / unit.information(), 2 * (d == 1)))
    behind = exact = 0
    for sample in map(model.sample, range(1000, 1040)):
        data = sample.graph, sample.positions, sample.weights
        found = gd.count_errors(gd.recover(*data), sample.labels) == 0
        told = model.genie(*data, labels=sample.labels)
        behind += (gd.count_errors(told, sample.labels) == 0) - found
        exact += found
    assert behind <= 3
    assert exact >= 30


def test_the_method_ignores_the_models_kernel():
    sample = model_of("step", n=500, intensity=3).sample(1)
    wrong = model_of("certain", n=10**6, intensity=1)
    labels = wrong.recover(sample.graph, sample.positions, method="fitted")
    assert gd.count_errors(labels, sample.labels) == 0


def test_the_kernel_is_the_share_of_joined_pairs():
    model = model_of("weighted", n=150, intensity=8)
    sample = model.sample(1)
    found = gd.recover(
        sample.graph, sample.positions * model.scale, sample.weights, period=model.scale
    )
    r, joined, w = distances(model, sample.positions), adjacency(sample.graph), sample.weights
    agree, bounds = found.labels[:, None] == found.labels, found.kernel.distances
    assert found.kernel.radius == pytest.approx(1, abs=0.001)
    for low, high in pairwise(bounds):
        for w1, w2 in [(0.5, 0.5), (0.5, 1.5), (1.5, 0.5), (1.5, 1.5)]:
            cell = (low < r) & (r <= high) & (w[:, None] == w1) & (w == w2)
            for rate, kind in zip(found.kernel.at(high, w1, w2), (agree, ~agree), strict=True):
                pairs = joined[cell & kind]
                assert rate == pytest.approx(pairs.mean(), abs=2 / pairs.size)


@pytest.mark.parametrize("case", ["triangular", "crossing"])
def test_the_kernel_is_near_the_true_one_and_makes_a_model(case):
    model = model_of(case, n=2000, intensity=5)
    sample = model.sample(1)
    found = pickle.loads(pickle.dumps(gd.recover(sample.graph, sample.positions * model.scale)))
    r = np.linspace(0.15, 2, 12)
    assert np.allclose(found.kernel.at(r), model.kernel.at(r), atol=0.06)
    fitted = replace(model, kernel=found.kernel)
    assert fitted.information() == pytest.approx(model.information(), rel=0.05)


@pytest.mark.parametrize(
    ("points", "radius", "options"),
    [
        (SQUARE * 1e4 + [5e5, 4e6], 1400, {}),
        (SQUARE * 1e-9, 1.4e-10, {"p": 0.1, "q": 0.8}),
        (SQUARE * [50, 1], 1.2, {}),
        (SQUARE[:, :1], 0.03, {}),
        (SQUARE, 0.14, {"share": 0.15}),
        (SQUARE, 0.14, {"long": 0.5}),
        (SQUARE[:200], 0.9, {}),
        (np.round(SQUARE * 10), 1.5, {}),
        (SQUARE @ RNG(2).normal(size=(2, 5)), 0.3, {}),
    ],
    ids=["metres", "tiny", "strip", "line", "unequal", "long edges", "dense", "towns", "d = 5"],
)
def test_flat_coordinates(points, radius, options):
    graph, labels = planted(points, radius, **options)
    found = gd.recover(graph, points.squeeze())
    assert gd.count_errors(found.labels, labels) == 0
    assert set(found.periods) == {math.inf}
    expected = options.get("p", 0.8), options.get("q", 0.1)
    assert found.kernel.at(radius * 0.6) == pytest.approx(expected, abs=0.08)


def test_a_few_long_edges_do_not_bring_all_pairs_into_range():
    graph, _ = planted(SQUARE, 0.14, long=0.01)
    assert gd.recover(graph, SQUARE).kernel.radius == pytest.approx(0.14, rel=0.02)


@pytest.mark.parametrize("noise", [0, 0.2])
def test_a_cylinder_is_found_from_its_edges(noise):
    points = SQUARE * [24, 10]
    graph, labels = planted(points, 2.4, box=[24, 100])
    found = gd.recover(graph, points + RNG(2).normal(-7, noise, points.shape))
    assert found.periods == pytest.approx((24, math.inf), abs=0.05 + 2 * noise)
    assert gd.count_errors(found, labels) == 0


@pytest.mark.parametrize("periods", [(3, 7), (math.inf, 2), (9, math.inf), (math.inf, math.inf)])
def test_the_grid_finds_the_pairs_of_a_tree(periods):
    points = np.vstack([SQUARE * np.minimum(periods, 5), [[1e6 + 0.5, 1e6 + 0.5]]])
    box = np.minimum(periods, 1e7)
    pairs = cKDTree(points % box, boxsize=box).query_pairs(0.3, output_type="ndarray")
    expected = space.lengths_of(points, *pairs.T, np.array(periods, float))
    grid = space.grid_of(points, np.array(periods, float), 0.3)
    found = np.concatenate([batch.distances.copy() for batch in near_pairs(grid, None)])
    assert np.allclose(np.sort(found), expected)
    assert grid.side > 3  # the far point has not crowded the others together


def test_support_tells_communities_from_chance():
    assert gd.recover(planted(SQUARE, 0.14, 0.4, 0.4)[0], SQUARE).support < 0
    assert gd.recover(planted(SQUARE, 0.14, 0.5, 0.2)[0], SQUARE).support > 0


def test_positions_are_matched_by_name():
    points = SQUARE[:300]
    graph, labels = planted(points, 0.35)
    network = nx.Graph(graph.edges().tolist())
    frame = pd.DataFrame(points).iloc[::-1]
    for positions in (dict(enumerate(points)), frame):
        assert gd.count_errors(gd.recover(network, positions), labels[list(network)]) == 0
        assert gd.count_errors(gd.recover(graph, positions), labels) == 0
    with pytest.raises(gd.InputError, match="out of order"):
        gd.recover(network, points)
    with pytest.raises(gd.InputError, match="lack 1 of the vertices, such as 7"):
        gd.recover(network, frame.drop(7))


def test_bad_input_is_refused():
    graph, _ = planted(SQUARE, 0.1)
    holed = np.where(np.arange(1500)[:, None] == 3, np.nan, SQUARE)
    for data, options, message in [
        ((graph, SQUARE.T), {}, "a row for each of the 1,500 vertices"),
        ((graph, holed), {}, "finite, but vertex 3"),
        ((graph, SQUARE[::-1]), {}, "no shorter than"),
        ((graph, SQUARE, -np.ones(1500)), {}, "weights must be"),
        ((graph, SQUARE), {"period": [1, 1, 1]}, "period must be"),
        ((graph, SQUARE), {"period": 0}, "period must be"),
        ((graph, SQUARE), {"radius": -1}, "radius must be"),
        ((gd.Graph.from_edges([], 2), [0, 1]), {}, "no edges"),
    ]:
        with pytest.raises(gd.InputError, match=message):
            gd.recover(*data, **options)
