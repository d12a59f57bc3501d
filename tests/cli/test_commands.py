import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from geodetect.cli import terminal
from geodetect.cli.main import main
from geodetect.core.triangles import weighted_triangles
from geodetect.models.control import ControlModel
from geodetect.models.planted import PlantedModel
from networks import save


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command in a folder of the test's own, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(line.split()) == status
        printed = capsys.readouterr()
        if status:
            assert not printed.out
            return printed.err
        return json.loads(printed.out) if "--json" in line else printed.out

    return run


@pytest.mark.parametrize(("flag", "kind"), [("", PlantedModel), ("--no-geometry", ControlModel)])
def test_sample_writes_the_models_graph_and_truth(run, flag, kind):
    told = run(f"sample --n 2e3 --k 200 --gamma inf --seed 7 --out a.b/g.txt.gz --json {flag}")
    sample = kind(n=2000, k=200, gamma=np.inf).sample(7)
    stats = run(f"stats a.b/g.txt.gz --weights {told['truth']} --json")
    assert (stats["vertices"], stats["edges"]) == (2000, sample.graph.m)
    assert stats["W"] == pytest.approx(weighted_triangles(sample.graph, sample.weights).total)
    truth = pd.read_csv("a.b/g.truth.csv")
    assert np.array_equal(truth["member"], sample.community)
    if flag:
        assert list(truth) == ["name", "weight", "member"]
    else:
        assert truth[["x1", "x2"]].dropna().to_numpy() == pytest.approx(sample.positions)


def test_a_fresh_seed_is_reported(run, tmp_path):
    seed = run("sample --n 500 --out a.mtx --json")["seed"]
    run(f"sample --n 500 --seed {seed} --out b.mtx")
    assert (tmp_path / "a.mtx").read_bytes() == (tmp_path / "b.mtx").read_bytes()


def test_stats_in_words(run, tmp_path):
    save(tmp_path, "w,a,b\n5,1,2\n5,2,3\n5,3,1\n5,1,3\n5,4,4\n", "g.csv")
    lines = [" ".join(line.split()) for line in run("stats g.csv --columns a b").splitlines()]
    wanted = ["vertices 4 (1 isolated)", "triangles 1", "W 0.125, with degrees as weights"]
    assert {*wanted, "loops dropped 1", "repeats dropped 1", "edge weights ignored"} <= set(lines)


def test_analyze(run, tmp_path, capsys, monkeypatch):
    run("sample --n 4000 --k 400 --w0 1.5 --seed 1 --out g.mtx")
    summary = run("analyze g.mtx --rewirings 79 --out found/here --json")
    assert run("stats g.mtx --json").items() <= summary.items()
    assert (summary["verdict"], summary["p_value"]) == ("localized", 0.025)
    assert json.loads((tmp_path / "found/here/summary.json").read_text()) == summary
    table = pd.read_csv("found/here/vertices.csv")
    assert list(table)[:7] == ["name", "degree", "W", "probability", "member", "community", "x1"]
    assert (len(table), table["member"].sum()) == (4000, summary["members"])
    monkeypatch.setattr(terminal, "_PATIENCE", 0)
    main(["analyze", "g.mtx", "--rewirings", "79"])
    printed = capsys.readouterr()
    assert "does not prove" in printed.out
    assert printed.err.startswith("[")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stats absent.txt", "absent.txt: no such file"),
        ("stats .", "is a directory"),
        ("stats g.txt --weights g.txt", "g.txt: vertex '3' has no weight"),
        ("stats g.txt --encoding nonsense", "no text encoding"),
        ("analyze g.txt --level 2", "level must be"),
        ("analyze g.txt --seed -1", "seed must be"),
        ("analyze g.txt --out g.txt", "g.txt: not a directory"),
        ("analyze vertices.csv --out .", "would overwrite"),
        ("sample --n 10 --k 11 --out g.mtx", "k must be"),
        ("sample --n 10 --out g.xlsx", "must end in"),
        ("sample --n 5e8 --out g.mtx", "more than the limit"),
    ],
)
def test_errors_are_one_line(run, tmp_path, line, message):
    save(tmp_path, "1 2\n2 3\n", "g.txt")
    printed = run(line, status=1)
    assert printed.startswith("geodetect: ")
    assert message in printed
    assert printed.count("\n") == 1


def test_init_overwrites_nothing(run, tmp_path):
    files = run("init study --json")["files"]
    assert {"Snakefile", "config/config.yaml", "profiles/default/config.yaml"} <= set(files)
    run("init study")
    edited = save(tmp_path, "mine", "study/config/config.yaml")
    assert run("init study --json")["written"] == []
    assert edited.read_text() == "mine"


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [("--help", "numpy numba"), ("stats g.csv", "pandas matplotlib igraph scipy.sparse")],
)
def test_slow_libraries_are_imported_only_when_needed(tmp_path, line, unwanted):
    save(tmp_path, "source,target\nann,bob\n# a comment\nbob,José\n", "g.csv")
    command = [sys.executable, "-X", "importtime", "-m", "geodetect", *line.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "geodetect.cli.arguments" in loaded
    assert loaded.isdisjoint(unwanted.split())


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory in Linux's way")
def test_a_huge_declared_size_is_refused_under_a_cap_on_memory(tmp_path):
    banner = "%%MatrixMarket matrix coordinate pattern general"
    path = save(tmp_path, f"{banner}\n900000000 900000000 1\n1 2\n", "g.mtx")
    command = ["sh", "-c", 'ulimit -d 1000000; exec "$@"', "sh", sys.executable, "-m", "geodetect"]
    done = subprocess.run([*command, "stats", path], capture_output=True, text=True)
    assert done.returncode == 1
    assert "900,000,000 vertices are more than the limit" in done.stderr


def test_an_interrupt_that_numba_has_wrapped_is_still_an_interrupt(monkeypatch, capsys):
    error = SystemError()

    def fail(_):
        raise error

    monkeypatch.setattr("geodetect.cli.stats.run", fail)
    with pytest.raises(SystemError):
        main(["stats", "edges.txt"])
    error.__cause__ = KeyboardInterrupt()
    assert main(["stats", "edges.txt"]) == 130
    assert "interrupted" in capsys.readouterr().err
