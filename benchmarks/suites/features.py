"""Communities, embedding, fitted kernels and adaptive studies, at a size and at ten times that.

Measured as in the suite `growth`, through Python, the command line and the workflow. The models are
ones on which no method was tuned.
"""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import GEODETECT, ROOT, Comparison, usage, workflow
from benchmarks.suites.growth import both_sizes, compare

_SEVERAL = "s = gd.PlantedModel(n=n, k=n // 70, communities=2, tau=2.7, mean_degree=6).sample(1)"
_GEOMETRIC = "s = gd.PlantedModel(n=n, k=n, tau=2.8, mean_degree=8, correction='none').sample(1)"
_BLOCKS = "s = gd.KernelBlockModel(intensity=2, n=n, kernel=gd.StepKernel(p=0.7, q=0.2)).sample(1)"
# The name, the usual n, what is prepared, and what is timed.
_IN_PYTHON = (
    (
        "planting in a host",
        10**5,
        f"{_SEVERAL}; m = gd.PlantedModel(k=n // 90, host=s.graph)",
        "m.sample(1)",
    ),
    ("`identify`, two communities", 3 * 10**4, _SEVERAL, "gd.identify(s.graph, s.weights)"),
    ("its interval", 10**4, _SEVERAL, "gd.identify(s.graph, s.weights).size_interval"),
    ("`embed`", 1500, _GEOMETRIC, "gd.embed(s.graph, d=2, seed=1)"),
    ("`compare_models`", 700, _GEOMETRIC, "gd.compare_models(s.graph, seed=1)"),
    ("`recover`", 3000, _BLOCKS, "gd.recover(s.graph, s.positions)"),
)
_IN_THE_WORKFLOW = {
    "a user's statistic": (
        700,
        "study: detection, k: 50, replicates: 100, "
        'method: "methods/cycles.py:weighted_four_cycles"',
    ),
    "`half_width`": (3000, "study: detection, k: 100, half_width: 0.04"),
    "`threshold`": (3000, "study: threshold, power: 0.7, half_width: 0.2"),
    "`embedding`": (500, "study: embedding, mean_degree: 8, correction: none, replicates: 2"),
}


def run() -> Iterator[Comparison]:
    for name, n, setup, call in _IN_PYTHON:
        runs = both_sizes(n, setup, call)
        yield from compare(f"{name}, from n = {n:,}", [float(used.output) for used in runs], runs)
    with tempfile.TemporaryDirectory() as name:
        folder, runs = Path(name), []
        for n in (1500, 15_000):
            model = ["--n", n, "--k", n, "--mean-degree", 8, "--correction", "none", "--seed", 1]
            usage([*GEODETECT, "sample", *model, "--out", folder / "graph.txt"])
            runs.append(usage([*GEODETECT, "embed", folder / "graph.txt", "--d", 2, "--json"]))
        yield from compare("`geodetect embed`, from n = 1,500", [used.cpu for used in runs], runs)
        shutil.copytree(ROOT / "methods", folder / "methods")
        for case, (n, keys) in _IN_THE_WORKFLOW.items():
            runs = []
            for size in (n, 10 * n):
                (folder / "mine.yaml").write_text(f"experiments: {{mine: {{n: {size}, {keys}}}}}")
                runs.append(workflow(folder, "--configfile", folder / "mine.yaml"))
            yield from compare(f"workflow: {case}, from n = {n:,}", [r.cpu for r in runs], runs)
