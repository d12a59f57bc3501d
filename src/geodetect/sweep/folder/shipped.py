"""The files that come with the package, wherever it is installed."""

from pathlib import Path

PACKAGE = Path(__file__).parents[2]
# A wheel carries these parts inside the package, as pyproject.toml says. A checkout has them at
# its root.
_PARTS = ("Snakefile", "config", "docs", "methods", "profiles", "workflow")
_ROOT = PACKAGE / "study_folder" if (PACKAGE / "study_folder").is_dir() else PACKAGE.parents[1]

SNAKEFILE = str(_ROOT / "Snakefile")
"""The path of geodetect's workflow, for `include:` or `module` in a Snakefile of your own."""


def shipped_files() -> dict[str, bytes]:
    """The workflow, its configs and profiles, and the manual."""
    return {name: content for part in _PARTS for name, content in read_tree(_ROOT, part).items()}


def read_tree(root: Path, part: str = ".") -> dict[str, bytes]:
    """The files of `part`, by their names from `root`. Caches and hidden files are left out."""
    paths = [root / part, *(root / part).rglob("*")]
    names = sorted(path.relative_to(root).as_posix() for path in paths if path.is_file())
    return {
        name: (root / name).read_bytes()
        for name in names
        if not any(step.startswith((".", "__pycache__")) for step in name.split("/"))
    }
