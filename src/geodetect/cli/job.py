"""The jobs of the workflow: `python -P -m geodetect.cli.job JOB LOG ARGUMENT...`.

Snakemake's `script:` would import Snakemake in every job, and fails if Python's path has a space.
With -P, no file in the working folder can take the place of a library. Rules name Python as a
resource, since as a parameter its path would rerun everything in a folder that was moved.
"""

import gc
import json
import sys
from pathlib import Path

from geodetect.sweep.job import logged, require_same_code


def simulate(log: str, batch_file: str, threads: str) -> None:
    from geodetect.core.threads import set_threads
    from geodetect.sweep.simulate import run_batch

    with logged(log):
        set_threads(int(threads))
        run_batch(Path(batch_file))


def tables(log: str, results: str, manifest: str) -> None:
    from geodetect.sweep.store import Store
    from geodetect.sweep.tables import build_tables

    with logged(log):
        build_tables(Store(Path(results)), manifest)


def figures(log: str, provenance: str, planned: str) -> None:
    from geodetect.plots.style import render
    from geodetect.plots.version import plot_version
    from geodetect.studies.common.results import Results
    from geodetect.sweep.provenance import read_experiment

    with logged(log):
        folder = Path(provenance).parent
        results = Results(folder, read_experiment(folder))
        for name, draw, code, caption in json.loads(planned):
            require_same_code(code, plot_version(draw))
            render(draw, results, name, caption)


def claims(log: str, table: str, page: str, *provenances: str) -> None:
    from geodetect.sweep.pages import claim_lines, gather_claims, write_page
    from geodetect.sweep.tables import write_records

    with logged(log):
        records = gather_claims([Path(each).parent for each in provenances])
        write_records(Path(table), records)
        write_page(Path(page), "The paper's claims", list(records[0]), records)
        print(claim_lines(records))


if __name__ == "__main__":
    gc.disable()  # imports leave no garbage, and `logged` turns it on again
    globals()[sys.argv[1]](*sys.argv[2:])
