import json
import sys

from geodetect.plots.version import plot_version
from geodetect.sweep.figure_settings import figure_files
from geodetect.sweep.launch import on_planning
from geodetect.sweep.resources import batch_needs, table_needs
from geodetect.sweep.signals import Signals
from geodetect.sweep.store import EXPERIMENT_NAME

_EXPERIMENTS = _PLAN.experiments if _PLAN else {}
# To the job of a user's rule, the tables are files that exist, and no rule of ours makes them.
_EXPERIMENT = EXPERIMENT_NAME if _PLAN else "(?!)"
_SIGNALS = Signals(_PLAN)
# The tables that the rule `tables` writes without naming them as its output.
_FURTHER_TABLES = {name for each in _EXPERIMENTS for name in _PLAN.tables[each]}


def same_environment(wildcards):
    """No conda environment: rows are filed under the versions that planned them."""
    return None


def final_outputs(wildcards):
    if not _PLAN:
        raise ValueError("a job has no list of all results: name the files it needs")
    for name in _EXPERIMENTS:
        yield _RESULTS / name / "summary.csv"
        for file in figure_files(_EXPERIMENTS[name], _PLAN.figures[name]):
            yield _RESULTS / name / file
    if theory_records(wildcards):
        yield _RESULTS / "claims.csv"


def theory_records(wildcards):
    return [
        _RESULTS / name / "provenance.json"
        for name, experiment in _EXPERIMENTS.items()
        if experiment.study == "theory"
    ]


def experiment_batches(wildcards):
    """An experiment that runs in rounds stops here at each, until its batches are done."""
    on_planning(workflow, _PLAN)
    while name := _SIGNALS.next_round(wildcards.experiment):
        checkpoints.round.get(experiment=wildcards.experiment, round=name)
    return map(_STORE.rows, _PLAN.batches[wildcards.experiment])


def experiment_needs(name):
    return table_needs(_PLAN.tasks[name].values())


def figure_outputs(name):
    """The first format of each figure goes into the report."""
    formats = _EXPERIMENTS[name].options["figure"]["formats"]
    for index, figure in enumerate(_PLAN.figures[name]):
        first, *others = (
            _RESULTS / name / f"{figure}.{kind}" for kind in (*formats, "txt")
        )
        caption = _SIGNALS.caption(index)
        yield report(first, caption=caption, category=name, labels={"result": figure})
        yield from others


def planned_figures(name):
    """Each figure's name, function, code and caption. A change in any draws them again."""
    figures = zip(_PLAN.figures[name].items(), _PLAN.captions(name))
    return json.dumps(
        [
            (figure, spec.draw, plot_version(spec.draw), caption)
            for (figure, spec), caption in figures
        ]
    )
