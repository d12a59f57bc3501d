"""The workflow inside a user's own Snakefile."""

import subprocess
import sys

import numpy as np
import pytest

import workflows
from geodetect.sweep.folder.layout import lay_out

EXPERIMENT = "{study: detection, n: 300, k: 40, replicates: 99}"
PARENT = """
import geodetect as gd

configfile: "parent.yaml"

module first:
    snakefile: gd.SNAKEFILE
    config: config["geodetect"]

module second:
    snakefile: gd.SNAKEFILE
    config: config["geodetect"] | {"results_dir": "other", "seed": 2}

use rule * from first as first_*
use rule * from second as second_*

rule own:
    input: "results/mine/summary.csv", "other/mine/calibration.csv", "results/mine/roc.png"
    output: "own.txt"
    default_target: True
    run:
        open(output[0], "w").write(config["greeting"])
"""
OWN_RULE = """
EXPERIMENTS = RESULTS = PLAN = "names of my own"

rule own:
    input: "results/mine/calibration.csv"
    output: "own.txt"
    shell: "cp {input} {output}"

onstart:
    print("my own start")
"""


def run(folder, *arguments):
    command = [sys.executable, "-P", "-m", "snakemake", "--cores", "1", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    lay_out(folder := tmp_path_factory.mktemp("study"))
    (folder / "config" / "config.yaml").write_text(f"experiments: {{mine: {EXPERIMENT}}}")
    with (folder / "Snakefile").open("a") as file:
        file.write(OWN_RULE)
    (folder / "pandas.py").write_text("raise SystemExit('not the library')")
    (folder / "requirements" / "pins.txt").write_text("numpy==1.0\n")
    assert "my own start" in run(folder, "own.txt")
    return folder


def test_a_folders_own_rule_gets_any_table(study):
    assert (study / "own.txt").read_bytes() == (study / "results/mine/calibration.csv").read_bytes()


def test_a_run_records_the_versions_that_it_ran_with(study):
    assert f"numpy=={np.__version__}\n" in (study / "requirements" / "pins.txt").read_text()


def test_each_module_runs_the_config_that_it_is_given(study, tmp_path):
    (tmp_path / "Snakefile").write_text(PARENT)
    (tmp_path / "parent.yaml").write_text(f"geodetect: {{experiments: {{mine: {EXPERIMENT}}}}}")
    (tmp_path / "more.yaml").write_text("greeting: hello")
    run(tmp_path, "--configfile", "more.yaml", "--scheduler", "greedy")
    assert (tmp_path / "own.txt").read_text() == "hello"
    assert workflows.tables(tmp_path / "results") == workflows.tables(study / "results")
    assert workflows.tables(tmp_path / "other") != workflows.tables(study / "results")
