"""The parts of a model, and a user's statistic, on one thread.

A sampler's time per edge is compared with that of the paper's model at the same n, k and mean
degree. The user's statistic is the shipped example, and its time in the workflow is the median in
timings.csv, which leaves out the start of the jobs.
"""

import runpy
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

import geodetect as gd
from benchmarks.measure import ROOT, Comparison, seconds, workflow

_OWN = """
experiments:
  own: {study: detection, method: "methods/cycles.py:weighted_four_cycles", n: %d, k: 0,
        threshold: 1, replicates: 200}
"""


def run() -> Iterator[Comparison]:
    for n in (10**4, 10**6):
        usual: dict[str, Any] = {"n": n, "k": n // 50, "mean_degree": 6}
        drawn = gd.PlantedModel(**usual).sample(1)
        for case, change in {
            "log-normal weights": {"weights": "lognormal"},
            "constant weights": {"weights": "constant"},
            "an array of weights": {"weights": drawn.weights[::-1]},
            "four communities": {"k": n // 200, "communities": 4},
            "a host": {"host": gd.Graph.from_edges(drawn.graph.edges(), n), "mean_degree": None},
            "Euclidean norm": {"norm": "euclidean"},
        }.items():
            yield _per_edge(f"{case}, n = {n:,}", gd.PlantedModel, usual, change)
    for d in (2, 3, 5):
        usual = {"n": 10**5, "k": 10**5, "d": d, "mean_degree": 10, "correction": "none"}
        for kind in (gd.PlantedModel, gd.ControlModel)[: 1 + (d == 2)]:
            case = f"{kind.__name__}, Euclidean norm, k = n, d = {d}"
            yield _per_edge(case, kind, usual, {"norm": "euclidean"})
    yield from map(_own_statistic, (1000, 10**4))


def _per_edge(case: str, kind: Any, usual: dict[str, Any], change: dict[str, Any]) -> Comparison:
    models = kind(**usual | change), kind(**usual)
    times = seconds(*(model.sample for model in models), budget=0.6)
    edges = (statistics.mean(model.sample(seed).graph.m for seed in (1, 2, 3)) for model in models)
    ours, reference = (each / count for each, count in zip(times, edges, strict=True))
    return Comparison(case, ours, "the paper's model", reference, at_most=1.5, unit="s an edge")


def _own_statistic(n: int) -> Comparison:
    with tempfile.TemporaryDirectory() as name:
        shutil.copytree(ROOT / "methods", Path(name, "methods"))
        Path(name, "own.yaml").write_text(_OWN % n)
        workflow(name, "--configfile", Path(name, "own.yaml"), "--until", "tables")
        ours = pd.read_csv(Path(name, "results/own/timings.csv"))["cpu_seconds"].item()
    statistic = runpy.run_path(str(ROOT / "methods" / "cycles.py"))["weighted_four_cycles"]
    model, times = gd.PlantedModel(n=n), []
    for seed in range(200):
        began, sample = time.process_time(), model.sample(seed)
        statistic(sample.graph, sample.weights)
        times.append(time.process_time() - began)
    case = f"a user's statistic, n = {n:,}"
    return Comparison(case, ours, "a bare loop", statistics.median(times), at_most=1.1)
