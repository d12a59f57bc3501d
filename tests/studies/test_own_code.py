"""A user's own methods and models, in a study folder."""

import itertools
import os
import re
import runpy
import textwrap

import numpy as np
import pandas as pd
import pytest

import geodetect as gd
import naive
from geodetect.studies.common.own_parameters import COLUMNS
from geodetect.sweep.config import parse_config
from geodetect.sweep.provenance import read_experiment
from workflows import ROOT, simulated, snakemake, tables

METHODS = """
import networkx as nx
import numba
import numpy as np

import geodetect as gd

def same_as_w(graph, weights):
    return gd.weighted_triangles(graph, weights).total

def clustering(g, w, scale=1.0):
    return scale * nx.transitivity(g.to_networkx())

@numba.njit
def _heavy(weights, least):
    return weights >= least

def heavy(graph, weights, least=3):
    return _heavy(weights, least)

def noise(graph):
    return np.random.random(graph.n)

@numba.njit
def _draw():
    return np.random.random()

def seeded(graph, *, rng):
    return rng.random() + nx.gnp_random_graph(9, 0.5).size() + _draw()

def first_vertices(graph):
    return np.arange(graph.n) < 30

def negative_scores(graph, weights):
    return gd.Scores(gd.weighted_triangles(graph, weights).local * weights - 1e6)

def size_alone(graph):
    return graph.n / 10

def full(graph):
    return gd.Estimate(np.arange(graph.n) < 5, size=50, size_interval=(40, 70))

def first_half(graph):
    return np.arange(graph.n) < graph.n / 2

def as_ours(graph, positions, weights, model):
    return model.recover(graph, positions)
"""
MODELS = """
import networkx as nx
import numpy as np

def clique(n, k, seed, density=0.02):
    graph = nx.Graph(nx.complete_graph(k).edges)
    graph.update(nx.gnp_random_graph(n, density, seed=seed))
    shuffled = nx.Graph(sorted(graph.edges, reverse=True))
    shuffled.add_nodes_from(range(n))
    return nx.relabel_nodes(shuffled, lambda vertex: vertex + 1), None, np.arange(n) < k

def blurred(model, seed, rng):
    sample = model.sample(seed)
    moved = (sample.positions + rng.normal(0, 1e-9, sample.positions.shape)) % 1
    order = np.argsort(sample.labels)
    edges = np.argsort(order)[sample.graph.edges()]
    return edges, None, sample.labels[order], moved[order]
"""
CONFIG = """
experiments:
  tests:
    study: detection
    method: [paper, "methods/mine.py:same_as_w", "methods/mine.py:clustering",
             "methods/mine.py:seeded"]
    scale: [1, 2]
    model: [planted, control]
    n: 200
    k: 50
    replicates: 10
    level: 0.25
  members:
    study: identification
    method: [paper, "methods/mine.py:heavy", "methods/mine.py:noise",
             "methods/mine.py:negative_scores"]
    least: 5
    n: 1000
    k: 300
    replicates: 3
  sizes:
    study: size
    method: ["methods/mine.py:size_alone", "methods/mine.py:full"]
    n: 500
    k: [30, 50]
    replicates: 2
  p_values: {study: significance, method: "methods/mine.py:same_as_w", n: 300, k: 300,
             replicates: 2, null_graphs: 19, correction: none}
  ring: {study: network, file: ring.txt, method: "methods/mine.py:clustering", scale: [1, 3],
         compare: false}
  cliques:
    study: identification
    model: "models/mine.py:clique"
    method: ["methods/mine.py:heavy", "methods/mine.py:first_vertices"]
    least: 25
    density: [0.01, 0.02]
    n: 300
    k: 30
    min_weights: 0
    replicates: 2
  blocks:
    study: block_model
    method: [grow, "methods/mine.py:first_half", "methods/mine.py:as_ours"]
    model: "models/mine.py:blurred"
    n: 200
    intensity: 2
    p: 0.9
    q: 0.1
    replicates: 2
    figures: [rate, sample]
  parts:
    study: detection
    k: 20
    replicates: 5
    level: 0.25
    rows:
      - {n: 200, weights: [constant, {distribution: lognormal, sigma: 0.5}], mean_degree: 5}
      - {n: 200, communities: 2, norm: euclidean}
      - {weights: [{degrees: ring.txt}]}
      - {host: ring.txt}
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")


def lay_out(folder):
    ring = "".join(f"{i} {(i + step) % 100}\n" for i in range(100) for step in (1, 2))
    write(folder, {"methods/mine.py": METHODS, "models/mine.py": MODELS, "ring.txt": ring})
    return folder


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = lay_out(tmp_path_factory.mktemp("own"))
    snakemake(folder, CONFIG)
    return folder / "results"


def table(results, name, kind="summary"):
    rows = pd.read_csv(results / name / f"{kind}.csv")
    return rows.set_index(rows["method"].str.removeprefix("methods/mine.py:").rename("name"))


def test_a_statistic_gets_the_same_graphs_and_calibration_as_ours(results):
    summary = table(results, "tests")[["threshold", "level", "power", "power_low", "model"]]
    np.testing.assert_array_equal(summary.loc["same_as_w"], summary.loc["paper"])
    rows = table(results, "tests", "replicates")
    assert rows.loc["seeded", "statistic"].nunique() == 20  # a control graph has the same seed
    once, twice = (
        part["statistic"].to_numpy() for _, part in rows.loc["clustering"].groupby("scale")
    )
    assert (twice == 2 * once).all()
    assert len(rows.loc["paper"]) == 30


def test_masks_probabilities_and_scores_are_all_scored(results):
    summary = table(results, "members").set_index("min_weight", append=True)
    assert summary.loc["heavy", "recall"][5] == 1 > 0.2 > summary.loc["heavy", "recall"][1]
    assert summary.loc["negative_scores", "f1"].tolist() == summary.loc["paper", "f1"].tolist()
    stated = table(results, "members", "reliability").loc["noise"]
    assert stated["observed"].between(0.2, 0.4).all()


def test_sizes_and_their_intervals_are_scored(results):
    summary = table(results, "sizes")
    assert summary.loc["size_alone", "bias"].tolist() == pytest.approx([2 / 3, 0])
    assert summary.loc["size_alone", "coverage"].isna().all()
    assert summary.loc["full", "coverage"].tolist() == [0, 1]
    assert table(results, "p_values")["rejected"].tolist() == [1]


def test_a_statistic_is_tested_on_a_network(results):
    tests = table(results, "ring", "tests")
    assert tests["statistic"].tolist() == [0.5, 1.5]
    assert (tests["p_value"] < 0.01).all()


def test_a_model_keeps_its_numbers_and_a_method_gains_nothing_from_them(results):
    summary = table(results, "cliques")
    assert summary.loc["heavy", "f1"].tolist() == [1, 1]
    assert (summary.loc["first_vertices", "f1"] < 0.3).all()
    assert summary["tau"].isna().all()


def test_a_block_model_estimator_is_scored(results):
    share = table(results, "blocks")["wrong_share"]
    assert share["as_ours"] == share["grow"] < 0.01 < 0.4 < share["first_half"]


@pytest.mark.parametrize("name", ["tests", "cliques", "blocks", "parts"])
def test_rows_are_redrawn_from_any_folder(results, name):
    path = results / name / "replicates.csv"
    rows = pd.read_csv(path)
    for index in range(0, len(rows), 3):
        assert gd.redraw(path, index).graph.m == rows["edges"][index]
        assert gd.redraw(path, rows.iloc[index]).graph.m == rows["edges"][index]


def test_a_host_is_its_own_null_graph(results):
    rows = table(results, "parts", "replicates").query("host == host")
    assert rows.query("k == 0")["edges"].tolist() == [200] * 5
    assert rows.query("k > 0")["edges"].nunique() > 1


def test_the_bytes_do_not_depend_on_the_jobs(results, tmp_path):
    config = "min_job_seconds: 0.5\n" + CONFIG
    snakemake(lay_out(tmp_path), config, "--until", "tables", cores=2)
    assert tables(tmp_path / "results") == tables(results)


def test_no_axis_can_take_the_name_of_a_column(results):
    for path in (path for path in results.glob("*/*.csv") if path.parent.name != "ring"):
        experiment = read_experiment(path.parent)
        keys = {*experiment.cells[0], *experiment.options, "method"}
        columns = [name for name in pd.read_csv(path) if name not in keys and ":" not in name]
        assert [c for c in columns if not COLUMNS.fullmatch(c) and "_" not in c] == []


EDITS = """
experiments:
  mine: {study: detection, n: 100, k: 10, replicates: 4, calibration_replicates: 3, level: 0.25,
         method: [paper, "methods/one.py:fn", "methods/two.py:fn"]}
"""


def test_an_edit_or_an_upgrade_reruns_the_rows_that_it_concerns(tmp_path):
    library = tmp_path / "site-packages"
    metadata = "Name: some-package\nVersion: {}\n"
    one = """
        import numba
        from helper import factor
        from .deeper import inner

        @numba.njit(cache=True)
        def scaled(x):
            return factor() * x

        def fn(graph):
            return scaled(inner.SIZE)
    """
    helper = "import numba\n@numba.njit\ndef factor():\n    return {}\n"
    files = {
        "methods/one.py": one,
        "methods/helper.py": helper.format(2),
        "methods/deeper/inner.py": "SIZE = 5",
        "methods/two.py": "def fn(graph):\n    import other_name\n    return graph.m",
        "site-packages/other_name.py": "",
        "site-packages/some_package-1.dist-info/METADATA": metadata.format(1),
        "site-packages/some_package-1.dist-info/top_level.txt": "other_name",
    }
    paths = os.pathsep.join([str(library), os.environ.get("PYTHONPATH", "")])

    def run(edited):
        write(tmp_path, edited)
        output = snakemake(
            tmp_path, EDITS, "--until", "tables", env=os.environ | {"PYTHONPATH": paths}
        )
        rows = pd.read_csv(tmp_path / "results" / "mine" / "replicates.csv")
        return simulated(output), *rows.query("method == 'methods/one.py:fn'")["statistic"].unique()

    assert run(files) == (33, 10)
    assert run({"methods/unrelated.py": ""}) == (0, 10)
    assert run({"methods/helper.py": helper.format(3)}) == (11, 15)
    assert run({"methods/deeper/inner.py": "SIZE = 6"}) == (11, 18)
    assert run({"site-packages/some_package-1.dist-info/METADATA": metadata.format(2)}) == (11, 18)


@pytest.mark.parametrize(
    ("fault", "shown"),
    [("return 1 / 0", "ZeroDivisionError"), ("return float('nan')", "returned nan, but")],
)
def test_a_fault_shows_the_users_code_and_keeps_finished_rows(tmp_path, fault, shown):
    code = f"""
        import itertools
        import pathlib
        calls = itertools.count()
        def fn(graph):
            if next(calls) == 6 and pathlib.Path("broken").exists():
                {fault}
            return graph.m
    """
    config = EDITS.replace(', "methods/two.py:fn"', "").replace("paper, ", "")
    write(tmp_path, {"methods/one.py": code, "broken": ""})
    output = snakemake(tmp_path, config, "--until", "tables", succeeds=False)
    assert shown in output
    assert 'one.py", line' in output
    assert "replicate 2 failed in the cell" in output
    assert re.search("k=1?0, .*n=100", output)
    assert 'simulate.py", line' not in output
    (tmp_path / "broken").unlink()
    assert simulated(snakemake(tmp_path, config, "--until", "tables")) == 11 - 6


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"method": "bad.py:cores"}, "no function cores .did you mean 'core'"),
        ({"method": "bad.py"}, "must name a file and a function"),
        ({"method": "gone.py:fn"}, "gone.py is not a file"),
        ({"method": "broken.py:fn"}, r"broken.py\", line 1[\s\S]*SyntaxError"),
        ({"method": "bad.py:core"}, "has a parameter k, and the study uses that name"),
        ({"method": "bad.py:fn", "power": "2"}, "has a parameter power"),
        ({"method": "bad.py:needy"}, "no default for its parameter depth"),
        ({"method": "bad.py:needy", "depth": "=1+1"}, "text that starts with a letter"),
        ({"method": "bad.py:second"}, "has a parameter k"),
        ({"study": "size", "method": "bad.py:fn", "constant": "2"}, "annotated with"),
        ({"model": "bad.py:no_k"}, "must take k or model"),
        ({"model": "bad.py:sampler", "tau": "3"}, "tau has no effect"),
        ({"model": "bad.py:sampler", "method": "bad.py:needy", "depth": "1"}, "of both a model"),
        ({"method": ["a/one.py:fn", "b/one.py:fn"]}, "`import twin` could mean"),
    ],
)
def test_bad_own_code_is_refused_before_any_job(tmp_path, monkeypatch, keys, message):
    code = """
        def fn(graph, weights, power=1): ...
        def core(graph, weights, k=3): ...
        def needy(graph, *, depth): ...
        def second(graph, k): ...
        def no_k(n, seed): ...
        def sampler(n, k, depth=1): ...
    """
    twins = {f"{folder}/one.py": "import twin\ndef fn(graph): ..." for folder in "ab"}
    write(
        tmp_path, {"bad.py": code, "broken.py": "def (", "a/twin.py": "", "b/twin.py": ""} | twins
    )
    monkeypatch.chdir(tmp_path)
    with pytest.raises(gd.InputError, match=message):
        parse_config({"experiments": {"mine": {"study": "detection", "n": 99, "k": 9} | keys}})


def test_detect_and_identify_take_a_callable():
    sample = gd.PlantedModel(n=500, k=200).sample(seed=1)
    graph, weights = sample.graph, sample.weights

    def mine(graph, weights):
        return gd.weighted_triangles(graph, weights).total

    ours, theirs = (
        gd.detect(graph, weights, method=m, replicates=19, seed=1) for m in ("paper", mine)
    )
    assert np.array_equal(ours.null_statistics, theirs.null_statistics)
    found = gd.identify(graph, weights, method=lambda g, w, least=1: w > least, least=4)
    assert np.array_equal(found.members, weights > 4)
    with pytest.raises(gd.InputError, match="neither a mask nor"):
        gd.identify(graph, method=lambda graph: graph.degrees())
    with pytest.raises(gd.InputError, match="neither a mask nor"):
        gd.identify(graph, method=lambda graph: np.array(graph.to_igraph().pagerank()))
    assert not gd.identify(graph, method=lambda g, cut=None: np.full(g.n, cut is not None)).found
    assert gd.identify(graph, method=lambda g, first: np.arange(g.n) < first, first=7).size == 7
    with pytest.raises(gd.InputError, match="for all 500 vertices"):
        gd.identify(graph, method=lambda graph: [1, 5, 7])


def test_the_example_sums_over_the_four_cycles():
    example = ROOT / "methods" / "cycles.py"
    sample = gd.PlantedModel(n=14, k=8, w0=3, correction="none").sample(seed=1)
    joined, x = naive.adjacency(sample.graph.edges(), 14), sample.weights**-2
    walks = (list(walk) for walk in itertools.permutations(range(14), 4))
    expected = sum(x[walk].prod() for walk in walks if joined[walk, np.roll(walk, 1)].all()) / 8
    function = runpy.run_path(example)["weighted_four_cycles"]
    assert function(sample.graph, sample.weights, 2) == pytest.approx(expected) != 0
