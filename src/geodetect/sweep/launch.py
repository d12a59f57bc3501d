"""The Snakefile's start: the only code that touches Snakemake's `workflow`.

Three things have no public interface, which is why pyproject.toml bounds Snakemake's version:
acting at the start of a run from inside a module, limiting memory for local runs alone, and giving
queued jobs a copy of the config.
"""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from geodetect.core.atomic import PARTIAL_FILES, atomic_writer
from geodetect.core.checks import InputError, check_memory
from geodetect.core.fingerprint import digest
from geodetect.core.memory import memory_limit
from geodetect.sweep.owned import LIST
from geodetect.sweep.signals import Signals
from geodetect.sweep.store import Store

if TYPE_CHECKING:
    from geodetect.sweep.config import Config
    from geodetect.sweep.plan import Plan

_DEFAULT_CONFIG = Path("config", "config.yaml")
_planned: set["Plan"] = set()


def launch(workflow: Any, config: Mapping[str, Any] | None = None) -> "tuple[Store, Plan | None]":
    """Check the config and plan the run. A job on a cluster gets the store alone."""
    if config is None:
        stop("this folder holds the rules of release 0.2.0: run `geodetect init .` to upgrade it")
    # In hex, the folder's name passes through any scheduler's shell unharmed.
    variable = f"GEODETECT_RESULTS_{digest(str(workflow.modifier.namespace))}"
    if not workflow.is_main_process:
        return Store(Path(os.fsdecode(bytes.fromhex(os.environ[variable])))), None

    from geodetect.sweep.plan import Plan

    cores, nodes = workflow.resource_settings.cores, workflow.resource_settings.nodes
    try:
        # The executor is not known yet. Every cluster needs --jobs; a wrong guess only sizes jobs.
        workers, on_cluster = max(cores or 1, nodes or 1), nodes is not None
        plan = Plan(_own_config(workflow, config), workers, on_cluster=on_cluster)
    except (InputError, OSError) as error:
        stop(error)
    # Snakemake would report whatever files it finds, though they came from another config.
    flags = {word.partition("=")[0] for word in sys.argv}
    if plan.unfinished and "--report" in flags and "--report-after-run" not in flags:
        stop(f"run this config before its report: {', '.join(plan.unfinished)} not up to date")
    os.environ[variable] = os.fsencode(plan.store.results_dir).hex()
    workflow.register_envvars(variable)  # the directive `envvars:`
    return plan.store, plan


def _own_config(workflow: Any, config: Mapping[str, Any]) -> "Config":
    from geodetect.sweep.config import load_config, parse_config

    if not (module := workflow.modifier).is_main_snakefile():
        if module.modify_path("results") != "results":
            raise InputError("a module's prefix is not supported: set results_dir in its config")
        # The command line's config is that of the importing workflow.
        folder = Path(workflow.basedir, str(module.base_snakefile)).parent
        return parse_config(config) if config else load_config([folder / _DEFAULT_CONFIG])
    # Files are read afresh, as Snakemake guesses types and lets a repeated key pass. And a
    # `configfile:` of ours would merge the default experiments into the user's.
    given = workflow.config_settings
    paths = given.configfiles or (workflow.configfiles if "experiments" in config else ())
    return load_config([*map(Path, paths)] or [workflow.basedir / _DEFAULT_CONFIG], given.config)


def on_planning(workflow: Any, plan: "Plan") -> None:
    """Say what a dry run would cost, or prepare a real one.

    Call this from an input function: then the executor is known, and the scheduler not yet made.
    """
    if plan in _planned:
        return
    _planned.add(plan)
    if workflow.dryrun:
        print(plan.outlook(), flush=True)
        return
    if workflow.local_exec and "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", memory_limit() // 10**6)  # so that jobs take turns
    # An `onstart:` of ours would be ignored in a module, and replaced by a user's own.
    theirs = workflow._onstart

    def onstart(log: object) -> None:
        begin(workflow, plan)
        theirs(log)

    workflow._onstart = onstart


def begin(workflow: Any, plan: "Plan") -> None:
    """What precedes the first job of a real run."""
    from geodetect.sweep.lock import lock_until_exit

    needed = max((each.cost.megabytes for job in plan.new_jobs for each in job), default=0)
    try:
        if workflow.local_exec:
            check_memory("the largest graph", needed * 1e6, "lower n, or use a cluster profile")
        lock_until_exit(plan.store.root, plan.store.results_dir)
        _record_software(Path(workflow.basedir))
        _remove_partial_files(plan.store)
        plan.commit()
    except (InputError, OSError) as error:
        stop(error)
    # Queued jobs load the config files again, and these may be edited, broken or moved meanwhile.
    workflow.config_settings.configfiles = list(map(_copied, workflow.config_settings.configfiles))
    print(plan.outlook(), flush=True)


def _record_software(folder: Path) -> None:
    """Keep a study folder's requirements true of its results."""
    from geodetect.sweep.folder.layout import LAID_OUT, lay_out

    if (folder / LAID_OUT).exists() and os.access(folder, os.W_OK):
        written = lay_out(folder, restore=False).written
        if written:
            print(f"Brought up to date with the installed software: {', '.join(written)}")


def _remove_partial_files(store: Store) -> None:
    """What a killed run left half written."""
    ours = [listed.parent for listed in store.results_dir.glob(f"*/{LIST}")]
    for folder in (*ours, *store.root.glob("*/")):
        for partial in folder.glob(PARTIAL_FILES.replace("*", "[0-9a-f]" * 16)):
            partial.unlink(missing_ok=True)


def _copied(path: Path) -> Path:
    content = path.read_bytes()
    copy = Signals.folder.absolute() / f"config-{digest(content.hex())}{path.suffix}"
    with atomic_writer(copy, binary=True) as file:
        file.write(content)
    return copy


def stop(reason: object) -> NoReturn:
    sys.exit(f"geodetect: {reason}")
