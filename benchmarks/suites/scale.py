"""Large graphs. Threads are compared in wall time, all else in CPU time.

One thread and two take turns, and the least of nine calls counts for each: on a virtual machine,
a call that meets fresh pages of memory can take twice as long. Times per edge are the least of
three calls.
"""

import sys
import time
from collections.abc import Callable, Iterator

import geodetect as gd
from benchmarks.measure import Comparison, seconds, usage
from benchmarks.suites.girg import geometric_model

_ONE_REPLICATE = """
import time, geodetect as gd
times = []
for _ in range(3):
    sample = None
    began = time.process_time()
    sample = gd.PlantedModel(n={n}, k={k}).sample(1)
    gd.weighted_triangles(sample.graph, sample.weights)
    times.append(time.process_time() - began)
print(min(times) / sample.graph.m)
"""


def two_threads(case: str, call: Callable[[], object]) -> Comparison:
    def on(threads: int) -> Callable[[int], object]:
        return lambda _: (gd.set_threads(threads), call())

    one, two = seconds(on(1), on(2), budget=0, rounds=9, summary=min, clock=time.perf_counter)
    gd.set_threads(None)
    return Comparison(f"two threads: {case}", two, "one thread", one, at_least=1.7)


def _threads(name: str, model: gd.PlantedModel) -> Iterator[Comparison]:
    yield two_threads(f"sampling, {name}", lambda: model.sample(1))
    sample = model.sample(1)
    yield two_threads(
        f"triangles, {name}", lambda: gd.weighted_triangles(sample.graph, sample.weights)
    )


def run() -> Iterator[Comparison]:
    yield from _threads("n = 10⁷, k = 10⁵", gd.PlantedModel(n=10**7, k=10**5))
    sample = gd.PlantedModel(n=4 * 10**6, k=40_000).sample(1)
    yield two_threads("`identify`, n = 4·10⁶", lambda: gd.identify(sample.graph, sample.weights))
    yield from _threads("k = n = 10⁶, degree 20", geometric_model(10**6, 20))
    yield from _threads("n = 10⁶, τ = 2.1, degree 35", gd.PlantedModel(n=10**6, tau=2.1, w0=7))
    runs = {
        n: usage([sys.executable, "-c", _ONE_REPLICATE.format(n=n, k=n // 100)])
        for n in (10**6, 10**7, 10**8)
    }
    base, tenfold, huge = (float(used.output) for used in runs.values())
    yield Comparison("n = 10⁷: time per edge", tenfold, "n = 10⁶", base, at_most=1.3)
    yield Comparison("n = 10⁸, k = 10⁶: time per edge", huge, "n = 10⁶", base, at_most=3)
    per_vertex = runs[10**8].peak_bytes / 10**8
    yield Comparison(
        "n = 10⁸, k = 10⁶: peak memory", per_vertex, "limit", 60, at_most=1, unit="B/vertex"
    )
