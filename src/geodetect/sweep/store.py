"""The folder of simulated batches. Each file is named after all that determines its content."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from geodetect.core.atomic import atomic_writer
from geodetect.core.checks import InputError

EXPERIMENT_NAME = r"\w[\w-]{0,99}"  # it names a folder beside the store


@dataclass(frozen=True)
class Store:
    results_dir: Path

    @property
    def root(self) -> Path:
        return self.results_dir / ".store"

    def order(self, batch: str) -> Path:
        """What a batch is to compute. A queued job reads this, and never the config."""
        return self.root / "orders" / f"{batch}.json"

    def rows(self, batch: str) -> Path:
        return self.root / "rows" / f"{batch}.json"

    def recipe(self, name: str) -> Path:
        """Which batches make up an experiment's tables."""
        return self.root / "recipes" / f"{name}.json"

    def log(self, name: str) -> Path:
        return self.root / "logs" / f"{name}.log"

    def finished_batches(self) -> list[str]:
        found = sorted(path.stem for path in self.root.glob("rows/*.json"))
        return [batch for batch in found if self.order(batch).exists()]


def write_json(path: Path, content: Any, *, indent: int | None = None) -> None:
    with atomic_writer(path) as file:
        file.write(json.dumps(content, indent=indent) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        raise InputError(f"{path} is damaged: delete it and run again") from None
