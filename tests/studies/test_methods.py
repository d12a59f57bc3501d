"""The studies' choice of methods, run through the workflow."""

import numpy as np
import pandas as pd
import pytest

import geodetect as gd
from geodetect.methods.clustering import statistic as average_clustering
from geodetect.plots.style import draw_figure
from geodetect.studies.common.results import Results
from geodetect.sweep.config import load_config, parse_config
from geodetect.sweep.provenance import read_experiment
from workflows import ROOT, snakemake

CONFIG = """
experiments:
  plain: {study: detection, n: 1000, k: 100, replicates: 30}
  tests: {study: detection, n: 1000, k: 100, replicates: 30, method: [paper, propagation]}
  members_alone: {study: identification, n: 5000, k: 500, replicates: 3}
  sizes_alone: {study: size, n: 5000, k: 500, replicates: 3}
  heavy: {study: identification, n: 5000, k: 300, w0: 5, constant: [calibrated, 0.003]}
  calibrations: {study: detection, n: 2000, k: 100, w0: 5, calibration: [marginal, conditional],
                 replicates: 150, null_graphs: 19}
  members: {study: identification, n: 5000, k: 500, replicates: 3,
            method: [genie, propagation, paper, leiden]}
  sizes: {study: size, n: 5000, k: 500, replicates: 3, method: [propagation, paper, paper_best]}
  geometry: {study: significance, test: geometry, model: [control, planted], n: 4000, k: 1000,
             replicates: 8, null_graphs: 19}
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("methods")
    snakemake(folder, CONFIG)
    return folder / "results"


def summary(results, name, by="method"):
    return pd.read_csv(results / name / "summary.csv").set_index(by)


@pytest.mark.parametrize(
    ("alone", "beside"),
    [("plain", "tests"), ("members_alone", "members"), ("sizes_alone", "sizes")],
)
def test_a_method_has_the_same_tables_and_figures_beside_others(results, alone, beside):
    for table in ("replicates.csv", "summary.csv"):
        one, many = (pd.read_csv(results / name / table, dtype=str) for name in (alone, beside))
        pd.testing.assert_frame_equal(one, many.query("method == 'paper'").reset_index(drop=True))
    assert all((results / beside / path.name).exists() for path in (results / alone).iterdir())


def test_the_constant_is_calibrated_for_what_is_scored(results):
    f1 = summary(results, "heavy", ["constant", "min_weight"])["f1"]
    assert f1["calibrated"][5] > 0.45
    assert (f1["calibrated"] > f1["0.003"] - 0.05).loc[:50].all()


def test_conditioning_on_the_weights_gains_power_and_keeps_the_level(results):
    rows = summary(results, "calibrations", "calibration")
    assert rows["power_low"]["conditional"] > rows["power_high"]["marginal"]
    assert rows["level_low"]["conditional"] < 0.05 < rows["level_high"]["conditional"]


def test_members_and_sizes(results):
    f1 = summary(results, "members").query("min_weight == 1")["f1"]
    assert f1["genie"] > f1["propagation"] > f1["leiden"] > f1["paper"] > 0.1
    errors = summary(results, "sizes")["rms_error"].groupby("method").first()
    assert errors["propagation"] < 0.15 < min(errors["paper_best"], errors["paper"])
    assert (results / "members" / "reliability.png").exists()


def test_a_control_row_can_be_redrawn(results):
    rejected = summary(results, "geometry", "model")["rejected"]
    assert rejected["control"] < 0.3 < 0.9 < rejected["planted"]
    table = results / "geometry" / "replicates.csv"
    assert gd.redraw(table, 0).graph.m == pd.read_csv(table)["edges"][0]


def test_a_row_with_a_constant_that_its_method_ignores_can_be_redrawn(results):
    rows = pd.read_csv(results / "sizes" / "replicates.csv").assign(constant="calibrated")
    rows.to_csv(results / "sizes" / "filled.csv", index=False)
    assert rows["method"][0] == "propagation"
    assert gd.redraw(results / "sizes" / "filled.csv", 0).graph.m == rows["edges"][0]


def test_average_clustering_agrees_with_networkx():
    import networkx as nx

    graph = gd.PlantedModel(n=500, k=200).sample(1).graph
    peer = nx.empty_graph(graph.n)
    peer.add_edges_from(np.asarray(graph.edges()))
    assert average_clustering(graph) == pytest.approx(nx.average_clustering(peer))


@pytest.mark.parametrize("name", ["beyond", "level"])
def test_the_shipped_configs_are_valid(name):
    assert all(load_config([ROOT / "config" / f"{name}.yaml"]).tasks.values())


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"study": "size", "method": "triangles"}, "method must be one of"),
        (
            {"study": "detection", "method": ["paper", "triangles"], "threshold": "0.3"},
            "one method",
        ),
        ({"study": "significance", "null_graphs": "9"}, "null_graphs is too low"),
    ],
)
def test_bad_choices_are_refused(keys, message):
    with pytest.raises(gd.InputError, match=message):
        parse_config({"experiments": {"mine": {"n": "1000", "k": "100", **keys}}})


SMALL = """
experiments:
  size: &few {study: size, n: 4, k: 2, w0: 1e-3, replicates: 2, largest_m: 2}
  sizes: {<<: *few, method: [paper, paper_best, propagation], constant: [calibrated, 0.5]}
  members: {study: identification, n: 4, k: 2, w0: 1e-3, replicates: 2}
  tuned: {study: size, n: 1000, k: 300, replicates: 2}
"""


def test_a_failed_calibration_shows_in_summaries_and_figures(tmp_path):
    snakemake(tmp_path, SMALL, "--until", "tables")
    folder = tmp_path / "results"
    for name in ("size", "members"):
        assert summary(folder, name, "n")["warning"].str.contains("not be calibrated").all()
    assert summary(folder, "tuned", "n")["warning"].isna().all()
    assert summary(folder, "sizes").query("found == 0")["coverage"].isna().to_list() == [True] * 7
    warned = summary(folder, "sizes").query("m != 2")["warning"].notna()
    assert list(warned.index) == ["paper", "paper_best", "propagation", "paper"]
    assert list(warned) == [True, True, False, False]
    tables = Results(folder / "sizes", read_experiment(folder / "sizes"))
    assert "Warning, for 4 of 7 rows" in draw_figure("size.errors", tables).get_suptitle()


def test_a_list_of_constants_reruns_only_the_papers_method():
    keys = {"study": "size", "n": 1000, "k": 100, "constant": [0.1, 0.2]}
    keys["method"] = ["paper", "propagation"]
    tasks = parse_config({"experiments": {"mine": keys}}).tasks["mine"]
    assert [task.parameters["constant"] for task in tasks] == [0.1, None, 0.2]


@pytest.mark.parametrize("error", [0, 1e-4, 40])
def test_the_size_figure_shows_any_error(results, error):
    tables = Results(results / "sizes", read_experiment(results / "sizes"))
    tables.table("summary").loc[0, ["rms_error", "rms_error_low", "rms_error_high"]] = error
    low, high = draw_figure("size.errors", tables).axes[0].get_ylim()
    assert low < error < high
