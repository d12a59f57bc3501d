"""Reading by the column gives what reading by the row gives, and is used for the usual files."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import geodetect as gd
from geodetect.core.checks import InputError
from geodetect.files import columns


def named_edges(network):
    return {frozenset(edge) for edge in network.names[network.graph.edges()].tolist()}


def outcome(read):
    try:
        return read()
    except InputError as error:
        return str(error)


@pytest.mark.parametrize("tail", [" {}", " {'weight': 3}", """ {'c': '#f "', 'd': {1: 2}}"""])
def test_attributes_of_networkx_need_no_reading_by_row(tmp_path, monkeypatch, tail):
    monkeypatch.delattr(columns.Columns, "_read_rows")
    (path := tmp_path / "g.txt").write_text("".join(f"{i} {i + 1}{tail}\n" for i in range(300)))
    assert named_edges(gd.read_network(path)) == {frozenset((i, i + 1)) for i in range(300)}


@pytest.mark.parametrize("row", ["7 {}", "{}", "7 8{}", "7 8 {", "7 8 9 {}", "7 # 8 {}", '7 "8 {}'])
def test_an_odd_row_among_attributes_is_read_as_by_row(tmp_path, monkeypatch, row):
    (path := tmp_path / "g.txt").write_text("1 2 {}\n" * 300 + f"{row}\n3 4 {{}}\n")
    found = outcome(lambda: named_edges(gd.read_network(path)))
    monkeypatch.setattr(columns.Columns, "_read_plain", lambda self, block: None)
    assert found == outcome(lambda: named_edges(gd.read_network(path)))


def test_weights_match_names_that_are_not_valid_unicode():
    network = gd.read_network(nx.Graph([("a\udc80", "b\udc81")]))
    assert gd.read_weights({"b\udc81": 2, "a\udc80": 1}, network).tolist() == [1, 2]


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
