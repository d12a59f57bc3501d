"""The Snakefile's start: the only code that touches Snakemake's own state."""

import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from geodetect.core.atomic import PARTIAL_FILES
from geodetect.core.checks import InputError, check_memory, installed_bytes
from geodetect.sweep.owned import LIST
from geodetect.sweep.store import Store

if TYPE_CHECKING:
    from geodetect.sweep.plan import Plan

_FROZEN_FOLDER = "frozen_results_dir"
_held_locks: list[object] = []


def launch(workflow: Any) -> "tuple[Store, Plan | None]":
    """Check the config and plan the run. A job on a cluster gets the store alone."""
    settings = workflow.config_settings
    if _FROZEN_FOLDER in settings.config:
        encoded = settings.config[_FROZEN_FOLDER].removeprefix("hex")
        return Store(Path(bytes.fromhex(encoded).decode())), None

    from geodetect.sweep.config import load_config
    from geodetect.sweep.plan import Plan

    # A `configfile:` directive would merge the default experiments into the user's.
    paths = settings.configfiles or [Path(workflow.basedir, "config", "config.yaml")]
    workers = max(workflow.resource_settings.cores or 1, workflow.resource_settings.nodes or 1)
    # The executor is not known yet. Every cluster needs --jobs, and a wrong guess only sizes jobs.
    on_cluster = workflow.resource_settings.nodes is not None
    try:
        plan = Plan(load_config(paths, settings.config), workers, on_cluster=on_cluster)
    except (InputError, OSError) as error:
        stop(error)
    # Snakemake would report whatever files it finds, though they came from another config.
    flags = {word.partition("=")[0] for word in sys.argv}
    if plan.unfinished and "--report" in flags and "--report-after-run" not in flags:
        stop(f"run this config before its report: {', '.join(plan.unfinished)} not up to date")
    # Queued jobs are told no config file, so that it can be edited, broken or moved meanwhile.
    # In hex, the folder's name passes through any scheduler's shell unharmed.
    settings.configfiles = []
    settings.config_args = [f"{_FROZEN_FOLDER}=hex{str(plan.store.results_dir).encode().hex()}"]
    return plan.store, plan


def on_planning(workflow: Any, plan: "Plan") -> None:
    """Say what a dry run would cost, and make local jobs take turns if they would not fit together.

    Call this from an input function: then the executor is known, and the scheduler not yet made.
    """
    if workflow.dryrun:
        _print_once(plan.outlook())
    if workflow.local_exec and not workflow.dryrun and "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", installed_bytes() // 10**6)


def begin(workflow: Any, plan: "Plan") -> None:
    """What precedes the first job of a real run."""
    needed = max((s.cost.megabytes for job in plan.new_jobs for s in job), default=0)
    if workflow.local_exec:
        try:
            check_memory("the largest graph", needed * 1e6, "lower n, or use a cluster profile")
        except InputError as error:
            stop(error)
    _take_over(plan.store)
    plan.commit()
    print(plan.outlook(), flush=True)


def _take_over(store: Store) -> None:
    """Lock the results folder, and clear away what a killed run left half written.

    The system drops this lock when the process dies. Snakemake's own would outlive a kill.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(store.root / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        stop(f"another run is writing to {store.results_dir}")
    _held_locks.append(lock)
    ours = [listed.parent for listed in store.results_dir.glob(f"*/{LIST}")]
    for folder in (*ours, *store.root.glob("*/")):
        for partial in folder.glob(PARTIAL_FILES.replace("*", "[0-9a-f]" * 16)):
            partial.unlink(missing_ok=True)


@cache
def _print_once(text: str) -> None:
    print(text, flush=True)


def stop(reason: object) -> NoReturn:
    sys.exit(f"geodetect: {reason}")
