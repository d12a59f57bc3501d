"""Timing, and the row that a benchmark reports."""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[1]
GEODETECT = (sys.executable, "-m", "geodetect")
NETWORKS = ROOT.parent / "shared" / "networks"  # real networks are timed if they are here


@dataclass(frozen=True)
class Comparison:
    """With `at_least`, the ratio is reference / ours. With `at_most`, it is ours / reference.

    A row without a target has neither, or `at_most=math.inf`.
    """

    case: str
    ours: float
    reference_name: str
    reference: float
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "s"

    def row(self) -> str:
        if self.at_most is not None:
            ratio = self.ours / self.reference
            words, met = "as much", ratio <= self.at_most
            target = f"≤ {self.at_most:g}" if self.at_most < math.inf else ""
        else:
            ratio = self.reference / self.ours
            words, met = "better", ratio >= (self.at_least or 1)
            target = f"≥ {self.at_least:g}" if self.at_least else ""
        reference = f"{self.reference_name}: {_amount(self.reference, self.unit)}"
        cells = (self.case, _amount(self.ours, self.unit), reference, f"{ratio:.2f}x {words}")
        verdict = "**no**" if not met else "yes" if target else ""
        return f"| {' | '.join(cells)} | {target} | {verdict} |"


def _amount(value: float, unit: str) -> str:
    for prefix, factor in (("", 1), ("m", 1e3), ("µ", 1e6), ("n", 1e9)):
        if not unit.startswith("s") or value * factor >= 1 or prefix == "n":
            return f"{float(f'{value * factor:.3g}'):,g} {prefix}{unit}"
    raise AssertionError


def seconds(
    *calls: Callable[[int], object],
    budget: float = 1.0,
    rounds: int = 3,
    summary: Callable[[list[float]], float] = statistics.median,
    clock: Callable[[], float] = time.process_time,
) -> list[float]:
    """Seconds per call: a summary of some rounds, in which the calls take turns.

    Each call gets a seed, and one untimed call to load or compile.
    """
    for call in calls:
        call(0)
    timings: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for call, times in zip(calls, timings, strict=True):
            began, done = clock(), 0
            while done == 0 or clock() - began < budget / rounds:
                done += 1
                call(done)
            times.append((clock() - began) / done)
    return [summary(times) for times in timings]


class Usage(NamedTuple):
    wall: float
    cpu: float  # of the process and all that it started
    peak_bytes: int  # of the largest of them
    output: str


def usage(command: Sequence[object], **options: Any) -> Usage:
    """Run a command to its end."""
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **options)
        _, status, used = os.wait4(child.pid, 0)
        wall, child.returncode = time.perf_counter() - began, status
        output.seek(0)
        text = output.read()
    if status:
        raise RuntimeError(f"{command} failed:\n{text}")
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Usage(wall, used.ru_utime + used.ru_stime, peak, text)


def workflow(folder: Path | str, *arguments: object, **options: Any) -> Usage:
    """Run the workflow on two cores, with `folder` as its working directory."""
    command = [sys.executable, "-m", "snakemake", "--cores", 2, "--snakefile", ROOT / "Snakefile"]
    return usage([*command, "--directory", folder, *arguments], cwd=ROOT, **options)
