"""What the command line and the workflow add to the same work in Python. CPU time, one thread.

A command is compared with a whole script, start-up included. The workflow's time is the median for
one replicate, from `timings.csv`; its start-up is in the suite `workflow`. For `identify` it also
shuffles each graph's vertex numbers. These rows have no target.
"""

import math
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

import geodetect as gd
from benchmarks.measure import GEODETECT, NETWORKS, Comparison, seconds, usage, workflow
from benchmarks.suites.replicate import replicate
from geodetect.core.text import describe

_compared = partial(Comparison, reference_name="Python", at_most=math.inf)
_SCRIPTS = {
    "stats": "gd.weighted_triangles(gd.read_network(sys.argv[1]).graph)",
    "analyze": "gd.analyze(sys.argv[1])",
}


def _identify(**parameters: Any) -> Callable[[int], object]:
    def run_one(seed: int) -> object:
        sample = gd.PlantedModel(**parameters).sample(seed)
        return gd.identify(sample.graph, sample.weights)

    return run_one


def _recover(p: float, q: float, **parameters: Any) -> Callable[[int], object]:
    model = gd.KernelBlockModel(kernel=gd.StepKernel(p=p, q=q), **parameters)
    return lambda seed: model.recover((sample := model.sample(seed)).graph, sample.positions)


# The name of the work, how a config asks for it, and the same in Python.
_W = "W", {"study": "detection"}, replicate
_RULE = "the rule (3.5)", {"study": "identification", "constant": 0.05}, replicate
_IDENTIFY = "`identify`", {"study": "size", "method": "propagation"}, _identify
_BLOCKS = "block model", {"study": "block_model", "estimators": "grow"}, _recover
_CASES = (
    (_W, {"n": 3000, "k": 100, "tau": 2.9, "gamma": math.inf}, 200),
    (_W, {"n": 300_000, "k": 300_000, "tau": 2.1, "d": 3, "gamma": 1.1}, 5),
    (_RULE, {"n": 3000, "k": 300, "d": 10}, 200),
    (_RULE, {"n": 3_000_000, "k": 30_000, "d": 5}, 5),
    (_IDENTIFY, {"n": 3000, "k": 300, "w0": 15}, 50),
    (_IDENTIFY, {"n": 2_000_000, "k": 20_000, "tau": 2.9}, 5),
    (_BLOCKS, {"n": 500, "d": 1, "intensity": 3, "p": 0.7, "q": 0.2}, 200),
    (_BLOCKS, {"n": 300_000, "d": 3, "intensity": 1, "p": 0.7, "q": 0.2}, 5),
)


def _workflow(folder: Path) -> Iterator[Comparison]:
    experiments = {
        f"case{i}": keys | parameters | {"replicates": replicates}
        for i, ((_, keys, _), parameters, replicates) in enumerate(_CASES)
    }
    (folder / "cases.yaml").write_text(yaml.safe_dump({"experiments": experiments}))
    workflow(folder, "--configfile", folder / "cases.yaml", "--until", "tables")
    for name, ((work, _, in_python), parameters, _) in zip(experiments, _CASES, strict=True):
        timings = pd.read_csv(folder / "results" / name / "timings.csv")
        ours = timings.query("k > 0" if "k" in parameters else "n > 0")["cpu_seconds"].item()
        (python,) = seconds(in_python(**parameters))
        yield _compared(f"workflow: {work}, {describe(parameters)}", ours, reference=python)


def _least_cpu(*command: object) -> float:
    return min(usage(command).cpu for _ in range(2))


def _in_script(code: str, *arguments: object) -> float:
    return _least_cpu(sys.executable, "-c", f"import sys, geodetect as gd; {code}", *arguments)


def _commands(folder: Path) -> Iterator[Comparison]:
    files = {}
    for n in (3000, 3_000_000):
        files[f"n = {n:,}"] = path = folder / f"{n}.txt"
        model = {"n": n, "k": n // 30, "tau": 2.9, "d": 3}
        options = [word for key, value in model.items() for word in (f"--{key}", value)]
        ours = _least_cpu(*GEODETECT, "sample", *options, "--seed", 1, "--out", path)
        python = _in_script(f"gd.PlantedModel(**{model}).sample(1)")
        yield _compared(f"`sample`, n = {n:,}, which also writes two files", ours, reference=python)
    if (real := NETWORKS / "as20000102.txt").is_file():
        files["as20000102"] = real
    for command, code in _SCRIPTS.items():
        for name, path in files.items():
            if command == "stats" or path.stat().st_size < 1e6:  # `network` has the large analyses
                ours = _least_cpu(*GEODETECT, command, path)
                yield _compared(f"`{command}`, {name}", ours, reference=_in_script(code, path))


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _commands(Path(folder))
        yield from _workflow(Path(folder))
