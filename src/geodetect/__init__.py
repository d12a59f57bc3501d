"""Detect, identify and size a geometric community in a scale-free network."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that importing the package does not import numba or pandas.
_NAMES_BY_MODULE = {
    "core.checks": "InputError",
    "core.graph": "Graph",
    "core.threads": "get_threads set_threads",
    "core.triangles": "TriangleStatistics",
    "models.control": "ControlModel",
    "models.planted": "PlantedModel",
    "models.sample": "Sample PlantedSample",
    "methods.common.calls": "Scores",
    "methods.common.estimate": "Community Estimate",
    "inference.detection": "detect Detection",
    "inference.inputs": "rewire weighted_triangles",
    "inference.geometry": "detect_geometry GeometryTest",
    "inference.identification": "identify ConvergenceWarning",
    "methods.embedding.embed": "embed",
    "methods.embedding.result": "Embedding",
    "inference.comparison": "compare_models ModelComparison",
    "block_model.kernels": "StepKernel TriangularKernel ExponentialKernel TabulatedKernel "
    "ProfileKernel CustomKernel WeightedKernel",
    "block_model.model": "KernelBlockModel BlockSample count_errors",
    "models.weight_laws": "ParetoWeights LogNormalWeights ConstantWeights UniformWeights "
    "DiscreteWeights ContinuousWeights",
    "files.read": "read_network",
    "files.weights": "read_weights",
    "network.analysis": "analyze",
    "network.result": "Analysis",
    "plots.loading": "load_results LoadedResults",
    "plots.report": "save_analysis",
    "sweep.redraw": "redraw",
}
_EXPORTS = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}
__all__ = sorted(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'geodetect' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"geodetect.{_EXPORTS[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
