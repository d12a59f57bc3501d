"""`compare_models`, and the score that it rests on."""

import json
import pickle
from itertools import permutations

import networkx as nx
import numpy as np
import pytest

import families
import geodetect as gd
from geodetect.inference.comparison import MODELS, Difference, name_best
from geodetect.methods.embedding.held_out import HeldOut
from geodetect.plots.embedding import draw_comparison


@pytest.mark.parametrize(("family", "expected"), families.FAMILIES.items())
def test_each_family_is_named(family, expected):
    assert gd.compare_models(family(1500, 201), seed=1).best == expected


def test_blocks_that_avoid_themselves_are_blocks():
    graph = families.blocks(1000, 1, count=2, mixing=0.97)
    assert gd.compare_models(graph, seed=1, d=2).best == "blocks"


def test_a_large_network_is_compared_on_its_core_and_says_so():
    graph = families.geometric_sample(3000, 1).graph
    comparison = gd.compare_models(graph, seed=1, d=2, max_edges=4000)
    assert (comparison.best, comparison.heavy_core) == ("geometry", True)
    assert 3900 < comparison.edges <= 4000
    assert "heavy core" in json.loads(json.dumps(comparison.summary, allow_nan=False))["text"]
    assert "heavy core" in draw_comparison(comparison).get_suptitle()
    assert pickle.loads(pickle.dumps(comparison)) == comparison
    assert gd.compare_models(graph, seed=1, d=2, max_edges=4000) == comparison


def test_a_small_network_is_too_close_to_call():
    comparison = gd.compare_models(nx.karate_club_graph(), seed=1)
    assert (comparison.best, comparison.scores) == (None, {})
    assert "Too few edges" in str(comparison)


@pytest.mark.parametrize(
    "graph",
    [nx.complete_graph(30), nx.star_graph(400), nx.Graph([(i, i + 1) for i in range(0, 800, 2)])],
)
def test_degenerate_graphs_are_not_geometry(graph):
    comparison = gd.compare_models(graph, seed=1)
    assert comparison.best in (None, "degrees")
    assert np.isfinite(list(comparison.differences.values())).all()


@pytest.mark.parametrize(
    ("scores", "margin", "expected"),
    [
        ((0, 1, 1, 1.2), 0.1, "geometry"),
        ((0, 1.15, 1, 1.2), 0.1, None),
        ((0, 0.01, 0, -0.01), 0.03, "degrees"),
        ((0, 0.01, 0, -0.01), 0.3, None),
    ],
)
def test_a_model_is_named_only_if_the_intervals_allow(scores, margin, expected):
    score = dict(zip(MODELS, scores, strict=True))
    leads = {(a, b): score[a] - score[b] for a, b in permutations(MODELS, 2)}
    assert (
        name_best({k: Difference(x, x - margin, x + margin) for k, x in leads.items()}) == expected
    )


@pytest.fixture(scope="module")
def held():
    return HeldOut(families.holme_kim(1500, 1), 0.1, 1)


def test_common_neighbours_agree_with_networkx(held):
    pairs = list(zip(held.u[::50].tolist(), held.v[::50].tolist(), strict=True))
    expected = [x for *_, x in nx.resource_allocation_index(held.training.to_networkx(), pairs)]
    found = held.over_common_neighbours(1 / np.maximum(held.degrees, 1)[:, None])[::50, 0]
    assert found == pytest.approx(expected)


def test_decoys_come_at_their_stated_rates():
    """Weighted by the inverse of its rate, each decoy stands for its share of all non-edges."""
    graph = families.cliques(300, 1)
    totals = []
    for seed in range(10):
        held = HeldOut(graph, 0.1, seed)
        weights = np.exp(-held.log_decoy_rate[held.edges :])
        totals.append(weights.sum())
    assert np.mean(totals) == pytest.approx(300 * 299 / 2 - graph.m, rel=0.03)


def test_calibration_forgives_a_wrong_scale_and_gives_nothing_for_noise(held):
    common = np.log1p(held.over_common_neighbours(np.ones((1500, 1)))[:, 0])
    noise, degrees = np.random.default_rng(1).normal(size=common.size), held.scores()
    gain = held.gain(held.scores(common), degrees)
    assert gain.mean > 5 * gain.error
    assert held.gain(held.scores(50 * common - 9), degrees).mean == pytest.approx(
        gain.mean, rel=0.01
    )
    assert -0.05 < held.gain(held.scores(noise), degrees).mean < 0.005
