"""Figures and tables for a journal."""

import shutil
import subprocess

import pytest
from matplotlib.text import Text

import geodetect as gd
from geodetect.sweep.latex import write_latex
from workflows import simulated, snakemake

CONFIG = """
figure: {style: mine.mplstyle}
experiments:
  usual: {study: detection, n: 300, k: [30, 60, 90], correction: [degree_preserving, none],
          method: [paper, triangles], replicates: 20}
  column:
    study: detection
    n: 300
    k: [30, 60]
    method: [paper, triangles]
    replicates: 20
    figure: {width: 8.6 cm, font_size: 7, title: Mine, formats: [svg],
             labels: {paper: $W$, k: size}}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("publishing")
    (folder / "mine.mplstyle").write_text("axes.facecolor: fafa00")
    snakemake(folder, CONFIG)
    return folder


def texts(figure):
    return {text.get_text() for text in figure.findobj(Text)}


def test_defaults_fit_a_page_and_leave_the_parameters_to_the_caption(folder):
    loaded = gd.load_results(folder / "results" / "usual")
    for name, figure in loaded.figures.items():
        assert (figure.get_size_inches() <= (6.5, 8.5)).all()
        assert not [text for text in texts(figure) if "_" in text or "paper" in text]
        assert (
            folder / "results" / "usual" / f"{name}.txt"
        ).read_text().strip() == loaded.captions[name]
    assert "n = 300; k = 30, 60, 90; τ = 2.5" in loaded.captions["power"]


def test_the_config_sets_size_labels_title_and_formats(folder):
    figure = gd.load_results(folder / "results" / "column").figures["power"]
    assert figure.get_figwidth() == pytest.approx(8.6 / 2.54)
    assert figure.axes[0].xaxis.label.get_fontsize() == 7
    assert {"Mine", "$W$", "size"} <= texts(figure)
    assert {path.suffix for path in folder.glob("results/column/power.*")} == {".svg", ".txt"}


def test_an_edited_style_file_redraws_and_does_not_simulate(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    picture = tmp_path / "results" / "column" / "power.svg"
    assert "#fafa00" in picture.read_text()
    (tmp_path / "mine.mplstyle").write_text("axes.facecolor: 00fafa")
    assert simulated(snakemake(tmp_path, CONFIG, "--", picture.relative_to(tmp_path))) == 0
    assert "#00fafa" in picture.read_text()


@pytest.mark.parametrize("table", ["replicates", "calibration"])
def test_a_row_of_a_frame_is_redrawn(folder, table):
    row = gd.load_results(folder / "results" / "usual").tables[table].iloc[-1]
    for attrs in (row.attrs, {}):  # the second is as from pandas.read_csv
        row.attrs = attrs
        sample = gd.redraw(row)
        assert gd.weighted_triangles(sample.graph, sample.weights).total == row["W"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_tables_compile_whatever_their_text(folder, tmp_path):
    names = ["[a_b%.py:f&n", r"\end{document}", 'τ ∞ 网络 #$^~<"', "*"]
    records = [{"method": name, "f1": 0.5, "f1_low": 0, "f1_high": float("inf")} for name in names]
    write_latex(tmp_path / "odd.tex", records, ["method"], ["f1"])
    shutil.copy(folder / "results" / "usual" / "summary.tex", tmp_path)
    body = r"\documentclass{article}\begin{document}\input{odd}\par\input{summary}\end{document}"
    (tmp_path / "paper.tex").write_text(body)
    command = [
        "pdflatex",
        "-halt-on-error",
        "-interaction=nonstopmode",
        "-no-shell-escape",
        "paper",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert (tmp_path / "summary.tex").read_text().count(r"\\") == 13
