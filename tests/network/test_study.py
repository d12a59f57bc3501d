import pandas as pd
import pytest

from geodetect.core.checks import InputError
from geodetect.files.write import write_graph
from geodetect.models.planted import PlantedModel
from geodetect.network.analysis import analyze
from geodetect.sweep.config import parse_config
from geodetect.sweep.redraw import redraw
from workflows import simulated, snakemake

CONFIG = """
seed: 3
experiments:
  mine:
    study: network
    rewirings: 79
    rows:
      - file: [planted.mtx, "2024"]
      - {file: "=trade.csv", source: buyer, target: 3}
"""


def test_files_are_compared_and_only_changed_ones_rerun(tmp_path, monkeypatch):
    graph = PlantedModel(n=4000, k=400, w0=1.5).sample(1).graph
    write_graph(graph, tmp_path / "planted.mtx", comment="planted")
    (tmp_path / "2024").write_text("1 2\n2 3\n")
    (tmp_path / "=trade.csv").write_text("year,buyer,seller\n1,a,b\n1,b,c\n1,c,a\n")
    assert simulated(snakemake(tmp_path, CONFIG)) == 3
    folder = tmp_path / "results" / "mine"
    summary, alone = pd.read_csv(folder / "summary.csv"), analyze(graph, seed=3, rewirings=79)
    assert summary["network"].tolist() == ["planted.mtx", "./2024", "./=trade.csv"]
    assert summary["triangles"].tolist() == [alone.triangles.count, 0, 1]
    assert summary["verdict"].tolist() == [alone.verdict, "none", "none"]
    assert summary["dimension"][0] == alone.summary["dimension"]
    assert summary["communities"].tolist() == [len(alone.communities), 0, 0]
    assert summary["W_null_mean"][0] == pytest.approx(alone.summary["clustering"]["null_mean"])
    members = pd.read_csv(folder / "members.csv")["name"]
    assert members.tolist() == (alone.members.nonzero()[0] + 1).tolist() != []
    assert pd.read_parquet(folder / "members.parquet")["name"].tolist() == list(map(str, members))
    assert (folder / "comparison.png").is_file()
    (tmp_path / "2024").write_text("1 2\n2 3\n3 1\n")
    assert simulated(snakemake(tmp_path, CONFIG)) == 1
    assert pd.read_csv(folder / "summary.csv")["triangles"][1] == 1
    monkeypatch.chdir(tmp_path)
    assert redraw(folder / "replicates.csv", 0).graph.m == graph.m


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"file": "absent.txt"}, "'absent.txt' is not a file"),
        ({"file": __file__, "source": "a"}, "both or neither"),
        ({"file": __file__, "rewirings": "9"}, "at least 79"),
    ],
)
def test_bad_configs_are_refused(keys, message):
    with pytest.raises(InputError, match=f"experiment 'mine': .*{message}"):
        parse_config({"experiments": {"mine": {"study": "network", **keys}}})
