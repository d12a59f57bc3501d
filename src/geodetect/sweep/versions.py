"""What identifies the code and the files behind a row: ours, a user's, and their libraries."""

import hashlib
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from geodetect.core.fingerprint import all_imports, code_fingerprint, digest
from geodetect.core.user_code import REFERENCE, file_of, imports_of

_PACKAGE = Path(__file__).parents[1]
_NOT_FOR_ROWS = {"cli", "plots", "studies", "study_folder", "sweep"}


def measure_module(measure: str) -> str:
    return f"geodetect.studies.measures.{measure}"


@cache
def simulation_version(measure: str, uses: tuple[str, ...]) -> str:
    """It changes with the measure, with each thing that it `uses`, and with all they import."""
    parts = [_version(name) for name in (measure_module(measure), *uses)]
    return digest(repr((code_fingerprint("geodetect.sweep.simulate"), parts)))


@cache
def _version(name: str) -> object:
    """Of a user's function, one of our modules, or a file of data."""
    if REFERENCE.fullmatch(name):
        files, libraries = imports_of(file_of(name))
        ours = _library_code() if "geodetect" in libraries else None
        return list(map(_hashed, files.values())), sorted(library_versions([[name]]).items()), ours
    if Path(name).is_file():
        with Path(name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    libraries = {module.partition(".")[0] for module in all_imports(name)}
    outside = sorted(libraries - sys.stdlib_module_names - {"geodetect"})
    return code_fingerprint(name), [installed_version(each) or _providers(each) for each in outside]


def library_versions(uses: Iterable[Iterable[str]]) -> dict[str, str | None]:
    """Of the installed packages that users' functions import."""
    references = {name for names in uses for name in names if REFERENCE.fullmatch(name)}
    imported = {name for each in references for name in imports_of(file_of(each)).libraries}
    return {key: value for name in sorted(imported) for key, value in _providers(name).items()}


def _providers(name: str) -> dict[str, str | None]:
    """A package's name need not be that of its import: scikit-learn provides sklearn."""
    return {package: installed_version(package) for package in sorted(_packages().get(name, ()))}


_packages = cache(metadata.packages_distributions)


@cache
def _library_code() -> str:
    """All of geodetect that a user's function could compute with."""
    paths = sorted(_PACKAGE.rglob("*.py"))
    kept = (path for path in paths if path.relative_to(_PACKAGE).parts[0] not in _NOT_FOR_ROWS)
    return _hashed(b"".join(path.read_bytes() for path in kept))


def _hashed(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@cache
def installed_version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
