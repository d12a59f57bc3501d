"""Critical values and stated precision, through the workflow."""

import math
import os
import signal
import subprocess
import time

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import geodetect as gd
from geodetect.studies.common import intervals
from geodetect.studies.common.interface import Experiment
from geodetect.sweep.config import parse_config
from geodetect.sweep.rounds import _until_precise
from workflows import ROOT, command, simulated, snakemake, tables

# The statistic is normal with the mean k / √n, so the power is one half at k = 1.645 √n.
KNOWN = """
import geodetect as gd

EMPTY = gd.Graph.from_edges([], 1)

def model(n, k, rng):
    return EMPTY, [100 + k / n**0.5 + rng.normal()], [k > 0]

def weight(graph, weights):
    return weights[0]
"""
CONFIG = """
experiments:
  known: {study: threshold, model: "known.py:model", method: "known.py:weight",
          n: [1e3, 1e4, 1e5], power: [0.5, 0.8], half_width: 0.15}
  members: {study: threshold, n: 1000, f1: [0.15, 0.999], k_max: n/2, pilots: 5, half_width: 0.3,
            max_replicates: 150}
  blocks: {study: block_threshold, n: 200, p: 0.9, q: 0.1, method: genie, half_width: 0.2}
  precise: {study: detection, n: 300, k: [10, 5*log(n), 150], method: [paper, triangles],
            half_width: 0.08}
  capped: {study: identification, n: 300, k: 100, min_weights: 1, method: [paper, leiden],
           half_width: 1e-4, max_replicates: 60}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adaptive")
    (folder / "known.py").write_text(KNOWN)
    snakemake(folder, CONFIG)
    return folder


def load(folder, name):
    return gd.load_results(folder / "results" / name)


def test_known_critical_sizes_and_their_exponent_are_found(folder):
    found = load(folder, "known")
    summary, exponents = found.summary, found.tables["exponents"]
    truth = (stats.norm.ppf(summary["power"]) + 1.645) * np.sqrt(summary["n"])
    assert truth.between(summary["k_critical_low"], summary["k_critical_high"]).sum() >= 5
    assert (summary["k_critical_high"] / summary["k_critical_low"] < 1.15**2 + 1e-3).all()
    assert exponents["exponent"].to_numpy() == pytest.approx([0.5, 0.5], abs=0.06)
    assert set(found.figures) == {"critical", "phase"}


def test_a_target_out_of_reach_gets_a_bound_and_a_warning(folder):
    beyond = load(folder, "members").summary.iloc[1]
    assert math.isnan(beyond["k_critical"])
    assert (beyond["k_critical_low"], beyond["k_critical_high"]) == (500, math.inf)
    assert "outside the range" in beyond["warning"]


def test_the_genie_of_the_block_model_has_a_critical_value(folder):
    # At so small an n, about n^(1 - λI) / 20 errors are expected.
    assert 0.4 < load(folder, "blocks").summary["lambda_i_critical"].item() < 0.8


def test_each_cell_gets_the_replicates_that_its_precision_needs(folder):
    summary = load(folder, "precise").summary
    assert ((summary["power_high"] - summary["power_low"]) <= 0.16).all()
    assert summary["replicates"].max() > 2 * summary["replicates"].min()
    assert summary["k"].unique().tolist() == [10, 29, 150]
    assert load(folder, "capped").summary["warning"].str.contains("max_replicates").all()


def test_differences_are_paired_on_the_same_graphs(folder):
    found = load(folder, "capped")
    (difference,) = found.tables["differences"].itertuples()
    assert (difference.method, difference.other_method) == ("paper", "leiden")
    assert difference.difference == pytest.approx(-found.summary["f1"].diff().iloc[1])
    assert difference.difference_low < difference.difference < difference.difference_high


def test_a_changed_config_replaces_the_results_of_an_adaptive_experiment(tmp_path):
    def run(keys):
        config = f"experiments: {{mine: {{n: 300, {keys}}}}}"
        output = snakemake(tmp_path, config, "--", "results/mine/summary.csv")
        return output, pd.read_csv(tmp_path / "results/mine/summary.csv")

    for k in (30, 60):
        assert run(f"study: detection, k: {k}, half_width: 0.2")[1]["k"].tolist() == [k]
    search = "study: threshold, power: 0.7, half_width: 0.5"
    assert "k_critical" in run(search)[1]
    assert "Nothing to be done" in run(search)[0]


def test_a_killed_search_resumes_to_the_same_bytes_on_other_cores(folder, tmp_path):
    (tmp_path / "known.py").write_text(KNOWN)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    run = subprocess.Popen(command(tmp_path, CONFIG), cwd=ROOT, start_new_session=True, **quiet)
    while run.poll() is None and len(list(tmp_path.glob("results/.store/rows/*.json"))) < 5:
        time.sleep(0.01)
    os.killpg(run.pid, signal.SIGKILL)
    assert run.wait() == -signal.SIGKILL
    assert "and at most" in snakemake(tmp_path, CONFIG, "--dry-run")
    snakemake(tmp_path, CONFIG, cores=2)
    assert tables(tmp_path / "results") == tables(folder / "results")
    assert simulated(snakemake(folder, CONFIG)) == 0


class Coins:
    """Stands in for the rows of a `significance` cell that rejects with a known chance."""

    def __init__(self, p_values):
        self.all = pd.DataFrame({"p_value": p_values, "found": 0})

    def count(self, cell):
        return self.experiment.options["replicates"]

    def rows(self, parameters, first):
        return self.all[:first]


@pytest.mark.parametrize("chance", [0.01, 0.06, 0.15, 0.5])
def test_intervals_cover_in_spite_of_the_stopping(chance):
    keys = {"study": "significance", "n": 99, "k": 9, "half_width": 0.05}
    experiment: Experiment = parse_config({"experiments": {"a": keys}}).experiments["a"]
    rng, covered = np.random.default_rng(1), []
    for _ in range(500):
        steps, coins = (
            _until_precise(experiment, experiment.cells[0]),
            Coins(rng.random(2000) * 0.05 / chance),
        )
        next(steps)
        with pytest.raises(StopIteration) as stop:  # noqa: PT012
            while True:
                steps.send(coins)
        with intervals.allowing_for_stopping():
            _, low, high = intervals.proportion(coins.all["p_value"][: stop.value.value] <= 0.05)
        covered.append(low <= chance <= high)
    assert np.mean(covered) >= 0.95


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"study": "threshold"}, "exactly one of power, f1, recall"),
        ({"study": "threshold", "power": 0.5, "method": "leiden"}, "method must be one of"),
        ({"study": "threshold", "power": 0.5, "min_weight": 3}, "min_weight has no effect"),
        ({"study": "threshold", "f1": 0.5, "k_min": 90, "k_max": 20}, "k_min must be"),
        ({"study": "detection", "k": 9, "half_width": 0.1, "replicates": 9}, "either replicates"),
        ({"study": "detection", "k": "n^2/3"}, "tie it to n"),
        ({"study": "detection", "k": "exit(n)"}, "tie it to n"),
    ],
)
def test_bad_configs_are_refused(keys, message):
    with pytest.raises(gd.InputError, match=message):
        parse_config({"experiments": {"mine": {"n": "1000", **keys}}})
