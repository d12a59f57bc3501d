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


def test_a_rerun_in_the_stored_folder_keeps_every_column_and_number(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    snakemake(tmp_path, tmp_path / "config.yaml", "--until", "tables")
    for experiment in EXPERIMENTS:
        stored = rows(STORED, experiment).drop(columns="constant", errors="ignore")
        pd.testing.assert_frame_equal(rows(tmp_path, experiment)[stored.columns], stored, rtol=1e-9)
