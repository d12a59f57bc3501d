"""Each kind of file that could pass for something else, with its right graph or its refusal."""

# ruff: noqa: E501 (a case reads best on one line)
import datetime
import io
import json
import pickle
import tarfile
import uuid
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import scipy.io
import scipy.sparse
from pyarrow import parquet

from geodetect.core.checks import InputError
from geodetect.files import ends
from geodetect.files.read import read_network
from geodetect.files.weights import read_weight_list, read_weights
from geodetect.files.write import write_exact_copy, write_named_table
from networks import edge_set, named_edges, save

KITE, LETTERS = "12 23 31 34", "ab bc ca cd"
NODES = "".join(
    f'<node id="{i}"><data key="k">{name}</data></node>' for i, name in enumerate("abcd")
)
LINKS = "".join(f'<edge source="{a}" target="{b}"/>' for a, b in ("01", "12", "20", "23"))
GRAPHML = f'<graphml><key id="k" attr.name="name"/><graph>{NODES}{LINKS}</graph></graphml>'
PAIRS = "".join(f"{a},{b},{int(a + b in LETTERS)}\n" for a in "abcd" for b in "abcd" if a != b)
SIMILAR = "1 .8 .7 .1\n.8 1 .9 .2\n.7 .9 1 .6\n.1 .2 .6 1\n"


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name.replace("_", "."), text)
    return content.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def matlab(**variables):
    scipy.io.savemat(content := io.BytesIO(), variables)
    return content.getvalue()


def tar():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("g.txt"))
    return content.getvalue()


ROWS = [[1, 2], [2, 3], [3, 1], [3, 4]]
ADJACENCY = np.array([[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 1], [0, 0, 1, 0]])
ZSTD = pa.compress(b"1 2\n2 3\n3 1\n3 4\n", "zstd", asbytes=True)
READ = {
    "pajek with gaps": ("*Vertices 4\n\n*Arcs\n1 2\n% why\n2 3\n\n*Edges\n3 1\n \n3 4\n", {}, KITE),
    "pajek project": ("*Vector v\n*Vertices 2\n.1\n.2\n*Network n\n*Vertices 4\n*Arcslist\n1 2\n3 1 2 4\n*Partition p\n*Vertices 1\n1\n", {}, KITE),
    "pajek relations": ('*Vertices 4\n*Arcs :1 "x y"\n1 2\n2 3\n*Edges :2 "z"\n3 1 5 c Red\n3 4\n', {}, KITE),
    "pajek matrix": ("*Vertices 3 1\n*Matrix\n1 0.5\n", {}, "12 13"),
    "pajek part": ("*Network a\n*Vertices 2\n*Edges\n1 2\n*Network b c\n*Vertices 3\n*Edges\n1 3\n", {"part": "b c"}, "13"),
    "t i j": ("t i j\n5 1 2\n6 2 3\n6 3 1\n9 3 4\n", {}, KITE),
    "tab header after #": ("#Row ID\tProtein A\tProtein B\n71\t1\t2\n72\t2\t3\n73\t3\t1\n74\t3\t4\n", {}, KITE),
    "sif": ("a pp b c\nb pd c\nc pp d\nd\n", {"format": "sif"}, LETTERS),
    "lists": ("a b c\nb c\nc d\nd\n", {"format": "adjlist"}, LETTERS),
    "lists with colons": ("1: 2 3\n2: 3\n3: 4\n", {"format": "adjlist"}, KITE),
    "nominations": ("name,friend1,friend2\na,b,c\nb,c,NA\nc,,d\n", {"format": "adjlist"}, LETTERS),
    "two rows": ("1 2 3 3\n2 3 1 4\n", {"format": "transposed"}, KITE),
    "matrix": ("0,1,1,0\n1,0,1,0\n1,1,0,1\n0,0,1,0\n", {}, KITE),
    "matrix in another order": (";d;c;b;a\na;;1;1;\nb;;0,5;;\nc;1;;;\nd;;;;\n", {}, LETTERS),
    "matrix of R": ('"a" "b" "c" "d"\n"a" 0 1 1 0\n"b" NA 0 1 0\n"c" 0 0 0 1\n"d" 0 0 0 0\n', {}, LETTERS),
    "similarities": (SIMILAR, {"threshold": 0.5}, KITE),
    "all pairs": (f"ego,alter,tie\n{PAIRS}", {"threshold": 0}, LETTERS),
    "chosen values": ("from,to,x,y\na,b,0,2\nb,c,5,1\n", {"threshold": 1, "values": "y"}, "ab"),
    "words like a header": ("a,b\nb,ego\nego,alter\nalter,a\n", {}, ["ab", ("b", "ego"), ("ego", "alter"), ("alter", "a")]),
    "row names of R": ('"from" "to"\n"3" 1 2\n"7" 2 3\n"9" 3 1\n"12" 3 4\n', {}, KITE),
    "a header of numbers": ("0,1\n1,2\n\n0,1\n", {"header": True}, "12 01"),
    "quoted NA": ('"from","to"\n"NA","US"\n"US","DE"\n', {}, [("NA", "US"), ("US", "DE")]),
    "no-break space": ("from,to\na a,b\nb,c\nc,a\xa0a\n", {}, [("a a", "b"), "bc", ("c", "a a")]),
    "mustard": ("a,b\n" * 64 + "mustard,a\n", {}, ["ab", ("mustard", "a")]),
    "gml floats": ('graph [ node [ id 1 x 1.E-05 label "1.E" ] node [ id 2 label "b" ] edge [ source 1 target 2 ] ]', {}, [("1.E", "b")]),
    "gml of gephi": ('graph [ node [ id "a" ] node [ id 7 ] edge [ id "e" source "a" target 7 ] ]', {}, "a7"),
    "gml entities": ('graph [ node [ id 1 label "&eacute;" ] node [ id 2 label "&amp;lt;&#x41;" ] edge [ source 1 target 2 ] ]', {}, [("é", "&lt;A")]),
    "graphml key for all": (GRAPHML, {}, LETTERS),
    "graphml in utf-16": (f'<?xml version="1.0" encoding="UTF-16"?>{GRAPHML}'.encode("utf-16"), {}, LETTERS),
    "graphml nested": (f'<graphml><graph><node id="0"><graph><node id="1"/><node id="2"/><node id="3"/></graph></node>{LINKS}</graph></graphml>', {}, "01 12 20 23"),
    "gexf": ('<gexf><graph><nodes><node id="0" label="a"/><node id="1" label="b"/></nodes><edges><edge source="0" target="1"/></edges></graph></gexf>', {}, "ab"),
    "json by place": (json.dumps({"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0}]}), {}, "ab"),
    "zip of tables": (zipped(edges_csv="# source, target\n0,2\n", nodes_csv="# index, name\n0,a\n1,b\n2,c\n", gprops_csv="# a, b\nx,y\n"), {}, "ac"),
    "zip with a readme": (zipped(README_txt="Hello", g_graphml=GRAPHML), {}, LETTERS),
    "workbook": (workbook(nodes=[["id"], [1]], edges=[["A title"], [], ["from", "to"], *ROWS]), {}, KITE),
    "workbook part": (workbook(x=[[8, 9]], y=ROWS), {"part": "y"}, KITE),
    "matlab": (matlab(A=scipy.sparse.csc_array(ADJACENCY), info=np.ones((4, 2))), {}, KITE),
    "zstandard": (ZSTD, {}, KITE),
}  # fmt: skip
REFUSED = {
    "times first": ("905 1 2\n905 2 3\n907 3 1\n909 3 4\n", "column 1 may hold times.*--columns 2 3"),
    "row numbers first": ("1 1 2\n2 2 3\n3 3 1\n4 3 4\n5 4 1\n", "--columns 2 3"),
    "relation between": ("a binds b\nb blocks c\nc binds a\n", "column 2 may hold.*--columns 1 3"),
    "relation between two sides": ("a binds x\nb binds y\nc binds x\n", "--columns 1 3"),
    "several targets": ("a pp b\nb pp c a\nc pp d\n", "--format sif"),
    "lists": ("1 2 3\n2 3\n3 4\n", "adjacency lists.*--format adjlist"),
    "lists in one cell": ("1\t2,3\n2\t1,3\n3\t1,2,4\n4\t3\n", "lists of neighbours"),
    "nominations": ("id,friend1,friend2\n1,2,3\n2,3,4\n3,1,4\n4,2,1\n", "adjacency lists"),
    "two rows": ("1,2,3,3\n2,3,1,4\n", "two rows.*--format transposed"),
    "rectangle": ("who,x,y,z\na,1,0,1\nb,0,1,1\n", "matrix"),
    "dense rectangle": ("a,.3,.2,.5\nb,.1,.7,.4\nc,.6,.8,.9\nd,.2,.1,.3\n", "matrix"),
    "matrix with a remark": (",a,b,c,d,note\na,0,2,3,1,x\nb,2,0,1,4,y\nc,3,1,0,2,z\nd,1,4,2,0,x\n", "line 2 .* numbers"),
    "matrix with totals": (",a,b,c,All\na,0,1,1,2\nb,1,0,0,1\nc,1,0,0,1\nAll,2,1,1,4\n", "totals"),
    "weights for names": ("ann,0.5\nbob,1.5\ncy,2.5\n", "column 2 holds measurements"),
    "two rows under numbers": ("0,1,2,3,4\na,b,c,c,d\nb,c,a,d,e\n", "two rows"),
    "similarities": (SIMILAR, "from 0.1 to 0.9.*--threshold"),
    "all pairs": (PAIRS, "absent ties.*--threshold 0"),
    "NA among numbers": ("1,2\n2,3\n3,NA\n", r"'NA' \(line 3\) is a missing end"),
    "NA among quoted names": ('"from","to"\n"a","b"\n"b",NA\n', "missing end"),
    "NA with and without quotes": ('"from","to"\n"NA","US"\n"US",NA\n', "line 3.* missing end"),
    "a dash among numbers": ("1,2\n2,-\n", "missing end"),
    "a header in the middle": ("cat,dog\nfox,owl\nparent,child\nelk,yak\n", "line 1 .*--header"),
    "matrix of marks": (",a,b,c\na,,x,x\nb,x,,\nc,x,,\n", "line 2 .* numbers"),
    "counts": ("site,s,t,u\na,3,12,7\nb,5,1,9\nc,2,30,4\n", "matrix"),
    "all pairs of two sides": ("person,club,member\na,x,1\na,y,0\nb,x,0\nb,y,1\n", "absent"),
    "a second alter": ("ego,alter,alter2\na,b,c\nb,c,d\nc,a,d\nd,b,a\n", "adjacency lists"),
    "second gml graph": ("graph [ node [ id 1 ] ] graph [ node [ id 2 ] ]", "second graph"),
    "second graphml graph": (GRAPHML.replace("</graph>", "</graph><graph/>"), "second graph"),
    "pajek with a stray line": ("*Vertices 2\n*Edges\n1 2\nend\n", "line 4"),
    "pajek past its vertices": ("*Vertices 2\n*Edges\n1 3\n", "no vertex 3"),
    "binary": (b"\x89HDF\r\n\x1a\n\0\0\0\0", "binary"),
    "tar": (tar(), "tar archive"),
    "two members": (zipped(a_txt="1 2\n", b_txt="1 2\n"), "--part a.txt, or --part b.txt"),
    "a date for a name": (workbook(x=[["a", "b"], ["b", datetime.date(2020, 3, 1)]]), "date"),
    "edges in matlab": (matlab(E=np.array(ROWS)), r"shape \(4, 2\)"),
    "cut zstandard": (ZSTD[:-3], "truncated"),
}  # fmt: skip


@pytest.mark.parametrize("kind", READ)
def test_read(tmp_path, kind):
    content, options, edges = READ[kind]
    network = pickle.loads(pickle.dumps(read_network(save(tmp_path, content), **options)))
    assert named_edges(network) == edge_set(edges.split() if isinstance(edges, str) else edges)


@pytest.mark.parametrize("kind", REFUSED)
def test_refused(tmp_path, kind):
    with pytest.raises(InputError, match=f"network.txt: .*{REFUSED[kind][1]}"):
        read_network(save(tmp_path, REFUSED[kind][0]))


@pytest.mark.parametrize(
    ("kind", "message"),
    [("several targets", "--format sif"), ("NA among numbers", "missing"), ("all pairs", "absent")],
)
def test_chosen_columns_do_not_silence_other_doubts(tmp_path, kind, message):
    with pytest.raises(InputError, match=message):
        read_network(save(tmp_path, REFUSED[kind][0]), columns=(1, 3 if "sif" in message else 2))


def test_isolated_vertices_are_kept(tmp_path):
    assert read_network(save(tmp_path, READ["zip of tables"][0])).names.tolist() == [*"abc"]
    assert read_network(save(tmp_path, "1 2\n3\n", "g.adjlist")).graph.n == 3


def test_a_rectangle_has_two_sides(tmp_path):
    path = save(tmp_path, REFUSED["rectangle"][0])
    with pytest.raises(InputError, match="--bipartite"):
        read_network(path, format="matrix")
    pairs = [(f"left:{a}", f"right:{b}") for a, b in ("ax", "az", "by", "bz")]
    assert named_edges(read_network(path, format="matrix", bipartite=True)) == edge_set(pairs)


def test_every_row_is_accounted_for(tmp_path):
    rows = "Ties\nfrom,to,w\na,b,2\nb,a,2\nc,c,2\n#a,c,2\nfrom,to,w\nb,c,0\na,d,2\n"
    network = read_network(save(tmp_path, rows), threshold=1)
    assert network.rows_read == rows.count("\n")
    assert (network.graph.m, network.loops_dropped, network.repeats_dropped) == (2, 1, 1)
    assert len(network.reading.notes) == network.reading.left_out + 1 == 6


def test_a_warning_of_igraph_is_shown(tmp_path):
    (note,) = read_network(save(tmp_path, "graph [ node [ id 1 look [ x 1 ] ] ]")).reading.notes
    assert "'look' ignored" in note


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("most", [5, 300, 10**9])
def test_whole_numbers_beside_the_ends(tmp_path, monkeypatch, seed, most):
    """As weights or times they may come last, but not first, even if they look like vertices."""
    monkeypatch.setattr(ends, "_LOOKS", (100, 10**4))
    random = np.random.default_rng(seed)
    edges = np.array([random.choice(300, 2, replace=False) for _ in range(3000)])
    values = np.sort(random.integers(1, most, len(edges)))
    np.savetxt(path := tmp_path / "g.txt", np.c_[edges, values], "%d")
    assert named_edges(read_network(path)) == edge_set(edges)
    np.savetxt(path, np.c_[values, edges], "%d")
    with pytest.raises(InputError, match="--columns 2 3"):
        read_network(path)


def test_parquet_with_uuids_or_an_index(tmp_path):
    ids = [uuid.UUID(int=10**30 * i) for i in (1, 2, 3)]
    one, other = (pa.array([id.bytes for id in side], pa.uuid()) for side in (ids[:2], ids[1:]))
    parquet.write_table(pa.table({"a": one, "b": other}), path := tmp_path / "g.parquet")
    assert named_edges(read_network(path)) == edge_set([ids[:2], ids[1:]])
    frame = (
        pd.DataFrame(ROWS, columns=["giver", "taker"]).assign(sum=9).set_index(["giver", "taker"])
    )
    frame.to_parquet(path)
    assert named_edges(read_network(path)) == named_edges(read_network(frame)) == edge_set(ROWS)


def test_arrays_and_frames_as_matrices():
    assert read_network(ADJACENCY, format="matrix").graph.m == 4
    frame = pd.DataFrame(ADJACENCY, index=[*"abcd"], columns=[*"abcd"])
    assert named_edges(read_network(frame, format="matrix")) == edge_set(LETTERS.split())
    assert named_edges(read_network(np.array(ROWS).T, format="transposed")) == edge_set(ROWS)


@pytest.mark.parametrize(
    "content",
    ["name;weight\n7;1,5\n1e+05;2\n", "100000\t2\n7.0\t1,50\n", workbook(x=[[7, 1.5], [1e5, 2]])],
    ids=range(3),
)
def test_weights_as_other_programs_write_them(tmp_path, content):
    assert read_weights(save(tmp_path, content), read_network([(7, 10**5)])).tolist() == [1.5, 2]


def test_a_comma_that_may_group_thousands_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"line 1: .*decimals or thousands"):
        read_weights(save(tmp_path, "1;1,500\n2;3\n"), read_network([(1, 2)]))


@pytest.mark.parametrize(
    "text", ["2.5\n0\n1e1\n", "degree\n2.5\n0\n10", "w,x\n2.5,a\n0,b\n10,c\n", "a;2,5\nb;0\nc;10\n"]
)
def test_a_list_of_weights(tmp_path, text):
    assert read_weight_list(save(tmp_path, text)).tolist() == [2.5, 0, 10]


@pytest.mark.parametrize("text", ["1\n-2\n", "1\nNA\n", "1\n2 3\n4\n5\n", "1,5\n2,5\n", "1\n2,5\n"])
def test_a_bad_list_of_weights(tmp_path, text):
    with pytest.raises(InputError, match=r"line [12]"):
        read_weight_list(save(tmp_path, text))


@pytest.mark.parametrize("names", [np.array([10**15, 7]), np.array(["=1+1", "007"], object)])
def test_the_parquet_copy_of_a_table_has_exact_names(tmp_path, names):
    write_named_table(names, {"W": np.array([0.5, 1])}, tmp_path / "t.csv")
    copy = pd.read_parquet(tmp_path / "t.parquet").to_dict("list")
    assert copy == {"name": names.tolist(), "W": [0.5, 1]}
    assert pd.read_csv(tmp_path / "t.csv")["name"][0] == f"'{names[0]}"


def test_an_exact_copy_undoes_the_apostrophes(tmp_path):
    names = ["'x", "''", "007", "NA", "a\nb", str(2**64)]
    write_named_table(np.array(names, object), {}, tmp_path / "t.csv")
    (tmp_path / "t.parquet").unlink()
    write_exact_copy(tmp_path / "t.csv")
    assert pd.read_parquet(tmp_path / "t.parquet")["name"].tolist() == names
