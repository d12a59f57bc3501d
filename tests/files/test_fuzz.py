"""Damaged files give a network or an InputError, and Arrow reads what the csv module reads."""

import random

import pytest

from geodetect.core.checks import InputError
from geodetect.files.columns import Columns
from geodetect.files.read import read_network
from geodetect.files.weights import read_weight_list, read_weights
from networks import named_edges, save

SAMPLES = {
    "a.txt": "# Nodes: 4 Edges: 4\n1 2 5\n2 3 1\n3 1 2\n3 4 7\n",
    "b.csv": 'Title\n\nsource,target,weight\n"a",b,1.5\nb,c,2\nc,"a",0\n',
    "c.txt": "ann bob {}\nbob cy {'weight': 2}\ncy ann {}\n",
    "d.tsv": "t\ti\tj\n1\ta\tb\n2\tb\tc\n3\tc\ta\n",
    "e.csv": ";a;b;c\na;0;1;1\nb;1;0;0,5\nc;1;0,5;0\n",
    "f.adjlist": "1 2 3\n2 3\n3 4\n4\n",
    "g.sif": "a pp b c\nb pp c\nd\n",
    "h.net": '*Network n\n*Vertices 3\n1 "a"\n2 b\n*Arcs :1 "x"\n1 2 1\n*Edgeslist\n3 1 2\n',
    "i.graph": "3 2 001\n2 7\n1 7 3 8\n2 8\n",
    "j.mtx": "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 .5\n3 2 1\n",
    "k.gml": 'graph [ node [ id "a" x 1.E-05 ] node [ id 2 ] edge [ source "a" target 2 ] ]',
    "l.json": '{"nodes": [{"id": 1}, {"id": "b"}], "links": [{"source": 1, "target": "b"}]}',
    "m.xml": '<graphml><graph><node id="a"/><edge source="a" target="a"/></graph></graphml>',
    "w.csv": "name;weight\n1;2,5\n2;1e+05\n",
}
PIECES = [*" \t\n\n,;|\"'#%{}[]*:-.01a\xa0é²", "NA", "1e+05", "9" * 25, "source", "null", "\n\n"]
OPTIONS = [{}] * 8 + [{"header": True}, {"header": False}, {"columns": (1, 3)}, {"threshold": 1}]
OPTIONS += [{"format": format} for format in ("matrix", "adjlist", "transposed", "edges")]


def damaged(text, chance):
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(text) + 1)
        piece = chance.choice([chance.choice(PIECES)] * 3 + ["", text[start // 2 : start]])
        text = text[:start] + piece + text[start + chance.choice([0, 0, 1, 1, 5, 99]) :]
    return text


def outcome(path, options):
    try:
        if path.name == "w.csv":
            weights = (
                read_weights(path, read_network([(1, 2)])) if options else read_weight_list(path)
            )
            return weights.tolist()
        network = read_network(path, **options)
    except InputError as error:
        return str(error)
    return named_edges(network), network.graph.n, network.rows_read


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files(tmp_path, monkeypatch, name):
    chance = random.Random(name)
    for _ in range(200):
        text, options = damaged(SAMPLES[name], chance), chance.choice(OPTIONS)
        found = outcome(path := save(tmp_path, text, name), options)
        with monkeypatch.context() as patch:
            patch.setattr(Columns, "_read_plain", lambda self, block: None)
            assert outcome(path, options) == found, text
