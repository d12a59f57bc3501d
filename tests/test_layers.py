"""Imports point one way, and fingerprints can follow all of them."""

import subprocess
import sys
from pathlib import Path

import pytest

import geodetect as gd
from geodetect.core.fingerprint import all_imports, direct_imports

PACKAGE = Path(gd.__file__).parent
LAYERS = ["core", "files", "models", "methods", "inference", "block_model", "network"]
LAYERS += ["studies", "sweep", "plots", "cli"]
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if not path.name.startswith("__")
]


def own(names):
    return [name for name in names if name.startswith("geodetect.")]


def test_imports_point_one_way():
    for module in MODULES:
        assert "geodetect" not in direct_imports(module), module
        layers = [LAYERS.index(name.split(".")[1]) for name in own(direct_imports(module))]
        assert max(layers, default=0) <= LAYERS.index(module.split(".")[1]), module


def test_measures_import_no_summaries():
    measures = [module for module in MODULES if ".studies.measures." in module]
    assert measures
    for module in measures:
        in_studies = [name for name in all_imports(module) if name.startswith("geodetect.studies")]
        assert all(".measures" in name for name in in_studies), module


def test_block_model_rows_do_not_depend_on_the_planted_model():
    reached = all_imports("geodetect.studies.measures.block_labels")
    assert "geodetect.models.planted" not in reached


def test_fingerprints_reach_callees_in_other_files():
    assert "geodetect.core.elementary" in all_imports("geodetect.models.planted")


@pytest.mark.parametrize("name", gd.__all__)
def test_every_export_exists(name):
    assert getattr(gd, name).__doc__


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("geodetect, geodetect.sweep.launch", "numpy numba"),
        ("geodetect.sweep.simulate, geodetect.studies.measures.statistic", "pandas matplotlib"),
        ("geodetect.sweep.plan, geodetect.studies.theory", "pandas scipy.stats matplotlib"),
        ("geodetect.plots.detection", "seaborn scipy.stats"),
    ],
)
def test_slow_libraries_are_imported_only_when_needed(modules, unwanted):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not set(unwanted.split()) & set(loaded.stdout.split())
