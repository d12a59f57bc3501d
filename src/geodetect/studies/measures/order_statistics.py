"""The size estimates (3.11), from the heaviest vertices that the rule (3.5) flags."""

import numpy as np

from geodetect.inference.paper import size_estimates
from geodetect.studies.measures.flagging import flagged_samples
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows


def prepare(parameters: Parameters, seed: int) -> Replicate:
    flag, largest_m = flagged_samples(parameters, seed), parameters["largest_m"]
    law = (parameters["tau"], parameters["w0"], largest_m)

    def measure(replicate: int) -> Rows:
        flagged = flag(replicate)
        sample, mask = flagged.sample, flagged.mask
        printed, unbiased = size_estimates(sample.weights[mask], *law)
        row = {
            **flagged.columns(),
            "m": np.arange(1, largest_m + 1),
            "k_hat": printed,
            "k_hat_unbiased": unbiased,
            # No estimator: it shows how much of the error is not that of the rule.
            "k_hat_true_members": size_estimates(sample.weights[sample.community], *law)[0],
        }
        return {"replicates": row}

    return measure
