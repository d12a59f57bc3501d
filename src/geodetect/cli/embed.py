"""`geodetect embed`."""

import json
from argparse import Namespace
from pathlib import Path

from geodetect.cli.analyze import check_folder
from geodetect.cli.stats import read_input
from geodetect.cli.terminal import Progress, print_json, print_rows
from geodetect.core.atomic import atomic_writer
from geodetect.core.checks import check_integer
from geodetect.files.content import blaming
from geodetect.files.write import spreadsheet_names, write_table
from geodetect.methods.embedding.embed import embed
from geodetect.methods.embedding.result import MAX_MISSING, Embedding

OUTPUTS = ("vertices.csv", "missing_edges.csv", "map.png", "summary.json")
_COUNTS = ("vertices", "edges", "components", "isolated")


def run(arguments: Namespace) -> None:
    missing = check_integer("--missing", arguments.missing, 1, MAX_MISSING)
    if arguments.out is not None:
        check_folder(Path(arguments.out), OUTPUTS, [arguments.file])
    with Progress(quiet=arguments.quiet) as progress:
        network, _ = read_input(arguments, progress)
        embedding = embed(
            network, arguments.d, arguments.seed, chains=arguments.chains, progress=progress
        )
        summary = embedding.summary | {"notes": list(network.reading.notes)}
        if arguments.out is not None:
            progress("writing the results")
            with blaming(arguments.out):
                _save(embedding, summary, missing, Path(arguments.out))
    if arguments.json:
        print_json(summary)
        return
    tried = ", ".join(f"{d}: {score:.2f}" for d, score in embedding.dimension_scores.items())
    how = f"held-out scores by d are {tried}" if tried else "too few edges to choose"
    written = "give --out DIR for the positions, a map and the likeliest missing edges"
    if arguments.out is not None:
        written = f"{', '.join(OUTPUTS)} in {arguments.out}"
    print_rows(
        [
            ("dimension", f"{embedding.d} ({'given' if arguments.d else how})"),
            ("gamma", f"{embedding.gamma:.2f}"),
            ("uncertainty", f"{summary['median_uncertainty']:.2g} of a turn, at the median vertex"),
            *((key, f"{summary[key]:,}") for key in _COUNTS),
            ("caveat", "any network gets positions; `geodetect analyze` says if they explain it"),
            *(("note", note) for note in summary["notes"]),
            ("files", written),
        ]
    )


def _save(embedding: Embedding, summary: dict, missing: int, folder: Path) -> None:
    import matplotlib as mpl

    from geodetect.plots.embedding import draw_map
    from geodetect.plots.style import STYLE

    folder.mkdir(parents=True, exist_ok=True)
    vertices, edges, picture, record = (folder / name for name in OUTPUTS)
    columns = {name: values.to_numpy() for name, values in embedding.frame().items()}
    write_table({"name": spreadsheet_names(embedding.names), **columns}, vertices)
    pairs = embedding.missing_edges(missing)
    ends = {
        end: spreadsheet_names(pairs[end].to_numpy(embedding.names.dtype))
        for end in ("source", "target")
    }
    write_table({**ends, "probability": pairs["probability"].to_numpy()}, edges)
    with mpl.rc_context(STYLE), atomic_writer(picture, binary=True) as file:  # type: ignore[arg-type]
        draw_map(embedding).savefig(file, format="png")
    with atomic_writer(record) as file:
        file.write(json.dumps(summary, indent=2, allow_nan=False) + "\n")
