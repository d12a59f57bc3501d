"""The reference and the schema agree with the code that reads a config."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from geodetect.core.checks import InputError
from geodetect.studies.common.interface import load_study, study_names
from geodetect.sweep.config import TOP_LEVEL, load_config
from geodetect.sweep.figure_settings import FIGURE_KEYS
from geodetect.sweep.schema import Reference, config_schema
from workflows import ROOT

PAGE = (ROOT / "docs/config.md").read_text(encoding="utf-8")
SCHEMA = json.loads((ROOT / "docs/config.schema.json").read_text(encoding="utf-8"))
STUDIES = {
    each["if"]["properties"]["study"]["const"]: each["then"]["properties"]
    for each in SCHEMA["properties"]["experiments"]["additionalProperties"]["allOf"]
}
EXAMPLES = {
    f"{page.name}-{number}": code
    for page in sorted((ROOT / "docs").glob("*.md"))
    for number, code in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.S))
    if "experiments:" in code
}


def complaints(text):
    return [error.message for error in Draft7Validator(SCHEMA).iter_errors(yaml.safe_load(text))]


def test_schema_is_current():
    Draft7Validator.check_schema(SCHEMA)
    assert config_schema(Reference(PAGE)) == SCHEMA, "run `make docs`"


@pytest.mark.parametrize("name", study_names())
def test_reference_and_schema_name_every_key(name):
    study, reference = load_study(name), Reference(PAGE)
    assert re.search(rf"^### .*`{name}`", PAGE, re.M)
    for key in (*study.PARAMETERS, *study.OPTIONS):
        assert reference.describe(key, name)
        assert key in STUDIES[name]
    for key in study.PARAMETERS:
        assert f"`{key}`†" in PAGE


def test_reference_names_no_other_key():
    reference = Reference(PAGE)
    anywhere = {*TOP_LEVEL, *FIGURE_KEYS}.union(*STUDIES.values())
    assert set(reference.keys(None)) <= anywhere
    for heading in re.findall(r"^### .*", PAGE, re.M):
        names = re.findall(r"`(\w+)`", heading)
        assert set(reference.keys(names[0])) <= {key for name in names for key in STUDIES[name]}


def test_a_key_missing_from_the_reference_is_noticed():
    with pytest.raises(LookupError, match="largest_m"):
        config_schema(Reference(PAGE.replace("| `largest_m` |", "| `other` |")))


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/*.yaml")), ids=lambda path: path.name)
def test_schema_accepts_our_configs(path):
    assert complaints(path.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize("name", [name for name in EXAMPLES if not name.startswith("tutorial")])
def test_configs_in_the_manual_are_valid(name, tmp_path, monkeypatch):
    assert complaints(EXAMPLES[name]) == []
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "methods", "methods")
    Path("data").mkdir()
    for network in re.findall(r"data/[\w.]+", EXAMPLES[name]):
        Path(network).write_text("1 2\n")
    Path("mine.yaml").write_text(EXAMPLES[name], encoding="utf-8")
    assert load_config([Path("mine.yaml")]).experiments


@pytest.mark.parametrize(
    ("keys", "valid"),
    [
        ("n: [1e3, 10^4, 20_000], gamma: inf, level: 1e-2", True),
        ("weights: [iid, {distribution: lognormal, sigma: 0.5}], figure: {formats: svg}", True),
        ("method: 'methods/cycles.py:weighted_four_cycles', exponent: [1, 2]", True),
        ("rows: [{method: 'methods/cycles.py:weighted_four_cycles', exponent: 2}]", True),
        ("exponent: [1, 2]", False),
        ("rows: [{gama: 2}]", False),
        ("rows: [{replicates: 2}]", False),
        ("replicates: [5, 10]", False),
        ("replicates: many", False),
        ("level: 5", False),
        ("method: leiden", False),
        ("norm: [sup, taxi]", False),
        ("weights: {distribution: lognormal, tau: 3}", False),
        ("figure: {widht: 3in}", False),
    ],
)
def test_schema_judges_as_a_run_does(keys, valid, tmp_path, monkeypatch):
    size = "" if keys.startswith("n:") else "n: 1000,"
    text = f"experiments: {{mine: {{study: detection, {size} k: 0.1*n, {keys}}}}}"
    assert (complaints(text) == []) == valid
    monkeypatch.chdir(ROOT)
    (tmp_path / "mine.yaml").write_text(text)
    if valid:
        assert load_config([tmp_path / "mine.yaml"]).experiments
    else:
        with pytest.raises(InputError):
            load_config([tmp_path / "mine.yaml"])
