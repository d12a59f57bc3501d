"""Run one batch of replicates."""

import itertools
import time
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from geodetect.core.checks import InputError
from geodetect.core.text import describe
from geodetect.core.user_code import own_traceback
from geodetect.sweep.job import require_same_code
from geodetect.sweep.store import Store, read_json, write_json
from geodetect.sweep.versions import measure_module, simulation_version

Columns = dict[str, list[Any]]
_SECONDS_BETWEEN_REPORTS = 20


def run_batch(batch_file: Path) -> None:
    store = Store(batch_file.parents[2])
    subtasks, done = read_json(batch_file)["subtasks"], list[dict[str, Any]]()
    progress = _Progress(
        batch_file.stem, sum(subtask["stop"] - subtask["start"] for subtask in subtasks)
    )
    for subtask in subtasks:
        done.append({"tables": defaultdict(lambda: defaultdict(list)), "seconds": []})
        try:
            _run_subtask(subtask, done[-1], progress)
        except (Exception, SystemExit) as error:
            _keep_finished(store, subtasks, done)
            cell, replicate = (
                describe(subtask["parameters"]),
                subtask["start"] + len(done[-1]["seconds"]),
            )
            raise InputError(
                f"replicate {replicate} failed in the cell {cell}. Finished rows are kept.\n"
                f"{own_traceback(error)}"
            ) from None
    store.write_rows(batch_file.stem, done)


def _run_subtask(subtask: dict[str, Any], rows: dict[str, Any], progress: "_Progress") -> None:
    require_same_code(
        subtask["version"], simulation_version(subtask["measure"], tuple(subtask["uses"]))
    )
    module = import_module(measure_module(subtask["measure"]))
    measure = module.prepare(subtask["parameters"] | subtask["settings"], subtask["seed"])
    for replicate in range(subtask["start"], subtask["stop"]):
        began = time.process_time()
        for table, columns in measure(replicate).items():
            _append(rows["tables"][table], {"replicate": replicate, **columns})
        rows["seconds"].append(round(time.process_time() - began, 6))
        progress.advance()


def _keep_finished(
    store: Store, subtasks: list[dict[str, Any]], done: list[dict[str, Any]]
) -> None:
    """File the rows before a failure as a batch of their own, which the next run will find."""
    pairs = [
        (subtask, rows) for subtask, rows in zip(subtasks, done, strict=False) if rows["seconds"]
    ]
    if kept := [
        subtask | {"stop": subtask["start"] + len(rows["seconds"])} for subtask, rows in pairs
    ]:
        batch = store.new_batch(kept)
        write_json(store.batch_file(batch), {"subtasks": kept, "seconds": 0, "megabytes": 0})
        store.write_rows(batch, [rows for _, rows in pairs])


def _append(table: Columns, columns: dict[str, Any]) -> None:
    """Add one replicate's rows, as plain Python values, with its scalars repeated."""
    if table and table.keys() != columns.keys():
        raise ValueError(f"replicates differ in their columns: {list(table)} and {list(columns)}")
    plain = {name: _plain(value) for name, value in columns.items()}
    (length,) = {len(value) for value in plain.values() if isinstance(value, list)} or {1}
    for name, value in plain.items():
        table[name].extend(value if isinstance(value, list) else itertools.repeat(value, length))


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return list(map(_plain, value)) if isinstance(value, list | tuple | range) else value


class _Progress:
    def __init__(self, batch: str, total: int) -> None:
        self._batch, self._total, self._done = batch, total, 0
        self._reported = time.monotonic()

    def advance(self) -> None:
        self._done += 1
        if time.monotonic() - self._reported > _SECONDS_BETWEEN_REPORTS:
            self._reported = time.monotonic()
            print(f"Batch {self._batch}: {self._done:,} of {self._total:,} replicates", flush=True)
