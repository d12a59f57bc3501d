import math

import numpy as np
import pandas as pd
import pytest

from geodetect.studies.claims.evidence import Point, agreement, growth, jackknife
from workflows import snakemake

CONFIG = """
experiments:
  null: {study: theory, claim: null_moments, n: [100, 1000], k: 0, replicates: 2000}
  planted: {study: theory, claim: planted_moments, n: 2000, k: [100, 600], replicates: 2000}
  local: {study: theory, claim: local_moments, n: 1e4, k: 3000, replicates: 200}
  window: {study: theory, claim: recovery_window, n: [3e3, 1e4], k: n^0.8, replicates: 20}
  size: {study: theory, claim: size_consistency, n: [1e3, 1e4], k: n/5, replicates: 300}
  degrees: {study: theory, claim: degrees, n: 1e4, k: 500, correction: as_printed}
  sparse: {study: theory, claim: sparse_excess, n: [500, 5000], k: n^0.6, scaling: sparse}
"""


def test_the_theory_study_ends_in_verdicts(tmp_path):
    assert "Lemma A.2" in snakemake(tmp_path, CONFIG)
    claims = pd.read_csv(tmp_path / "results" / "claims.csv", keep_default_na=False)

    def verdicts(words):
        return set(claims["verdict"][claims["claim"].str.contains(words, regex=False)])

    assert claims["experiment"].nunique() == 7
    assert verdicts("finite-n") - {"inconclusive"} == {"holds"}
    assert verdicts("mean grows linearly") == {"holds"}
    assert verdicts("(5.5)") == verdicts("type A, degree over weight") == {"fails"}
    assert verdicts("Theorem 3.3") == verdicts("Section 4") == {"fails"}


@pytest.mark.parametrize(
    ("measured", "error", "verdict"),
    [
        (1.02, 0.01, "holds"),
        (1.05, 0.01, "fails"),
        (1.05, 0.5, "inconclusive"),
        (math.nan,) * 2 + ("inconclusive",),
    ],
)
def test_agreement(measured, error, verdict):
    points = [Point("q", {"n": 1}, 1, error, 1), Point("q", {"n": 2}, measured, error, 1)]
    assert [row["verdict"] for row in agreement("", points, "q", "n")] == [verdict]


@pytest.mark.parametrize(
    ("exponent", "noise", "verdict"),
    [(1, 0.01, "holds"), (0.5, 0.01, "fails"), (1, 0.5, "inconclusive")],
)
def test_growth(exponent, noise, verdict):
    points = [Point("q", {"n": n}, n**exponent, noise * n**exponent) for n in (10, 100, 1000)]
    (row,) = growth("", points, "q", "n", (0.9, 1.1))
    assert (row["measured"], row["verdict"]) == (exponent, verdict)


def test_the_jackknife_error_of_a_mean_is_the_usual_one():
    values = np.random.default_rng(1).random(150)
    assert jackknife(float, values) == pytest.approx((values.mean(), values.std(ddof=1) / 150**0.5))


@pytest.mark.parametrize("unclear", [(math.nan, math.nan), (0, 0)])
def test_an_unclear_point_does_not_hide_a_failure(unclear):
    points = [Point("q", {"n": 1}, *unclear, 1), Point("q", {"n": 2}, 1.1, 0.01, 1)]
    (row,) = agreement("", points, "q", "n")
    assert (row["verdict"], row["measured"]) == ("fails", 1.1)


def test_no_graphs_give_no_measurement():
    assert np.isnan(jackknife(float, [])).all()
