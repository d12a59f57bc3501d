"""The record of how an experiment's folder was made."""

import math
import os
import platform
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from geodetect.core.checks import InputError
from geodetect.core.text import to_text
from geodetect.studies.common.interface import Experiment
from geodetect.sweep.store import read_json, write_json
from geodetect.sweep.versions import installed_version

TABLE_FORMAT = 1
PROVENANCE = "provenance.json"
_PACKAGES = ("numpy", "numba", "llvmlite", "scipy", "pandas", "matplotlib", "igraph", "snakemake")


@cache
def software() -> dict[str, str | None]:
    versions = {name: installed_version(name) for name in ("geodetect", *_PACKAGES)}
    return versions | {"python": platform.python_version()}


def write_provenance(folder: Path, name: str, recipe: dict[str, Any], tables: list[str]) -> None:
    record = {
        "table_format": TABLE_FORMAT,
        "recipe": name,
        "study_folder": os.path.relpath(Path.cwd(), folder.resolve()),
        "tables": tables,
        "figures": recipe["figures"],
        "code": {
            "measures": {
                " ".join([task["measure"], *task["uses"]]): task["version"]
                for task in recipe["tasks"]
            },
            "summary": recipe["summary_code"],
            "commit": _git_commit(),
        },
        "software": recipe["software"],
        "experiment": _strict_json(recipe["experiment"]),
    }
    write_json(folder / PROVENANCE, record, indent=1)


def read_provenance(folder: Path) -> dict[str, Any]:
    if not (folder / PROVENANCE).is_file():
        raise InputError(f"{folder} is not a finished experiment: it has no {PROVENANCE}")
    record = read_json(folder / PROVENANCE)
    if record["table_format"] > TABLE_FORMAT:
        raise InputError(f"{folder} was written by a later geodetect: upgrade to read it")
    return record


def read_experiment(folder: Path) -> Experiment:
    keys = read_provenance(folder)["experiment"]
    cells = [{k: math.inf if v == "inf" else v for k, v in cell.items()} for cell in keys["cells"]]
    return Experiment(**keys | {"cells": cells})


def is_published(folder: Path, recipe: str) -> bool:
    """Whether the folder holds all the tables of this recipe."""
    if not (folder / PROVENANCE).is_file():
        return False
    record = read_provenance(folder)
    tables = (folder / f"{table}.csv" for table in record["tables"])
    return record["recipe"] == recipe and all(path.is_file() for path in tables)


def _strict_json(value: Any) -> Any:
    """Infinity as text, since JSON readers in other languages refuse the number."""
    if isinstance(value, dict):
        return {key: _strict_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_strict_json, value))
    return to_text(value) if value == math.inf else value


def _git_commit() -> str | None:
    """The commit that the package runs from, marked if edited; None outside a checkout."""
    checkout = Path(__file__).parents[3]
    if not ((checkout / ".git").exists() and shutil.which("git")):
        return None
    command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=40"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
