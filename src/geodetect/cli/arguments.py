"""The options of the command line. This imports no library, so that `--help` answers at once."""

import argparse
from typing import Any

from geodetect.files.formats import FORMATS, WRITTEN_SUFFIXES

_EXAMPLES = """examples:
  geodetect stats edges.csv
  geodetect analyze edges.csv --out analysis
  geodetect embed edges.csv --out map
  geodetect sample --n 3e4 --k 1000 --seed 1 --out planted.mtx
  geodetect init my-study

`geodetect COMMAND --help` describes a command."""

_VERDICTS = """verdicts:
  none        nothing beyond what the degrees explain
  dense       a dense community, with no sign of geometry inside it
  localized   a geometric community, and no excess clustering outside it
  widespread  clustering all over the network, as in most real ones"""

_MODEL = {
    "k": "vertices in the community; 0 gives the null model, and n a wholly geometric graph "
    "(default: 0)",
    "tau": "tail exponent of the weights, above 2 (default: 2.5)",
    "d": "dimension of the community's torus (default: 2)",
    "gamma": "decay of the edge probability with distance, above 1, or inf (default: 5)",
    "w0": "factor on all weights, which is the least of Pareto weights (default: 1)",
    "mean-degree": "expected mean degree, in place of w0",
    "communities": "how many, each of k members (default: 1)",
}
_MODEL_VARIANTS = {
    "weights": "iid (default) or quantile for Pareto weights, lognormal, constant, or a file",
    "norm": "sup (default) or euclidean",
    "correction": "degree_preserving (default), as_printed or none",
    "scaling": "dense (default) or sparse",
}


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        from importlib.metadata import version

        print(f"geodetect {version('geodetect')}")
        parser.exit()


def number(text: str) -> int | float:
    """An integer keeps all its digits, and 1e6 is allowed."""
    return int(text) if text.replace("_", "").lstrip("-").isdecimal() else float(text)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="geodetect",
        description="Find out whether a network holds a geometric community, and who is in it.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, purpose: str, epilog: str | None = None) -> argparse.ArgumentParser:
        added = commands.add_parser(
            name,
            help=purpose,
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        added.add_argument("--json", action="store_true", help="print the result as JSON")
        added.add_argument("--quiet", action="store_true", help="show no progress")
        return added

    _add_input(command("stats", "count vertices, edges and triangles, and compute W"))
    _add_analyze(command("analyze", "test for a community, and find its members", _VERDICTS))
    _add_embed(command("embed", "give each vertex a position on a torus, and a weight"))
    _add_sample(command("sample", "write a graph of the planted model, with its ground truth"))
    init = command("init", "lay out a study folder, or bring one up to date")
    init.add_argument("folder", metavar="DIR", help="made if need be; what you edited is kept")
    return parser


def _add_input(parser: argparse.ArgumentParser, *, weights: bool = True) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a network in one of the formats below; it may be compressed, zipped or a workbook",
    )
    add = parser.add_argument_group("reading the file").add_argument
    add(
        "--columns",
        nargs=2,
        metavar=("A", "B"),
        help="the columns of the two ends, by heading or by number from 1",
    )
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether an edge list has a header (default: recognised)",
    )
    add("--bipartite", action="store_true", help="the two ends are numbered separately")
    add("--format", choices=FORMATS, help="(default: recognised)")
    add("--threshold", type=float, metavar="T", help="keep only the pairs with a value above T")
    add("--values", metavar="COLUMN", help="the column that --threshold applies to")
    add("--part", metavar="NAME", help="the sheet, zip member, MATLAB variable or Pajek network")
    add("--encoding", help="of a text file (default: UTF-8)")
    if not weights:
        parser.set_defaults(weights=None)
        return
    add(
        "--weights",
        metavar="TABLE",
        help="a table of vertex names and weights, to use in place of the degrees",
    )


def _add_analyze(parser: argparse.ArgumentParser) -> None:
    _add_input(parser)
    add = parser.add_argument
    add("--out", metavar="DIR", help="write summary.json, vertices.csv and report.html here")
    add("--seed", type=number, default=1, help="fixes the result (default: 1)")
    add("--level", type=number, default=0.05, help="of the tests (default: 0.05)")
    add(
        "--rewirings",
        type=number,
        metavar="N",
        help="the most that a test draws; its least p-value is 1/ceil(N/2) "
        "(default: 199, or 79 for a large network)",
    )
    add("--swaps-per-edge", type=number, metavar="S", help="tried in a rewiring (default: 2 to 10)")
    add(
        "--no-compare",
        dest="compare",
        action="store_false",
        help="leave out the comparison of models and the positions, which take most of the time",
    )


def _add_embed(parser: argparse.ArgumentParser) -> None:
    _add_input(parser, weights=False)
    add = parser.add_argument
    add("--d", type=number, help="the dimension, from 1 to 8 (default: chosen, from 1 to 6)")
    add("--out", metavar="DIR", help="write the positions, missing edges and a map here")
    add("--missing", type=number, default=100, metavar="N", help="edges to list (default: 100)")
    add("--chains", type=number, metavar="N", help="to average (default: 8 down to 2, by size)")
    add("--seed", type=number, default=1, help="fixes the result (default: 1)")


def _add_sample(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        metavar="FILE",
        required=True,
        help=f"ends in {WRITTEN_SUFFIXES}, with .gz if wanted",
    )
    add(
        "--truth",
        metavar="TABLE",
        help="for the weights, members and positions (default: FILE with the suffix .truth.csv)",
    )
    add("--seed", type=number, help="fixes the graph (default: a new one, which is printed)")
    add = parser.add_argument_group("the model").add_argument
    add("--n", type=number, help="vertices, such as 30000 or 3e4; a file of weights has its own")
    for name, meaning in _MODEL.items():
        add(f"--{name}", type=number, help=meaning)
    add("--no-geometry", action="store_true", help="make the community as dense, without positions")
    for name, meaning in _MODEL_VARIANTS.items():
        add(f"--{name}", metavar="KIND", help=meaning)
