"""From a row of a results table back to its graph."""

import csv
import itertools
from pathlib import Path
from typing import Any

from geodetect.core.checks import InputError, check_integer
from geodetect.core.text import to_text
from geodetect.studies.common.interface import load_study
from geodetect.sweep.provenance import read_experiment


def redraw(table: str | Path, row: int) -> Any:
    """The sample behind a row of an experiment's table, such as results/figure1/replicates.csv.

    Rows count from 0, as in the frame that `pandas.read_csv` gives.
    """
    table, row = Path(table), check_integer("row", row, 0)
    experiment = read_experiment(table.parent)
    with table.open(encoding="utf-8", newline="") as file:
        texts = next(itertools.islice(csv.DictReader(file), row, None), None)
    if texts is None or "replicate" not in texts:
        raise InputError(f"{table} has no row {row} that names a replicate")
    study = load_study(experiment.study)
    tasks = (task for cell in experiment.cells for task in study.tasks(cell, experiment.options))
    # A stored row may hold a value for a parameter that has no effect on it.
    fitting = [
        task.parameters
        for task in tasks
        if all(to_text(value) in ("", texts.get(key)) for key, value in task.parameters.items())
    ]
    if not fitting:
        raise InputError(f"row {row} of {table} belongs to no cell of the experiment")
    parameters = min(fitting, key=lambda parameters: list(parameters.values()).count(None))
    sample = study.sample(parameters, experiment.seed, int(texts["replicate"]), table.stem)
    if texts.get("edges") not in (None, "", str(sample.graph.m)):
        raise InputError(
            f"this version of geodetect draws another graph for row {row} of {table}: "
            "install the one that provenance.json names"
        )
    return sample
