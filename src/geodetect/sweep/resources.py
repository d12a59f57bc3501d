"""What a job asks its scheduler for. Each retry doubles the request."""

import math
from typing import Any, NamedTuple

from geodetect.studies.common.interface import Task
from geodetect.sweep.store import Store, read_json

_INTERPRETER_MEGABYTES = 700  # with Snakemake beside it, and numba while it compiles
_START_MINUTES = 10
_SLOW_NODE = 5  # estimates are for a fast core
_HUB_ALLOWANCE = 1.25  # one heavy weight adds many edges


class Needs(NamedTuple):
    seconds: float
    megabytes: float

    def mem_mb(self, attempt: int) -> int:
        return math.ceil(_INTERPRETER_MEGABYTES + _HUB_ALLOWANCE * self.megabytes) << (attempt - 1)

    def runtime(self, attempt: int) -> int:
        """In minutes."""
        return math.ceil(_START_MINUTES + _SLOW_NODE * self.seconds / 60) << (attempt - 1)


def batch_needs(store: Store, batch: str, plan: Any = None) -> Needs:
    """The plan has the batches that are not written yet. A job on a cluster has no plan."""
    planned = (plan and plan.new_batches.get(batch)) or read_json(store.batch_file(batch))
    return Needs(planned["seconds"], planned["megabytes"])


def table_needs(tasks: list[Task]) -> Needs:
    """Of assembling, summarising or drawing the rows of these tasks."""
    rows = sum(task.replicates * task.cost.rows for task in tasks)
    return Needs(1 + 2e-5 * rows + 1e-2 * len(tasks), 1e-3 * rows)
