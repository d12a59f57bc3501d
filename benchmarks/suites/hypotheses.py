"""The tests of hypotheses against release 0.2.0, which is taken from the checkout's history.

Each version runs the same script on the same graphs, on one thread, timed in CPU seconds. For
`analyze` that is its check of mixing and its tests, without the search for communities. How long a
test runs on a graph without structure is a matter of chance, so those cases add up several graphs.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from benchmarks.measure import NETWORKS, ROOT, Comparison, usage

RELEASE = "179c7d5"
ENRON = NETWORKS / "email-Enron.txt.gz"
SCRIPT = """
import sys, time, numpy as np, geodetect as gd
from geodetect.network import analysis, verdict

def count(module, name, sign):
    function = getattr(module, name)
    def timed(*arguments, **options):
        global spent
        began, result = time.process_time(), function(*arguments, **options)
        spent += sign * (time.process_time() - began)
        return result
    setattr(module, name, timed)

def analyze(graph, seed):
    gd.analyze(graph, seed=seed, **{"compare": False} if hasattr(gd, "embed") else {})

def detect(k, given, seed, n=10**4):
    sample = gd.PlantedModel(n=n, k=k).sample(seed)
    gd.detect(sample.graph, sample.weights if given else None, seed=seed)

def planted(n, k, seed):
    return gd.PlantedModel(n=n, k=k).sample(seed).graph

def dense(seed):
    pairs = np.triu(np.random.default_rng(seed).random((3000, 3000)) < 0.3, 1)
    return gd.Graph.from_edges(np.argwhere(pairs))

spent = 0
count(analysis, "trace_mixing", 1), count(analysis, "find_verdict", 1), count(gd, "detect", 1)
count(verdict, "identify", -1)
analyze(planted(5000, 1000, 1), 1), detect(0, True, 1, 200), detect(0, False, 1, 200)  # compiles
spent = 0
for seed in range(1, int(sys.argv[2]) + 1):
    eval(sys.argv[1])
print(spent)
"""
CASES = {
    "`analyze`, email-Enron": (f"analyze({str(ENRON)!r}, seed)", int(ENRON.is_file())),
    "`analyze`, n = 10⁶, k = 10⁴": ("analyze(planted(10**6, 10**4, seed), seed)", 1),
    "`analyze`, n = 10⁶, k = 0": ("analyze(planted(10**6, 0, seed), seed)", 6),
    "`analyze`, n = 3,000, p = 0.3": ("analyze(dense(seed), seed)", 6),
    "`detect`, n = 10⁴, k = 0 and 100": ("detect(100 * (seed % 2), True, seed)", 4),
    "`detect` from degrees, the same": ("detect(100 * (seed % 2), False, seed)", 4),
}


def run() -> Iterator[Comparison]:
    archive = subprocess.run(
        ["git", "archive", RELEASE, "src"], cwd=ROOT, capture_output=True, check=False
    )
    if archive.returncode:  # this is no checkout, or one without the history
        return
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        for case, (call, graphs) in CASES.items():
            if graphs:
                ours, theirs = (_seconds(f"{top}/src", call, graphs) for top in (ROOT, folder))
                yield Comparison(case, ours / graphs, "0.2.0", theirs / graphs, at_least=3)


def _seconds(source: str, call: str, graphs: int) -> float:
    variables = os.environ | {"PYTHONPATH": source, "GEODETECT_THREADS": "1"}
    command = [sys.executable, "-c", SCRIPT, call, graphs]
    return float(usage(command, env=variables).output.split()[-1])
