"""Compare what a config wants with what the store holds, and order the difference."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, NamedTuple

from geodetect.core.fingerprint import digest
from geodetect.core.text import describe
from geodetect.studies.common.interface import Experiment, Task, load_study
from geodetect.sweep.config import Config
from geodetect.sweep.packing import Stretch, pack
from geodetect.sweep.provenance import is_published, software
from geodetect.sweep.store import Store, read_json, write_json
from geodetect.sweep.tables import summary_version
from geodetect.sweep.versions import library_versions, simulation_version


class Source(NamedTuple):
    """Where the replicates start:stop of a task are, or will be."""

    start: int
    stop: int
    batch: str
    piece: int


class Plan:
    """Everything that the rules need to know. Making one writes the orders and the recipes."""

    def __init__(self, config: Config, workers: int, *, on_cluster: bool = False) -> None:
        self.store, self.experiments = Store(config.results_dir), config.experiments
        self.figures = {
            name: load_study(experiment.study).figures(experiment)
            for name, experiment in self.experiments.items()
        }
        self.tasks = {
            name: {_key(task, self.experiments[name].seed): task for task in tasks}
            for name, tasks in config.tasks.items()
        }
        self._sources: dict[str, list[Source]] = defaultdict(list)
        for batch in self.store.finished_batches():
            self._register(batch, read_json(self.store.order(batch))["pieces"])
        # A job takes about a second to start here, and several under a scheduler.
        min_seconds = config.min_job_seconds or (60 if on_cluster else 6)
        self.new_jobs = self._order_missing(workers, min_seconds)
        self.unfinished: list[str] = []
        self.batches: dict[str, list[str]] = {}
        self.recipes = {name: self._write_recipe(self.experiments[name]) for name in self.tasks}

    def _register(self, batch: str, pieces: Iterable[dict[str, Any]]) -> None:
        for index, piece in enumerate(pieces):
            self._sources[piece["key"]].append(Source(piece["start"], piece["stop"], batch, index))

    def _cover(self, key: str, task: Task) -> tuple[list[Source], list[Stretch]]:
        """Sources for the task's replicates, without overlap, and the gaps that they leave."""
        used, gaps, reached = [], [], 0
        for source in sorted(self._sources[key]):
            stop = min(source.stop, task.replicates)
            if stop > max(reached, source.start):
                if source.start > reached:
                    gaps.append(Stretch(key, reached, source.start, task.cost))
                used.append(source._replace(start=max(reached, source.start), stop=stop))
                reached = stop
        if reached < task.replicates:
            gaps.append(Stretch(key, reached, task.replicates, task.cost))
        return used, gaps

    def _order_missing(self, workers: int, min_seconds: float) -> list[list[Stretch]]:
        wanted: dict[str, tuple[Task, int]] = {}
        for name, tasks in self.tasks.items():
            for key, task in tasks.items():
                if key not in wanted or wanted[key][0].replicates < task.replicates:
                    wanted[key] = task, self.experiments[name].seed
        missing = [gap for key, (task, _) in wanted.items() for gap in self._cover(key, task)[1]]
        jobs = list(pack(missing, workers, min_seconds))
        for job in jobs:
            pieces = [
                {"key": key, "start": start, "stop": stop, **_definition(*wanted[key])}
                for key, start, stop, _ in job
            ]
            batch = digest(json.dumps(pieces))
            needs = {
                "seconds": sum(stretch.seconds for stretch in job),
                "megabytes": max(stretch.cost.megabytes for stretch in job),
            }
            write_json(self.store.order(batch), {"pieces": pieces, **needs})
            self._register(batch, pieces)
        return jobs

    def _write_recipe(self, experiment: Experiment) -> str:
        tasks = self.tasks[experiment.name]
        sources = {key: self._cover(key, task)[0] for key, task in tasks.items()}
        self.batches[experiment.name] = sorted({s.batch for used in sources.values() for s in used})
        recipe = {
            "experiment": asdict(experiment),
            "tasks": [
                {**_definition(task, experiment.seed), "sources": sources[key]}
                for key, task in tasks.items()
            ],
            "figures": list(self.figures[experiment.name]),
            "summary_code": summary_version(experiment.study),
            "software": software() | library_versions(t.uses for t in tasks.values()),
        }
        name = digest(json.dumps(recipe))
        # A new time stamp makes Snakemake rebuild the tables, even if its own records are lost.
        if not is_published(self.store.results_dir / experiment.name, name):
            self.unfinished.append(experiment.name)
            write_json(self.store.recipe(name), recipe | {"requested": time.time()})
        elif not self.store.recipe(name).exists():
            write_json(self.store.recipe(name), recipe)
        return name

    def outlook(self) -> str:
        """One line on the work ahead."""
        new = [stretch for job in self.new_jobs for stretch in job]
        if not new:
            return "All replicates are stored already."
        return (
            f"Simulating {sum(s.stop - s.start for s in new):,} new replicates in "
            f"{len(self.new_jobs):,} jobs: roughly {sum(s.seconds for s in new):,.0f} CPU seconds."
        )


def _definition(task: Task, seed: int) -> dict[str, Any]:
    """All that the rows of a task depend on."""
    return {
        "measure": task.measure,
        "version": simulation_version(task.measure, task.uses),
        "uses": task.uses,
        "parameters": task.parameters,
        "settings": task.settings or {},
        "seed": seed,
    }


def _key(task: Task, seed: int) -> str:
    definition = _definition(task, seed) | {"parameters": describe(task.parameters)}
    return digest(json.dumps(definition, sort_keys=True))
