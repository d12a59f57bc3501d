import itertools
import math

import numpy as np
import pytest

from geodetect.inference.monte_carlo import effect_sizes, monte_carlo_test


@pytest.mark.parametrize(("most", "level"), [(9, 0.3), (12, 0.25), (11, 0.5)])
@pytest.mark.parametrize("slim_chance", [0, 0.15])
def test_sequential_p_values_are_exact(most, level, slim_chance):
    """Over every course that exchangeable values can take, P(p <= x) = x at each p that occurs."""
    chances = {}
    for course in itertools.product((0.0, 2.0), repeat=most):
        p = monte_carlo_test(1.0, course, most=most, level=level, slim_chance=slim_chance).p_value
        larger = course.count(2.0)
        chances[p] = chances.get(p, 0) + 1 / ((most + 1) * math.comb(most, larger))
    values = sorted(chances)
    assert len(values) > 4
    assert np.cumsum([chances[p] for p in values]) == pytest.approx(values)


def test_sequential_test_stops_when_the_answer_is_clear():
    clear = monte_carlo_test(1.0, itertools.repeat(0.0), most=199, level=0.05)
    assert (clear.null_statistics.size, clear.p_value) == (99, 0.01)
    tied = monte_carlo_test(0.1 + 0.2, itertools.repeat(0.3), most=199, level=0.05)
    assert (tied.null_statistics.size, tied.p_value) == (10, 1)


def test_effect_sizes():
    found = effect_sizes(8.0, np.array([1.0, 2.0, 3.0]))
    assert (found["z"], found["ratio"]) == (6, 4)
    nothing = effect_sizes(1.0, np.zeros(2))
    assert (nothing["z"], nothing["ratio"]) == (None, None)


def test_without_a_level_the_p_value_is_the_rank_among_all_draws():
    for reaching in range(10):
        found = monte_carlo_test(reaching - 0.5, itertools.count(), most=9)
        assert found.null_statistics.tolist() == list(range(9))
        assert found.p_value == pytest.approx((10 - reaching) / 10)
