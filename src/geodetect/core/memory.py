"""How much memory this process may use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath


def memory_limit() -> int:
    """In bytes: the machine's memory, or less if a container, a scheduler or `ulimit` says so."""
    import psutil

    limits = [*_control_groups(Path("/")), *_slurm_request(), *_ulimits()]
    return min([psutil.virtual_memory().total, *limits])


def _control_groups(root: Path) -> Iterator[int]:
    """Linux's limits, in both its layouts. That of any enclosing group binds too."""
    listing = root / "proc/self/cgroup"
    for line in listing.read_bytes().splitlines() if listing.exists() else ():
        _, controllers, group = os.fsdecode(line).split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        own = PurePosixPath(group.lstrip("/"))
        for folder in (own, *own.parents):
            with suppress(OSError, ValueError):  # hidden from a container, or "max"
                yield int((root / "sys/fs/cgroup" / controllers / folder / name).read_text())


def _slurm_request() -> Iterator[int]:
    """Some clusters enforce it by watching the job, with no control group."""
    per_node, per_cpu, cpus = (
        int(text) if (text := os.environ.get(f"SLURM_{name}", "")).isdecimal() else 0
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    if mebibytes := per_node or per_cpu * cpus:  # 0 asks for the whole node
        yield mebibytes * 2**20


def _ulimits() -> Iterator[int]:
    if os.name == "posix":
        import resource

        for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                yield limit
