from pathlib import Path

from geodetect.sweep.job import logged
from geodetect.sweep.store import Store
from geodetect.sweep.tables import build_tables

with logged(snakemake.log[0]):
    build_tables(Store(Path(snakemake.output[0]).parents[1]), snakemake.params.recipe)
