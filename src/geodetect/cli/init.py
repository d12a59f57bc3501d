"""`geodetect init`."""

import shlex
from argparse import Namespace
from pathlib import Path

from geodetect.cli.terminal import print_json
from geodetect.core.atomic import atomic_writer
from geodetect.core.checks import InputError

_PARTS = ("Snakefile", "environment.yml", "config", "methods", "profiles", "workflow")
_PACKAGE = Path(__file__).parents[1]


def run(arguments: Namespace) -> None:
    folder, files = Path(arguments.folder), _workflow_files()
    missing = {name: content for name, content in files.items() if not (folder / name).exists()}
    edited = [n for n in files if n not in missing and (folder / n).read_bytes() != files[n]]
    if edited:
        raise InputError(
            f"{folder / edited[0]} exists and differs from the package's, so nothing was written: "
            "choose a new folder"
        )
    for name, content in missing.items():
        with atomic_writer(folder / name, binary=True) as file:
            file.write(content)
    if arguments.json:
        print_json({"folder": str(folder), "files": list(files)})
    else:
        print(
            f"The workflow is in {folder}. config/README.md describes its settings. Try it with\n"
            f"  cd {shlex.quote(str(folder))}\n"
            "  snakemake --cores all --configfile config/example.yaml"
        )


def _workflow_files() -> dict[str, bytes]:
    """A wheel carries the workflow inside the package. A checkout has it at its root."""
    root = _PACKAGE / "study_folder"
    root = root if root.is_dir() else _PACKAGE.parents[1]
    paths = (path for part in _PARTS for path in (root / part, *sorted((root / part).rglob("*"))))
    files = {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts
    }
    # In a checkout the environment installs that checkout, which a study folder is not.
    own = f"- {_requirement(root)}".encode()
    return files | {"environment.yml": files["environment.yml"].replace(b"- -e .", own)}


def _requirement(root: Path) -> str:
    """What pip needs to install this very package again, quoted for YAML."""
    import json
    from importlib import metadata

    if root.name != "study_folder":
        return json.dumps(f"geodetect @ {root.as_uri()}")
    installed = metadata.distribution("geodetect")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return json.dumps(f"geodetect @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}")
    return json.dumps(
        f"geodetect @ {origin['url']}" if origin else f"geodetect=={installed.version}"
    )
