"""The record of how an experiment's folder was made."""

import hashlib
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
from geodetect.core.user_code import REFERENCE
from geodetect.studies.common.interface import Experiment
from geodetect.sweep.migration import upgraded
from geodetect.sweep.store import read_json, write_json
from geodetect.sweep.versions import installed_version

TABLE_FORMAT = 2
PROVENANCE = "provenance.json"
_PACKAGES = ("numpy", "numba", "llvmlite", "scipy", "pandas", "matplotlib", "igraph", "snakemake")


@cache
def software() -> dict[str, str | None]:
    versions = {name: installed_version(name) for name in ("geodetect", *_PACKAGES)}
    return versions | {"python": platform.python_version()}


def write_provenance(folder: Path, name: str, manifest: dict[str, Any], tables: list[str]) -> None:
    record = {
        "table_format": TABLE_FORMAT,
        "manifest": name,
        "study_folder": os.path.relpath(Path.cwd(), folder.resolve()),
        "files": _users_files(manifest),
        "tables": tables,
        "checksums": {name: _checksum(folder / f"{name}.csv") for name in tables},
        "figures": manifest["figures"],
        "code": {
            "measures": {
                " ".join([task["measure"], *task["uses"]]): task["version"]
                for task in manifest["tasks"]
            },
            "summary": manifest["summary_code"],
            "commit": _git_commit(),
        },
        "software": manifest["software"],
        "experiment": _strict_json(manifest["experiment"]),
    }
    write_json(folder / PROVENANCE, record, indent=1)


def _users_files(manifest: dict[str, Any]) -> list[str]:
    names = {
        name
        for task in manifest["tasks"]
        for name in (*task["uses"], task["parameters"].get("file"))
    }
    paths = (
        name.rpartition(":")[0] if REFERENCE.fullmatch(name) else name for name in names if name
    )
    return sorted({path for path in paths if Path(path).is_file()})


def read_provenance(folder: Path) -> dict[str, Any]:
    if not (folder / PROVENANCE).is_file():
        raise InputError(f"{folder} is not a finished experiment: it has no {PROVENANCE}")
    record = read_json(folder / PROVENANCE)
    if record["table_format"] > TABLE_FORMAT:
        raise InputError(f"{folder} was written by a later geodetect: upgrade to read it")
    return record


def read_experiment(folder: Path) -> Experiment:
    record = read_provenance(folder)
    keys = record["experiment"]
    cells = [{k: math.inf if v == "inf" else v for k, v in cell.items()} for cell in keys["cells"]]
    experiment = Experiment(**keys | {"cells": cells})
    return experiment if record["table_format"] == TABLE_FORMAT else upgraded(experiment)


def check_tables(folder: Path, record: dict[str, Any]) -> None:
    for name, checksum in record.get("checksums", {}).items():
        path = folder / f"{name}.csv"
        if not path.is_file() or _checksum(path) != checksum:
            raise InputError(f"{path} was changed or cut short: run the workflow again to mend it")


def is_published(folder: Path, manifest: str | None) -> bool:
    """Whether the folder holds all the tables of this manifest, as they were written."""
    try:
        record = read_json(folder / PROVENANCE)
    except (OSError, InputError):
        return False
    read_provenance(folder)  # a later version's results are not overwritten
    try:
        check_tables(folder, record if record.get("manifest", "") == manifest else {})
    except InputError:
        return False
    return record.get("manifest", "") == manifest


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _strict_json(value: Any) -> Any:
    """Infinity as text and NaN as null, since JSON readers in other languages refuse them."""
    if isinstance(value, dict):
        return {key: _strict_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_strict_json, value))
    return to_text(value) if value == math.inf else value if value == value else None


def _git_commit() -> str | None:
    """The commit that the package runs from, marked if edited; None outside a checkout."""
    checkout = Path(__file__).parents[3]
    if not ((checkout / ".git").exists() and shutil.which("git")):
        return None
    command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=40"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
