import csv
import itertools
import json
import pickle
from html.parser import HTMLParser

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from geodetect.core import threads
from geodetect.core.checks import InputError
from geodetect.core.graph import Graph
from geodetect.core.rewiring import rewire
from geodetect.files.write import write_graph
from geodetect.models.control import ControlModel
from geodetect.models.planted import PlantedModel
from geodetect.network.analysis import analyze
from geodetect.plots.report import save_analysis
from networks import REAL, needs_real_networks, save
from scores import f1_score

N, K = 8000, 600
QUICK = {"rewirings": 79, "compare": False}


@pytest.fixture(scope="module")
def planted():
    return PlantedModel(n=N, k=K, w0=1.5).sample(1)


@pytest.fixture(scope="module")
def analysis(planted):
    return analyze(planted.graph, **QUICK)


@pytest.mark.parametrize(
    ("model", "verdict"),
    [
        (ControlModel(n=N, k=1500, w0=2), "dense"),
        (PlantedModel(n=N, k=K, w0=1.5), "localized"),
        (PlantedModel(n=N, k=1000, tau=3.5, w0=3), "localized"),
        (PlantedModel(n=N, k=N // 4), "localized"),
        (PlantedModel(n=N // 2, k=N // 2), "widespread"),
    ],
)
def test_each_kind_gets_its_verdict(model, verdict):
    verdicts = [analyze(model.sample(seed).graph, **QUICK).verdict for seed in range(10)]
    assert verdicts.count(verdict) >= 9


def test_weak_geometry_is_not_called_dense():
    model = PlantedModel(n=N, k=K, gamma=1.2)
    verdicts = [analyze(model.sample(seed).graph, **QUICK).verdict for seed in range(10)]
    assert set(verdicts) <= {"undecided", "localized"}


def test_each_community_gets_its_own_test():
    sample, generator = PlantedModel(n=N, k=1000, w0=2).sample(1), np.random.default_rng(1)
    clique = generator.choice(np.flatnonzero(~sample.community), 60, replace=False)
    edges = np.r_[sample.graph.edges(), list(itertools.combinations(clique, 2))]
    found = analyze(Graph.from_edges(edges, N), **QUICK)
    assert found.verdict == "localized"
    by_verdict = {each.geometry.verdict: each for each in found.communities}
    assert len(found.communities) == len(by_verdict) == 2
    assert set(by_verdict["dense"].vertices) >= set(clique)
    assert f1_score(by_verdict["geometric"].members, sample.community) > 0.8
    listed = zip(found.communities, found.summary["communities"], strict=True)
    for label, (community, entry) in enumerate(listed, 1):
        assert np.array_equal(found.vertices["community"] == label, community.members)
        assert community.probability[community.members].mean() > 0.8
        assert entry["geometry"] == community.geometry.verdict
        assert entry["size_interval"][0] <= entry["size"] <= entry["size_interval"][1]


def test_many_ordinary_blocks_share_the_level():
    graphs = (nx.planted_partition_graph(25, 40, 0.25, 0.002, seed=seed) for seed in range(10))
    found = [analyze(graph, **QUICK).communities for graph in graphs]
    assert min(map(len, found)) >= 20
    assert sum(any(c.geometry.verdict == "geometric" for c in each) for each in found) <= 1


def test_a_geometric_network_gets_its_model_and_positions(tmp_path):
    sample = PlantedModel(n=600, k=600, d=1, gamma=2.5, correction="none").sample(1)
    found = analyze(sample.graph, rewirings=79)
    assert (found.summary["best_model"], found.summary["dimension"]) == ("geometry", 1)
    save_analysis(found, tmp_path)
    x = pd.read_csv(tmp_path / "vertices.csv")["x1"].to_numpy()
    assert np.array_equal(np.isnan(x), sample.graph.degrees() == 0)
    gaps = abs(np.subtract(*x[sample.graph.edges()].T))
    assert np.median(np.minimum(gaps, 1 - gaps)) < 0.05  # it is 0.25 for rows that are mixed up
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert {"A map", str(found.comparison)} <= set(page.texts)
    assert analyze(sample.graph, **QUICK).summary["best_model"] is None


def test_members_and_size(planted, analysis):
    assert analysis.p_value == 1 / 40
    assert f1_score(analysis.members, planted.community) > 0.7
    assert analysis.community_size == pytest.approx(K, rel=0.15)
    linked = planted.graph.degrees() > 0
    without_isolated = analyze(planted.graph.edges(), **QUICK)
    assert without_isolated.community_size == pytest.approx(
        planted.community[linked].sum(), rel=0.15
    )
    assert without_isolated.summary["tests"]["structure"] == analysis.summary["tests"]["structure"]


def test_given_weights_are_used(planted):
    found = analyze(planted.graph, dict(enumerate(planted.weights)), **QUICK)
    assert found.verdict == "localized"
    assert np.array_equal(found.vertices["weight"], planted.weights)
    assert found.summary["weights_fit_degrees"]
    unrelated = analyze(planted.graph, np.ones(N), level=0.2, rewirings=19, compare=False).summary
    assert any("far from proportional" in warning for warning in unrelated["warnings"])
    triangles = [
        c for c in nx.enumerate_all_cliques(nx.Graph(planted.graph.edges().tolist())) if len(c) == 3
    ]
    assert found.summary["W"] == pytest.approx((1 / planted.weights[triangles].prod(axis=1)).sum())


def test_a_community_in_a_clustered_network_is_not_called_localized(planted):
    """Closing a few paths into triangles all over leaves clustering outside any community."""
    graph, generator = nx.Graph(planted.graph.edges().tolist()), np.random.default_rng(1)
    middles = [vertex for vertex, degree in graph.degree if 2 <= degree <= 6]
    for middle in generator.choice(middles, 150, replace=False):
        graph.add_edge(*list(graph[middle])[:2])
    assert analyze(graph, **QUICK).verdict == "widespread"


def test_level_on_rewirings_of_a_clustered_graph():
    graph = PlantedModel(n=400, k=400, w0=2).sample(1).graph
    nulls = (rewire(graph, swaps_per_edge=50, seed=seed) for seed in range(100))
    alarms = sum(
        analyze(g, seed=i, level=0.2, rewirings=19, compare=False).verdict != "none"
        for i, g in enumerate(nulls)
    )
    assert 7 <= alarms <= 30


def test_format_order_names_and_threads_change_nothing(planted, analysis, tmp_path):
    generator = np.random.default_rng(1)
    renamed = generator.permutation(N)
    edges = renamed[generator.permutation(planted.graph.edges())]
    rows = [*edges[:, ::-1], *edges[::5], *((v, v) for v in range(N))]
    text = save(tmp_path, "".join(f"v{a};v{b}\n" for a, b in rows))
    write_graph(Graph.from_edges(edges, n=N), tmp_path / "g.graphml", comment="renamed")
    of_the_file = ("file", "format", "loops_dropped", "repeats_dropped")
    try:
        for count, path in enumerate((tmp_path / "g.graphml", text), 1):
            threads.set_threads(count)
            other = analyze(path, **QUICK)
            assert (
                other.summary | {key: analysis.summary[key] for key in of_the_file}
                == analysis.summary
            )
    finally:
        threads.set_threads(None)
    same = other.vertices.loc[[f"v{number}" for number in renamed]]
    assert same.to_numpy(float) == pytest.approx(analysis.vertices.to_numpy(float), abs=2e-6)
    assert analyze(planted.graph, seed=2, **QUICK).finding.null_W != analysis.finding.null_W


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(3),
        nx.star_graph(2000),
        nx.complete_bipartite_graph(5, 9),
        nx.complete_graph(3),
        nx.complete_graph(30),
        nx.lollipop_graph(3, 1),
    ],
    ids=str,
)
def test_graphs_with_nothing_to_find(graph, tmp_path):
    found = analyze(graph)
    assert (found.verdict, found.community_size, found.p_value) == ("none", 0, 1)
    assert "not heavy-tailed" in found.summary["warnings"][0]
    save_analysis(found, tmp_path)
    json.dumps(found.summary, allow_nan=False)


@pytest.mark.parametrize(
    "graph",
    [
        nx.triangular_lattice_graph(20, 40),
        nx.connected_caveman_graph(60, 5),
        nx.powerlaw_cluster_graph(2000, 2, 0.3, seed=1),
        nx.powerlaw_cluster_graph(4000, 4, 0.04, seed=1),
        nx.watts_strogatz_graph(1000, 6, 0.3, seed=1),
    ],
    ids=str,
)
def test_other_models_of_clustering_are_widespread(graph):
    found = analyze(graph, **QUICK)
    assert (found.verdict, found.community_size) == ("widespread", len(graph))


@needs_real_networks
@pytest.mark.parametrize(
    ("name", "heavy"),
    [
        ("ca-GrQc.txt", True),
        ("as20000102.txt", True),
        ("PGPgiantcompo.graph", True),
        ("p2p-Gnutella06.txt", False),
        ("power.gml", False),
    ],
)
def test_real_networks_are_widespread_and_list_their_communities(name, heavy):
    summary = analyze(REAL / name, **QUICK).summary
    assert (summary["verdict"], summary["heavy_tailed"]) == ("widespread", heavy)
    assert summary["mixing"]["mixed"]
    assert summary["communities"] or name == "p2p-Gnutella06.txt"


def test_too_few_rewirings_are_refused():
    with pytest.raises(InputError, match="at least 79"):
        analyze([(0, 1)], rewirings=20)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_saved_files_keep_names_as_text(planted, analysis, tmp_path):
    awkward = ["<script>alert(1)</script>", "=1+1", "007", "José, {{ 7 * 7 }}"]
    likeliest = analysis.vertices.query("probability > 0.9999").nlargest(4, "degree").index
    graph = nx.Graph(planted.graph.edges().tolist())
    found = analyze(nx.relabel_nodes(graph, dict(zip(likeliest, awkward, strict=True))), **QUICK)
    save_analysis(found, tmp_path)
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "script" not in page.tags
    assert set(awkward) <= set(page.texts)
    assert len(page.links) == 4
    assert all(link.startswith("data:image/png") for link in page.links)
    with (tmp_path / "vertices.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    assert len(rows) == len(graph)
    assert all(rows[name]["member"] == "1" for name in (awkward[0], "'=1+1", "'007", awkward[3]))
    assert float(rows["'007"]["W"]) == found.vertices.loc["007", "W"]
    assert json.loads((tmp_path / "summary.json").read_text())["verdict"] == found.verdict


def test_swaps_per_edge_reach_the_geometry_test(planted, analysis):
    longer = analyze(planted.graph, swaps_per_edge=11, **QUICK).communities[0].geometry
    usual = analysis.communities[0].geometry
    assert longer.statistic == usual.statistic
    assert longer.null_statistics[0] != usual.null_statistics[0]


def test_an_analysis_pickles(planted):
    found = analyze(planted.graph, progress=lambda step: None, **QUICK)
    copy = pickle.loads(pickle.dumps(found))
    assert copy.summary == found.summary
    assert copy.vertices.equals(found.vertices)
