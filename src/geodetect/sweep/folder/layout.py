"""Lay out a study folder, or bring one up to date without touching what its owner wrote."""

import hashlib
import json
import posixpath
import re
import sys
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from geodetect.core.atomic import atomic_writer
from geodetect.core.checks import InputError
from geodetect.sweep.folder import release_0_2
from geodetect.sweep.folder.pins import PINS, pins
from geodetect.sweep.folder.shipped import read_tree, shipped_files
from geodetect.sweep.folder.wheel import own_wheel

# The hash of each file as we wrote it, which tells an edited file from an outdated one.
LAID_OUT = "requirements/laid-out.json"
_STAY_IN_THE_PACKAGE = ("Snakefile", "workflow/", "docs/architecture", "docs/performance")
_DECIDE_RESULTS = re.compile(r"config/.*\.yaml|methods/.*")  # so they are never replaced
_LINK = re.compile(rb"!?\[([^\]]*)\]\(([^)#:]+)(?:#[^)]*)?\)")


class Changes(NamedTuple):
    files: list[str]  # all that belong to a folder
    written: list[str]
    kept: list[str]  # edited by the owner, where the package now has another version


def lay_out(folder: Path, *, restore: bool = True) -> Changes:
    """Write what is missing or outdated. Without `restore`, a deleted file stays deleted."""
    files = _files()
    before, converted = _before(folder, files)
    wheel, packed = own_wheel()
    wheel = f"requirements/{wheel}"
    # Wheels of other versions stay, since earlier results may have come from them.
    writes, kept = converted | {wheel: packed, PINS: pins(folder, wheel)}, []
    hashes = {name: _hash(content) for name, content in files.items()}
    for name in files.keys() - converted.keys():
        present = _present(folder / name)
        if present is None:
            if restore or name not in before:
                writes[name] = files[name]
        elif present != hashes[name] and not _DECIDE_RESULTS.fullmatch(name):
            if present == before.get(name):
                writes[name] = files[name]
            elif before.get(name) != hashes[name]:
                kept.append(name)

    writes[LAID_OUT] = json.dumps(hashes, indent=1, sort_keys=True).encode()
    written = [name for name, data in writes.items() if _present(folder / name) != _hash(data)]
    for name in written:
        with atomic_writer(folder / name, binary=True) as file:
            file.write(writes[name])
    for name in before.keys() - files.keys():
        _remove_outdated(folder, name, before[name])
    return Changes(sorted({*files, *writes}), sorted(written), sorted(kept))


def _before(folder: Path, files: dict[str, bytes]) -> tuple[dict[str, str], dict[str, bytes]]:
    """The hashes of what was laid out earlier, and the files that must be converted."""
    if (folder / LAID_OUT).exists():
        return json.loads((folder / LAID_OUT).read_bytes()), {}
    if (folder / PINS).exists() and not any(folder.glob("requirements/geodetect-*.whl")):
        raise InputError(f"{folder / PINS} exists, so nothing was written: choose a new folder")
    if not (folder / "Snakefile").exists():
        return {}, {}
    present = (folder / "Snakefile").read_bytes()
    if release_0_2.SIGN in present:
        return release_0_2.HASHES, release_0_2.convert(folder, files)
    if b"SNAKEFILE" not in present:
        raise InputError(
            f"{folder / 'Snakefile'} is another workflow's, so nothing was written: choose a new "
            "folder, or add `import geodetect as gd` and `include: gd.SNAKEFILE` to it"
        )
    return {}, {}


def _files() -> dict[str, bytes]:
    files = {
        n: data for n, data in shipped_files().items() if not n.startswith(_STAY_IN_THE_PACKAGE)
    }
    for name in [name for name in files if name.endswith(".md")]:
        files[name] = _without_dead_links(name, files[name], files)
    python = "{}.{}".format(*sys.version_info).encode()
    for name, template in read_tree(Path(__file__).with_name("templates")).items():
        files[".gitignore" if name == "gitignore" else name] = template.replace(b"3.X", python)
    return files


def _without_dead_links(name: str, page: bytes, files: Container[str]) -> bytes:
    """A link to what only a checkout has becomes plain text."""

    def checked(link: re.Match[bytes]) -> bytes:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), link[2].decode()))
        return link[0] if target in files else link[1]

    return _LINK.sub(checked, page)


def _remove_outdated(folder: Path, name: str, laid_out: str) -> None:
    """Remove an unedited file that folders no longer have, and the folders that this empties."""
    path = folder / name
    inside = path.resolve().is_relative_to(folder.resolve())
    if inside and _present(path) == laid_out and not _DECIDE_RESULTS.fullmatch(name):
        path.unlink()
        while (path := path.parent) != folder and not any(path.iterdir()):
            path.rmdir()


def _present(path: Path) -> str | None:
    return _hash(path.read_bytes()) if path.exists() else None


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
