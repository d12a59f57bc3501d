"""The p-value of a whole test on one graph, just as a user would get it."""

import warnings
from collections.abc import Callable
from dataclasses import asdict

from geodetect.core.streams import derive_key
from geodetect.inference.detection import detect
from geodetect.inference.geometry import detect_geometry
from geodetect.inference.identification import ConvergenceWarning, identify
from geodetect.models.control import ControlModel
from geodetect.models.sample import PlantedSample
from geodetect.studies.measures.planted_graphs import planted_model, planted_seed
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows, replicate_seed
from geodetect.studies.measures.shuffling import shuffled

_RESCALING = 37.0


def samples(parameters: Parameters, seed: int) -> Callable[[int], PlantedSample]:
    """A control graph shares all but the community's own edges with the planted one."""
    model, seed_of_cell = planted_model(parameters), planted_seed(parameters, seed, "replicates")
    if parameters["model"] == "control":
        model = ControlModel(**asdict(model))
    return lambda replicate: model.sample(replicate_seed(seed_of_cell, replicate))


def prepare(parameters: Parameters, seed: int) -> Replicate:
    draw, given, test = samples(parameters, seed), parameters["given"], parameters["test"]
    mu = planted_model(parameters).mu if given == "weights" else None

    def measure(replicate: int) -> Rows:
        sample = draw(replicate)
        graph, true_weights, _ = shuffled(sample)
        weights = {"weights": true_weights, "rescaled": _RESCALING * true_weights}.get(given)
        nulls = {"replicates": parameters["null_graphs"], "seed": derive_key(sample.seed, "test")}
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            found = identify(graph, weights)
        if test == "geometry":
            result = detect_geometry(graph, members=found.members, **nulls)
        else:
            result = detect(graph, weights, method=test, mu=mu, **nulls)
        row = {"edges": graph.m, "statistic": result.statistic, "p_value": result.p_value}
        return {"replicates": row | {"found": int(found.found)}}

    return measure
