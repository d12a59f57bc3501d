rule tables:
    """An experiment's rows, its summary and the record of how they were made."""
    input:
        stale=lambda w: _SIGNALS.stale(w.experiment),
        batches=experiment_batches,
    output:
        _RESULTS / "{experiment}" / "replicates.csv",
        _RESULTS / "{experiment}" / "provenance.json",
        _RESULTS / "{experiment}" / "summary.csv",
        _RESULTS / "{experiment}" / "summary.tex",
        report(
            _RESULTS / "{experiment}" / "summary.html",
            caption="../report/summary.rst",
            category="{experiment}",
            labels={"result": "summary"},
        ),
    log:
        _STORE.log("tables-{experiment}"),
    wildcard_constraints:
        experiment=_EXPERIMENT,
    localrule: True
    conda:
        same_environment
    resources:
        mem_mb=lambda w, attempt: experiment_needs(w.experiment).mem_mb(attempt),
        runtime=lambda w, attempt: experiment_needs(w.experiment).runtime(attempt),
        python=sys.executable,
    params:
        results=lambda w, output: str(Path(output[0]).parents[1]),
        manifest=lambda w: _PLAN.manifests.get(w.experiment),
    message:
        "Writing the tables of {wildcards.experiment}"
    shell:
        "{resources.python:q} -P -m geodetect.cli.job tables {log:q} {params.results:q} {params.manifest}"


rule further_table:
    """So that your own rules can depend on any table. The rule `tables` has written it."""
    input:
        _RESULTS / "{experiment}" / "provenance.json",
    output:
        update(_RESULTS / "{experiment}" / "{table}.csv"),
    log:
        _STORE.log("table-{experiment}.{table}"),
    wildcard_constraints:
        experiment=_EXPERIMENT,
        table="|".join(sorted(_FURTHER_TABLES)) or "timings",
    localrule: True
    conda:
        same_environment
    message:
        "Checking {output}"
    shell:
        "touch -c {output:q} 2> {log:q}"
