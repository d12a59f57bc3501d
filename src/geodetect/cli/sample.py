"""`geodetect sample`."""

from argparse import Namespace
from dataclasses import fields
from pathlib import Path

import numpy as np

from geodetect.cli.terminal import Progress, print_json, print_rows
from geodetect.core.checks import InputError
from geodetect.core.text import describe, to_text
from geodetect.files.network import check_size
from geodetect.files.write import graph_suffix, write_graph, write_table
from geodetect.models.control import ControlModel
from geodetect.models.planted import PlantedModel
from geodetect.models.sample import Sample


def run(arguments: Namespace) -> None:
    out = Path(arguments.out)
    stem = out.name[: out.name.lower().rindex(graph_suffix(out))]
    truth = Path(arguments.truth or out.with_name(f"{stem}.truth.csv"))
    if truth.resolve() == out.resolve():
        raise InputError(f"the graph and its truth need two files, but both are {out}")
    given = {field.name: getattr(arguments, field.name, None) for field in fields(PlantedModel)}
    kind = ControlModel if arguments.no_geometry else PlantedModel
    model = kind(**{name: value for name, value in given.items() if value is not None})
    check_size(model.n, int(model.rough_edge_count()))
    geometry = model.k > 0 and not arguments.no_geometry
    with Progress(quiet=arguments.quiet) as progress:
        progress("sampling")
        sample = model.sample(arguments.seed)
        settings = {name: getattr(model, name) for name in given if name != "host"}
        settings |= {"weights": arguments.weights or model.weights}
        settings |= {"geometry": geometry, "seed": sample.seed}
        progress(f"writing {out}")
        write_graph(sample.graph, out, comment=f"geodetect sample: {describe(settings)}")
        progress(f"writing {truth}")
        write_table(_truth(sample, with_positions=geometry), truth)
    result = {"file": str(out), "truth": str(truth), "vertices": model.n, "edges": sample.graph.m}
    if arguments.json:
        # JSON has no infinity.
        print_json(result | {k: to_text(v) if v == np.inf else v for k, v in settings.items()})
    else:
        print_rows((result | {"model": describe(settings)}).items())


def _truth(sample: Sample, *, with_positions: bool) -> dict[str, np.ndarray]:
    n = sample.graph.n
    columns = {"name": np.arange(1, n + 1), "weight": sample.weights, "member": sample.community}
    if sample.labels.max() > 1:
        columns["community"] = sample.labels
    for axis, coordinates in enumerate(sample.positions.T if with_positions else (), 1):
        columns[f"x{axis}"] = np.full(n, np.nan)
        columns[f"x{axis}"][sample.community] = coordinates
    return columns
