"""`geodetect init`."""

import shlex
from argparse import Namespace
from pathlib import Path

from geodetect.cli.terminal import print_json
from geodetect.sweep.folder.layout import lay_out


def run(arguments: Namespace) -> None:
    folder = Path(arguments.folder)
    is_new = not (folder / "Snakefile").exists()
    changes = lay_out(folder)
    if arguments.json:
        print_json({"folder": str(folder), **changes._asdict()})
        return
    if is_new:
        print(
            f"The study is in {folder}, and README.md says how to use it. Try it with\n"
            f"  cd {shlex.quote(str(folder))}\n"
            "  snakemake --cores all --configfile config/example.yaml"
        )
    else:
        print(f"{folder} is up to date. Written: {', '.join(changes.written) or 'nothing'}")
    if changes.kept:
        print(
            f"Kept as you wrote them: {', '.join(changes.kept)}. "
            "To get geodetect's version of one, move it away and repeat this command."
        )
