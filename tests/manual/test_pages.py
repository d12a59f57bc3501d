"""The manual's examples work, and its site builds."""

import ast
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import geodetect as gd
from geodetect.cli.arguments import build_parser
from workflows import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIALS = [page for page in PAGES if page.name.startswith("tutorial")]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(code):
    return [shlex.split(line, comments=True) for line in code.replace("\\\n", "").splitlines()]


def run_python(code, namespace):
    """A comment that starts with a number or a quoted word states the value of its line."""
    lines = code.splitlines()
    for statement in ast.parse(code).body:
        stated = re.search(r"  # (-?\d+(?:\.(\d+))?(?=,|$)|'\w+')", lines[statement.end_lineno - 1])
        if stated and isinstance(statement, ast.Expr):
            value = eval(ast.unparse(statement), namespace)
            shown = round(value, len(stated[2])) if stated[2] else value
            assert shown == ast.literal_eval(stated[1]), ast.unparse(statement)
        else:
            exec(ast.unparse(statement), namespace)


def run_command(words):
    """Installing is left to the tests of installs."""
    if words[0] == "cd":
        os.chdir(words[1])
    elif words[0] in ("geodetect", "snakemake"):
        words = ["1" if word == "all" else word for word in words]  # one core
        done = subprocess.run([sys.executable, "-m", *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, reader):
    """A tutorial is followed in full. Other pages' commands are long runs, so only parse those."""
    reader("".join(code for language, code in blocks(page) if language == "python"))
    namespace = {"gd": gd}
    for language, code in blocks(page):
        if saved := re.match(r"# (\w+/\w+\.(py|yaml))\n", code):
            Path(saved[1]).parent.mkdir(exist_ok=True)
            Path(saved[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            run_python(code, namespace)
        elif language in ("sh", ""):
            for words in filter(None, commands(code)):
                if page in TUTORIALS:
                    run_command(words)
                elif words[0] == "geodetect":
                    build_parser().parse_args(words[1 : [*words, "&&"].index("&&")])
    if page.name == "tutorial.md":
        assert Path("results/first/power.png").is_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_files_that_a_page_names_exist(page):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r'(?:\]\(|src=")(?!https?:|#)([^)"#]+)', text):
        assert (page.parent / link).exists(), link
        assert page.parent in (page.parent / link).resolve().parents, link
    for config in re.findall(r"\bconfig/(?!mine)[\w-]+\.yaml", text):
        assert (ROOT / config).is_file(), config


def test_site_builds_without_a_warning(tmp_path):
    pytest.importorskip("mkdocstrings", reason="needs the extra `docs`")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    api = (tmp_path / "api.html").read_text(encoding="utf-8")
    for name in gd.__all__:
        assert not callable(getattr(gd, name)) or re.search(rf'id="geodetect[\w.]+\.{name}"', api)
    text = " ".join(re.sub(r"<[^>]+>", " ", api).split())
    assert "gamma ( float , default: 5.0 ) – (d, gamma, norm) the dimension" in text
