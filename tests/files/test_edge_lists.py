import bz2
import csv
import gzip
import io
import lzma

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geodetect.core.checks import InputError
from geodetect.core.triangles import weighted_triangles
from geodetect.files import columns, content
from geodetect.files.read import read_network
from networks import edge_set, named_edges, save

NUMBERED = [(1, 2), (2, 3), (3, 1), (3, 4), (4, 1500), (1500, 1)]
NAMED = [("ann", "bob"), ("bob", "cy"), ("cy", "ann"), ("cy", "dee"), ("dee", "eve"), ("eve", "cy")]

# What goes above the rows, the form of a row, and what goes below.
SPELLINGS = {
    "spaces": ("", "{} {}\n", ""),
    "tabs": ("", "{}\t{}\n", ""),
    "commas": ("", "{},{}\n", ""),
    "semicolons": ("", "{};{}\n", ""),
    "header": ("source,target\n", "{},{}\n", ""),
    "capital header": ("FROM\tTO\n", "{}\t{}\n", ""),
    "numbered header": ("node1 node2\n", "{} {}\n", ""),
    "header of words": ("Person,Friend\n", "{},{}\n", ""),
    "unknown header over a weight": ("who,whom,strength\n", "{},{},0.5\n", ""),
    "title": ("Friendships, by year\n\nSource,Target\n", "{},{}\n", ""),
    "title without header": ("Who knows whom here\n", "{} {}\n", ""),
    "title in a spreadsheet": ("Friendships;;\n;;\nfrom;to;w\n", "{};{};1,5\n", ";;\n;;\n"),
    "export details": ("Exported,2024-01-05\nRows,6\n\nsource,target\n", "{},{}\n", ""),
    "separator line": ("sep=;\nsource;target\n", "{};{}\n", ""),
    "snap": ("# A graph\n# Nodes: 5 Edges: 6\n# FromNodeId\tToNodeId\n", "{}\t{}\r\n", ""),
    "konect": ("% sym positive\n% 6 5 5\n", "{} {} 1 1136070000 \n", ""),
    "gephi": ("Source,Target,Type,Id,Label,Weight\n", "{},{},Undirected,7,,1.0\n", ""),
    "ends last": ("weight,target,source\n", "2,{},{}\n", ""),
    "id first": ("id,exporter,importer\n", "9,{},{}\n", ""),
    "dates after the ends": ("u,v,start,end\n", "{},{},1990,1995\n", ""),
    "period after the ends": ("node1,node2,from,to\n", "{},{},1990,1995\n", ""),
    "title like a header": ("Source and target\nfrom to weight\n", "{} {} 9\n", ""),
    "commented header": ("# time source target\n", "5 {} {}\n", ""),
    "networkx": ("", "{} {} {{'weight': 1, 'colour': 'red'}}\n", ""),
    "comments between": ("", "{} {}\n# a comment, with a comma\n", "% the end\n"),
    "comments after": ("", "{} {} # checked\n", ""),
    "empty rows": ("\n\n", "{},{}\n\n", "  \n"),
    "byte-order mark": ("\ufeff", "{},{}\r\n", ""),
    "byte-order mark and header": ("\ufeffsource,target\r\n", "{},{}\r\n", ""),
    "bare CR": ("source,target\r", "{},{}\r", ""),
    "aligned": ("  from      to\n", "{:>6}  {:>6}  \n", ""),
    "aligned with commas": ("", "{:<6}, {:>6}\n", ""),
    "aligned with tabs": ("", "{}\t\t{}\n", ""),
    "quoted": ('"source","target"\n', '"{}", "{}"\n', ""),
    "quoted between spaces": ("", '"{}" "{}"\n', ""),
    "trailing separator": ("source,target,\n", "{},{},\n", ""),
    "text over two lines": ("source,target,remark\n", '{},{},"one,\n# two"\n', ""),
    "header repeated": ("source,target\n", "{},{}\nsource,target\n", ""),
}


@pytest.fixture(params=[1 << 20, 8], ids=["one block", "many blocks"])
def _blocks(request, monkeypatch):
    monkeypatch.setattr(columns, "_BLOCK_BYTES", request.param)


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize("edges", [NUMBERED, NAMED], ids=["numbers", "names"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_graph(tmp_path, spelling, edges):
    above, row, below = SPELLINGS[spelling]
    text = above + "".join(row.format(*edge) for edge in edges) + below
    network = read_network(save(tmp_path, text))
    assert named_edges(network) == edge_set(edges)
    assert (network.graph.n, network.loops_dropped, network.repeats_dropped) == (5, 0, 0)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_recognised_by_content(tmp_path, pack, monkeypatch):
    monkeypatch.setattr(content, "_CHUNK", 4)
    monkeypatch.setattr(content, "_KEPT_UNMEASURED", 6)  # so that it is measured, then read again
    network = read_network(save(tmp_path, pack(b"1 2\n2 3\n3 4\n")))
    assert named_edges(network) == edge_set([(1, 2), (2, 3), (3, 4)])


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize(
    "names",
    [
        ["NA", "null", "nan", "None", "N/A"],
        ["NA", "US", "DE", "3"],
        ["7", "007", "07", "0", "00"],
        [str(2**64 + i) for i in range(3)] + [str(2**63 - 1), "-5"],
        [str(10**17 + i) for i in range(4)],
        ["José", "Jose", "Zoë", "北京"],
        ["C#", "F#", "a#b", "50%"],
        ["x", "#python", "#rust", "%y"],
        ["#python", "#rust", "#go"],
        ["a", "b", "c"],
        ["u", "v", "w"],
        ["node1", "node2", "node3"],
        ["1.1", "1.10", "1.2"],
    ],
)
@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_names_stay_as_written(tmp_path, names, separator):
    ring = list(zip(names, names[1:] + names[:1], strict=True))
    network = read_network(save(tmp_path, "".join(f"{a}{separator}{b}\n" for a, b in ring)))
    assert named_edges(network) == edge_set(ring)
    assert network.graph.n == len(names)


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ('"Doe, J","Roe; K"\n"Roe; K","5"" disk"\n', [("Doe, J", "Roe; K"), ("Roe; K", '5" disk')]),
        ("Doe, J;Roe, K\nRoe, K;Poe, E\n", [("Doe, J", "Roe, K"), ("Roe, K", "Poe, E")]),
        ('"New York" Rome\nRome Oslo\n', [("New York", "Rome"), ("Rome", "Oslo")]),
        ("New York  Rome\nRome      Oslo\n", [("New York", "Rome"), ("Rome", "Oslo")]),
        ("New York\tRome\nRome\tOslo\n", [("New York", "Rome"), ("Rome", "Oslo")]),
        ("Jos\u00e9,a\nb,Jose\u0301\n", [("José", "a"), ("José", "b")]),
        (",0,1\n0,5,6\n1,6,7\n", [(5, 6), (6, 7)]),  # pandas
        ('"V1" "V2"\n"1" 5 6\n"2" 6 7\n', [(5, 6), (6, 7)]),  # R
        ("1 2 0.5\n2 3\n3 4 0.1 x\n", [(1, 2), (2, 3), (3, 4)]),
        ("v1x v2x\nv3x v4x\nv4x v5x\n", [("v1x", "v2x"), ("v3x", "v4x"), ("v4x", "v5x")]),
        (
            "s source\nsource target\ntarget s\n",
            [("s", "source"), ("source", "target"), ("target", "s")],
        ),
        ("4 6\n1 2\n1 3\n1 4\n2 3\n2 4\n3 4\n", [(1, 2), (1, 3), (1, 4), (2, 3), (2, 4), (3, 4)]),
        ("3 2\n1 2\n1 3\n", [(3, 2), (1, 2), (1, 3)]),
        ("1 2\t5\n2\t3 5\n", [(1, 2), (2, 3)]),
        ("#from to\na b\n#b c\nb d\nd a\n", ["ab", "bd", "da"]),
        ("#go,ann\n#go,bob\n#c,bob\n", [("#go", "ann"), ("#go", "bob"), ("#c", "bob")]),
        ("1,2.0\n2,1e+05\n100000,1.0\n", [(1, 2), (2, 100000), (100000, 1)]),
        ("3fa9 b0c\nd7e1f c44\nc44 9ab\n", [("3fa9", "b0c"), ("d7e1f", "c44"), ("c44", "9ab")]),
        ("1 2\n\ufeff2 3\n", [(1, 2), (2, 3)]),
        ("Table 1\nsource target\n1 2\n2 3\n", [(1, 2), (2, 3)]),
        ("h a 1\nh b 2\nh c 3\n", ["ha", "hb", "hc"]),
        ("ann bob", [("ann", "bob")]),
    ],
)
def test_particular_files(tmp_path, text, edges):
    assert named_edges(read_network(save(tmp_path, text))) == edge_set(edges)


names = st.text("ab01 ,;\t\"'é#.-", min_size=1, max_size=4).map(lambda name: f"x{name}".strip())


@given(
    st.lists(st.tuples(names, names), min_size=1, max_size=30),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_whatever_the_csv_module_writes(tmp_path_factory, edges, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("from", "to"), *edges])
    network = read_network(save(tmp_path_factory.mktemp("csv"), text.getvalue()))
    assert named_edges(network) == edge_set(edges)


def test_loops_repeats_and_weights_are_reported(tmp_path):
    network = read_network(save(tmp_path, "10 20 1\n20 10 2\n10 20 3\n30 30 1\n20 9000000 1\n"))
    assert network.names.tolist() == [10, 20, 30, 9000000]
    assert (network.graph.m, network.loops_dropped, network.repeats_dropped) == (2, 1, 2)
    assert network.reading.edge_weights_ignored
    assert not read_network(save(tmp_path, "1 2\n2 3\n")).reading.edge_weights_ignored


def test_names_that_look_alike_are_pointed_out(tmp_path):
    network = read_network(save(tmp_path, "ann,bob\nbob,cy\ncy,Ann\n"))
    assert network.graph.n == 4
    assert network.reading.notes == ("'Ann' (line 3) and 'ann' (line 1) are read as two vertices.",)


def test_columns_by_heading_or_number(tmp_path):
    path = save(tmp_path, "A title\nyear,Buyer,item,Seller\n2001,a,x,b\n2002,b,y,c\n")
    for chosen in (("buyer", "seller"), (2, 4), ("2", "Seller")):
        assert named_edges(read_network(path, columns=chosen)) == edge_set(["ab", "bc"])
    with pytest.raises(InputError, match=r"no column 'seler'.*did you mean 'Seller'"):
        read_network(path, columns=("buyer", "seler"))
    with pytest.raises(InputError, match="no column 5"):
        read_network(path, columns=(1, 5))


def test_a_doubtful_first_row_is_asked_about(tmp_path):
    path = save(tmp_path, "oak,elm\nash,fir\nfir,yew\n")
    with pytest.raises(InputError, match=r"line 1 .* --header or --no-header"):
        read_network(path)
    assert read_network(path, header=True).graph.m == 2
    assert read_network(path, header=False).graph.m == 3


def test_two_sides_are_not_merged(tmp_path):
    rows = "1 2\n2 3\n3 1\n1 1\n"
    marked = read_network(save(tmp_path, f"% bip unweighted\n% 4 3 3\n{rows}"))
    for network in (marked, read_network(save(tmp_path, rows), bipartite=True)):
        assert (network.graph.n, network.graph.m, network.loops_dropped) == (6, 4, 0)
        assert frozenset(("left:1", "right:1")) in named_edges(network)
        assert network.reading.bipartite


def test_a_hub_of_a_million(tmp_path):
    leaves = 10**6
    text = "".join(f"0 {leaf}\n" for leaf in range(1, leaves + 1)) + "1 2\n"
    graph = read_network(save(tmp_path, text)).graph
    found = weighted_triangles(graph)
    assert (graph.degrees().max(), found.count) == (leaves, 1)
    assert found.total == pytest.approx(1 / (4 * leaves), rel=1e-14)


RING = "".join(f"{i} {i + 1} 1\n" for i in range(300))


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        ("# nothing\n", "no rows"),
        ("source,target\n", "no edges after line 1"),
        ("1 2\n3\n4 5\n", "line 2 .*missing end"),
        ("3\n1 2\n4 5\n", "line 1 .*missing end"),
        ("a,b\n\nb,\nb,c\n", "line 3 .*missing end"),
        ("a,\nb,a\nb,c\n", "line 1 .*missing end"),
        ("a,b\nb,c\nd,\nb,d\nc,a\n", "line 3 .*missing end"),
        ("a,b\nb,c\n,c\n", "line 3 .*missing end"),
        ("1\t2\t5\n2\t\t5\n3\t1\t5\n", "line 2 .*missing end"),
        ("1\t2\t5\n\t3\t5\n3\t1\t5\n", "line 2 .*missing end"),
        ("from\tto\tw\na\t\t5\nb\tc\t5\n", "line 2 .*missing end"),
        ("1 2 0.5\n2 0.25\n3 1 0.5\n", "line 2.* end may be missing"),
        (RING + "7 1\n" + RING, "line 301 .*end may be missing"),
        (RING + "30", "line 301 .*missing end"),
        ("a b\nb c\n" * 10 + "New York c\n", "line 21 .*may need quotes"),
        ('a,b\nb,c\nc,"d\nd,e\n', "line 3 .*open quote"),
        ("# Nodes: 9 Edges: 20\n1 2\n2 3\n", "truncated.* line 3.* 20 edges.* 2 rows"),
        ("% sym unweighted\n% 20 9 9\n1 2\n", "truncated"),
        (gzip.compress(RING.encode(), mtime=0)[:-40], "truncated"),
        ("1,2\n#N/A,3\n3,1\n", r"'#N/A' \(line 2\) is a spreadsheet's error"),
        ("1,2\n2,1.23457E+17\n", "line 2.* rounding"),
        (",a,1.5\n,b,2\n,c,1\n", "missing end"),
        ("1,2.5\n2,3.0\n3,1.0\n", r"'1.0' \(line 3\) and '1' \(line 1\)"),
        ("a,b\nb,José\n".encode("latin-1"), "line 2 is not UTF-8"),
        ("1 2\n2 3\n\0\0\0", "line 3 .*NUL"),
        ("a pp b\nb pp c\nc pp a\n", "column 2 .*--columns 1 3"),
        ("e 1 2\ne 2 3\ne 3 1\n", "column 1 .*--columns 2 3"),
        ("(1, 2)\n(2, 3)\n(3, 1)\n", "brackets"),
        ("1: 2 3\n2: 1 3\n3: 1 2\n", "adjacency lists"),
        ("'a b' c\n'c d' e\n'a b' e\n", "single quotes"),
        (b"PK\x03\x04", "not valid zip"),
        ('{"ann": ["bob"]}', "JSON"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_faults_name_the_file_the_place_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"network\.txt: .*{message}"):
        read_network(save(tmp_path, text))


def test_another_encoding_can_be_named(tmp_path):
    path = save(tmp_path, "a\tJosé\r\nb\ta\r\n".encode("utf-16"))
    assert "José" in read_network(path, encoding="utf-16").names


def test_content_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(content, "MAX_BYTES", 10_000)
    for data in (b"1 2\n" * 2501, gzip.compress(b"1 2\n" * 2501, mtime=0)):
        with pytest.raises(InputError, match="longer than the limit"):
            read_network(save(tmp_path, data))


def test_row_order_and_direction_change_nothing(tmp_path):
    generator = np.random.default_rng(1)
    edges = generator.integers(0, 50, (200, 2)) * 10**9
    for prefix in ("", "v"):
        one, other = (
            read_network(save(tmp_path, "".join(f"{prefix}{a} {prefix}{b}\n" for a, b in rows)))
            for rows in (edges, generator.permutation(edges)[:, ::-1])
        )
        assert one.names.tolist() == other.names.tolist()
        assert named_edges(one) == named_edges(other)


TOWNS = "Reno Boston\nBoston Tulsa\nTulsa Reno\n"


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize(
    "text",
    [
        (TOWNS + "New York Boston\n") * 15,
        TOWNS + "New York Boston\nReno San Diego\n" * 20,
        "Boston New York\n" + TOWNS * 9,
        "Reno Boston\n" + "New York Boston\n" * 300,
        "Reno Boston 1\nNew York Boston 2\n" * 9,
        "Reno Boston 1\nBoston Tulsa\n" * 150 + "New York Boston\n" * 9,
    ],
    ids=range(6),
)
def test_names_with_spaces_are_not_cut(tmp_path, text):
    path = save(tmp_path, text)
    with pytest.raises(InputError, match=r"New.*may need quotes: put it in double quotes$"):
        read_network(path)


@pytest.mark.parametrize("further", [("", " 0.5"), (" kin", " kin 3"), ("", " 2 #checked")])
def test_rows_may_differ_in_their_numbers(tmp_path, further):
    text = "".join(f"{a} {b}{further[i % 2]}\n" for i, (a, b) in enumerate(NAMED * 2))
    assert named_edges(read_network(save(tmp_path, text))) == edge_set(NAMED)


USERS = "".join(f"u{i},u{i + 1}\n" for i in range(300))


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize(
    "text",
    [
        f"{USERS}#metoo,u1\n",
        f"#metoo,u1\n{USERS}",
        f"source,target\n%C3%89ire,x\n{USERS}",
        "tag,source,target\nx,1,2\n#go,2,3\ny,3,1\n",
    ],
    ids=range(4),
)
def test_a_line_that_may_be_a_comment_or_an_edge_is_refused(tmp_path, text):
    with pytest.raises(InputError, match="could be a comment, or an edge"):
        read_network(save(tmp_path, text))


def test_marked_names_are_read_where_that_is_clear(tmp_path):
    for tags, count in (('"#metoo",u1\n', 1), ("".join(f"#t{i},u1\n" for i in range(60)), 60)):
        assert read_network(save(tmp_path, USERS + tags)).graph.m == 300 + count


def test_edges_that_are_commented_out_get_a_note(tmp_path):
    for text in ("#from to\na b\nb c\n#c a\n#from to\nc b\n", "#from to\n1 2\n2 3\n#9 1\n"):
        network = read_network(save(tmp_path, text))
        (note,) = network.reading.notes
        assert network.graph.m == 2
        assert note.startswith("Line 4")
        assert note.endswith("left out as a comment.")


@pytest.mark.parametrize(
    "name", ["1.23457e+06", "1.2e+03", "1.23457e+11", "1.2345678901234568e+18", f"{2**53}.0"]
)
def test_rounded_names_are_refused(tmp_path, name):
    with pytest.raises(InputError, match=r"line 2.*rounding"):
        read_network(save(tmp_path, f"1 2\n2 {name}\n"))


@pytest.mark.parametrize("name", ["1e+05", "1.2e+07", "1.234567e+06", f"{1234567:.18e}", "-3.0"])
def test_exact_floats_are_whole_numbers(tmp_path, name):
    network = read_network(save(tmp_path, f"1 2\n2 {name}\n"))
    assert named_edges(network) == edge_set([(1, 2), (2, int(float(name)))])


@pytest.mark.parametrize("ends", ["id1,id2", "u,v", "drug1,drug2"])
def test_traits_of_the_ends_are_not_the_ends(tmp_path, ends):
    path = save(tmp_path, f"{ends},age1,age2\n1,2,30,31\n2,3,31,40\n")
    assert named_edges(read_network(path)) == edge_set(["12", "23"])


@pytest.mark.parametrize("header", ["buyer,seller,age1,age2", "age1,age2,source,target"])
def test_two_likely_pairs_of_columns_are_asked_about(tmp_path, header):
    with pytest.raises(InputError, match=r"--columns \w+ \w+ if .*, or --columns"):
        read_network(save(tmp_path, f"{header}\n1,2,30,31\n2,3,31,40\n"))


def test_bzip2_of_any_level(tmp_path):
    assert read_network(save(tmp_path, bz2.compress(b"1 2\n2 3\n", 1))).graph.m == 2
