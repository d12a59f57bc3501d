"""Assemble an experiment's tables from stored batches, and summarise them."""

import csv
import itertools
import statistics
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from geodetect.core.atomic import atomic_writer
from geodetect.core.fingerprint import code_fingerprint
from geodetect.core.text import to_text
from geodetect.studies.common.interface import Experiment, Record, load_study, study_module
from geodetect.studies.common.results import Results
from geodetect.sweep.job import require_same_code
from geodetect.sweep.pages import write_page
from geodetect.sweep.provenance import write_provenance
from geodetect.sweep.store import Store, read_json, write_json

_Source = tuple[int, int, str, int]  # start, stop, batch, and the piece in it


class _Block(NamedTuple):
    """Successive rows that share their parameters."""

    parameters: Record
    columns: dict[str, list[Any]]


def summary_version(study: str) -> list[str]:
    """Identifies the code that turns stored rows into a study's tables."""
    return [code_fingerprint(study_module(study)), code_fingerprint(__name__)]


def build_tables(store: Store, recipe_name: str) -> None:
    recipe = read_json(store.recipe(recipe_name))
    experiment = Experiment(**recipe["experiment"])
    require_same_code(recipe["summary_code"], summary_version(experiment.study))
    folder = store.results_dir / experiment.name
    blocks, timings = _gather(store, recipe["tasks"])
    owned = _OwnedFiles(folder)
    owned.remove_all()
    owned.claim(f"{name}.{kind}" for name in recipe["figures"] for kind in ("png", "pdf"))
    owned.claim(f"{name}.csv" for name in [*blocks, "timings"])
    measured = list(blocks)
    for name in measured:  # each is dropped once written, as the summary reads it back
        _write_blocks(folder / f"{name}.csv", blocks.pop(name))
    write_records(folder / "timings.csv", timings)
    summaries = load_study(experiment.study).summarize(Results(folder, experiment))
    owned.claim(f"{name}.csv" for name in summaries)
    for name, records in summaries.items():
        write_records(folder / f"{name}.csv", records)
    summary = summaries["summary"]
    write_page(folder / "summary.html", f"Summary of {folder.name}", _all_keys(summary), summary)
    write_provenance(folder, recipe_name, recipe, [*measured, "timings", *summaries])


class _OwnedFiles:
    """The files that the workflow put in a folder, so that none outlives its config.

    Whatever else the user keeps there is left alone.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._list = folder, folder / ".generated.json"
        self._names: list[str] = read_json(self._list) if self._list.exists() else []

    def remove_all(self) -> None:
        for name in self._names:
            (self._folder / Path(name).name).unlink(missing_ok=True)
        self._names = []

    def claim(self, names: Iterable[str]) -> None:
        self._names.extend(names)
        write_json(self._list, self._names)


def _gather(
    store: Store, tasks: list[dict[str, Any]]
) -> tuple[dict[str, list[_Block]], list[Record]]:
    parts = _read_sources(store, [tuple(source) for task in tasks for source in task["sources"]])
    blocks, timings = defaultdict(list), []
    for task in tasks:
        parameters, seconds = task["parameters"] | {"seed": task["seed"]}, []
        for source in task["sources"]:
            part = parts[tuple(source)]
            seconds += part["seconds"]
            for name, columns in part["tables"].items():
                blocks[name].append(_Block(parameters, columns))
        # The median, since a job's first replicate also loads or compiles the kernels.
        timing = {"measure": task["measure"], "cpu_seconds": statistics.median(seconds)}
        timings.append(task["parameters"] | timing)
    return blocks, timings


def _read_sources(store: Store, sources: list[_Source]) -> dict[_Source, Record]:
    """The part of a piece that each source names. Of the rest, one batch at a time is in memory."""
    parts, batch_of = {}, itemgetter(2)
    for batch, group in itertools.groupby(sorted(sources, key=batch_of), batch_of):
        pieces = read_json(store.rows(batch))
        for start, stop, _, index in group:
            parts[start, stop, batch, index] = _trimmed(pieces[index], start, stop)
        del pieces
    return parts


def _trimmed(piece: Record, start: int, stop: int) -> Record:
    tables = {}
    for name, columns in piece["tables"].items():
        first, last = (bisect_left(columns["replicate"], end) for end in (start, stop))
        tables[name] = {key: values[first:last] for key, values in columns.items()}
    return piece | {"tables": tables}


def _write_blocks(path: Path, blocks: list[_Block]) -> None:
    parameters = _all_keys(block.parameters for block in blocks)
    measured = _all_keys(block.columns for block in blocks)

    def rows() -> Iterator[Iterable[str]]:
        for block in blocks:
            shared = tuple(to_text(block.parameters.get(name)) for name in parameters)
            columns = (map(to_text, block.columns.get(name, ())) for name in measured)
            yield from (shared + row for row in itertools.zip_longest(*columns, fillvalue=""))

    _write_csv(path, parameters + measured, rows())


def write_records(path: Path, records: list[Record]) -> None:
    header = _all_keys(records)
    _write_csv(path, header, ([to_text(record.get(key)) for key in header] for record in records))


def _all_keys(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(key for record in records for key in record))


def _write_csv(path: Path, header: list[str], rows: Iterable[Iterable[str]]) -> None:
    with atomic_writer(path) as file:
        csv.writer(file, lineterminator="\n").writerows(itertools.chain([header], rows))
