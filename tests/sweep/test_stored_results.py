"""Results that version 0.1.0 stored, in format_1/. They must open in every later version."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import geodetect as gd
from workflows import snakemake

STORED = Path(__file__).with_name("format_1")
EXPERIMENTS = ["detection", "size", "blocks"]


def rows(folder, experiment):
    return pd.read_csv(folder / "results" / experiment / "replicates.csv")


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_every_stored_row_can_be_redrawn(experiment):
    table = STORED / "results" / experiment / "replicates.csv"
    edges = rows(STORED, experiment)["edges"].tolist()
    assert [gd.redraw(table, row).graph.m for row in range(len(edges))] == edges


def test_a_rerun_in_the_stored_folder_keeps_its_graphs(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    snakemake(tmp_path, tmp_path / "config.yaml", "--until", "tables")
    for experiment in EXPERIMENTS:
        stored, rerun = rows(STORED, experiment), rows(tmp_path, experiment)
        if (
            experiment == "size"
        ):  # the estimators have changed, and the paper's has a row for each m
            stored = stored[["n", "k", "method", "replicate", "edges"]]
            rerun = rerun.drop_duplicates(["method", "replicate"], ignore_index=True)
        pd.testing.assert_frame_equal(rerun[stored.columns], stored, rtol=1e-9)


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_stored_tables_and_figures_load(experiment):
    loaded = gd.load_results(STORED / "results" / experiment)
    pd.testing.assert_frame_equal(loaded.replicates, rows(STORED, experiment))
    assert loaded.figures
    assert all(figure.axes[0].has_data() for figure in loaded.figures.values())
