"""Assemble an experiment's tables from stored batches, and summarise them."""

import csv
import itertools
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from geodetect.core.atomic import atomic_writer
from geodetect.core.fingerprint import code_fingerprint
from geodetect.core.text import to_text
from geodetect.studies.common import intervals
from geodetect.studies.common.axes import method_keys, varying
from geodetect.studies.common.differences import paired_differences
from geodetect.studies.common.interface import Experiment, Record, load_study, study_module
from geodetect.studies.common.notation import with_labels
from geodetect.studies.common.results import Results
from geodetect.studies.common.thresholds import without_effort
from geodetect.sweep.figure_settings import figure_files
from geodetect.sweep.job import require_same_code
from geodetect.sweep.latex import write_latex
from geodetect.sweep.owned import OwnedFiles
from geodetect.sweep.pages import write_page
from geodetect.sweep.provenance import write_provenance
from geodetect.sweep.rounds import widest_interval
from geodetect.sweep.store import Source, Store, read_json, trimmed

_CAP_REACHED = "max_replicates came before half_width was reached"
_ROW_KEYS = ("method", "min_weight", "m", "quantity", "network", "slice")


class _Block(NamedTuple):
    """Successive rows that share their parameters."""

    parameters: Record
    columns: dict[str, list[Any]]


def summary_version(study: str) -> list[str]:
    """Identifies the code that turns stored rows into a study's tables."""
    return [code_fingerprint(study_module(study)), code_fingerprint(__name__)]


def table_names(experiment: Experiment) -> list[str]:
    """The tables that an experiment may have besides `replicates` and `summary`."""
    study = load_study(experiment.study)
    own = study.tables(experiment) if hasattr(study, "tables") else []
    return ["timings", *own, *["differences"] * hasattr(study, "outcomes")]


def build_tables(store: Store, manifest_name: str) -> None:
    manifest = read_json(store.manifest(manifest_name))
    experiment = Experiment(**manifest["experiment"])
    require_same_code(manifest["summary_code"], summary_version(experiment.study))
    folder = store.results_dir / experiment.name
    blocks, timings = _gather(store, manifest["tasks"])
    owned = OwnedFiles(folder)
    owned.remove_all()
    owned.claim(*getattr(load_study(experiment.study), "FILES", ()))
    owned.claim("summary.tex", *figure_files(experiment, manifest["figures"]))
    owned.claim(*(f"{name}.csv" for name in [*blocks, "timings"]))
    measured = list(blocks)
    for name in measured:  # each is dropped once written, as the summary reads it back
        _write_blocks(folder / f"{name}.csv", blocks.pop(name))
    write_records(folder / "timings.csv", timings)
    summaries = _summarize(Results(folder, experiment))
    owned.claim(*(f"{name}.csv" for name in summaries))
    for name, records in summaries.items():
        write_records(folder / f"{name}.csv", records)
    summary, columns = summaries["summary"], _all_keys(summaries["summary"])
    write_page(folder / "summary.html", f"Summary of {folder.name}", columns, summary)
    write_latex(
        folder / "summary.tex", with_labels(summary, experiment), *_for_print(experiment, columns)
    )
    write_provenance(folder, manifest_name, manifest, [*measured, "timings", *summaries])


def _summarize(results: Results) -> dict[str, list[Record]]:
    study: Any = load_study(results.experiment.study)
    wanted = results.experiment.options.get("half_width") or 0
    with intervals.allowing_for_stopping(bool(wanted)):
        tables = study.summarize(results)
        if hasattr(study, "outcomes"):
            keys = method_keys(results.experiment)
            found = paired_differences(study.outcomes(results), keys, study.SCORES[0])
            tables |= {"differences": found} if found else {}
    for record in tables["summary"] if wanted else ():
        short = widest_interval([record], study.SCORES[0]) > wanted
        record["warning"] = record.get("warning") or (_CAP_REACHED if short else None)
    return tables


def _for_print(experiment: Experiment, columns: list[str]) -> tuple[list[str], list[str]]:
    """The columns of a summary that tell its rows apart, and its main results."""
    keys = [key for key in varying(list(map(without_effort, experiment.cells))) if key in columns]
    keys += [key for key in _ROW_KEYS if key in columns and key not in keys]
    estimates = [name for name in columns if f"{name}_low" in columns]
    return keys, list(getattr(load_study(experiment.study), "SCORES", estimates or columns[-1:]))


def _gather(
    store: Store, tasks: list[dict[str, Any]]
) -> tuple[dict[str, list[_Block]], list[Record]]:
    parts = _read_sources(store, [Source(*source) for task in tasks for source in task["sources"]])
    blocks, timings = defaultdict(list), []
    for task in tasks:
        parameters, seconds = task["parameters"] | {"seed": task["seed"]}, []
        for source in task["sources"]:
            part = parts[Source(*source)]
            seconds += part["seconds"]
            for name, columns in part["tables"].items():
                blocks[name].append(_Block(parameters, columns))
        # The median, since a job's first replicate also loads or compiles the kernels.
        timing = {"measure": task["measure"], "cpu_seconds": statistics.median(seconds)}
        timings.append(task["parameters"] | timing)
    return blocks, timings


def _read_sources(store: Store, sources: list[Source]) -> dict[Source, Record]:
    """The part of a subtask that each source names. One batch at a time is in memory."""
    parts, batch_of = {}, itemgetter(2)
    for batch, group in itertools.groupby(sorted(sources, key=batch_of), batch_of):
        subtasks = store.read_rows(batch)
        for source in group:
            tables = subtasks[source.subtask]["tables"].items()
            kept = {name: trimmed(columns, source) for name, columns in tables}
            parts[source] = subtasks[source.subtask] | {"tables": kept}
        del subtasks
    return parts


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
