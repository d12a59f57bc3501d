import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import geodetect as gd
from geodetect.inference.calibration import Pilot, best_cut, best_cuts
from geodetect.inference.scoring import as_columns, confusion, risks
from geodetect.methods import paper
from geodetect.methods.common.order_statistics import size_estimates
from geodetect.models.weights import iid_weights, quantile_weights
from geodetect.studies.common.intervals import critical_value


def test_the_critical_value_keeps_the_level_for_few_graphs_and_with_ties():
    draws = np.random.default_rng(1).random((20_000, 40))
    rejected = [row[0] >= critical_value(row[1:], 0.05) for row in draws]
    assert np.mean(rejected) == pytest.approx(0.05, abs=0.005)
    assert critical_value(np.zeros(99), 0.05) > 0
    assert critical_value(np.ones(18), 0.05) == math.inf


def test_the_rule_is_equation_3_5():
    sample = gd.PlantedModel(n=1000, k=300).sample(seed=1)
    line = 0.02 * 1000 / (sample.weights * math.sqrt(math.log(1000)))
    above = gd.weighted_triangles(sample.graph, sample.weights).local > line
    assert 10 < above.sum() < 500
    assert ((paper.scores(sample.graph, sample.weights).values > 0.02) == above).all()


def test_the_printed_size_estimate_is_exact_for_quantile_weights():
    weights, community = quantile_weights(1000, 3, 1, gd.ParetoWeights(tau=2.5), 4.0)
    printed, unbiased = size_estimates(weights[community > 0], 2.5, 4.0, 4)
    np.testing.assert_allclose(printed, [3, 3, 3, np.nan])
    np.testing.assert_allclose(unbiased, [np.nan, 1.5, 2, np.nan])


def test_only_the_unbiased_size_estimate_is_right_on_average_for_iid_weights():
    law = gd.ParetoWeights(tau=2.5)
    draws = [size_estimates(iid_weights(200, law, 2.0, s), 2.5, 2.0, 10) for s in range(9999)]
    printed, unbiased = np.mean(draws, axis=0)[:, -1] / 200
    assert printed == pytest.approx(10 / 9, abs=0.015)
    assert unbiased == pytest.approx(1, abs=0.015)


@given(st.lists(st.tuples(st.integers(1, 9), st.booleans()), min_size=1))
def test_no_cut_is_better_than_the_best_cut(vertices):
    scores, members = map(np.array, zip(*vertices, strict=True))
    assume(members.any())
    errors = [((scores > cut) != members).sum() for cut in (best_cut(scores, members), *range(10))]
    assert errors[0] == min(errors)


def test_the_calibrated_constant_beats_far_ones_on_a_new_graph():
    model = gd.PlantedModel(n=200_000, k=5000)
    sample, *pilots = map(model.sample, range(6))
    lowest, scores = 12, lambda each: paper.scores(each.graph, each.weights).values
    pilots = [Pilot.of(scores(each), each.weights, each.community) for each in pilots]
    (constant,), heavy = best_cuts(pilots, [lowest], "risk"), sample.weights >= lowest
    flags = (scores(sample) > constant * factor for factor in (0.1, 1, 10))
    low, tuned, high = risks(
        as_columns([confusion(f[heavy], sample.community[heavy]) for f in flags])
    )
    assert tuned < 0.8 * min(low, high)


def test_scores_of_a_known_estimate():
    scores = confusion(np.array([1, 1, 0, 0, 0], bool), np.array([1, 0, 1, 1, 1], bool))
    assert scores == (4, 2, 1)
    assert risks(as_columns([scores, scores._replace(members=0, correct=0)])).tolist() == [0.5]
