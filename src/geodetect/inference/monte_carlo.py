"""The Monte Carlo test, which can stop as soon as its answer is clear.

Given a level, of at most N null statistics it draws until either so many have reached the observed
one that it can no longer reject (Besag and Clifford's rule), or the first half have all stayed
below it. The p-value is the exact null probability of a course at least as extreme, so stopping
does not bias it. It needs only that the observed and the null statistics are exchangeable.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, TypeVar

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError, check_integer, check_real
from geodetect.core.threads import parallel_map, threads_for

MAX_DRAWS = 10**7
TIE = 1e-9  # sums of the same terms in another order must count as equal
_DRAW_COST = 20  # the work of one null statistic, in passes over the edges
_MOST_THREADS = 16  # each holds a graph of its own
Value = TypeVar("Value")


@dataclass(frozen=True, eq=False, repr=False)
class MonteCarloTest:
    """The outcome of a test. A large statistic is evidence against the null model."""

    statistic: float
    null_statistics: Floats
    p_value: float

    def summary(self) -> dict[str, Any]:
        """The p-value and the effect sizes, ready for JSON."""
        return {"p_value": self.p_value} | effect_sizes(self.statistic, self.null_statistics)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(statistic={self.statistic:.6g}, p_value={self.p_value:.4g}, "
            f"replicates={self.null_statistics.size})"
        )


def monte_carlo_test(
    observed: float,
    draws: Iterable[float],
    *,
    most: int,
    level: float | None = None,
    slim_chance: float = 0.0,
) -> MonteCarloTest:
    """Test whether `observed` is larger than `draws`. Without a level, `most` are all taken.

    With one, the test also gives up once its chance to reject is down to `slim_chance`.
    """
    bar = observed - TIE * abs(observed) if math.isfinite(observed) else observed
    null: list[float] = []

    def reaching() -> Iterator[bool]:
        for value in islice(draws, most):
            null.append(value)
            yield bool(value >= bar)

    if level is None:
        p_value = (1 + sum(reaching())) / (1 + most)
    else:
        p_value = _stop_early(reaching(), most, level, slim_chance)
    return MonteCarloTest(float(observed), np.array(null, np.float64), p_value)


def _stop_early(reaching: Iterator[bool], most: int, level: float, slim_chance: float) -> float:
    """Follow the test's course, and with it the null probability of every course that goes on."""
    clear_run, ranks = (most - 1) // 2, math.floor(round(level * (most + 1), 9))
    going = np.zeros(ranks + 1)  # by the number of draws that have reached the statistic
    going[0], cleared, reached, hopeless = 1.0, 0.0, 0, 1 if slim_chance else ranks
    for drawn, reaches in enumerate(reaching, 1):
        moving = going[:-1] * np.arange(1, ranks + 1) / (drawn + 1)
        going[:-1] -= moving
        going[1:] += moving
        reached += reaches
        while hopeless < ranks and _chance(hopeless, drawn, most, ranks) > slim_chance:
            hopeless += 1
        if drawn == clear_run:
            going[0], cleared = 0.0, 1 / (clear_run + 1)
        if reached == hopeless or (reached == 0 and cleared):
            break
        going[hopeless] = 0.0
    return round(cleared + math.fsum(going[: reached + 1]), 12)


def _chance(reached: int, drawn: int, most: int, ranks: int) -> float:
    """That the statistic ends among the largest `ranks`, given how many have reached it so far."""
    counts = range(reached + 1, min(ranks, drawn + 1) + 1)  # of those largest, among the seen
    ways = (math.comb(drawn + 1, i) * math.comb(most - drawn, ranks - i) for i in counts)
    return sum(ways) / math.comb(most + 1, ranks)


def side_by_side(draw: Callable[[int], Value], edges: int) -> Iterator[Value]:
    """draw(0), draw(1) and so on, on the threads that pay for graphs of so many edges."""
    threads = min(threads_for(_DRAW_COST * edges), _MOST_THREADS)
    for first in count(0, threads):
        yield from parallel_map(draw, range(first, first + threads), threads)


def effect_sizes(observed: float, null: Floats) -> dict[str, Any]:
    """How far a statistic is from its null values. A size without a denominator is None."""
    mean = math.fsum(null) / null.size
    sd = math.sqrt(math.fsum((null - mean) * (null - mean)) / max(null.size - 1, 1))
    return {
        "statistic": observed,
        "rewirings": null.size,
        "null_mean": mean,
        "null_sd": sd,
        "z": (observed - mean) / sd if sd > TIE * abs(mean) else None,
        "ratio": observed / mean if mean > 0 and null.min() >= 0 else None,
    }


def fewest_draws(level: float) -> int:
    """The least N at which a test that stops early can reject at half the level."""
    return 2 * math.ceil(round(2 / level, 9)) - 1


def check_test(level: float, rewirings: int | None) -> tuple[float, int | None]:
    """Check a level, and that so many rewirings can reach it."""
    level = check_real("level", level, 1e-5, 0.25, closed="both")
    if rewirings is None:
        return level, None
    rewirings = check_integer("rewirings", rewirings, 1, MAX_DRAWS)
    if rewirings < fewest_draws(level):
        raise InputError(
            f"rewirings must be at least {fewest_draws(level):,} for the level {level:g}, "
            f"not {rewirings}"
        )
    return level, rewirings
