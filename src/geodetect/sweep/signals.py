"""The small files through which a plan tells Snakemake what to do, outside the results."""

import os
import secrets
from pathlib import Path
from typing import TYPE_CHECKING

from geodetect.core.fingerprint import digest

if TYPE_CHECKING:
    from geodetect.sweep.plan import Plan


class Signals:
    folder = Path(".snakemake", "geodetect")

    def __init__(self, plan: "Plan | None") -> None:
        self.batches: dict[str, list[str]] = {}  # of each round
        self._rounds: dict[str, str] = {}  # of each experiment, the one under way
        if plan is None:  # a job on a cluster
            return
        self._plan = plan
        self.folder.mkdir(parents=True, exist_ok=True)
        for name in plan.experiments:
            # Snakemake ignores a newer input if its content is the same.
            self.stale(name).write_text(secrets.token_hex(8))
            if name not in plan.unfinished:
                os.utime(self.stale(name), (1, 1))

    def stale(self, experiment: str) -> Path:
        """A file that is newer than an experiment's tables just if those must be built again.

        The plan judges by content, so this holds even if Snakemake's own records are lost.
        """
        return self.folder / digest(str(self._plan.store.results_dir / experiment))

    def next_round(self, experiment: str) -> str | None:
        """The name of the round that the experiment waits for, if any."""
        if name := self._rounds.get(experiment):
            if not (self.folder / f"{experiment}.{name}.round").exists():
                return name
            del self._rounds[experiment]
            self._plan.advance(experiment)
        if experiment in self._plan.manifests:
            return None
        name = self._rounds[experiment] = secrets.token_hex(8)  # new, so no earlier run ended it
        self.batches[name] = self._plan.batches[experiment]
        return name

    def caption(self, index: int) -> str:
        """The report takes a caption from a template, which must not hold a user's text."""
        path = (self.folder / f"caption-{index}.rst").resolve()
        if not path.exists():
            caption = f"snakemake.params.captions[{index}]"
            escaped = "".join(f" | replace({c!r}, {chr(92) + c!r})" for c in "\\*`_|")
            path.write_text(f"{{{{ {caption}{escaped} }}}}\n", encoding="utf-8")
        return str(path)
