"""The block model's study, from a config to tables and figures."""

import numpy as np
import pandas as pd
import pytest
import yaml

from geodetect import InputError
from geodetect.block_model.kernels import TabulatedKernel, WeightedKernel
from geodetect.models.weight_laws import DiscreteWeights, ParetoWeights
from geodetect.plots.block_model import rate, sample
from geodetect.plots.style import render
from geodetect.studies import block_model as study
from geodetect.studies.common.results import Results
from geodetect.studies.measures.block_graphs import block_model
from geodetect.sweep.config import load_config, parse_config
from geodetect.sweep.provenance import read_experiment
from geodetect.sweep.redraw import redraw
from workflows import ROOT, snakemake

CONFIG = """
experiments:
  grid:
    study: block_model
    n: [40, 120]
    d: 1
    p: [0.5, 1]
    q: [0, 0.5]
    intensity: 1.5
    estimators: [genie, grow, fitted, two_phase, spectral]
    replicates: 6
    figures: [sample, rate, wrong_share, phase, errors, time]
  mixed:
    study: block_model
    n: 100
    kernel: [exponential, tabulated]
    p: 0.9
    q: 0.1
    table: {distances: [0, 1], inside: [1, 0], outside: [0, 1]}
    weights: [none, {distribution: pareto, tau: 2.5, low: 0.7, high: 1.2}]
    lambda_i: [0.4, 3]
    replicates: 10
  single: {study: block_model, n: 50, kernel: [step, triangular], p: 1, q: 0, lambda_i: 1}
  dense: {study: block_model, n: 100, p: 1, q: 0.5, intensity: 12, replicates: 1, figures: sample}
"""
TABLE = "table: {distances: [0, 1], inside: [1, 0], outside: [0, 1]}"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("block")
    snakemake(folder, CONFIG, "--until", "tables")
    return folder / "results"


def test_rates_follow_the_threshold_and_the_rows(results):
    summary = pd.read_csv(results / "mixed/summary.csv")
    assert len(summary) == 16
    assert np.allclose(summary["intensity"] * summary["information"], summary["lambda_i"])
    assert ((summary["recovery"] == "possible") == (summary["lambda_i"] == 3)).all()
    assert (summary.query("lambda_i == 3")["exact"] == 1).all()
    assert summary.query("lambda_i == 0.4")["exact"].mean() < 0.4
    rows = pd.read_csv(results / "mixed/replicates.csv")
    assert summary.query("estimator == 'grow'")["errors"].mean() == pytest.approx(
        rows["errors_grow"].mean()
    )


def test_the_fitted_estimator_is_scored_on_the_same_graphs(results):
    rows = pd.read_csv(results / "grid/replicates.csv").dropna(subset="errors_fitted")
    assert (rows["errors_fitted"] != rows["errors_grow"]).any()
    clear = rows.query("p == 1 and q == 0")
    assert clear["errors_fitted"].median() == clear["errors_genie"].median() == 0


def test_no_interval_has_zero_width(results):
    summary = pd.read_csv(results / "mixed/summary.csv")
    for name in ("exact", "errors", "wrong_share", "behind_genie"):
        assert not (summary[f"{name}_low"] == summary[f"{name}_high"]).any()
    assert summary.query("estimator == 'grow'")["behind_genie_high"].notna().all()


def test_a_row_gives_back_its_graph(results):
    rows = pd.read_csv(results / "mixed/replicates.csv")
    sample = redraw(results / "mixed/replicates.csv", len(rows) - 1)
    assert (sample.graph.n, sample.graph.m) == tuple(rows.iloc[-1][["vertices", "edges"]])
    assert 0.7 < sample.weights.min() < sample.weights.max() < 1.2


def test_the_threshold_curve_is_the_closed_form(results):
    p, q, found = pd.read_csv(results / "grid/threshold.csv")[["p", "q", "lambda_i"]].to_numpy().T
    assert np.allclose(found, 3 * (1 - np.sqrt(p * q) - np.sqrt((1 - p) * (1 - q))))


def test_slopes_are_those_of_a_power_law():
    cell = dict.fromkeys(study.MODEL_KEYS) | {"lambda_i": 0.75, "estimator": "genie"}
    points = [cell | {"n": n, "errors": n**0.3, "errors_high": 1.1 * n**0.3} for n in (1000, 10)]
    (line,) = study._slopes(points, study.MODEL_KEYS)
    assert (line["predicted"], line["slope"]) == pytest.approx((0.25, 0.3))
    assert line["slope_high"] - 0.3 == pytest.approx(0.1 * 2**0.5 / np.log(100))


@pytest.mark.parametrize("figure", ["sample", "rate", "wrong_share", "phase", "errors", "time"])
def test_every_figure_is_drawn_on_an_awkward_grid(results, figure):
    tables = Results(results / "grid", read_experiment(results / "grid"))
    spec = study.figures(tables.experiment)[figure]
    render(spec.draw, tables, "a", "caption")
    assert (tables.folder / "a.png").stat().st_size > 20_000


def test_a_grid_with_one_lambda_i_gets_a_row_for_each_cell(results):
    figure = rate(Results(results / "single", read_experiment(results / "single")))
    labels = [label.get_text().split()[0] for label in figure.axes[0].get_yticklabels()]
    assert labels == ["step", "triangular"]


def test_a_picture_without_its_edges_says_so(results):
    for name, omitted in (("dense", True), ("grid", False)):
        figure = sample(Results(results / name, read_experiment(results / name)))
        assert ("too many to draw" in figure.axes[0].get_title()) == omitted


def parse(keys):
    raw = {"study": "block_model", "n": "1e3"} | yaml.load(f"{{{keys}}}", yaml.BaseLoader)
    return parse_config({"experiments": {"mine": raw}})


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("discrete, values: [0.1, 2]", DiscreteWeights(values=[0.1, 2])),
        ("pareto, tau: 2.5, high: inf", ParetoWeights(tau=2.5)),
    ],
)
def test_tables_and_distributions_reach_the_model_unchanged(text, weights):
    table = "table: {distances: [0, 1e-1], inside: [1, 0.123456789012345], outside: [0, 1]}"
    config = parse(f"kernel: tabulated, {table}, intensity: 2, weights: {{distribution: {text}}}")
    model = block_model(config.tasks["mine"][0].parameters)
    kernel = TabulatedKernel(distances=[0, 0.1], inside=[1, 0.123456789012345], outside=[0, 1])
    assert (model.kernel, model.weights) == (WeightedKernel(kernel), weights)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("p: 1.5, q: 0, intensity: 1", "p must be a number of at least 0 and at most 1"),
        ("p: 1, intensity: 1", "q is missing"),
        ("p: 1, q: 0", "exactly one of intensity, lambda_i, lambda_s, not none"),
        ("p: 1, q: 0, intensity: 1, lambda_i: 1", "not intensity and lambda_i"),
        ("p: 0.5, q: 0.5, lambda_i: 1", "do not differ"),
        ("p: 1, q: 0, intensity: 1, kernel: triangle", "did you mean 'triangular'"),
        ("kernel: tabulated, intensity: 1", "table is missing"),
        ("kernel: tabulated, intensity: 1, table: {distance: 1}", "did you mean 'distances'"),
        ("p: 1, q: 0, intensity: 1, weights: {low: 1}", "weights must be none, or"),
        ("p: 1, q: 0, intensity: 1, weights: {distribution: uniform, low: 1}", "high is missing"),
        ("p: 1, q: 0, intensity: 1, scale: [0.1, 0.5]", "without `kernel: exponential`"),
        (f"p: 1, q: 0, intensity: 1, {TABLE}", "table has no effect without `kernel: tabulated`"),
        (f"kernel: tabulated, intensity: 1, radius: 2, {TABLE}", "radius has no effect"),
        ("p: 1, q: 0, intensity: 1, rows: [{kernel: exponential}, {scale: 2}]", "scale has no"),
        ("p: 1, q: 0, intensity: 1e6", "pairs in range, and the limit"),
        ("p: 1, q: 0, intensity: 100, figures: sample", "the figure sample draws"),
        ("p: 1, q: 0, lambda_i: 1, figures: phase", "a fixed intensity"),
    ],
)
def test_bad_configs_are_refused(keys, message):
    with pytest.raises(InputError, match=f"experiment 'mine': .*{message}"):
        parse(keys)


@pytest.mark.parametrize("name", ["block-model", "block-kernels", "block-fitted"])
def test_the_shipped_configs_load(name):
    assert all(load_config([ROOT / "config" / f"{name}.yaml"]).tasks.values())
