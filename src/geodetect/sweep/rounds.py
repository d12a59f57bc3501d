"""Experiments whose tasks depend on their earlier rows, and that therefore run in rounds.

Each cell has a generator that yields all the tasks that it wants so far, is sent their rows, and
returns what it has settled. It sees just the replicates that it asked for, so a run that resumes
takes the same steps, whatever else the store holds.
"""

import math
from collections.abc import Callable, Generator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geodetect.core.text import describe
from geodetect.studies.common import intervals
from geodetect.studies.common.interface import Cell, Experiment, Task, distinct, load_study
from geodetect.studies.common.results import Results

if TYPE_CHECKING:
    import pandas as pd

Steps = Generator[list[Task], Results, Any]
Reader = Callable[[Task, str], dict[str, list[Any]]]  # a task's stored columns in one table
_FIRST = 50  # replicates, below which the width of an interval is itself too unsure


class Rounds:
    """The state of one experiment. Most need one round, and are settled from the start."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment, study = experiment, load_study(experiment.study)
        self._running: dict[str, Steps] = {}
        self._wanted: dict[str, list[Task]] = {}
        self._settled: dict[str, Any] = {}
        self.most_seconds = 0.0  # if every cell goes on to its cap
        for cell in experiment.cells:
            key, options = describe(cell), experiment.options
            if hasattr(study, "rounds") or options.get("half_width"):
                own = getattr(study, "rounds", None)
                self._running[key] = own(cell, options) if own else _until_precise(experiment, cell)
                self._wanted[key] = next(self._running[key])
                most = cell.get("max_replicates") or options["max_replicates"]
                self.most_seconds += most * sum(task.cost.seconds for task in self._wanted[key])
            else:
                self._wanted[key] = study.tasks(cell, options)

    @property
    def tasks(self) -> list[Task]:
        return distinct(task for tasks in self._wanted.values() for task in tasks)

    @property
    def running(self) -> bool:
        return bool(self._running)

    @property
    def experiment(self) -> Experiment:
        """With what each cell settled, as `options["settled"]`."""
        if not self._settled:
            return self._experiment
        settled = {key: self._settled[key] for key in self._wanted}
        options = self._experiment.options | {"settled": settled}
        if "replicates" in options:
            options["replicates"] = max(settled.values())
        return replace(self._experiment, options=options)

    def advance(self, stored: Callable[[Task], bool], read: Reader) -> None:
        """Take every step for which the rows are there."""
        for key, steps in list(self._running.items()):
            try:
                while all(map(stored, self._wanted[key])):
                    self._wanted[key] = steps.send(
                        _Stored(self._experiment, self._wanted[key], read)
                    )
            except StopIteration as stop:
                self._settled[key] = stop.value
                del self._running[key]


def widest_interval(records: list[dict[str, Any]], score: str) -> float:
    """The greatest half-width of a score, among the records that have an interval for it."""
    widths = ((record[f"{score}_high"] - record[f"{score}_low"]) / 2 for record in records)
    return max((width for width in widths if width == width), default=0.0)


def _until_precise(experiment: Experiment, cell: Cell) -> Steps:
    study: Any = load_study(experiment.study)
    wanted, most = experiment.options["half_width"], experiment.options["max_replicates"]
    count = min(_FIRST, most)
    while True:
        options: dict[str, Any] = experiment.options | {"replicates": count, "figures": []}
        results = yield study.tasks(cell, options)
        results.experiment = replace(experiment, options=options, cells=[cell])
        with intervals.allowing_for_stopping():
            width = widest_interval(study.summarize(results)["summary"], study.SCORES[0])
        if width <= wanted or count == most:
            return count
        # Widths fall as the root of the count. Small steps waste rounds, and large ones graphs.
        factor = min(max(round(1.03 * (width / wanted) ** 2, 3), 1.1), 5)
        count = min(math.ceil(count * factor), most)


class _Stored(Results):
    """The rows of some tasks, straight from the store."""

    def __init__(self, experiment: Experiment, tasks: list[Task], read: Reader) -> None:
        super().__init__(Path(), experiment)
        self._tasks, self._columns = tasks, read

    def has(self, name: str) -> bool:
        return False

    def _matching(self, parameters: Mapping[str, Any], name: str) -> "pd.DataFrame":
        import pandas as pd

        tasks = (task for task in self._tasks if task.parameters == parameters)
        columns = next(filter(None, (self._columns(task, name) for task in tasks)))
        return pd.DataFrame(
            {key: [math.nan if x is None else x for x in c] for key, c in columns.items()}
        )
