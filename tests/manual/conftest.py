import shutil

import pytest

from workflows import snakemake

SMALL_FIGURE_1 = """
experiments:
  figure1: {study: detection, n: 1000, k: [100, 200, 300], replicates: 5, figure: {formats: png}}
"""


@pytest.fixture(scope="session")
def _with_results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    snakemake(folder, SMALL_FIGURE_1)
    return folder / "results"


@pytest.fixture
def reader(tmp_path, monkeypatch, request):
    """Go to a folder with the files that an example takes for granted, given its text."""

    def prepare(text):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "edges.csv").write_text("buyer,seller\n1,2\n2,3\n3,1\n3,4\n")
        if "results/figure1" in text:
            shutil.copytree(request.getfixturevalue("_with_results"), tmp_path / "results")

    return prepare
