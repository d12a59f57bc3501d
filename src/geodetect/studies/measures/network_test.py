"""The p-value of one method's statistic on one file."""

from geodetect.core.streams import derive_key
from geodetect.inference.detection import detect
from geodetect.studies.measures.methods import find_statistic
from geodetect.studies.measures.network import load_with_weights
from geodetect.studies.measures.own_model import seed_globally
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows


def prepare(parameters: Parameters, seed: int) -> Replicate:
    function = find_statistic(parameters["method"]).with_values(parameters)

    def measure(replicate: int) -> Rows:
        (network, weights), key = load_with_weights(parameters), derive_key(seed, "method")
        seed_globally(function, key)
        test = detect(
            network.graph, weights, method=function, replicates=parameters["nulls"], seed=key
        )
        nulls = {"null_model": test.null_model, "null_mean": test.null_statistics.mean()}
        return {"tests": {"statistic": test.statistic, "p_value": test.p_value} | nulls}

    return measure
