import gzip

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from geodetect.core.checks import InputError
from geodetect.core.graph import Graph
from geodetect.core.triangles import weighted_triangles
from geodetect.files.read import read_network
from geodetect.files.weights import read_weights
from geodetect.files.write import spreadsheet_text, write_graph
from networks import REAL, edge_set, expected_values, named_edges, needs_real_networks, save

EDGES = [("NA", "José"), ("José", "007"), ("007", "NA"), ("007", "7"), ("7", "a & <b>")]
METIS = "% comment\n5 4\n2 3\n1 3\n1 2 4\n3\n\n"


@needs_real_networks
@pytest.mark.parametrize("expected", expected_values(), ids=lambda row: row["file"])
def test_real_networks(expected):
    graph = read_network(REAL / expected["file"]).graph
    found = weighted_triangles(graph)
    counts = graph.n, np.count_nonzero(graph.degrees()), graph.m, found.count
    keys = "vertices", "nonisolated_vertices", "edges", "triangles"
    assert counts == tuple(int(expected[key]) for key in keys)
    assert found.total == pytest.approx(float(expected["W_degree"]), rel=1e-10)


@pytest.mark.parametrize("writer", ["networkx", "igraph"])
@pytest.mark.parametrize("format", ["gml", "graphml", "pajek"])
def test_files_of_other_libraries(tmp_path, writer, format):
    path = tmp_path / "no suffix"
    if writer == "networkx":
        graph = nx.MultiDiGraph([*EDGES, EDGES[0], EDGES[1][::-1], ("7", "7")])
        graph.add_node("alone")
        getattr(nx, f"write_{format}")(graph, path)
    else:
        graph = igraph.Graph.TupleList([*EDGES, EDGES[0], EDGES[1][::-1], ("7", "7")])
        graph.add_vertex("alone")
        getattr(graph, f"write_{format}")(str(path))
    for saved in (path, save(tmp_path, gzip.compress(path.read_bytes()), "packed")):
        network = read_network(saved)
        assert named_edges(network) == edge_set(EDGES)
        assert (network.graph.n, network.loops_dropped, network.repeats_dropped) == (6, 1, 2)
        assert network.reading.format == format


@pytest.mark.parametrize(
    "suffix", [".mtx", ".txt", ".csv", ".tsv.gz", ".parquet", ".gml", ".graphml", ".net"]
)
@pytest.mark.parametrize("edges", [[(0, 1), (1, 2), (2, 0), (4, 2)], []])
def test_what_is_written_reads_back(tmp_path, suffix, edges):
    write_graph(Graph.from_edges(edges, n=6), tmp_path / f"g{suffix}", comment="a test")
    network = read_network(tmp_path / f"g{suffix}")
    assert network.names.tolist() == [1, 2, 3, 4, 5, 6]
    assert named_edges(network) == edge_set(np.array(edges) + 1)


def test_other_libraries_read_what_is_written(tmp_path):
    graph = Graph.from_edges([(0, 1), (1, 2)], n=4)
    readers = {
        "mtx": lambda path: nx.from_scipy_sparse_array(scipy.io.mmread(path)),
        "gml": nx.read_gml,
        "graphml": nx.read_graphml,
        "net": nx.read_pajek,
    }
    for suffix, read in readers.items():
        write_graph(graph, tmp_path / f"g.{suffix}", comment="a test")
        assert sorted(dict(read(tmp_path / f"g.{suffix}").degree).values()) == [0, 1, 1, 2]


@pytest.mark.parametrize(
    ("text", "vertices", "edges"),
    [
        (
            "%MatrixMarket matrix coordinate pattern symmetric\n\n% c\n4 4 2\n2 1\n3 2\n\n",
            4,
            ["12", "23"],
        ),
        (
            "%%matrixmarket MATRIX Coordinate real general\r3 3 3\r1 2 .5\r2 1 .5\r3 1 0\r",
            3,
            ["12"],
        ),
        ("%%MatrixMarket matrix array integer symmetric\n2 2\n0\n1\n0\n", 2, ["12"]),
        (
            "%%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 1\n1 2\n",
            5,
            [("left:1", "right:1"), ("left:1", "right:2")],
        ),
        ("graph [ node [ id 5 ] node [ id 9 ] edge [ source 5 target 9 ] ]", 2, ["59"]),
        (
            'graph [ node [ id 5 label "x" ] node [ id 9 label "x" ] edge [ source 5 target 9 ] ]',
            2,
            ["59"],
        ),
        ("*Vertices 4\n*Arcs\n1 2\n*Edges\n2 3 0.5", 4, ["12", "23"]),
        ("*Vertices 3 1\n*Edgeslist\n1 2 3\n", 3, ["12", "13"]),
        (METIS, 5, ["12", "13", "23", "34"]),
        ("3 2 011\n9 2 7\n9 1 7 3 8\n9 2 8\n", 3, ["12", "23"]),
        ("4 4\n2 4\n1 3\n2 4\n1 3\n", 4, ["12", "23", "34", "41"]),  # METIS, with two columns
    ],
)
def test_content_decides_the_format(tmp_path, text, vertices, edges):
    network = read_network(save(tmp_path, text))
    assert (network.graph.n, named_edges(network)) == (vertices, edge_set(edges))


def test_parquet(tmp_path):
    path = tmp_path / "edges.parquet"
    frame = pd.DataFrame(EDGES, columns=["Source", "Target"]).assign(weight=2.0)
    frame[["weight", "Target", "Source"]].astype({"Source": "category"}).to_parquet(path)
    network = read_network(path)
    assert named_edges(network) == edge_set(EDGES)
    assert network.reading.edge_weights_ignored
    pd.DataFrame({"a": np.array([2**64 - 1, 1], np.uint64), "b": [1.0, -3.0]}).to_parquet(path)
    assert named_edges(read_network(path)) == edge_set([(2**64 - 1, 1), (1, -3)])
    with pytest.raises(InputError, match="truncated"):
        read_network(save(tmp_path, path.read_bytes()[:-9]))
    pd.DataFrame({"a": ["x", None], "b": ["y", "z"]}).to_parquet(path)
    with pytest.raises(InputError, match="row 2 has a missing end: column a "):
        read_network(path)


BANNER = "%%MatrixMarket matrix coordinate pattern general\n"
GRAPHML = '<graphml><graph>\n<node id="a"/><node id="b"/>\n'


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.mtx", BANNER + "3 3 3\n1 2\n2 3\n", "truncated.* line 4, but line 2 promises 3"),
        ("g.mtx", BANNER + "3 3 2\n1 2\n2\n", "(?i:line 4)"),
        ("g.mtx", BANNER + "3 3 2\n1 2\n2 4\n", "Line 4.*out of bounds"),
        ("g.mtx", BANNER + "3 3 1\n1 2\n2 3\n", "Line 4.*Too many"),
        ("g.mtx", BANNER + f"{10**12} {10**12} 1\n1 2\n", "more than the limit"),
        ("g.mtx", BANNER + "9 9 200000000\n1 2\n", "truncated"),
        ("g.mtx", "3 3 1\n1 2\n", "banner"),
        ("g.gml", "graph [\n node [ id 1 ]\n edge [ source 1", "truncated.*line 3"),
        ("g.gml", "graph [\n node [ id 1 ]\n edge [ source 1 ]\n]", "target.*line 3"),
        ("g.graphml", GRAPHML + '<edge source="a" tar', "truncated.*line 3"),
        ("g.graphml", GRAPHML + '<edge source="a"/></graph></graphml>', "no target"),
        ("g.graphml", GRAPHML + '<edge source="a" target="c"/></graph></graphml>', "edge to 'c'"),
        ("g.xml", '<?xml version="1.0"?><svg/>', "holds <svg>"),
        ("g.xml", '<!DOCTYPE x [<!ENTITY a "b">]><graphml/>', "entity"),
        ("g.net", f"*Vertices {10**12}\n*Edges\n1 2\n", "more than the limit"),
        ("g.net", '*Vertices 3\n1 "a"\n2 "b', "truncated.*line 3"),
        ("g.net", "*Vertices 3\n*Edges\n1 2\n3\n", "line 4"),
        ("g.graph", METIS[:-9], "truncated.*METIS"),
        ("g.graph", "3 2\n2\n3 3\n2\n", "line 2 of this METIS file lists vertex 2"),
        ("g.graph", f"{10**12} 1\n2\n1\n", "more than the limit"),
        ("g.txt", "90 99\n2 3\n1 3 4\n1 2 4 5\n2 3 5 6 7\n", "METIS"),
        ("g.txt", "90 99\n2 3\n1 3 4\n1 2\n2 9\n", "METIS"),
    ],
)
def test_faults_name_the_file_the_place_and_the_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=rf"{name}: .*{message}"):
        read_network(save(tmp_path, text, name))


def test_python_objects_keep_their_names():
    frame = pd.DataFrame(EDGES, columns=["u", "v"])
    for source in (EDGES, np.array(EDGES), frame, nx.DiGraph(EDGES), igraph.Graph.TupleList(EDGES)):
        network = read_network(source)
        assert named_edges(network) == edge_set(EDGES)
        assert network.frame(degree=network.graph.degrees()).loc["007", "degree"] == 3
    grid = nx.grid_2d_graph(2, 3)
    for source in (grid, nx.to_pandas_edgelist(grid)):
        network = read_network(source)
        assert network.frame(d=network.graph.degrees())["d"].to_dict() == dict(grid.degree)
    assert read_network(np.array([[10, 20], [20, 10**15]])).names.tolist() == [10, 20, 10**15]


def test_numbers_pick_a_frames_labels_and_an_arrays_places():
    rows = [(9, 1, 2), (9, 2, 3)]
    for source, columns in ((pd.DataFrame(rows), (1, 2)), (np.array(rows), (2, 3))):
        assert named_edges(read_network(source, columns=columns)) == edge_set(["12", "23"])


def test_sparse_matrices():
    matrix = scipy.sparse.csr_array(([2.0, 2.0, 0.0, 1.0], ([0, 1, 1, 2], [1, 0, 2, 2])), (4, 4))
    network = read_network(matrix)
    assert (network.graph.n, named_edges(network)) == (4, edge_set(["01"]))
    assert (network.loops_dropped, network.repeats_dropped) == (1, 1)
    assert network.reading.edge_weights_ignored
    assert read_network(matrix[:3]).graph.n == 7


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (pd.DataFrame({"a": [1, 2], "b": [2, np.nan]}), "row 2 has a missing end"),
        (pd.DataFrame({"a": [1, 2], "b": ["2", "3"]}), "both as text and as a number"),
        (np.array([[0.5, 1]]), "names no vertex"),
        (np.ones((5, 5), int), "adjacency matrix"),
        (np.ones((3, 3), int), "adjacency matrix"),
        ({1: 2}, "not dict"),
    ],
)
def test_objects_that_are_no_network(source, message):
    with pytest.raises(InputError, match=message):
        read_network(source)


@pytest.mark.parametrize(
    "text",
    [
        "007 1.5\n7 2\nNA 3e0\nother 1\n",
        "\ufeffMy weights\n\nVertex;Strength\r\nNA;3\r\n7;2\r\n007;1.5\r\n",
        "member,Weight,name\n1,3,NA\n0,2,7\n0,1.5,007\n",
    ],
)
def test_weights_are_matched_by_name(tmp_path, text):
    network = read_network([("007", "7"), ("7", "NA")])
    wanted = {"007": 1.5, "7": 2, "NA": 3}
    series = pd.Series(wanted, name="weight")
    for source in (save(tmp_path, text), wanted, series, series.to_frame(), series.reset_index()):
        assert network.frame(w=read_weights(source, network))["w"].to_dict() == wanted


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,1\nb,\n", "line 3: the weight of vertex 'b' is missing"),
        ("a,NA\nb,1\n", "line 2: the weight of vertex 'a' is missing"),
        ("a,1\nb,0\n", "line 3: .*'b' is 0, but must be positive"),
        ("a,-2\nb,1\n", "line 2: .*'a' is -2, but must be positive"),
        ("a,1\nb,inf\n", "line 3: .*'b' is inf"),
        ('a,"1,5"\nb,1\n', "line 2: .*'a' .*not a number like 1234.5"),
        ("a,1,5\nb,1\n", "line 2 has 3 cells"),
        ("a,1\nb,2\na,3\n", "line 4 gives vertex 'a' a second weight"),
        ("a,1\n", "vertex 'b' has no weight"),
    ],
)
def test_bad_weights(tmp_path, rows, message):
    with pytest.raises(InputError, match=rf"w\.csv: {message}"):
        read_weights(save(tmp_path, f"name,weight\n{rows}", "w.csv"), read_network([("a", "b")]))


def test_only_names_that_a_spreadsheet_would_change_are_marked():
    changed = [
        "=1+1",
        "+A1",
        "-2",
        "@SUM(1)",
        "\tx",
        "007",
        "1e5",
        "1.10",
        "1/2",
        "MARCH1",
        "1-Mar",
    ]
    for name in [*changed, "TRUE", "'x", str(2**64)]:
        assert spreadsheet_text(name) == f"'{name}"
    for name in ["7", "0", "ann", "José", "NA", "v12", "a=b", "May", "3M"]:
        assert spreadsheet_text(name) == name


def test_frames_trim_names_as_files_do(tmp_path):
    path = save(tmp_path, "source, target\na, b\nb, c\nc, a\n")
    assert read_network(pd.read_csv(path)).names.tolist() == ["a", "b", "c"]
    with pytest.raises(InputError, match="row 2 has a missing end: column 2"):
        read_network([("a", "b"), ("b", " ")])


def test_floats_that_may_be_rounded_are_refused():
    assert read_network(np.array([[1, 2**24 - 1]], np.float32)).graph.n == 2
    with pytest.raises(InputError, match="float32 may have rounded"):
        read_network(np.array([[2**24, 2**24 + 1]], np.float32))


@pytest.mark.parametrize(
    ("further", "weighted"),
    [({"strength": [1.5, 2]}, True), ({"value": ["x", "y"]}, False), ({}, False)],
)
def test_text_and_tables_agree_on_edge_weights(tmp_path, further, weighted):
    frame = pd.DataFrame({"source": [1, 2], "target": [2, 3]} | further, index=[7, 3])
    frame.to_csv(tmp_path / "g.csv")
    frame.to_parquet(tmp_path / "g.parquet")
    for source in (frame, tmp_path / "g.csv", tmp_path / "g.parquet"):
        assert read_network(source).reading.edge_weights_ignored == weighted


def test_a_symmetric_matrix_has_both_halves_between_two_sides(tmp_path):
    path = save(tmp_path, BANNER.replace("general", "symmetric") + "3 3 3\n1 1\n2 1\n3 2\n")
    network = read_network(path, bipartite=True)
    assert (network.graph.m, network.repeats_dropped) == (5, 0)


@pytest.mark.parametrize(
    ("source", "option"),
    [
        (pd.DataFrame(EDGES), {"header": True}),
        (EDGES, {"format": "mtx"}),
        (nx.Graph(EDGES), {"bipartite": True}),
        (nx.Graph(EDGES), {"columns": (1, 2)}),
        (scipy.sparse.eye_array(2), {"columns": (1, 2)}),
    ],
)
def test_options_that_do_not_apply_are_refused(source, option):
    with pytest.raises(InputError, match=f"{next(iter(option))} does not apply"):
        read_network(source, **option)


PAJEK = "*Network a\n*Vertices 2\n*Edges\n1 2\n"


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ('*Vertices 3\n1 "7"\n2 "3"\n3 "3"\n*Edges\n1 2\n', "2 vertices share '3'"),
        ('graph [ node [ id 5 label "x" ] node [ id 9 ] ]', "some vertices have none"),
        (BANNER + "300 300 2\n2 1\n299 2", "no line end"),
    ],
)
def test_choices_and_doubts_get_a_note(tmp_path, text, note):
    (found,) = read_network(save(tmp_path, text)).reading.notes
    assert note in found


def test_a_pajek_project_holds_one_network(tmp_path):
    partition = "*Partition p\n*Vertices 2\n1\n2\n"
    assert read_network(save(tmp_path, PAJEK + partition)).reading.notes == ()
    with pytest.raises(InputError, match="--part a, or --part 2"):
        read_network(save(tmp_path, PAJEK * 2))


def test_an_encoding_that_xml_cannot_read_is_named(tmp_path):
    with pytest.raises(InputError, match="multi-byte encodings"):
        read_network(save(tmp_path, '<?xml version="1.0" encoding="GB2312"?><graphml/>'))


def test_weights_of_other_vertices_are_passed_over(tmp_path):
    path = save(tmp_path, "name,weight\na,1\nz,0\ny,\nb,2\n")
    assert read_weights(path, read_network([("a", "b")])).tolist() == [1, 2]


def test_names_in_the_index_of_a_frame_of_weights():
    frame = pd.DataFrame({"weight": [1.0, 2, 3], "rank": [2, 1, 0]})
    lettered, numbered = read_network([("a", "b"), ("b", "c")]), read_network([(0, 1), (1, 2)])
    assert read_weights(frame.set_axis([*"abc"]), lettered).tolist() == [1, 2, 3]
    assert read_weights(frame["weight"][::-1].reset_index(), numbered).tolist() == [1, 2, 3]
    for doubtful in (frame, frame[["rank", "weight"]][::-1]):
        with pytest.raises(InputError, match="in the index or in column 'rank'"):
            read_weights(doubtful, numbered)
