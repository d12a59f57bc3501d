"""`embed` and `geodetect embed`, as a user calls them."""

import json
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import geodetect as gd
from families import geometric_sample
from geodetect.cli.main import main
from geodetect.methods.embedding import chain, folds, quality
from geodetect.plots.embedding import draw_map


def rho(embedding, positions):
    distances = map(quality.torus_distance, (embedding.positions, positions))
    return quality.distance_correlation(*distances, np.flatnonzero(embedding.components == 0), 1)


@pytest.fixture(scope="module")
def plane():
    sample = geometric_sample(2000, 101)
    graph, hidden = quality.hide_edges(sample.graph, 0.1, 1)
    return sample, hidden, gd.embed(graph, seed=1)


@pytest.fixture(scope="module")
def parts():
    graph = nx.union(nx.karate_club_graph(), nx.path_graph(["=a", "b", "$c"]))
    graph.add_node("alone")
    return gd.embed(graph, d=2, seed=1)


def test_positions_d_and_gamma_are_recovered(plane):
    sample, hidden, embedding = plane
    assert embedding.d == 2
    assert max(embedding.dimension_scores[d] for d in (1, 3)) < 0
    assert embedding.gamma == pytest.approx(2.5, rel=0.2)
    assert rho(embedding, sample.positions) > 0.88
    assert quality.average_precision(embedding.probability, embedding.graph, hidden, 1) > 0.42


def test_a_circle_is_recovered():
    sample = geometric_sample(2000, 102, d=1)
    assert rho(gd.embed(sample.graph, d=1, seed=1, chains=2), sample.positions) > 0.96


def test_weights_and_probabilities_have_their_stated_scale(plane):
    sample, _, embedding = plane
    mu, heavy = 3 * sample.weights.min(), slice(20, 200)
    ratio = embedding.weights[heavy] / (sample.weights[heavy] / np.sqrt(mu))
    assert np.median(ratio) == pytest.approx(1, abs=0.12)
    rows = np.arange(20, 400)
    expected = embedding.probability(rows[:, None], np.arange(2000)).sum()
    assert expected == pytest.approx(embedding.graph.degrees()[rows].sum(), rel=0.05)


def test_uncertain_positions_are_the_wrong_ones(plane):
    sample, _, embedding = plane
    placed = embedding.components == 0
    gaps = abs(
        quality.aligned(embedding.positions[placed], sample.positions[placed])
        - sample.positions[placed]
    )
    errors = np.minimum(gaps, 1 - gaps).max(axis=1)[np.argsort(embedding.uncertainty[placed])]
    assert errors[-100:].mean() > 2 * errors[:500].mean()


@pytest.mark.parametrize("count", [1, 40, 3000])
def test_missing_edges_are_those_of_a_search_through_all_pairs(count):
    embedding = gd.embed(geometric_sample(300, 1).graph, d=2, seed=1, chains=1)
    u, v = np.array(list(nx.non_edges(embedding.graph.to_networkx()))).T
    related = (embedding.components[u] == embedding.components[v]) & (embedding.components[u] >= 0)
    found = embedding.missing_edges(count)
    expected = np.sort(embedding.probability(u[related], v[related]))[::-1][:count]
    assert found["probability"].tolist() == expected.tolist()
    assert embedding.probability(found["source"], found["target"]).tolist() == expected.tolist()


def test_parts_and_isolated_vertices_are_marked(parts):
    frame = parts.frame()
    assert frame["component"].tolist() == [0] * 34 + [1] * 3 + [-1]
    assert frame.loc["alone", ["x1", "x2", "uncertainty"]].isna().all()
    assert frame[:-1].notna().all(axis=None)
    assert 0 < parts.probability(37, 5) < parts.probability(37, 0) < 0.5
    assert len(parts.missing_edges(10**4)) == 34 * 33 // 2 - 78 + 1
    assert pickle.loads(pickle.dumps(parts)).probability(0, 9) == parts.probability(0, 9)
    assert "4 vertices outside" in draw_map(parts, np.arange(38) % 9).axes[0].get_xlabel()


def test_a_community_is_embedded_alone():
    sample = gd.PlantedModel(n=5000, k=500, w0=2, correction="none").sample(1)
    embedding = gd.embed(sample.graph, 2, 1, members=sample.community, chains=1)
    assert embedding.names.tolist() == np.flatnonzero(sample.community).tolist()
    assert rho(embedding, sample.positions) > 0.8


@pytest.mark.parametrize("d", [1, 3])
def test_a_seed_fixes_the_result_on_any_number_of_threads(d, monkeypatch):
    monkeypatch.setattr(chain, "LEAST_SHARED_ARCS", 4000)
    monkeypatch.setattr(folds, "_PART", 150)
    monkeypatch.setattr(folds, "threads_for", lambda size: gd.get_threads())
    graph, frames = geometric_sample(500, 1, d=d).graph, []
    for threads, seed in ((1, 1), (3, 1), (1, 2)):
        gd.set_threads(threads)
        try:
            frames.append(gd.embed(graph, d, seed, chains=2).frame())
        finally:
            gd.set_threads(None)
    assert frames[0].equals(frames[1])
    assert not frames[0].equals(frames[2])


@pytest.mark.parametrize("d", [None, 8])
@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(2),
        nx.star_graph(120),
        nx.complete_graph(20),
        nx.ladder_graph(3),
        nx.Graph([(i, i + 1) for i in range(0, 240, 2)]),
    ],
)
def test_degenerate_graphs_get_finite_results(graph, d):
    embedding = gd.embed(graph, d, seed=1, chains=1)
    assert np.isfinite(embedding.frame().to_numpy()).all()
    assert ((embedding.positions >= 0) & (embedding.positions < 1)).all()
    assert embedding.missing_edges(3)["probability"].between(0, 1).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"d": 0}, "d must be"),
        ({"chains": 0}, "chains must be"),
        ({"members": [0, 1, 1, 0]}, "members must be"),
        ({"members": [0, 4]}, "members must be"),
        ({"members": [0, 2]}, "no edge"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(gd.InputError, match=message):
        gd.embed(nx.path_graph(4), **options)


@pytest.mark.parametrize("ends", [(0, 38), (-1, 0), ("b", 0), ([0, 1], [1, 2, 3])])
def test_bad_rows_are_refused(parts, ends):
    with pytest.raises(gd.InputError, match="u and v must"):
        parts.probability(*ends)


def test_progress_is_reported():
    steps = []
    gd.embed(nx.karate_club_graph(), 1, chains=2, progress=steps.append)
    for index in (1, 2):  # the chains may run side by side
        assert f"embedding in d = 1, chain {index} of 2: draw 8 of 8" in steps


def test_the_command_writes_what_the_function_gives(tmp_path, capsys):
    path, out = tmp_path / "club.csv", tmp_path / "map"
    path.write_text("".join(f"=v{u},=v{v}\n" for u, v in nx.karate_club_graph().edges))
    assert main(["embed", str(path), "--d", "2", "--out", str(out), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == json.loads((out / "summary.json").read_text())
    table = pd.read_csv(out / "vertices.csv")
    assert table[["x1", "x2"]].to_numpy() == pytest.approx(gd.embed(path, 2, 1).positions)
    assert pd.read_csv(out / "missing_edges.csv")["source"].str.startswith("'=").all()
    assert (out / "map.png").read_bytes().startswith(b"\x89PNG")
    assert main(["embed", str(path)]) == 0
    assert "too few edges to choose" in capsys.readouterr().out
    assert main(["embed", str(out / "vertices.csv"), "--out", str(out)]) == 1
