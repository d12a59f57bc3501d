"""Reading by the column gives what reading by the row gives, and is used for the usual files."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import geodetect as gd
from geodetect.core.checks import InputError
from geodetect.files import columns, graphml, weights


def named_edges(network):
    return {frozenset(edge) for edge in network.names[network.graph.edges()].tolist()}


def outcome(read):
    try:
        return read()
    except InputError as error:
        return str(error)


@pytest.mark.parametrize("tail", [" {}", " {'weight': 3}", """\t{'c': '#f "', 'd': {1: 2}}"""])
def test_attributes_of_networkx_need_no_reading_by_row(tmp_path, monkeypatch, tail):
    monkeypatch.delattr(columns, "_read_rows")
    (path := tmp_path / "g.txt").write_text("".join(f"{i} {i + 1}{tail}\n" for i in range(300)))
    assert named_edges(gd.read_network(path)) == {frozenset((i, i + 1)) for i in range(300)}


@pytest.mark.parametrize("row", ["7 {}", "{}", "7 8{}", "7 8 {", "7 8 9 {}", "7 # 8 {}", '7 "8 {}'])
def test_an_odd_row_among_attributes_is_read_as_by_row(tmp_path, monkeypatch, row):
    (path := tmp_path / "g.txt").write_text("1 2 {}\n" * 300 + f"{row}\n3 4 {{}}\n")
    found = outcome(lambda: named_edges(gd.read_network(path)))
    monkeypatch.setattr(columns, "_read_plain", lambda block, table: None)
    assert found == outcome(lambda: named_edges(gd.read_network(path)))


@pytest.mark.parametrize(
    "row", ["c,3", '"c",3', '"c"d,3', "c,0", "c,1_0", "c,nan", "a,3", ",3", "c,3,4", "c", "z,-1"]
)
def test_weights_are_read_as_by_row(tmp_path, monkeypatch, row):
    network = gd.read_network([("a", "b"), ("b", "c")])
    (path := tmp_path / "w.csv").write_text(f"name,weight\na,1.5\n{row}\nb,2\n")
    found = outcome(lambda: gd.read_weights(path, network).tolist())
    monkeypatch.setattr(weights, "read_plain_ends", lambda *arguments: None)
    assert found == outcome(lambda: gd.read_weights(path, network).tolist())


def test_plain_weights_need_no_reading_by_row(tmp_path, monkeypatch):
    monkeypatch.delattr(weights, "_row_entries")
    (path := tmp_path / "w.csv").write_text("name,weight,member,x1\n2,2.5,0,\n1,1e3,1,0.5\n")
    assert gd.read_weights(path, gd.read_network([(1, 2)])).tolist() == [1000, 2.5]


def test_the_first_fault_among_weights_is_named(tmp_path):
    (path := tmp_path / "w.csv").write_text("name,weight\n1,0\n2,1,1\n")
    with pytest.raises(InputError, match="line 2: the weight of vertex '1' is 0"):
        gd.read_weights(path, gd.read_network([(1, 2)]))


def test_weights_match_names_that_are_not_valid_unicode():
    network = gd.read_network(nx.Graph([("a\udc80", "b\udc81")]))
    assert gd.read_weights({"b\udc81": 2, "a\udc80": 1}, network).tolist() == [1, 2]


def test_graphml_is_the_same_in_small_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(graphml, "_XML_CHUNK", 50)
    graph = nx.path_graph(["1", "2", "3", "x", "007", "7"])
    nx.write_graphml(graph, path := tmp_path / "g.graphml")
    assert named_edges(gd.read_network(path)) == set(map(frozenset, graph.edges))


@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_text_in_a_frame_is_trimmed_and_stays_text(dtype):
    frame = pd.DataFrame({"u": [" 1", "e\u0301"], "v": ["é\xa0", "2"]}, dtype=dtype)
    assert named_edges(gd.read_network(frame)) == {frozenset("1é"), frozenset("é2")}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_counts_each_of_its_edges_once(kind):
    graph = kind([(2, 1), (1, 2), (1, 2), (3, 3)])
    graph.add_edge(3, 1, weight=2)
    network = gd.read_network(graph)
    assert np.array_equal(network.names, [2, 1, 3])
    assert (network.graph.m, network.loops_dropped) == (2, 1)
    assert network.repeats_dropped == graph.number_of_edges() - 3
    assert network.reading.edge_weights_ignored
