"""A function in a user's own file, named as `folder/file.py:function`, and all that it imports."""

import ast
import importlib.util
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from geodetect.core.checks import InputError, suggestion
from geodetect.core.fingerprint import digest

# A table must not take the text for a formula, so it cannot start with = + - or @.
REFERENCE = re.compile(r"(?P<file>[\w./~][^\n\0]*\.py):(?P<function>[^\W\d]\w*)")
_CONVERSIONS = re.compile(rb"\.to_(scipy|networkx|igraph)\b")
_claimed: dict[str, Path] = {}  # Python keeps one module for each name


class Imports(NamedTuple):
    """What a file reaches through its import statements."""

    files: dict[Path, bytes]  # the user's own, itself included, with their content
    libraries: set[str]  # every import name, whether or not an installed package provides it


def load_function(reference: str) -> Callable[..., Any]:
    """Import the file, once, and return the function."""
    module, name = _load(file_of(reference)), reference.rpartition(":")[2]
    if not callable(function := getattr(module, name, None)):
        names = [key for key, value in vars(module).items() if callable(value)]
        raise InputError(f"{reference}: the file has no function {name}{suggestion(name, names)}")
    return function


def file_of(reference: str) -> Path:
    if not (parts := REFERENCE.fullmatch(reference)):
        raise InputError(f"{reference!r} must name a file and a function, as methods/mine.py:fn")
    path = Path(parts["file"]).expanduser()
    if not path.is_file():
        raise InputError(f"{parts['file']} is not a file; relative paths start from {Path.cwd()}")
    return path.resolve()


@cache
def _load(path: Path) -> ModuleType:
    files = imports_of(path).files
    _drop_stale_machine_code(list(files))
    # Python's own cache misses an edit within one second that keeps the file's size.
    sys.dont_write_bytecode = True
    sys.path += [folder for folder in _search_path(path)[:2] if folder not in sys.path]
    # numba's cache stores the module's name, so that is the importable one unless it is taken.
    name = ".".join(filter(None, [_package_of(path), path.stem]))
    if name.partition(".")[0] in sys.stdlib_module_names or name in sys.modules:
        if getattr(sys.modules.get(name), "__file__", None) == str(path):
            return sys.modules[name]
        name = f"{path.stem}_{digest(str(path))}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__package__ = str(path), _package_of(path)
    try:
        exec(compile(files[path], path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} cannot be imported:\n{own_traceback(error)}") from None
    return module


def _drop_stale_machine_code(files: list[Path]) -> None:
    """numba's `cache=True` misses an edit to a function that is called from another file."""
    edited = max(file.stat().st_mtime_ns for file in files)
    for index in (i for file in files for i in file.parent.glob(f"__pycache__/{file.stem}.*.nbi")):
        with suppress(FileNotFoundError):  # another job may have been quicker
            if index.stat().st_mtime_ns < edited:
                index.unlink()


def own_traceback(error: BaseException) -> str:
    """The traceback from the first frame outside geodetect on, or all of it if there is none."""
    import traceback

    frames, package = error.__traceback__, str(Path(__file__).parents[1])
    while frames and frames.tb_frame.f_code.co_filename.startswith(package):
        frames = frames.tb_next
    if frames is None and not isinstance(error, InputError | SyntaxError):
        frames = error.__traceback__
    if frames is None and isinstance(error, InputError):
        return str(error)
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


@cache
def imports_of(path: Path) -> Imports:
    """Follow the import statements of a file, those inside functions too."""
    found, waiting, folders = Imports({}, set()), [(path, _package_of(path))], _search_path(path)
    while waiting:
        file, package = waiting.pop()
        if file in found.files:
            continue
        found.files[file] = source = file.read_bytes()
        found.libraries.update(name.decode() for name in _CONVERSIONS.findall(source))
        for name in _imported_names(source, package) if file.suffix == ".py" else ():
            top = name.partition(".")[0]
            if top in sys.stdlib_module_names:
                continue
            found.libraries.add(top)
            waiting += [] if top == "geodetect" else _own_files(name, folders)
    return found


def _search_path(path: Path) -> list[str]:
    """The file's own folder and the study folder, and then Python's usual places."""
    return [str(path.parent), str(Path.cwd()), *sys.path]


def _package_of(path: Path) -> str:
    inside = path.parent.is_relative_to(Path.cwd())
    return ".".join(path.parent.relative_to(Path.cwd()).parts) if inside else ""


def _imported_names(source: bytes, package: str) -> Iterator[str]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # importing the file will say where
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)


def _own_files(name: str, folders: list[str]) -> Iterator[tuple[Path, str]]:
    """The files that importing `name` runs, with their packages, unless it is a library's."""
    top, *rest = name.split(".")
    installed = None
    with suppress(ValueError):
        installed = importlib.util.find_spec(top)
    local = PathFinder.find_spec(top, folders[:2])
    if local and local.origin:
        _claim(top, Path(local.origin), installed.origin if installed else None)
    spec = installed if installed and installed.origin else local or installed
    while spec:
        places = [*(spec.submodule_search_locations or ()), *filter(None, [spec.origin])]
        if any({"site-packages", "dist-packages"} & set(Path(place).parts) for place in places):
            return
        if spec.origin and spec.has_location:
            yield (
                Path(spec.origin).resolve(),
                top if spec.submodule_search_locations else top.rpartition(".")[0],
            )
        if not (rest and spec.submodule_search_locations):
            return
        part = rest.pop(0)
        spec, top = (
            PathFinder.find_spec(part, list(spec.submodule_search_locations)),
            f"{top}.{part}",
        )


def _claim(name: str, file: Path, installed: str | None) -> None:
    other = _claimed.setdefault(name, Path(installed or file).resolve())
    if other != file.resolve():
        raise InputError(f"`import {name}` could mean {file} or {other}: rename one of them")
