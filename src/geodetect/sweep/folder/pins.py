"""The exact versions of the packages that a folder runs with."""

import json
import os
import re
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from geodetect.core.checks import InputError

PINS = "requirements/pins.txt"
_HEADING = "# The versions that this folder last ran with. A package that you add here stays."
# `Graph.to_networkx()` and its like import a library too.
_IMPORT = re.compile(r"^[ \t]*(?:from +(\w+)|import +([\w., ]+))|\.to_(networkx)\b", re.MULTILINE)


def pins(folder: Path, wheel: str) -> bytes:
    """Pin what geodetect needs, what the folder's code imports, and what was pinned before."""
    earlier = list(_earlier(folder / PINS))
    lines: dict[str, str] = {canonicalize_name(each.name): str(each) for each in earlier}
    wanted = [Requirement("geodetect[cluster]"), *earlier, *map(Requirement, _imported(folder))]
    lines |= _pin_all(wanted)
    del lines["geodetect"]
    return "\n".join([_HEADING, f"./{wheel}", *map(lines.__getitem__, sorted(lines)), ""]).encode()


def _earlier(path: Path) -> Iterator[Requirement]:
    for line in path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else ():
        line = re.sub(r"(^|\s)#.*", "", line).strip()
        if line and not line.startswith("./requirements/geodetect-"):
            try:
                yield Requirement(line)
            except InvalidRequirement:
                raise InputError(f"{path}: {line!r} must be written as name==version") from None


def _imported(folder: Path) -> set[str]:
    """The installed packages that the folder's scripts and rules import."""
    modules = set()
    for parent, folders, files in os.walk(folder):
        is_environment = "pyvenv.cfg" in files or "conda-meta" in folders
        folders[:] = [name for name in folders if not (is_environment or name.startswith("."))]
        for path in (Path(parent, name) for name in files):
            if (path.suffix in (".py", ".smk") or path.name == "Snakefile") and path.is_file():
                source = path.read_text(encoding="utf-8-sig", errors="replace")
                named = ",".join(map("".join, _IMPORT.findall(source)))
                modules.update(re.findall(r"(?:^|,) *(\w+)", named))
    # The lookup is slow, and the usual imports are pinned in any case.
    modules -= {*sys.stdlib_module_names, "geodetect", "numba", "numpy", "pandas", "scipy"}
    providers = metadata.packages_distributions() if modules else {}
    return {package for module in modules for package in providers.get(module, ())}


def _pin_all(wanted: list[Requirement]) -> dict[str, str]:
    """A line for each of these packages and of all that they need, as far as they are installed."""
    lines: dict[str, str] = {}
    expanded, everywhere = set(), set()
    while wanted:
        requirement = wanted.pop()
        name = canonicalize_name(requirement.name)
        if not (installed := next(iter(metadata.distributions(name=name)), None)):
            continue
        # What only some systems need must not be installed on the others.
        if not requirement.marker or "extra" in str(requirement.marker):
            everywhere.add(name)
        lines[name] = _pin(
            name, installed, "" if name in everywhere else f" ; {requirement.marker}"
        )
        for extra in {"", *requirement.extras}:
            if (name, extra) not in expanded:
                expanded.add((name, extra))
                needs = map(Requirement, installed.requires or ())
                wanted += [r for r in needs if not r.marker or r.marker.evaluate({"extra": extra})]
    return lines


def _pin(name: str, installed: metadata.Distribution, condition: str) -> str:
    version = installed.version.partition("+")[0]  # a local build, such as +cpu, is on no index
    by_conda = (installed.read_text("INSTALLER") or "").strip() == "conda"
    origin = {} if by_conda else json.loads(installed.read_text("direct_url.json") or "{}")
    if not origin:
        return f"{name}=={version}{condition}"
    if origin["url"].startswith("file:"):  # an index may have a stranger's package of this name
        return f"# {name} {version} came from a local file: copy its code into methods/"
    vcs = origin.get("vcs_info")
    url = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]
    return f"{name} @ {url}{condition}"
