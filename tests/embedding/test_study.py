"""The study `embedding`, with the built-in method and a user's own."""

import pandas as pd

from workflows import snakemake

METHODS = """
import numpy as np

def scattered(graph, rng, d):
    return rng.random((graph.n, d))

def off_the_torus(graph):
    return np.arange(graph.n)
"""
CONFIG = """
experiments:
  mine: {{study: embedding, n: 400, d: [1, 2], gamma: 2.5, mean_degree: 15, correction: none,
         replicates: 2, method: [{methods}]}}
"""


def run(folder, methods, **options):
    (folder / "mine.py").write_text(METHODS)
    return snakemake(folder, CONFIG.format(methods=methods), **options)


def test_a_users_embedder_runs_beside_ours(tmp_path):
    run(tmp_path, 'metropolis, "mine.py:scattered"')
    results = tmp_path / "results" / "mine"
    summary, points = (pd.read_csv(results / f"{name}.csv") for name in ("summary", "positions"))
    ours = summary["method"] == "metropolis"
    assert (summary["distance_rho"][ours] > 0.75).all()
    assert (summary["distance_rho"][~ours].abs() < 0.05).all()
    assert summary["average_precision"].notna().equals(ours)
    assert summary["found_d"].tolist() == summary["d"].tolist()
    points = points[points["method"] == "metropolis"]
    assert (points["true_position"] - points["found_position"]).abs().median() < 0.05
    drawn = {path.stem for path in results.glob("*.png")}
    assert drawn == {"positions", "distances", "precision", "gamma"}  # d was given


def test_positions_off_the_torus_are_refused(tmp_path):
    assert "run from 0 to 1" in run(tmp_path, '"mine.py:off_the_torus"', succeeds=False)
