"""The rule (3.5) applied to a cell's graphs, for the measures that score it."""

from collections.abc import Callable
from typing import NamedTuple

from geodetect.core.arrays import Floats, Mask
from geodetect.core.triangles import weighted_triangles
from geodetect.inference.calibration import PAPER_CONSTANT, calibrate_constant, tuning_weight
from geodetect.inference.paper import flag_vertices
from geodetect.models.sample import PlantedSample
from geodetect.studies.measures.planted_graphs import planted_model, planted_samples, planted_seed
from geodetect.studies.measures.replicate import Parameters


class Flagged(NamedTuple):
    sample: PlantedSample
    local: Floats
    mask: Mask
    constant: float
    untuned: bool  # calibration failed, so the constant is the paper's

    def columns(self) -> dict[str, float]:
        return {"edges": self.sample.graph.m, "C": self.constant, "C_untuned": int(self.untuned)}


def flagged_samples(parameters: Parameters, seed: int) -> Callable[[int], Flagged]:
    constant = parameters["constant"]
    if constant == "calibrated":
        model = planted_model(parameters)
        pilots = planted_seed(parameters, seed, "pilots")
        constant = calibrate_constant(
            model, tuning_weight(model, parameters.get("largest_m")), pilots
        )
    untuned, constant = constant is None, constant or PAPER_CONSTANT
    draw = planted_samples(parameters, seed)

    def flag(replicate: int) -> Flagged:
        sample = draw(replicate)
        local = weighted_triangles(sample.graph, sample.weights).local
        return Flagged(
            sample, local, flag_vertices(local, sample.weights, constant), constant, untuned
        )

    return flag
