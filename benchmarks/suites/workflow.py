"""Whole runs of Snakemake on two cores, start-up and plots included, in CPU time unless stated."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.measure import Comparison, workflow
from benchmarks.suites.replicate import best_peer
from geodetect.sweep.store import Store

SWEEP = """
experiments:
  sweep:
    study: detection
    n: 1e4
    k: [20, 40, 60, 80, 100, 120, 140, 160, 180, 200]
    tau: [2.1, 2.2, 2.3, 2.4, 2.5, 2.6, 2.7, 2.8, 2.9, 3]
    gamma: [1.5, 2, 3, 4, 5, 6, 8, 10, 20, inf]
    replicates: 200
"""


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        fresh_cache = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
        first = workflow(folder / "first", env=fresh_cache)
        later = workflow(folder / "later", env=fresh_cache)
        peer = 40_000 * best_peer(10**4)[0] + 16 * best_peer(10**6)[0]
        name = "best peer, the paper's 40,016 graphs as null graphs"
        yield Comparison("default run", later.cpu, name, peer, at_most=0.25)
        yield Comparison(
            "its largest process", later.peak_bytes / 1e6, "limit", 1000, at_most=1, unit="MB"
        )
        store = Store(folder / "later" / "results")
        subtasks = (each for batch in store.finished_batches() for each in store.read_rows(batch))
        other = later.cpu - sum(sum(subtask["seconds"]) for subtask in subtasks)
        yield Comparison("all but its replicates", other, "the whole run", later.cpu, at_most=0.25)
        yield Comparison("first run, wall time", first.wall, "a later run", later.wall, at_most=2)

        (folder / "sweep.yaml").write_text(SWEEP)
        sweep = workflow(folder, "--configfile", folder / "sweep.yaml", env=fresh_cache)
        simulating = 200 * pd.read_csv(folder / "results/sweep/timings.csv")["cpu_seconds"].sum()
        case = "1,000 cells: all but the replicates"
        yield Comparison(case, sweep.cpu - simulating, "the whole run", sweep.cpu, at_most=0.25)
