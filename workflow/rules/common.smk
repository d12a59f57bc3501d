from geodetect.plots.version import plot_version
from geodetect.sweep.launch import share_memory
from geodetect.sweep.resources import batch_needs, table_needs
from geodetect.sweep.store import EXPERIMENT_NAME


wildcard_constraints:
    batch="[0-9a-f]{16}",
    experiment=EXPERIMENT_NAME,
    figure="[^/.]+",


def final_outputs(wildcards):
    for name, figures in PLAN.figures.items():
        yield RESULTS / name / "summary.csv"
        for figure in figures:
            yield RESULTS / name / f"{figure}.png"
            yield RESULTS / name / f"{figure}.pdf"
    if theory_records(wildcards):
        yield RESULTS / "claims.csv"


def theory_records(wildcards):
    return [
        RESULTS / name / "provenance.json"
        for name, experiment in PLAN.experiments.items()
        if experiment.study == "theory"
    ]


def experiment_batches(wildcards):
    share_memory(workflow)
    return map(STORE.rows, PLAN.batches[wildcards.experiment])


def experiment_needs(wildcards):
    return table_needs(PLAN.tasks[wildcards.experiment].values())


def figure_spec(wildcards):
    return PLAN.figures[wildcards.experiment][wildcards.figure]
