"""From the parameters of a table's row to a model, its graphs, and what a method sees of them."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from geodetect.core.checks import InputError
from geodetect.models.control import ControlModel
from geodetect.models.parts import PARETO_KINDS, as_graph, as_law
from geodetect.models.planted import PlantedModel
from geodetect.models.sample import Sample
from geodetect.studies.measures.laws import law_from_text, split_call
from geodetect.studies.measures.own_model import find_model, own_sample, shuffled
from geodetect.studies.measures.replicate import Parameters, cell_seed, replicate_seed

MODELS = {"planted": PlantedModel, "control": ControlModel}
MODEL_KEYS = (
    *("n", "k", "tau", "d", "gamma", "w0", "weights", "correction", "scaling"),
    *("communities", "norm", "host"),
)
# At these values a key stays out of the seed, so that adding a key changes no earlier graph.
_UNSAID = {"communities": 1, "norm": "sup"}


def planted_model(parameters: Parameters, **more: Any) -> PlantedModel:
    values = _model_values(parameters)
    if "weights" in values:
        values["weights"] = _weights(values["weights"])
    if "host" in values:
        values["host"] = _read("host", values["host"])
    return MODELS.get(parameters.get("model") or "", PlantedModel)(**values, **more)


def input_files(parameters: Parameters) -> list[str]:
    """The files that a model is made from."""
    kind, path = split_call(parameters.get("weights") or "")
    return list(filter(None, [parameters.get("host"), path if kind in ("file", "degrees") else ""]))


def _model_values(parameters: Parameters) -> dict[str, Any]:
    values = ((key, parameters.get(key)) for key in MODEL_KEYS)
    return {key: value for key, value in values if value not in (None, _UNSAID.get(key))}


def _weights(text: str) -> Any:
    kind, path = split_call(text)
    if kind in ("file", "degrees"):
        return _read(kind, path)
    return text if text in PARETO_KINDS else law_from_text(text)


def _read(kind: str, path: str) -> Any:
    """A file is read once, until it changes."""
    return _read_version(kind, Path(path).resolve(), Path(path).stat().st_mtime_ns)


@lru_cache(16)
def _read_version(kind: str, path: Path, edited: int) -> Any:
    if kind == "host":
        return as_graph(path)
    return as_law(path if kind == "file" else as_graph(path))


class Graphs:
    """A cell's graphs. Each purpose has its own, and every method gets the same."""

    def __init__(self, parameters: Parameters, seed: int, purpose: str = "replicates") -> None:
        own = find_model(parameters.get("model"))
        self._parameters, self._own = parameters, own and own.with_values(parameters)
        # A control graph has the planted one's seed, and so shares all but the communities' edges.
        self._seed = cell_seed(seed, _model_values(parameters), purpose)

    @cached_property
    def model(self) -> Any:
        """The PlantedModel, or None if the graphs are those of a user's sampler."""
        return None if self._own else planted_model(self._parameters)

    @cached_property
    def offered(self) -> PlantedModel | None:
        """What a function that takes `model` gets."""
        return (
            planted_model(self._parameters) if not self._own or self._own.takes("model") else None
        )

    def __call__(self, replicate: int) -> Sample:
        seed = replicate_seed(self._seed, replicate)
        if self._own:
            return own_sample(self._own, self.offered, seed, self._checked)
        return self.model.sample(seed)

    def _checked(self, sample: Sample) -> Sample:
        if sample.labels.min(initial=0) < 0 or (sample.labels.any() and not self._parameters["k"]):
            raise InputError("labels must be 0 outside and positive inside, and all 0 if k = 0")
        return sample

    def shown(self, replicate: int, *, shuffle: bool = False) -> tuple[Sample, np.ndarray]:
        """A sample as a method may see it, and the weights that the method gets.

        Our models number the vertices by what a method is told anyway, and a user's is always
        shuffled. A host's own degrees would give away whose degrees have changed.
        """
        sample = self(replicate)
        if shuffle and not self._own:
            sample = shuffled(sample)
        hosted = self._parameters.get("host")
        return sample, sample.graph.degrees().astype(np.float64) if hosted else sample.weights
