from geodetect.plots.version import plot_version
from geodetect.sweep.figure_settings import figure_files
from geodetect.sweep.launch import on_planning
from geodetect.sweep.resources import batch_needs, table_needs
from geodetect.sweep.signals import Signals
from geodetect.sweep.store import EXPERIMENT_NAME

EXPERIMENTS = PLAN.experiments if PLAN else {}
SIGNALS = Signals(PLAN)
# The tables that the rule `tables` writes without naming them as its output.
FURTHER_TABLES = {name for each in EXPERIMENTS for name in PLAN.tables[each]}


def final_outputs(wildcards):
    for name in EXPERIMENTS:
        yield RESULTS / name / "summary.csv"
        for file in figure_files(EXPERIMENTS[name], PLAN.figures[name]):
            yield RESULTS / name / file
    if theory_records(wildcards):
        yield RESULTS / "claims.csv"


def theory_records(wildcards):
    return [
        RESULTS / name / "provenance.json"
        for name, experiment in EXPERIMENTS.items()
        if experiment.study == "theory"
    ]


def experiment_batches(wildcards):
    """An experiment that runs in rounds stops here at each, until its batches are done."""
    on_planning(workflow, PLAN)
    while name := SIGNALS.next_round(wildcards.experiment):
        checkpoints.round.get(experiment=wildcards.experiment, round=name)
    return map(STORE.rows, PLAN.batches[wildcards.experiment])


def experiment_needs(name):
    return table_needs(PLAN.tasks[name].values())


def figure_outputs(name):
    """The first format of each figure goes into the report."""
    formats = EXPERIMENTS[name].options["figure"]["formats"]
    for index, figure in enumerate(PLAN.figures[name]):
        first, *others = (
            RESULTS / name / f"{figure}.{kind}" for kind in (*formats, "txt")
        )
        caption = SIGNALS.caption(index)
        yield report(first, caption=caption, category=name, labels={"result": figure})
        yield from others
