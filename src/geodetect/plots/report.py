"""The files of an analysis: its summary, its table of vertices and one offline page."""

import base64
import io
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import jinja2
import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from geodetect.core.atomic import atomic_writer
from geodetect.files.content import blaming
from geodetect.files.write import write_named_table
from geodetect.network import wording
from geodetect.network.counts import count_rows
from geodetect.network.result import Analysis
from geodetect.plots import network as plots
from geodetect.plots.embedding import draw_comparison, draw_map
from geodetect.plots.style import STYLE

OUTPUTS = ("summary.json", "vertices.csv", "report.html", "vertices.parquet")
_LISTED = 25  # of the communities, and of the vertices


class _Picture(NamedTuple):
    title: str
    caption: str
    png: str  # in base 64


def save_analysis(analysis: Analysis, folder: str | os.PathLike[str]) -> None:
    """Write summary.json, vertices.csv and report.html into a folder, which is made if need be."""
    summary, table, report, _ = (Path(folder, name) for name in OUTPUTS)
    page = render_report(analysis)
    with blaming(summary):
        summary.unlink(missing_ok=True)  # it is written last, and so marks a whole set
    write_named_table(analysis.network.names, analysis.columns(), table)
    for path, text in ((report, page), (summary, json.dumps(analysis.summary, indent=2) + "\n")):
        with blaming(path), atomic_writer(path, binary=True) as file:
            file.write(text.encode(errors="replace"))


def render_report(analysis: Analysis) -> str:
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    summary, columns = analysis.summary, analysis.columns()
    ranking = -columns["degree"], -columns["probability"].round(3), columns["community"] == 0
    leading = np.lexsort(ranking)[:_LISTED]
    with mpl.rc_context(STYLE):  # type: ignore[arg-type]
        pictures = list(_pictures(analysis))
    return template.render(
        title=Path(summary["file"]).name if summary["file"] else "Network",
        summary=summary,
        results=wording.background_rows(summary),
        tests=wording.test_rows(summary),
        counts=count_rows(summary),
        pictures=pictures,
        vertices=[
            {"name": analysis.network.names[i]} | {key: value[i] for key, value in columns.items()}
            for i in leading
        ],
        format_number=wording.format_number,
        listed=_LISTED,
        size_words=wording.size_words,
    )


def _pictures(analysis: Analysis) -> Iterator[_Picture]:
    if analysis.comparison and analysis.comparison.scores:
        yield _Picture(
            "Which model explains the edges best?",
            "A tenth of the edges are hidden, and each model predicts them from the rest. A lead of "
            "1 nat makes each hidden edge 2.7 times as likely. The best model need not be true.",
            _encode(draw_comparison(analysis.comparison)),
        )
    if found := analysis.explanation:
        caption = "Where the best geometric model puts the vertices."
        if found.comparison.heavy_core:
            caption += f" It shows only the {found.embedded.size:,} of highest degree."
        if found.comparison.best != "geometry":
            caption += " Geometry was not found to be the best model, so take it as a drawing."
        labels = analysis.labels[found.embedded]
        yield _Picture("A map", caption, _encode(draw_map(found.embedding, labels)))
    if analysis.mixing:
        yield _Picture(
            "The network against its rewirings",
            "Each rewiring keeps every degree. "
            f"The p-value comes from {'W' if analysis.finding.statistic == 'W' else 'the left'}. "
            "W sums 1/(w₁w₂w₃) over the triangles, so it counts those that hubs do not explain.",
            _encode(plots.null_histograms(analysis)),
        )
        yield _Picture(
            "Clustering at each vertex",
            "W(a) is the part of W at vertex a, scaled by n/wₐ. Log axes cannot show the vertices "
            "that are in no triangle; the legend counts them.",
            _encode(plots.local_scatter(analysis)),
        )
    if analysis.network.graph.m:
        yield _Picture(
            "Degrees",
            "The power law is fitted by maximum likelihood, from the degree at which it fits best. "
            "No test relies on it.",
            _encode(plots.degree_fit(analysis)),
        )
    if analysis.mixing:
        yield _Picture(
            "Do the rewirings mix?",
            "One chain of swaps, as long as those behind the rewirings. It has mixed if it is "
            "level towards its end. Some edges stay, as most graphs with these degrees have them.",
            _encode(plots.mixing_trace(analysis.mixing)),
        )


def _encode(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", metadata={"Software": None})
    return base64.b64encode(image.getvalue()).decode()
