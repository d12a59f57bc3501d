"""From the parameters of a table's row to a planted model and its graphs."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from geodetect.models.planted import PlantedModel
from geodetect.models.sample import PlantedSample
from geodetect.studies.measures.replicate import Parameters, cell_seed, replicate_seed

_MODEL_KEYS = [field.name for field in fields(PlantedModel)][:9]


def planted_model(parameters: Parameters) -> PlantedModel:
    return PlantedModel(**_model_values(parameters))


def planted_seed(parameters: Parameters, seed: int, purpose: str) -> int:
    return cell_seed(seed, _model_values(parameters), purpose)


def planted_samples(
    parameters: Parameters, seed: int, purpose: str = "replicates"
) -> Callable[[int], PlantedSample]:
    """From a replicate's number to its graph. Each purpose has graphs of its own."""
    model, seed_of_cell = planted_model(parameters), planted_seed(parameters, seed, purpose)
    return lambda replicate: model.sample(replicate_seed(seed_of_cell, replicate))


def _model_values(parameters: Parameters) -> dict[str, Any]:
    return {key: parameters[key] for key in _MODEL_KEYS if parameters[key] is not None}
