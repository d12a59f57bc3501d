"""Each feature at its usual size and at ten times that, on one thread and in a process of its own.

Time is the least CPU time of three calls, or of one whole command or workflow. Memory is the
process's peak, input included. The first row has no target: it shows what leaving the CPU's cache
does to the simplest code that reads memory at random.
"""

import math
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import GEODETECT, Comparison, Usage, usage, workflow

_PROGRAM = """
import time, numpy as np, geodetect as gd
n = {n}
{setup}
times = []
for _ in range(3):
    began = time.process_time()
    {call}
    times.append(time.process_time() - began)
print(min(times))
"""
_PLANTED = "s = gd.PlantedModel(n=n, k=n // 100).sample(1)"
_BLOCKS = "m = gd.KernelBlockModel(intensity=1.2, n=n, kernel=gd.StepKernel(p=0.9, q=0.1))"
# The name, the usual n, what is prepared, and what is timed.
_FEATURES = (
    ("sampling and triangles", 10**6, "", f"{_PLANTED}; gd.weighted_triangles(s.graph, s.weights)"),
    ("sampling, τ = 2.9, degree 3", 10**6, "", "gd.PlantedModel(n=n, tau=2.9, w0=1.4).sample(1)"),
    (
        "sampling, k = n / 100, d = 10",
        10**6,
        "",
        "gd.PlantedModel(n=n, k=n // 100, d=10).sample(1)",
    ),
    ("sampling, τ = 2.1, degree 30", 10**5, "", "gd.PlantedModel(n=n, tau=2.1, w0=7).sample(1)"),
    ("sampling, k = n, γ = 1.1", 10**5, "", "gd.PlantedModel(n=n, k=n, gamma=1.1).sample(1)"),
    ("sampling, k = n, d = 10", 10**4, "", "gd.PlantedModel(n=n, k=n, d=10).sample(1)"),
    (
        "graph and triangles from edges",
        10**6,
        f"{_PLANTED}; e = np.random.default_rng(1).permutation(n)[s.graph.edges()]",
        "gd.weighted_triangles(gd.Graph.from_edges(e, n=n))",
    ),
    (
        "`detect`, 19 null graphs",
        10**4,
        _PLANTED,
        "gd.detect(s.graph, s.weights, replicates=19, seed=1)",
    ),
    ("`identify`", 10**6, _PLANTED, "gd.identify(s.graph, s.weights)"),
    ("`analyze`", 10**4, _PLANTED, "gd.analyze(s.graph.edges())"),
    (
        "block model, sampled and recovered",
        10**5,
        _BLOCKS,
        "s = m.sample(1); m.recover(s.graph, s.positions)",
    ),
)
_SWEEP = "experiments: {{sweep: {{study: detection, n: 1000, k: [50, 100], replicates: {}}}}}"


def compare(name: str, times: list[float], runs: list[Usage]) -> Iterator[Comparison]:
    yield Comparison(f"{name}: time", times[1], "usual size", times[0], at_most=13)
    usual, tenfold = (used.peak_bytes / 1e6 for used in runs)
    yield Comparison(f"{name}: memory", tenfold, "usual size", usual, at_most=13, unit="MB")


def both_sizes(n: int, setup: str, call: str) -> list[Usage]:
    programs = (_PROGRAM.format(n=size, setup=setup, call=call) for size in (n, 10 * n))
    return [usage([sys.executable, "-c", program]) for program in programs]


def _commands(folder: Path) -> Iterator[Comparison]:
    def graph(n: int) -> Path:
        return folder / f"{n}.txt"

    def sample(n: int) -> list[object]:
        return ["sample", "--n", n, "--k", n // 100, "--seed", 1, "--out", graph(n)]

    for size in (10**4, 10**5):
        usage([*GEODETECT, *sample(size)])
    commands = {
        "sample": (10**6, sample),
        "stats": (10**6, lambda n: ["stats", graph(n)]),
        "analyze": (10**4, lambda n: ["analyze", graph(n), "--out", folder / "analysis"]),
    }
    for name, (n, words) in commands.items():
        runs = [usage([*GEODETECT, *words(size)]) for size in (n, n, 10 * n)][1:]  # one to compile
        yield from compare(f"`geodetect {name}`, from n = {n:,}", [r.cpu for r in runs], runs)


def run() -> Iterator[Comparison]:
    shuffle = "x = np.ones(n); order = np.random.default_rng(1).permutation(n)"
    usual, tenfold = (float(used.output) for used in both_sizes(10**6, shuffle, "x[order]"))
    case = "numpy's `x[order]`, from n = 1,000,000: time"
    yield Comparison(case, tenfold, "usual size", usual, at_most=math.inf)
    for name, n, setup, call in _FEATURES:
        runs = both_sizes(n, setup, call)
        yield from compare(f"{name}, from n = {n:,}", [float(r.output) for r in runs], runs)
    with tempfile.TemporaryDirectory() as folder:
        yield from _commands(Path(folder))
    runs = []
    for replicates in (2000, 20_000):
        with tempfile.TemporaryDirectory() as folder:
            config = Path(folder, "sweep.yaml")
            config.write_text(_SWEEP.format(replicates))
            runs.append(workflow(folder, "--configfile", config))
    yield from compare("workflow, from 8,000 graphs", [used.cpu for used in runs], runs)
