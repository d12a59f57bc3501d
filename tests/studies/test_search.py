"""The adaptive search, on responses whose crossing is known."""

import math

import numpy as np
import pytest
from scipy import stats

from geodetect.studies.common.crossing import Level, fit_crossing
from geodetect.studies.common.search import search


def coins(curve):
    return lambda rng, k, count: ((rng.random(count) < curve(k)).astype(int), np.ones(count, int))


def recall(rng, k, count):
    """Little noise, a plateau at 0.8, and vertices that depend on each other."""
    chances = 0.8 * k / (k + 300) * rng.uniform(0.97, 1.03, count)
    return rng.binomial(k, chances), np.full(count, k)


CASES = {
    "a shifted normal": (coins(lambda k: stats.norm.cdf(k / 100 - 1.645)), 0.5, 164.5),
    "high power": (coins(lambda k: stats.norm.cdf(k / 100 - 1.645)), 0.9, 292.7),
    "a slow rise": (coins(lambda k: 1 - math.exp(-k / 30)), 0.5, 30 * math.log(2)),
    "a sharp rise": (coins(lambda k: math.exp(-math.exp(-(k - 2000) / 100))), 0.5, 2036.7),
    "few possible values": (coins(lambda k: stats.norm.cdf(k / 2 - 3)), 0.5, 6),
    "a rise and a fall": (coins(lambda k: 0.95 / (1 + (40 / k) ** 4) * (k < 200)), 0.5, 41.07),
    "a ratio": (recall, 0.6, 900),
}


def run(draw, target, seed, bounds=(2, 10**5), half_width=0.1, most=10_000):
    rng, seen = np.random.default_rng(seed), {}
    steps = search(bounds, target, half_width, most, lambda k: int(k + 0.5))
    try:
        counts = next(steps)
        while True:
            for k, count in counts.items():
                old = seen.get(k, np.empty((2, 0), int))
                seen[k] = np.c_[old, np.array(draw(rng, k, count - old.shape[1]))]
            counts = steps.send([seen])
    except StopIteration as stop:
        return stop.value, sum(counts.values())


@pytest.mark.parametrize("case", CASES)
def test_the_interval_covers_the_known_crossing(case):
    draw, target, truth = CASES[case]
    found = [run(draw, target, seed)[0] for seed in range(1000, 1200)]
    assert np.mean([low <= truth <= high for (_, low, high), _ in found]) >= 0.9
    assert all(precise and high / low < 1.22 for (_, low, high), precise in found)


def test_the_search_needs_under_a_quarter_of_the_graphs_of_a_grid():
    """The grid is fitted in the window that suits it best, which is chosen with the truth."""
    (draw, target, truth), rng = CASES["a shifted normal"], np.random.default_rng(1)
    runs = [run(draw, target, seed) for seed in range(2000, 2200)]
    error = np.sqrt(np.mean([math.log(found.estimate.value / truth) ** 2 for found, _ in runs]))
    grid = np.geomspace(2, 10**5, 40).round()
    each, errors = math.ceil(4 * np.mean([graphs for _, graphs in runs]) / grid.size), []
    for window in (0.5, 0.8, 1.2, 2):
        near = grid[np.abs(np.log(grid / truth)) < window]
        fits = (
            fit_crossing([Level(math.log(k), *draw(rng, k, each)) for k in near], target)
            for _ in range(200)
        )
        errors.append(np.sqrt(np.mean([(fit.x - math.log(truth)) ** 2 for fit in fits])))
    assert error < min(errors)


def test_a_crossing_outside_the_range_is_reported_as_a_bound():
    for chance, bounds in ((0.1, (10**5, math.inf)), (0.9, (0, 2))):
        ((value, *interval), _), graphs = run(coins(lambda k, p=chance: p), 0.5, 1)
        assert math.isnan(value)
        assert (tuple(interval), graphs < 350) == (bounds, True)


def test_a_search_that_runs_out_of_graphs_says_so_and_stays_honest():
    draw, target, truth = CASES["a shifted normal"]
    runs = [run(draw, target, seed, most=60) for seed in range(200)]
    assert all(graphs <= 60 and not found.precise for found, graphs in runs)
    assert np.mean([low <= truth <= high for ((_, low, high), _), _ in runs]) >= 0.9
