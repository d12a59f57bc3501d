from pathlib import Path

from geodetect.core.threads import set_threads
from geodetect.sweep.job import logged
from geodetect.sweep.simulate import run_batch

with logged(snakemake.log[0]):
    set_threads(snakemake.threads)
    run_batch(Path(snakemake.params.order))
