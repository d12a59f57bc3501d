import os
import subprocess
import sys
import threading

import numpy as np
import pytest

import geodetect as gd
from geodetect.core.threads import pipeline, threads_for

pytestmark = pytest.mark.usefixtures("default_threads_afterwards")


@pytest.mark.parametrize(
    "model",
    [
        gd.PlantedModel(n=400_000, k=5000),
        gd.PlantedModel(n=50_000, tau=2.05, w0=5),
        gd.PlantedModel(n=200_000, k=150_000, gamma=2),
        gd.PlantedModel(n=200_000, k=200_000, d=3),
        gd.ControlModel(n=200_000, k=200_000),
    ],
    ids=["planted", "hubs", "large community", "no outside", "control"],
)
def test_the_bytes_do_not_depend_on_the_threads(model):
    def everything(threads):
        gd.set_threads(threads)
        sample = model.sample(seed=1)
        assert threads_for(sample.graph.m) >= min(threads, 2)
        arrays = [sample.weights]
        for graph in (sample.graph, gd.Graph.from_edges(sample.graph.edges()[::-1], n=model.n)):
            found = gd.weighted_triangles(graph, sample.weights)
            arrays += [
                graph.edges(),
                graph.offsets,
                found.local,
                np.array([found.count, found.total]),
            ]
        assert arrays[4][0] == arrays[8][0]
        np.testing.assert_allclose(arrays[3], arrays[7], rtol=1e-10)
        return [array.tobytes() for array in arrays]

    assert everything(1) == everything(2) == everything(5)


def test_propagation_does_not_depend_on_the_threads():
    sample = gd.PlantedModel(n=250_000, k=5000).sample(seed=1)

    def probabilities(threads):
        gd.set_threads(threads)
        found = gd.identify(sample.graph, sample.weights)
        assert found.found
        return found.probability.tobytes()

    assert probabilities(1) == probabilities(2) == probabilities(3)


def test_results_are_consumed_in_order_though_they_finish_out_of_it():
    third_started, consumed = threading.Event(), []

    def produce(item):
        if item == 2:
            third_started.set()
        assert item != 0 or third_started.wait(60)
        return item

    pipeline(produce, consumed.append, range(50), 2)
    assert consumed == list(range(50))


@pytest.mark.parametrize("in_caller", [False, True])
def test_an_error_on_any_thread_reaches_the_caller(in_caller):
    caller, both_working = threading.current_thread(), threading.Barrier(2)

    def produce(_):
        both_working.wait(60)
        if (threading.current_thread() is caller) == in_caller:
            raise MemoryError

    with pytest.raises(MemoryError):
        pipeline(produce, lambda _: None, range(2), 2)


def test_the_default_follows_the_environment():
    def default(**variables):
        others = {key: value for key, value in os.environ.items() if "THREADS" not in key}
        command = [sys.executable, "-c", "import geodetect; print(geodetect.get_threads())"]
        return int(subprocess.check_output(command, env=others | variables))

    assert default(OMP_NUM_THREADS="3") == 3
    assert default(OMP_NUM_THREADS="3", GEODETECT_THREADS="7") == 7
