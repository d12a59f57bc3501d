import numpy as np
import pytest
from scipy import stats

from geodetect.studies.common import intervals
from geodetect.studies.common.axes import numeric_axes, varying
from geodetect.studies.common.intervals import critical_value


@pytest.mark.parametrize("successes", [0, 7, 40])
def test_a_proportion_has_wilsons_interval(successes):
    theirs = stats.binomtest(successes, 40).proportion_ci(method="wilson")
    assert intervals.proportion(np.arange(40) < successes)[1:] == pytest.approx(theirs, abs=1e-7)


def test_a_mean_has_students_interval():
    values = [1.0, 4.0, 2.0, 8.0]
    theirs = stats.ttest_1samp(values, 0).confidence_interval()
    assert intervals.mean([*values, np.nan])[1:] == pytest.approx(theirs, abs=1e-5)


def test_a_ratio_covers_when_vertices_of_one_graph_are_dependent():
    rng = np.random.default_rng(1)
    wholes = rng.poisson(100, (2000, 20))
    parts = rng.binomial(wholes, rng.beta(6, 6, wholes.shape))
    covered = [e.low < 0.5 < e.high for e in map(intervals.ratio, parts, wholes)]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.015)


def test_a_tied_k_is_no_axis_of_its_own():
    cells = [
        {"n": n, "k": round(n**power), "tau": 2.5, "k_rule": f"n^{power}"}
        for n in (1000, 10_000)
        for power in (0.5, 0.6)
    ]
    assert varying(cells) == ["n", "k_rule"]
    assert numeric_axes(cells) == ["n"]


def test_a_ratio_from_two_vertices_is_not_called_certain():
    assert intervals.ratio([0, 0, 0, 0], [1, 0, 1, 0]).high > 0.6


def test_parameters_that_change_together_are_both_shown():
    assert varying([{"k": 50, "d": 1}, {"k": 100, "d": 2}]) == ["k", "d"]


def test_at_one_n_a_tied_k_is_an_axis():
    cells = [{"n": 1000, "k": k, "k_rule": f"n/{1000 // k}"} for k in (10, 100)]
    assert numeric_axes(cells) == ["k"]


def test_the_interval_for_power_covers_the_error_of_the_threshold():
    rng, true_power = np.random.default_rng(1), stats.norm.sf(stats.norm.isf(0.05) - 1.5)
    covered = []
    for simulated, values in rng.normal([[0], [1.5]], size=(1500, 2, 500)):
        cut = critical_value(simulated, 0.05)
        error = intervals.error_of_cut(values, simulated, cut)
        power = intervals.total(intervals.proportion(values >= cut), error)
        covered.append(power.low <= true_power <= power.high)
    assert 0.93 < np.mean(covered) < 0.98


def test_equal_values_give_a_mean_no_interval():
    value, *bounds = intervals.mean(np.zeros(20)).within(0)
    assert value == 0
    assert np.isnan(bounds).all()


@pytest.mark.parametrize("chances", [(0.03, 0, 0.97), (0.2, 0.1, 0.7), (0.9, 0, 0.1)])
def test_a_paired_difference_covers_even_if_the_pairs_rarely_differ(chances):
    draws = np.random.default_rng(1).choice([1, -1, 0], (2000, 20), p=chances)
    found = [intervals.paired_difference(draw >= 0, draw <= 0) for draw in draws]
    assert np.mean([e.low <= chances[0] - chances[1] <= e.high for e in found]) > 0.93
    assert all(e.low <= e.value <= e.high < e.low + 0.9 for e in found)
