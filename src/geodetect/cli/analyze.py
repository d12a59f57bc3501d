"""`geodetect analyze`."""

import tempfile
import warnings
from argparse import Namespace
from pathlib import Path

from geodetect.cli.stats import read_input
from geodetect.cli.terminal import Progress, print_json, print_rows
from geodetect.core.checks import InputError
from geodetect.files.content import blaming
from geodetect.inference.identification import ConvergenceWarning
from geodetect.inference.monte_carlo import check_test
from geodetect.network.analysis import analyze
from geodetect.network.counts import count_rows
from geodetect.network.wording import result_rows


def run(arguments: Namespace) -> None:
    check_test(arguments.level, arguments.rewirings)
    if arguments.out is not None:
        from geodetect.plots.report import OUTPUTS, save_analysis

        check_folder(Path(arguments.out), OUTPUTS, [arguments.file, arguments.weights])
    names = ("seed", "level", "rewirings", "swaps_per_edge", "compare")
    options = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    warnings.simplefilter("ignore", ConvergenceWarning)  # the summary says so
    with Progress(quiet=arguments.quiet) as progress:
        analysis = analyze(*read_input(arguments, progress), progress=progress, **options)
        if arguments.out is not None:
            progress("writing the report")
            save_analysis(analysis, arguments.out)
    summary = analysis.summary
    if arguments.json:
        print_json(summary)
        return
    written = "give --out DIR for the members and a report"
    if arguments.out is not None:
        written = f"{', '.join(OUTPUTS)} in {arguments.out}"
    print_rows(
        [
            *result_rows(summary),
            ("caveat", summary["caveat"]),
            *(("warning", warning) for warning in summary["warnings"]),
            ("", ""),
            *count_rows(summary),
            *(("note", note) for note in summary["notes"]),
            ("files", written),
        ]
    )


def check_folder(folder: Path, outputs: tuple[str, ...], inputs: list[str | None]) -> None:
    """Fail now, not after the work, if the results cannot be written."""
    for path in filter(None, inputs):
        if Path(path).resolve() in [(folder / name).resolve() for name in outputs]:
            raise InputError(f"the results would overwrite {path}: choose another folder")
    with blaming(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
