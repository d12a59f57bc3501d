"""The folder of simulated batches. Each file is named after all that determines its content."""

import hashlib
import json
from bisect import bisect_left
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from geodetect.core.atomic import atomic_writer
from geodetect.core.checks import InputError
from geodetect.core.fingerprint import digest

EXPERIMENT_NAME = r"\w[\w-]{0,99}"  # it names a folder beside the store
_CHECKSUM = 65  # hex digits and a line end, which follow the rows of a batch


class Source(NamedTuple):
    """Where the replicates start:stop of a task are, or will be."""

    start: int
    stop: int
    batch: str
    subtask: int


@dataclass(frozen=True)
class Store:
    results_dir: Path

    @property
    def root(self) -> Path:
        return self.results_dir / ".store"

    def batch_file(self, batch: str) -> Path:
        """What a batch is to compute. A queued job reads this, and never the config."""
        return self.root / "batches" / f"{batch}.json"

    def rows(self, batch: str) -> Path:
        return self.root / "rows" / f"{batch}.json"

    def manifest(self, name: str) -> Path:
        """Which batches make up an experiment's tables."""
        return self.root / "manifests" / f"{name}.json"

    def log(self, name: str) -> Path:
        return self.root / "logs" / f"{name}.log"

    def new_batch(self, subtasks: list[dict[str, Any]]) -> str:
        """A name for a batch. Rows that have the usual one already must have been damaged."""
        batch = digest(json.dumps(subtasks))
        while self.rows(batch).exists():
            batch = digest(batch)
        return batch

    def finished_batches(self) -> dict[str, list[dict[str, Any]]]:
        """The subtasks of each batch that has rows, unless its batch file is missing or damaged."""
        found = {}
        for batch in sorted(path.stem for path in self.root.glob("rows/*.json")):
            try:
                found[batch] = read_json(self.batch_file(batch))["subtasks"]
            except (OSError, InputError, LookupError, TypeError):
                continue
        return found

    def write_rows(self, batch: str, rows: list[dict[str, Any]]) -> None:
        """The checksum covers the subtasks too, which say whose rows these are."""
        content = json.dumps(rows).encode() + b"\n"
        with atomic_writer(self.rows(batch), binary=True) as file:
            file.write(content + self._checksum(batch, content))

    def is_whole(self, batch: str) -> bool:
        return self._content(batch) is not None

    def read_rows(self, batch: str) -> list[dict[str, Any]]:
        if (content := self._content(batch)) is None:
            raise InputError(f"{self.rows(batch)} is damaged: run again to simulate it afresh")
        return json.loads(content)

    def _content(self, batch: str) -> bytes | None:
        stored = self.rows(batch).read_bytes()
        content = stored[:-_CHECKSUM]
        return content if stored[-_CHECKSUM:] == self._checksum(batch, content) else None

    def _checksum(self, batch: str, content: bytes) -> bytes:
        hashed = hashlib.sha256(json.dumps(read_json(self.batch_file(batch))["subtasks"]).encode())
        hashed.update(content)
        return f"{hashed.hexdigest()}\n".encode()


def trimmed(columns: dict[str, list[Any]], source: Source) -> dict[str, list[Any]]:
    """The rows of a subtask's table that a source names."""
    first, last = (bisect_left(columns["replicate"], end) for end in source[:2])
    return {key: values[first:last] for key, values in columns.items()}


def write_json(path: Path, content: Any, *, indent: int | None = None) -> None:
    with atomic_writer(path) as file:
        file.write(json.dumps(content, indent=indent) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        raise InputError(f"{path} is damaged: delete it and run again") from None
