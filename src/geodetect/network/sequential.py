"""A Monte Carlo test that stops as soon as its answer is clear.

Of at most N null statistics, it draws until either so many have reached the observed one that it
can no longer reject (Besag and Clifford's rule), or the first half have all stayed below it. The
p-value is the exact null probability of a course at least as extreme, so stopping does not bias it.
It needs only that the observed and the null statistics are exchangeable.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from geodetect.core.checks import InputError, check_integer, check_real
from geodetect.inference.detection import TIE, tie_bar

MAX_REWIRINGS = 10**6


@dataclass(frozen=True)
class MonteCarloTest:
    observed: float
    null: tuple[float, ...]
    p_value: float

    def summary(self) -> dict[str, Any]:
        return {"p_value": self.p_value} | effect_sizes(self.observed, self.null)


def effect_sizes(observed: float, null: tuple[float, ...]) -> dict[str, Any]:
    """How far a statistic is from its null values. A size without a denominator is None."""
    mean = math.fsum(null) / len(null)
    squares = math.fsum((value - mean) * (value - mean) for value in null)
    sd = math.sqrt(squares / max(len(null) - 1, 1))
    return {
        "statistic": observed,
        "rewirings": len(null),
        "null_mean": mean,
        "null_sd": sd,
        "z": (observed - mean) / sd if sd > TIE * abs(mean) else None,
        "ratio": observed / mean if mean > 0 and min(null) >= 0 else None,
    }


def fewest_draws(level: float) -> int:
    """The least N at which a test can reject at half the level, as that of the remainder must."""
    return 2 * math.ceil(round(2 / level, 9)) - 1


def check_test(level: float, rewirings: int | None) -> tuple[float, int | None]:
    """Check a level, and that so many rewirings can reach it."""
    level = check_real("level", level, 1e-5, 0.25, closed="both")
    if rewirings is None:
        return level, None
    rewirings = check_integer("rewirings", rewirings, 1, MAX_REWIRINGS)
    if rewirings < fewest_draws(level):
        raise InputError(
            f"rewirings must be at least {fewest_draws(level):,} for the level {level:g}, "
            f"not {rewirings}"
        )
    return level, rewirings


def sequential_test(
    observed: float, draws: Iterable[float], *, most: int, level: float, allowance: float = 1.0
) -> MonteCarloTest:
    """Test whether `observed` is larger than `draws`, of which at most `most` are taken.

    The draws are multiplied by `allowance` for the p-value alone.
    """
    clear_run, hopeless = (most - 1) // 2, math.floor(round(level * (most + 1), 9))
    reached, null, bar = 0, [], tie_bar(observed)
    for value in islice(draws, most):
        null.append(float(value))
        reached += allowance * value >= bar
        if reached == 0 and len(null) == clear_run:
            return MonteCarloTest(observed, tuple(null), 1 / (clear_run + 1))
        if reached == hopeless:
            return MonteCarloTest(observed, tuple(null), _tail(reached, len(null) - 1, clear_run))
    return MonteCarloTest(observed, tuple(null), _tail(reached + 1, most, clear_run))


def _tail(count: int, draws: int, clear_run: int) -> float:
    """P(fewer than `count` of `draws` reach the statistic, or none of the first `clear_run`)."""
    later = draws - clear_run
    # After a clear run, `count` reach it just if the largest `count` values all come later.
    overtaken = math.prod(max(later - i, 0) / (draws + 1 - i) for i in range(count))
    return min(count / (draws + 1) + overtaken / (clear_run + 1), 1.0)
