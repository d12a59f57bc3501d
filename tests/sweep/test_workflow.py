"""The workflow from outside. Tests that need no figures stop at the tables."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock

import geodetect as gd
from workflows import ROOT, command, simulated, snakemake, tables

SWEEP = (
    "experiments:\n  sweep: {study: detection, n: 1000, k: [50, 100], tau: 3, replicates: 200}\n"
)
SIZE = "experiments:\n  size: {study: size, n: 5000, k: 500, replicates: 4}\n"
TABLES_ONLY = ("--until", "tables")
SMALL_JOBS = ("--config", "min_job_seconds=0.01")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    snakemake(folder, SWEEP, *TABLES_ONLY)
    return folder


@pytest.fixture
def resumed(finished, tmp_path):
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_the_quick_config_gives_tables_figures_and_an_offline_report(tmp_path):
    config = ROOT / "config" / "quick.yaml"
    snakemake(tmp_path, config)
    results = tmp_path / "results" / "quick"
    figures = {str(path.relative_to(results).with_suffix("")) for path in results.glob("*/*.png")}
    assert figures == {
        *(f"sweep/{name}" for name in ("histograms", "roc", "power", "heatmap")),
        *("members/vertices", "members/scores", "size/size", "size/errors"),
        *(f"members/{name}" for name in ("precision", "recall", "f1")),
    }
    assert all(5e3 < (results / f"{name}.pdf").stat().st_size < 3e5 for name in figures)
    summary = pd.read_csv(results / "sweep" / "summary.csv")
    # The threshold and the level each come from `replicates` null graphs.
    error = (2 * 0.05 * 0.95 / summary["replicates"]) ** 0.5
    assert ((summary["level"] - 0.05).abs() < 3 * error).all()
    assert (summary.groupby("tau")["power"].diff().dropna() > 0).all()
    assert "Nothing to be done" in snakemake(tmp_path, config)

    snakemake(tmp_path, config, "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert page.count("data:image/png") >= len(figures)
    assert "Power of the test over two parameters" in page
    assert 'src="http' not in page


def test_the_default_config_plans_the_three_figures(tmp_path):
    output = snakemake(tmp_path, None, "--dry-run")
    assert all(f"figure{number}/" in output for number in (1, 2, 3))
    assert "figure2: " in output
    assert "CPU seconds" in output
    assert not (tmp_path / "results").exists()


def test_a_config_file_runs_only_its_own_experiments(finished):
    assert {path.name for path in (finished / "results").iterdir()} == {".store", "sweep"}


def test_the_rows_and_their_summary(finished):
    folder = finished / "results" / "sweep"
    rows = pd.read_csv(folder / "replicates.csv")
    assert rows.groupby("k").size().to_dict() == {0: 200, 50: 200, 100: 200}
    assert rows[rows["k"] == 0][["d", "gamma"]].isna().all(axis=None)
    null, calibration = rows["W"][rows["k"] == 0], pd.read_csv(folder / "calibration.csv")["W"]
    assert set(null) & set(calibration) <= {0}
    for cell in pd.read_csv(folder / "summary.csv").itertuples():
        assert cell.threshold == pytest.approx(calibration.nlargest(10).min())
        assert cell.power == pytest.approx(
            (rows["W"][rows["k"] == cell.k] >= cell.threshold).mean()
        )
        assert cell.level == pytest.approx((null >= cell.threshold).mean())
        assert cell.risk == pytest.approx(cell.level + 1 - cell.power)


def test_provenance(finished):
    record = json.loads((finished / "results" / "sweep" / "provenance.json").read_text())
    assert record["table_format"] == 2
    assert record["software"]["pandas"] == pd.__version__
    assert [(cell["k"], cell["w0"]) for cell in record["experiment"]["cells"]] == [
        (50, 1),
        (100, 1),
    ]
    assert record["code"]["measures"]["statistic geodetect.methods.paper"]


@pytest.mark.parametrize(
    ("table", "row"), [("replicates", 3), ("replicates", 599), ("calibration", 3)]
)
def test_any_row_can_be_redrawn(finished, table, row):
    path = finished / "results" / "sweep" / f"{table}.csv"
    sample = gd.redraw(path, row)
    stored = pd.read_csv(path)["W"][row]
    assert gd.weighted_triangles(sample.graph, sample.weights).total == stored


def test_bytes_do_not_depend_on_cores_batches_or_spelling(finished, tmp_path):
    output = snakemake(tmp_path, SWEEP.replace("3,", "3.0,"), *TABLES_ONLY, *SMALL_JOBS, cores=2)
    assert output.count("Simulating batch") > 2
    assert tables(tmp_path / "results") == tables(finished / "results")


def test_bytes_do_not_depend_on_the_cpu(finished, tmp_path):
    """Compiled afresh for a CPU without wide vectors or fused multiply-add."""
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    plain["GLIBC_TUNABLES"] = "glibc.cpu.hwcaps=-AVX2,-FMA,-AVX512F"
    snakemake(tmp_path, SWEEP, *TABLES_ONLY, env=os.environ | plain)
    assert list((tmp_path / "cache").rglob("*.nbi")), "kernels were not cached"
    assert tables(tmp_path / "results") == tables(finished / "results")


def test_a_larger_grid_keeps_old_rows_and_computes_only_the_new(finished, resumed):
    def lines(folder):
        return set(tables(folder / "results")["sweep/replicates.csv"].splitlines())

    larger = SWEEP.replace("[50, 100]", "[100, 70, 50]").replace("200", "250")
    sharing = "  other: {study: detection, n: 1e3, k: 70, tau: [3, 2.5], replicates: 100}\n"
    output = snakemake(resumed, larger + sharing, *TABLES_ONLY)
    assert simulated(output) == 4 * 50 + 250 + 3 * 100
    assert lines(finished) < lines(resumed)
    assert simulated(snakemake(resumed, SWEEP, *TABLES_ONLY)) == 0
    assert lines(finished) == lines(resumed)


def test_a_changed_parameter_is_never_stale_even_without_snakemakes_records(finished, resumed):
    for config, same in ((SWEEP + "seed: 2\n", False), (SWEEP, True)):
        shutil.rmtree(resumed / ".snakemake")
        snakemake(resumed, config, *TABLES_ONLY)
        assert (tables(resumed / "results") == tables(finished / "results")) == same


def test_files_of_an_earlier_config_go_and_the_users_stay(resumed):
    folder = resumed / "results" / "sweep"
    (folder / "notes.csv").write_text("mine")
    shutil.rmtree(resumed / "results" / ".store")
    snakemake(resumed, SWEEP.replace("tau: 3", "tau: 3, threshold: 0.3"), *TABLES_ONLY)
    assert not (folder / "calibration.csv").exists()
    assert (folder / "notes.csv").exists()


def test_edited_simulation_code_reruns_and_an_edited_plot_does_not(tmp_path):
    package = tmp_path / "src" / "geodetect"
    shutil.copytree(Path(gd.__file__).parent, package)

    def run_after(file, old, new):
        text = (package / file).read_text()
        assert old in text
        (package / file).write_text(text.replace(old, new))
        output = snakemake(tmp_path, SIZE, env=os.environ | {"PYTHONPATH": str(package.parent)})
        picture = (tmp_path / "results" / "size" / "size.png").read_bytes()
        return simulated(output), tables(tmp_path / "results"), picture

    _, first, picture = run_after("plots/size.py", "", "")
    count, rows, redrawn = run_after("plots/style.py", "#0072B2", "#FF0000")
    assert (count, rows) == (0, first)
    assert redrawn != picture
    # No kernel is defined in this part of the file, so numba alone would not see the edit.
    count, rows, _ = run_after("core/elementary.py", "range(13, 0, -1)", "range(3, 0, -1)")
    assert count == 4
    assert rows != first


@pytest.mark.parametrize("moment", ["results/.store/rows/*.json", "results/sweep/replicates.csv"])
def test_a_rerun_after_a_kill_resumes_to_the_same_bytes(finished, tmp_path, moment):
    words = command(tmp_path, SWEEP, *TABLES_ONLY, *SMALL_JOBS)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    run = subprocess.Popen(words, cwd=ROOT, start_new_session=True, **quiet)
    while run.poll() is None and not list(tmp_path.glob(moment)):
        time.sleep(0.01)
    os.killpg(run.pid, signal.SIGKILL)
    assert run.wait() == -signal.SIGKILL
    assert simulated(snakemake(tmp_path, SWEEP, *TABLES_ONLY)) < 800
    assert tables(tmp_path / "results") == tables(finished / "results")


def test_a_write_that_fails_leaves_no_partial_file(finished, resumed):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    folder = resumed / "results" / "sweep"
    shutil.rmtree(folder)
    output = snakemake(resumed, SWEEP, *TABLES_ONLY, succeeds=False, preexec_fn=limit_file_size)
    assert "File too large" in output
    assert {path.name for path in folder.glob("*")} <= {".generated.json"}
    assert simulated(snakemake(resumed, SWEEP, *TABLES_ONLY)) == 0
    assert tables(resumed / "results") == tables(finished / "results")


@pytest.mark.parametrize("name", ["summary.csv", "roc.png", "calibration.csv"])
def test_a_users_file_is_never_overwritten(tmp_path, name):
    (tmp_path / "results" / "sweep").mkdir(parents=True)
    (tmp_path / "results" / "sweep" / name).write_text("mine")
    assert f"{name} was not written by geodetect" in snakemake(tmp_path, SWEEP, succeeds=False)
    assert (tmp_path / "results" / "sweep" / name).read_text() == "mine"


def test_damage_is_mended_and_nothing_else_is_touched(finished, resumed):
    table, other = resumed / "results" / "sweep" / "replicates.csv", resumed / "results" / "mine"
    other.mkdir()
    (other / ".0123456789abcdef.partial").touch()
    table.write_bytes(table.read_bytes()[:5000])
    with pytest.raises(gd.InputError, match="cut short"):
        gd.load_results(table.parent)
    assert simulated(snakemake(resumed, SWEEP, *TABLES_ONLY)) == 0
    assert tables(resumed / "results") == tables(finished / "results")
    (batch,) = (resumed / "results" / ".store" / "rows").iterdir()
    batch.write_bytes(batch.read_bytes().replace(b"0.1", b"0.9"))
    assert simulated(snakemake(resumed, SWEEP, *TABLES_ONLY)) == 800
    assert tables(resumed / "results") == tables(finished / "results")
    assert (other / ".0123456789abcdef.partial").exists()


def test_any_table_can_be_asked_for(finished, tmp_path):
    snakemake(tmp_path, SWEEP, "--", "results/sweep/calibration.csv")
    assert tables(tmp_path / "results") == tables(finished / "results")


def test_a_report_is_refused_for_results_of_another_config(resumed):
    output = snakemake(resumed, SWEEP + "seed: 2\n", "--report", "report.html", succeeds=False)
    assert "sweep not up to date" in output


def test_two_runs_cannot_share_a_results_folder(resumed):
    with FileLock(resumed / "results" / ".store" / "lock"):
        assert "another run is writing" in snakemake(resumed, SIZE, succeeds=False)


def test_a_bad_config_stops_without_a_traceback_before_any_job(tmp_path):
    output = snakemake(tmp_path, SWEEP.replace("tau", "tua"), succeeds=False)
    assert "experiment 'sweep': unknown key 'tua' (did you mean 'tau'?)" in output
    assert "Traceback" not in output
    assert "Snakefile" not in output
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize("flags", [(), ("--jobs", 4)])
def test_a_graph_beyond_the_machines_memory_is_refused_before_any_job(tmp_path, flags):
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") > 60e9:
        pytest.skip("this machine might hold the graph")
    output = snakemake(tmp_path, SIZE.replace("5000", "1e9"), *flags, succeeds=False)
    assert "the largest graph needs about" in output
    assert "Simulating" not in output


@pytest.mark.parametrize("flags", [(), ("--jobs", 1)])
def test_local_jobs_share_the_machines_memory(tmp_path, flags):
    assert "Provided resources: mem_mb=" in snakemake(tmp_path, SIZE, *TABLES_ONLY, *flags)


def test_a_cluster_is_asked_for_more_memory_than_this_machine_may_have(tmp_path):
    refusing = "echo {resources.mem_mb} > asked; false"
    flags = "--executor", "cluster-generic", "--cluster-generic-submit-cmd", refusing, "--jobs", 1
    snakemake(tmp_path, SIZE.replace("5000", "1e9"), *flags, succeeds=False)
    assert int((tmp_path / "asked").read_text()) > 60_000
