"""Cut the missing replicates into jobs of about equal work."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from geodetect.studies.common.interface import Cost

_JOBS_PER_WORKER = 2  # more than one, since costs are only estimates
_MAX_JOB_SECONDS = 600  # the most that a kill can lose, unless one replicate takes longer
_MAX_JOB_ROWS = 200_000  # they are held in memory


class Subtask(NamedTuple):
    """The replicates start:stop of one task."""

    key: str
    start: int
    stop: int
    cost: Cost

    @property
    def seconds(self) -> float:
        return self.cost.setup_seconds + (self.stop - self.start) * self.cost.seconds

    @property
    def rows(self) -> int:
        return (self.stop - self.start) * self.cost.rows


def pack(missing: list[Subtask], workers: int, min_seconds: float) -> Iterator[list[Subtask]]:
    """Many small tasks share a job, and a large one is spread over several."""
    total = sum(subtask.seconds for subtask in missing)
    jobs = max(
        min(math.floor(total / min_seconds), _JOBS_PER_WORKER * workers),
        math.ceil(total / max(_MAX_JOB_SECONDS, min_seconds)),
        math.ceil(sum(subtask.rows for subtask in missing) / _MAX_JOB_ROWS),
        1,
    )
    if jobs > workers:  # so that no worker idles through the last round
        jobs = workers * math.ceil(jobs / workers)
    share, job, filled, room = total / jobs, [], 0.0, _MAX_JOB_ROWS
    # Similar memory needs go together, since a job asks for its largest.
    for rest in sorted(missing, key=lambda subtask: -subtask.cost.megabytes):
        filled += rest.cost.setup_seconds
        while rest.start < rest.stop:
            count = min(math.ceil((share - filled) / rest.cost.seconds), room // rest.cost.rows)
            part = rest._replace(stop=min(rest.start + max(count, 1), rest.stop))
            job.append(part)
            filled += (part.stop - part.start) * rest.cost.seconds
            room -= part.rows
            rest = rest._replace(start=part.stop)
            if filled >= share or room < rest.cost.rows:
                yield job
                job, filled, room = [], 0.0, _MAX_JOB_ROWS
    if job:
        yield job
