"""One run at a time in a results folder, with a lock that a kill cannot leave behind."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

from geodetect.core.checks import InputError

_LEASE_SECONDS = 30
_held: dict[Path, BaseFileLock] = {}


def lock_until_exit(folder: Path, results: Path) -> None:
    """Lock the store's `folder`. Snakemake's own lock would outlive a kill."""
    if (folder := folder.resolve()) in _held:
        raise InputError(f"two modules write to {results}: give each its own results_dir")
    try:
        _held[folder] = _acquired(folder)
    except Timeout:
        raise InputError(f"another run is writing to {results}") from None


def _acquired(folder: Path) -> BaseFileLock:
    try:
        lock: BaseFileLock = FileLock(folder / "lock", fallback_to_soft=False, thread_local=False)
        lock.acquire(blocking=False)
    except Timeout:
        raise
    except OSError:
        # Some NFS and Lustre mounts have no locks. A lease is a file that its holder keeps
        # renewing, and that is taken over once it has been seen to stand still.
        lock = SoftFileLease(folder / "lease", lease_duration=_LEASE_SECONDS, thread_local=False)
        lock.acquire(timeout=1.5 * _LEASE_SECONDS)
    return lock
