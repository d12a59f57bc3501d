"""Run by `make test-slurm`, which starts the cluster."""

import os
import signal
import subprocess
import time

import pytest

import workflows

pytestmark = pytest.mark.slurm
RESULTS = "my results; $(touch x), 'quoted'"
CONFIG = f"""
results_dir: "{RESULTS}"
experiments:
  sweep: {{study: detection, n: 2000, k: [50, 200], replicates: 400}}
  size: {{study: size, n: 2e4, k: 1000, replicates: 6}}
"""
# The test cluster has no accounting. Its log of finished jobs stands in for one.
SACCT = r"""#!/bin/sh
sed -E 's/^JobId=([0-9]+) .* JobState=(\w+) .*/\1|\2/' "$GEODETECT_SLURM_STATE/finished"
"""


def slurm(*words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def queue():
    return slurm("squeue", "--noheader", "--states=all", "--format=%T %m %l %C").splitlines()


def wait_until(condition):
    for _ in range(300):
        if condition():
            return
        time.sleep(1)
    pytest.fail(f"gave up waiting, with the queue at {queue()}")


@pytest.fixture(scope="module")
def local_tables(tmp_path_factory):
    # Never touch the partitions of a cluster that the tests did not start.
    assert os.environ.get("GEODETECT_SLURM_STATE"), "run this through `make test-slurm`"
    folder = tmp_path_factory.mktemp("local")
    workflows.snakemake(folder, CONFIG, cores=2)
    return workflows.tables(folder / RESULTS)


@pytest.mark.parametrize(
    ("profile", "accounting", "edited"),
    [
        ("slurm", True, CONFIG.replace("2000", "3000").replace(RESULTS, "elsewhere")),
        ("slurm", False, ""),
        ("generic", False, "half: [saved"),
    ],
    ids=["slurm", "slurm without accounting", "generic"],
)
def test_the_bytes_are_the_local_ones_though_the_config_changes_and_slurm_forgets_the_jobs(
    profile, accounting, edited, local_tables, tmp_path, monkeypatch
):
    if accounting:
        (tmp_path / "sacct").write_text(SACCT)
        (tmp_path / "sacct").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    arguments = ["--profile", workflows.ROOT / "profiles" / profile, "--retries", 0]
    arguments += ["--config", "min_job_seconds=0.08"]
    arguments += ["--slurm-init-seconds-before-status-checks", 2]
    command = workflows.command(tmp_path, CONFIG, *arguments, cores=None)
    wait_until(lambda: not queue())
    slurm("scontrol", "update", "PartitionName=main", "State=DOWN")  # accepts jobs, starts none
    with (tmp_path / "output").open("w") as output:
        run = subprocess.Popen(command, cwd=workflows.ROOT, stdout=output, stderr=output)
    try:
        wait_until(lambda: len(queue()) > 1 or run.poll() is not None)
        queued = queue()
        run.send_signal(signal.SIGSTOP)
        (tmp_path / "mine.yaml").write_text(edited)
        slurm("scontrol", "update", "PartitionName=main", "State=UP")
        wait_until(lambda: not queue())
        run.send_signal(signal.SIGCONT)
        assert run.wait(timeout=600) == 0, (tmp_path / "output").read_text()
    finally:
        run.kill()
    assert ("SLURM run ID" in (tmp_path / "output").read_text()) == accounting
    assert len(queued) > 1
    for state, memory, minutes, cpus in map(str.split, queued):
        assert (state, minutes, cpus) == ("PENDING", "11:00", "1")
        assert 700 < int(memory.removesuffix("M")) < 1000
    assert workflows.tables(tmp_path / RESULTS) == local_tables
    assert not (tmp_path / "x").exists()
    assert not (tmp_path / "elsewhere").exists()
