"""What `geodetect init` lays out, and what it does to a folder that exists."""

import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

import geodetect as gd
from geodetect.sweep.folder import layout
from geodetect.sweep.folder.shipped import read_tree

ROOT = Path(__file__).parents[2]
OWN_RULE = """
rule mine:
    input:
        RESULTS / "figure1" / "summary.csv",
    output:
        "mine.txt",
    shell:
        "cp {input} {output}"
"""


@pytest.fixture
def folder(tmp_path):
    layout.lay_out(tmp_path)
    return tmp_path


def pins(folder):
    return (folder / "requirements" / "pins.txt").read_text().splitlines()[1:]


def dry_run(folder):
    command = [sys.executable, "-m", "snakemake", "--cores", "1", "--dry-run"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.stdout + done.stderr


def test_a_folder_names_nothing_outside_itself(folder):
    files = read_tree(folder)
    assert {"methods/cycles.py", "config/example.yaml", "profiles/slurm/config.yaml"} <= set(files)
    links = 0
    for name, content in files.items():
        assert not re.search(re.escape(bytes(ROOT)) + rb"/|" + re.escape(bytes(folder)), content)
        text = "" if name.endswith((".whl", ".png")) else content.decode()
        assert "file://" not in text
        for target in re.findall(r"\]\(([^)#:]+)[#)]", text) if name.endswith(".md") else ():
            assert (folder / name).parent.joinpath(target).exists(), (name, target)
            links += 1
        for target in re.findall(r"\b(?:docs|requirements)/[\w/-]+\.\w+", text):
            assert target in files, (name, target)
    assert links > 10


def test_every_version_is_exact_and_follows_the_folders_imports(folder):
    wheel, *others = pins(folder)
    assert (folder / wheel).is_file()
    versions = dict(line.partition(" ;")[0].split("==") for line in others)
    assert {"llvmlite", "snakemake", "pygments"} <= set(versions)
    assert all(metadata.version(name) == version for name, version in versions.items())
    assert not {"networkx", "pytest"} & set(versions)

    (folder / "methods" / "mine.py").write_text("def f(g, w):\n    import os, networkx as nx\n")
    with (folder / "requirements" / "pins.txt").open("a") as file:
        file.write("pytest\nnot-installed-here==1.0  # by hand\n")
    layout.lay_out(folder)
    expected = {f"{name}=={metadata.version(name)}" for name in ("networkx", "pytest", "pluggy")}
    assert expected | {"not-installed-here==1.0"} <= set(pins(folder))


def test_an_upgrade_replaces_only_what_the_owner_left_alone(folder, monkeypatch):
    assert layout.lay_out(folder).written == []
    (folder / "Snakefile").write_text("mine")
    (folder / "config" / "large.yaml").unlink()
    before = read_tree(folder)
    later = {name: content + b"# later\n" for name, content in layout._files().items()}
    del later["profiles/generic/config.yaml"]
    monkeypatch.setattr(layout, "_files", lambda: later)

    assert layout.lay_out(folder, restore=False).kept == ["Snakefile"]
    after = read_tree(folder)
    for name in ("Makefile", "profiles/slurm/config.yaml", "config/README.md"):
        assert after[name] == later[name]
    for name in ("Snakefile", "config/config.yaml", "methods/cycles.py"):
        assert after[name] == before[name]
    assert "config/large.yaml" not in after
    assert not (folder / "profiles" / "generic").exists()


@pytest.mark.parametrize("name", ["Snakefile", "requirements/pins.txt"])
def test_another_projects_folder_is_refused(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("theirs")
    with pytest.raises(gd.InputError, match="nothing was written"):
        layout.lay_out(tmp_path)
    assert read_tree(tmp_path) == {name: b"theirs"}


@pytest.fixture
def old_folder(tmp_path):
    """As release 0.2.0 laid it out."""
    parts = ["Snakefile", "environment.yml", "config", "profiles", "workflow"]
    archive = subprocess.run(["git", "archive", "179c7d5", *parts], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the project's history")
    subprocess.run(["tar", "-x"], cwd=tmp_path, input=archive.stdout, check=True)
    edit(tmp_path / "environment.yml", "-e .", '"geodetect @ file:///home/ann/geodetect"')
    return tmp_path


def edit(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_an_untouched_old_folder_becomes_a_new_one(old_folder, tmp_path_factory):
    assert "run `geodetect init .`" in dry_run(old_folder)
    assert layout.lay_out(old_folder).kept == []
    layout.lay_out(new := tmp_path_factory.mktemp("new"))
    upgraded, fresh = (
        {name: data for name, data in read_tree(each).items() if not name.endswith(".yaml")}
        for each in (old_folder, new)
    )
    assert upgraded == fresh


def test_an_old_folder_keeps_its_owners_rules(old_folder):
    edit(old_folder / "Snakefile", "final_outputs,", 'final_outputs,\n        "mine.txt",')
    edit(old_folder / "Snakefile", "\nonstart:", f"{OWN_RULE}\n\nonstart:")
    layout.lay_out(old_folder)
    assert OWN_RULE in (old_folder / "Snakefile").read_text(encoding="utf-8")
    assert not (old_folder / "workflow").exists()
    assert re.search(r"^mine +1$", output := dry_run(old_folder), re.MULTILINE), output


def test_an_edited_old_rule_file_is_never_dropped(old_folder):
    edit(old_folder / "workflow" / "rules" / "tables.smk", "rule tables", f"{OWN_RULE}rule tables")
    before = read_tree(old_folder)
    with pytest.raises(gd.InputError, match=r"tables\.smk was edited"):
        layout.lay_out(old_folder)
    assert read_tree(old_folder) == before
