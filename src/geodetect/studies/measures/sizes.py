"""One method's estimate of the size. Scores give it through (3.11), for each rank m."""

from functools import cache
from typing import Any

import numpy as np

from geodetect.inference.calibration import (
    PAPER_CONSTANT,
    best_cuts,
    best_size_rule,
    weight_of_rank,
)
from geodetect.methods.common.calls import Scores
from geodetect.methods.common.order_statistics import (
    falling,
    pareto_law,
    size_by_rank,
    size_estimates,
)
from geodetect.studies.measures.methods import Estimator
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows

_BLANK = dict.fromkeys(("C", "C_untuned", "m", "k_hat", "k_hat_unbiased", "k_hat_true_members"))


def prepare(parameters: Parameters, seed: int) -> Replicate:
    estimator, largest_m = Estimator(parameters, seed), parameters["largest_m"]
    # Only Pareto weights of ours have a known τ and w0. For all others they are fitted.
    pareto = parameters["weights"] in ("iid", "quantile") and not parameters["host"]
    known: Any = (parameters["tau"], parameters["w0"]) if pareto else (None, None)

    @cache
    def tuned() -> tuple[float | None, int]:
        """The cut, and the rank that gives the method's size."""
        if not isinstance(estimator.constant, str):
            return estimator.constant, largest_m
        pilots = estimator.pilots
        if estimator.function.trait("TUNED_FOR_SIZE"):
            return best_size_rule(
                pilots, pareto_law(estimator(0)[1], *known) if not pareto else known
            )
        goal = "risk" if estimator.constant == "least_risk" else "f1"
        return best_cuts(pilots, [weight_of_rank(pilots, largest_m)], goal)[0], largest_m

    def measure(replicate: int) -> Rows:
        sample, weights, answer = estimator(replicate)
        row: dict[str, Any] = {"edges": sample.graph.m, **_BLANK, "C_untuned": 0}
        if isinstance(answer, Scores):
            (cut, m), law, converged = tuned(), pareto_law(weights, *known), True
            row |= {"C": PAPER_CONSTANT if cut is None else cut, "C_untuned": int(cut is None)}
            flagged = falling(weights[answer.values > row["C"]])
            row["m"] = np.arange(1, largest_m + 1)
            row["k_hat"], row["k_hat_unbiased"] = size_estimates(flagged, *law, largest_m)
            # No estimator: it shows how much of the error is not that of the rule.
            members = falling(weights[sample.community])
            row["k_hat_true_members"] = size_estimates(members, *law, largest_m)[0]
            size, low, high = size_by_rank(flagged, m, law, sample.graph.n)
        else:
            size, (low, high), converged = answer.size, answer.size_interval, answer.converged
        row |= {"members": np.count_nonzero(sample.labels) or None, "size": size}
        return {
            "replicates": row | {"size_low": low, "size_high": high, "converged": int(converged)}
        }

    return measure
