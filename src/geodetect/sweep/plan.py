"""Compare what a config wants with what the store holds, and plan the difference.

A plan writes nothing until `commit`, so a dry run leaves the results as they are.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from geodetect.core.fingerprint import digest
from geodetect.core.text import describe
from geodetect.studies.common.interface import Experiment, Task, load_study
from geodetect.studies.common.notation import full_caption
from geodetect.sweep.config import Config
from geodetect.sweep.figure_settings import figure_files
from geodetect.sweep.owned import ALWAYS, OwnedFiles
from geodetect.sweep.packing import Subtask, pack
from geodetect.sweep.provenance import is_published, software
from geodetect.sweep.rounds import Rounds
from geodetect.sweep.store import Source, Store, trimmed, write_json
from geodetect.sweep.tables import summary_version, table_names
from geodetect.sweep.versions import library_versions, simulation_version


class Plan:
    """Everything that the rules need to know."""

    def __init__(self, config: Config, workers: int, *, on_cluster: bool = False) -> None:
        self.store, self.experiments = Store(config.results_dir), config.experiments
        self.figures = {
            name: load_study(e.study).figures(e) for name, e in self.experiments.items()
        }
        self.tables = {name: table_names(each) for name, each in self.experiments.items()}
        for name, experiment in self.experiments.items():
            files = [*ALWAYS, "summary.tex", *figure_files(experiment, self.figures[name])]
            files += [f"{table}.csv" for table in self.tables[name]]
            files += getattr(load_study(experiment.study), "FILES", ())
            OwnedFiles(self.store.results_dir / name).refuse_foreign(files)
        claims = self.store.results_dir / "claims.csv"
        ours = claims.is_file() and claims.read_bytes().startswith(b"experiment,claim,")
        if not ours and any(each.study == "theory" for each in self.experiments.values()):
            OwnedFiles(self.store.results_dir).refuse_foreign(["claims.csv", "claims.html"])
        # A job takes about a second to start here, and several under a scheduler.
        self._packing = workers, config.min_job_seconds or (60 if on_cluster else 6)
        self._rounds = {name: Rounds(each) for name, each in self.experiments.items()}
        self._sources: dict[str, list[Source]] = defaultdict(list)
        self._unwritten: dict[Path, Any] = {}
        self._committed = False
        self._is_whole, self._read_rows = (
            cache(self.store.is_whole),
            lru_cache(64)(self.store.read_rows),
        )
        self.new_batches: dict[str, dict[str, Any]] = {}  # what this run adds, by name
        self.new_jobs: list[list[Subtask]] = []
        self.tasks: dict[str, dict[str, Task]] = {}
        self.batches: dict[str, list[str]] = {}
        self.manifests: dict[str, str] = {}  # of the experiments that need no further round
        for batch, subtasks in self.store.finished_batches().items():
            self._register(batch, subtasks)
        self.advance(*self.experiments)
        self.unfinished = [
            name
            for name in self.experiments
            if not is_published(self.store.results_dir / name, self.manifests.get(name))
        ]

    def advance(self, *names: str) -> None:
        """Plan the next round of some experiments, from the rows that are stored by now."""
        for name in names:
            rounds, seed = self._rounds[name], self.experiments[name].seed
            rounds.advance(partial(self._is_stored, seed), partial(self._columns, seed))
            self.tasks[name] = {_key(task, seed): task for task in rounds.tasks}
        self._add_missing(names)
        for name in names:
            sources = {key: self._cover(key, task)[0] for key, task in self.tasks[name].items()}
            self.batches[name] = sorted({each.batch for used in sources.values() for each in used})
            if not self._rounds[name].running:
                self.manifests[name] = self._manifest(self._rounds[name].experiment, sources)
        if self._committed:
            self.commit()

    def commit(self) -> None:
        """Write the batch files and manifests, now and after every further round."""
        self._committed = True
        while self._unwritten:
            write_json(*self._unwritten.popitem())

    def _register(self, batch: str, subtasks: Iterable[dict[str, Any]]) -> None:
        for index, subtask in enumerate(subtasks):
            self._sources[subtask["key"]].append(
                Source(subtask["start"], subtask["stop"], batch, index)
            )

    def _cover(self, key: str, task: Task) -> tuple[list[Source], list[Subtask]]:
        """Sources for the task's replicates, without overlap, and the gaps that they leave."""
        used, gaps, reached = [], [], 0
        for source in sorted(self._sources[key]):
            stop = min(source.stop, task.replicates)
            useful = stop > max(reached, source.start)
            if useful and (source.batch in self.new_batches or self._is_whole(source.batch)):
                if source.start > reached:
                    gaps.append(Subtask(key, reached, source.start, task.cost))
                used.append(source._replace(start=max(reached, source.start), stop=stop))
                reached = stop
        if reached < task.replicates:
            gaps.append(Subtask(key, reached, task.replicates, task.cost))
        return used, gaps

    def _is_stored(self, seed: int, task: Task) -> bool:
        used, gaps = self._cover(_key(task, seed), task)
        return not gaps and all(self.store.rows(source.batch).exists() for source in used)

    def _columns(self, seed: int, task: Task, table: str) -> dict[str, list[Any]]:
        columns: dict[str, list[Any]] = defaultdict(list)
        for source in self._cover(_key(task, seed), task)[0]:
            if stored := self._read_rows(source.batch)[source.subtask]["tables"].get(table):
                for name, values in trimmed(stored, source).items():
                    columns[name] += values
        return columns

    def _add_missing(self, names: Iterable[str]) -> None:
        wanted: dict[str, tuple[Task, int]] = {}
        for name in names:
            for key, task in self.tasks[name].items():
                if key not in wanted or wanted[key][0].replicates < task.replicates:
                    wanted[key] = task, self.experiments[name].seed
        missing = [gap for key, (task, _) in wanted.items() for gap in self._cover(key, task)[1]]
        for job in pack(missing, *self._packing):
            subtasks = [
                {"key": key, "start": start, "stop": stop, **_definition(*wanted[key])}
                for key, start, stop, _ in job
            ]
            batch = self.store.new_batch(subtasks)
            self._unwritten[self.store.batch_file(batch)] = self.new_batches[batch] = {
                "subtasks": subtasks,
                "seconds": sum(subtask.seconds for subtask in job),
                "megabytes": max(subtask.cost.megabytes for subtask in job),
            }
            self._register(batch, subtasks)
            self.new_jobs.append(job)

    def _manifest(self, experiment: Experiment, sources: dict[str, list[Source]]) -> str:
        tasks = self.tasks[experiment.name]
        manifest = {
            "experiment": asdict(experiment),
            "tasks": [
                {**_definition(task, experiment.seed), "sources": sources[key]}
                for key, task in tasks.items()
            ],
            "figures": list(self.figures[experiment.name]),
            "summary_code": summary_version(experiment.study),
            "software": software() | library_versions(task.uses for task in tasks.values()),
        }
        self._unwritten[self.store.manifest(name := digest(json.dumps(manifest)))] = manifest
        return name

    def captions(self, name: str) -> list[str]:
        return [
            full_caption(self.experiments[name], spec.caption)
            for spec in self.figures[name].values()
        ]

    def outlook(self) -> str:
        """A few lines on the work ahead."""
        new = [subtask for job in self.new_jobs for subtask in job]
        if not new:
            return "All replicates are stored already."
        lines = [
            f"Simulating {sum(s.stop - s.start for s in new):,} new replicates in "
            f"{len(self.new_jobs):,} jobs: roughly {_duration(sum(s.seconds for s in new))}, and "
            f"{max(s.cost.megabytes for s in new) / 1e3 + 0.3:.1f} GB in the largest job."
        ]
        for name, tasks in self.tasks.items():
            if own := [subtask for subtask in new if subtask.key in tasks]:
                lines.append(f"  {name}: {_duration(sum(subtask.seconds for subtask in own))}")
                if self._rounds[name].running:
                    lines[-1] += (
                        f" in this round, and at most {_duration(self._rounds[name].most_seconds)}"
                    )
                if any(":" in each for task in tasks.values() for each in task.uses):
                    lines[-1] += " (a guess, for your own code)"
        return "\n".join(lines)


def _duration(seconds: float) -> str:
    if seconds < 300:
        return f"{max(seconds, 1):,.0f} CPU seconds"
    return (
        f"{seconds / 60:,.0f} CPU minutes"
        if seconds < 18_000
        else f"{seconds / 3600:,.0f} CPU hours"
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
