"""The tail of the degree distribution.

The method is that of Clauset, Shalizi and Newman: a discrete power law by maximum likelihood, from
the smallest degree that minimises the Kolmogorov–Smirnov distance. Vuong's statistic compares it
with an exponential tail, and a bootstrap that repeats the whole fit gives the interval.
"""

from dataclasses import dataclass

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.jit import kernel
from geodetect.core.streams import derive_key, exponential, substream, uniform

FEWEST_IN_TAIL = 50
STEEPEST_HEAVY_TAIL = 4.0
_START_RATIO = 1.1  # between successive candidates for the smallest degree
_TAU_RANGE = (1.01, 30.0)
_RESAMPLES = 199
_DECIMALS = 6  # scipy's last bits can depend on the CPU


@dataclass(frozen=True)
class TailFit:
    """P(degree = k) ∝ k^-tau for k ≥ `min_degree`, which `vertices` reach."""

    tau: float
    interval: tuple[float, float]  # 95%
    min_degree: int
    vertices: int
    distance: float  # Kolmogorov–Smirnov
    versus_exponential: float  # in standard errors; positive if the power law fits better

    @property
    def heavy(self) -> bool:
        return self.tau < STEEPEST_HEAVY_TAIL and self.versus_exponential > 0

    def survival(self, degree: float, tau: float) -> float:
        """The share of the tail that has at least this degree, if its exponent is `tau`."""
        from scipy.special import zeta

        return float(zeta(tau, degree) / zeta(tau, self.min_degree))


def fit_tail(degrees: Integers) -> TailFit | None:
    """None if too few vertices have edges, or if they have fewer than three different degrees."""
    tallies = np.bincount(degrees[degrees > 0])
    values = np.flatnonzero(tallies)
    counts = tallies[values].astype(np.float64)
    if values.size < 3 or counts.sum() < FEWEST_IN_TAIL:
        return None
    # The resampling is part of the estimator's definition, so it takes no seed of the user's.
    resamples = [_resample(counts, derive_key(0, "tail"), turn) for turn in range(_RESAMPLES)]
    starts, taus, distances = _fit(values, np.array([counts, *resamples]))
    start, tau, outside = starts[0], float(taus[0]), (_RESAMPLES + 1) // 40 - 1
    low, high = np.sort(taus[1:])[[outside, -1 - outside]].tolist()
    return TailFit(
        tau,
        (min(low, tau), max(high, tau)),
        int(values[start]),
        int(counts[start:].sum()),
        round(float(distances[0]), _DECIMALS),
        round(_vuong(values[start:], counts[start:], tau), _DECIMALS),
    )


def _fit(values: Integers, counts: Floats) -> tuple[Integers, Floats, Floats]:
    """For each row of counts: the place where the tail starts, its exponent and its distance."""
    from scipy.special import zeta

    reaching, logs = (np.cumsum(x[:, ::-1], 1)[:, ::-1] for x in (counts, counts * np.log(values)))
    starts = [0]
    for place in np.flatnonzero(reaching[:, :-2].max(axis=0) >= FEWEST_IN_TAIL):
        if values[place] >= _START_RATIO * values[starts[-1]]:
            starts.append(int(place))
    taus = _likeliest_tau(values[starts], logs[:, starts] / reaching[:, starts])
    distances = np.empty_like(taus)
    for column, start in enumerate(starts):
        tau, tail = taus[:, [column]], values[start:]
        fitted, size = zeta(tau, tail), reaching[:, [start]]
        before = reaching[:, start:] / size - fitted / fitted[:, :1]
        after = before - counts[:, start:] / size + tail**-tau / fitted[:, :1]
        distance = np.maximum(abs(before), abs(after)).max(axis=1)
        distances[:, column] = np.where(size[:, 0] >= FEWEST_IN_TAIL, distance, np.inf)
    best = np.arange(len(counts)), distances.argmin(axis=1)
    return np.array(starts)[best[1]], taus[best].round(_DECIMALS), distances[best]


def _likeliest_tau(starts: Integers, mean_logs: Floats) -> Floats:
    """Where the slope of the log likelihood, which is concave, is zero."""
    from scipy.optimize.elementwise import find_root
    from scipy.special import zeta

    def slope(tau: Floats, start: Integers, mean_log: Floats) -> Floats:
        return np.log(zeta(tau - 1e-5, start) / zeta(tau + 1e-5, start)) / 2e-5 - mean_log

    found = find_root(slope, _TAU_RANGE, args=(starts, mean_logs), tolerances={"xatol": 1e-8})
    return np.where(found.success, found.x, _TAU_RANGE[1])


@kernel
def _resample(counts: Floats, key: int, turn: int) -> Floats:
    """The Bayesian bootstrap: each vertex counts as an exponential draw, summed by degree."""
    resampled = np.zeros(counts.size)
    for i in range(counts.size):
        stream = substream(key, turn * counts.size + i)
        if counts[i] < 100:
            for draw in range(int(counts[i])):
                resampled[i] += exponential(stream, draw)
        else:  # the sum is as good as normal, and so is that of twelve uniforms
            for draw in range(12):
                resampled[i] += uniform(stream, draw) - 0.5
            resampled[i] = counts[i] + np.sqrt(counts[i]) * resampled[i]
    return resampled


def _vuong(values: Integers, counts: Floats, tau: float) -> float:
    """The log likelihood ratio of the power law to a geometric law, over its standard error."""
    from scipy.special import zeta

    steps = values - values[0]
    stops = 1 / (1 + np.average(steps, weights=counts))
    geometric = np.log(stops) + steps * np.log1p(-stops)
    ratios = -tau * np.log(values) - np.log(zeta(tau, values[0])) - geometric
    mean = np.average(ratios, weights=counts)
    variance = np.average((ratios - mean) ** 2, weights=counts)
    return float(mean * np.sqrt(counts.sum() / max(variance, 1e-300)))
