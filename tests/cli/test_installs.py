"""Install the package outside the checkout, and use it there."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

import workflows
from geodetect.sweep.folder.shipped import read_tree

ROOT = Path(__file__).parents[2]
CONFIG = """
experiments:
  mine: {study: network, file: g.mtx, rewirings: 79}
"""
OWN_STUDY = """
experiments:
  mine: {study: detection, method: "methods/mine.py:cliques", n: 300, k: 40, replicates: 99}
"""
OWN_METHOD = """
import networkx

def cliques(graph, weights):
    return sum(networkx.triangles(graph.to_networkx()).values())
"""
OWN_RULE = """
rule mine:
    input:
        "results/mine/calibration.csv",
    output:
        "results/own/head.csv",
    shell:
        "head -n 3 {input} > {output}"
"""
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
pytestmark = pytest.mark.skipif(
    not (shutil.which("git") and (ROOT / ".git").exists()), reason="needs a git checkout"
)


def run(*words, cwd):
    words = list(map(str, words))
    done = subprocess.run(words, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def snapshot(folder):
    """A repository of the working tree as it stands, edits included."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    settings = ("user.name=test", "user.email=test@example.org", "commit.gpgsign=false")
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    for step in (["init"], ["add", "."], ["commit", "-m", "snapshot"]):
        run(*git, *step, cwd=folder)
    return folder


def install(tmp_path, route):
    """Into an environment that borrows the libraries of this one, so that nothing is downloaded."""
    source, prefix = snapshot(tmp_path / "source"), tmp_path / "env"
    venv.create(prefix, symlinks=True)
    (libraries(prefix) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    target = f"git+{source.as_uri()}"
    if route == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=source)
        target = next(source.glob("dist/*.whl"))
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed")
    run(prefix / "bin" / "python", "-m", "pip", "install", *offline, target, cwd=tmp_path)
    shutil.rmtree(source)
    for compiled in (ROOT / "src").rglob("*.nb[ic]"):  # this saves most of the tests' time
        shutil.copy(compiled, libraries(prefix) / compiled.relative_to(ROOT / "src"))
    return prefix


def libraries(prefix):
    return Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_install_runs_the_commands_and_the_workflow(tmp_path, route):
    prefix, study = install(tmp_path, route), tmp_path / "my study"
    python, geodetect = prefix / "bin" / "python", prefix / "bin" / "geodetect"

    def use(*words):
        return run(*words, cwd=study)

    run(geodetect, "init", study, cwd=tmp_path)
    assert str(prefix) in use(python, "-c", "import geodetect; print(geodetect.SNAKEFILE)")
    record = next(libraries(prefix).glob("geodetect-*/RECORD")).read_text()
    installed = {line.split(",")[0] for line in record.splitlines() if ".pyc," not in line}
    with zipfile.ZipFile(next(study.glob("requirements/*.whl"))) as wheel:
        left_out = {Path(name).name for name in installed - set(wheel.namelist())}
    assert left_out == {"geodetect", "INSTALLER", "REQUESTED", "direct_url.json"}  # pip's own

    use(geodetect, "sample", "--n", 200, "--w0", 0.2, "--seed", 1, "--out", "g.mtx")
    summary = json.loads(use(geodetect, "analyze", "g.mtx", "--json", "--out", "found"))
    assert (summary["vertices"], summary["verdict"]) == (200, "none")
    assert "Verdict: none" in (study / "found" / "report.html").read_text(encoding="utf-8")
    (study / "mine.yaml").write_text(CONFIG)
    use(python, "-m", "snakemake", "--cores", 1, "--configfile", "mine.yaml")
    assert "g.mtx,none" in (study / "results" / "mine" / "summary.csv").read_text()
    assert "Job stats" in use(python, "-m", "snakemake", "--cores", 1, "--dry-run")


@pytest.mark.downloads
def test_a_zipped_folder_sets_itself_up_and_gives_the_same_bytes(tmp_path):
    prefix, study = install(tmp_path, "wheel"), tmp_path / "study"
    run(prefix / "bin" / "geodetect", "init", study, cwd=tmp_path)
    (study / "config" / "config.yaml").write_text(OWN_STUDY)
    (study / "methods" / "mine.py").write_text(OWN_METHOD)
    rules = (study / "Snakefile").read_text() + OWN_RULE
    (study / "Snakefile").write_text(rules.replace(".input,", '.input, "results/own/head.csv",'))
    run(prefix / "bin" / "python", "-m", "snakemake", "--cores", 1, cwd=study)
    tables, requirements = workflows.tables(study / "results"), read_tree(study, "requirements")
    assert "own/head.csv" in tables

    (study / ".venv" / "bin").mkdir(parents=True)  # an environment that was packed by mistake
    (study / ".venv" / "bin" / "activate").write_text(str(study / ".venv"))
    archive = shutil.make_archive(tmp_path / "sent", "zip", study)
    shutil.rmtree(study), shutil.rmtree(prefix)
    shutil.unpack_archive(archive, elsewhere := tmp_path / "from the author")
    assert "```sh\nmake\n```" in (elsewhere / "README.md").read_text()
    run("make", "setup", cwd=elsewhere)
    assert "Simulating" not in run("make", cwd=elsewhere)
    shutil.rmtree(elsewhere / "results")
    assert workflows.simulated(run("make", cwd=elsewhere)) > 0
    assert workflows.tables(elsewhere / "results") == tables
    assert read_tree(elsewhere, "requirements") == requirements
