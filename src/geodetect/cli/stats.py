"""`geodetect stats`."""

from argparse import Namespace

from geodetect.cli.terminal import Progress, print_json, print_rows
from geodetect.core.arrays import Floats
from geodetect.core.triangles import weighted_triangles
from geodetect.files.network import Network, Options
from geodetect.files.read import read_network
from geodetect.files.weights import read_weights
from geodetect.network.counts import count_rows, count_summary

READER_OPTIONS = tuple(vars(Options()))


def run(arguments: Namespace) -> None:
    with Progress(quiet=arguments.quiet) as progress:
        network, weights = read_input(arguments, progress)
        progress("counting triangles")
        triangles = weighted_triangles(network.graph, weights)
    summary = count_summary(network, triangles, weights is not None)
    if arguments.json:
        print_json(summary)
    else:
        left_out = f", of which {network.reading.left_out:,} left out (see the notes)"
        read = f"{network.rows_read:,}" + left_out * (network.reading.left_out > 0)
        notes = [("note", note) for note in summary["notes"]]
        print_rows([*count_rows(summary), ("rows read", read), *notes])


def read_input(arguments: Namespace, progress: Progress) -> tuple[Network, Floats | None]:
    progress(f"reading {arguments.file}")
    options = {name: getattr(arguments, name) for name in READER_OPTIONS}
    network = read_network(arguments.file, **options)
    if arguments.weights is None:
        return network, None
    return network, read_weights(arguments.weights, network, encoding=arguments.encoding)
