"""From a row of a results table back to its graph."""

import csv
import itertools
from collections.abc import Mapping
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

from geodetect.core.checks import InputError, check_integer
from geodetect.core.text import to_text
from geodetect.studies.common.interface import load_study
from geodetect.sweep.provenance import read_provenance

_STUDY_WITH_COLUMN = {"kernel": "block_model", "file": "network", "k": "detection"}


def redraw(table: Any, row: Any = None) -> Any:
    """The sample behind a row of an experiment's table.

    Parameters
    ----------
    table : the table's file, such as results/figure1/replicates.csv; or a row of a frame, alone.
    row : a row of the table's frame, or its number from 0. A number is found by reading up to it.

    Examples
    --------
    >>> rows = gd.load_results("results/figure1").replicates
    >>> row = rows.loc[rows["W"].idxmax()]
    >>> gd.redraw(row).graph.m == int(row["edges"])
    True
    """
    if row is None and hasattr(table, "keys"):
        table, row = getattr(table, "attrs", {}).get("table"), table
    if not hasattr(row, "keys"):
        row = _read_row(Path(table), check_integer("row", row, 0))
    texts = {str(key): to_text(row[key]) for key in row.keys()}  # noqa: SIM118  (a Series)
    if not (texts.get("replicate") and texts.get("seed")):
        raise InputError("that row names no replicate: take one of a table such as replicates.csv")
    purpose, folder, known = texts.get("purpose") or "replicates", Path.cwd(), {}
    if table is None:
        study = next((name for key, name in _STUDY_WITH_COLUMN.items() if key in texts), None)
    else:
        record = read_provenance(Path(table).parent)
        experiment, purpose = record["experiment"], Path(table).stem
        study, texts["seed"] = experiment["study"], str(experiment["seed"])
        # A float would have rounded a long seed, and a name may look like a number.
        known = {
            (k, to_text(v)): v
            for cell in experiment["cells"]
            for k, v in cell.items()
            if v != "inf"
        }
        # Paths in the config start from there, unless the results were moved away from it.
        home = Path(table).parent / record.get("study_folder", "")
        if any((home / name).exists() for name in record.get("files", ())):
            folder = home
    values = {key: known.get((key, text), _from_text(text)) for key, text in texts.items()}
    with chdir(folder):
        sample = load_study(study).sample(values, values["seed"], values["replicate"], purpose)
    if texts.get("edges") not in (None, "", str(sample.graph.m)):
        raise InputError(
            "the graph that is drawn now is another than that row's: restore the files, and the "
            "version of geodetect that provenance.json names"
        )
    return sample


def _read_row(table: Path, row: int) -> Mapping[str, str]:
    read_provenance(table.parent)
    with table.open(encoding="utf-8", newline="") as file:
        texts = next(itertools.islice(csv.DictReader(file), row, None), None)
    if texts is None:
        raise InputError(f"{table} has no row {row} that names a replicate")
    return texts


def _from_text(text: str) -> Any:
    for convert in (int, float):
        with suppress(ValueError):
            return convert(text)
    return {"": None, "True": True, "False": False}.get(text, text)
