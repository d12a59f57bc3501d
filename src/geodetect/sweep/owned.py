"""The files that the workflow put in a folder. It overwrites and deletes no others."""

from collections.abc import Iterable
from pathlib import Path

from geodetect.core.checks import InputError
from geodetect.sweep.store import read_json, write_json

LIST = ".generated.json"
ALWAYS = ("replicates.csv", "summary.csv", "summary.html", "provenance.json")


class OwnedFiles:
    def __init__(self, folder: Path) -> None:
        self._folder, self._list = folder, folder / LIST
        self._names: list[str] = [*read_json(self._list), *ALWAYS] if self._list.exists() else []

    def refuse_foreign(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._names and (self._folder / name).exists():
                raise InputError(
                    f"{self._folder / name} was not written by geodetect, and this run would "
                    "overwrite it: move it, or change results_dir or the experiment's name"
                )

    def remove_all(self) -> None:
        """So that no file outlives its config."""
        for name in self._names:
            (self._folder / Path(name).name).unlink(missing_ok=True)
        self._names = []

    def claim(self, *names: str) -> None:
        self.refuse_foreign(names)
        self._names.extend(names)
        write_json(self._list, self._names)
