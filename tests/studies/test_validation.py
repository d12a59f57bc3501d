"""The validation study, run through the workflow."""

import pandas as pd
import pytest

import geodetect as gd
from workflows import snakemake

CONFIG = """
experiments:
  drawn: {study: validation, method: [propagation, paper], largest_n: 1500, null_graphs: 19,
          replicates: 24}
"""


def test_methods_share_their_graphs_and_slices_cover_them(tmp_path):
    snakemake(tmp_path, CONFIG)
    folder = tmp_path / "results" / "drawn"
    rows = pd.read_csv(folder / "replicates.csv")
    ours, paper = (rows[rows["method"] == name] for name in ("propagation", "paper"))
    assert ours["edges"].tolist() == paper["edges"].tolist()
    assert ours["k"].between(50, ours["n"] / 4).all()
    assert gd.redraw(folder / "replicates.csv", row=0).graph.m == rows["edges"][0]

    summary = pd.read_csv(folder / "summary.csv").set_index(["method", "slice"])
    scores = summary.loc["propagation"]
    for name in ("n", "k", "gamma", "mean_degree", "d", "law", "correction", "scaling", "given"):
        assert scores["replicates"][scores.index.str.startswith(f"{name}:")].sum() == 24
    f1 = 2 * ours["named_members"] / (ours["named"] + ours["k"])
    assert scores["f1"]["all"] == pytest.approx(f1.mean(), abs=1e-5)
    assert scores["f1"]["all"] > summary["f1"]["paper", "all"]
    assert list(folder.rglob("slices.png"))
