from pathlib import Path

from geodetect.plots.style import render
from geodetect.plots.version import plot_version
from geodetect.studies.common.results import Results
from geodetect.sweep.job import logged, require_same_code
from geodetect.sweep.provenance import read_experiment

with logged(snakemake.log[0]):
    drawn, folder = snakemake.params.draw, Path(snakemake.input[0]).parent
    require_same_code(snakemake.params.code, list(map(plot_version, drawn.values())))
    results = Results(folder, read_experiment(folder))
    for (name, draw), caption in zip(drawn.items(), snakemake.params.captions, strict=True):
        render(draw, results, name, caption)
