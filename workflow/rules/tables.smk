rule tables:
    """An experiment's rows, its summary and the record of how they were made."""
    input:
        stale=lambda w: SIGNALS.stale(w.experiment),
        batches=experiment_batches,
    output:
        RESULTS / "{experiment}" / "replicates.csv",
        RESULTS / "{experiment}" / "provenance.json",
        RESULTS / "{experiment}" / "summary.csv",
        RESULTS / "{experiment}" / "summary.tex",
        report(
            RESULTS / "{experiment}" / "summary.html",
            caption="../report/summary.rst",
            category="{experiment}",
            labels={"result": "summary"},
        ),
    log:
        STORE.log("tables-{experiment}"),
    wildcard_constraints:
        experiment=EXPERIMENT_NAME,
    localrule: True
    conda:
        "../../environment.yml"
    resources:
        mem_mb=lambda w, attempt: experiment_needs(w.experiment).mem_mb(attempt),
        runtime=lambda w, attempt: experiment_needs(w.experiment).runtime(attempt),
    params:
        recipe=lambda w: PLAN.recipes.get(w.experiment),
    message:
        "Writing the tables of {wildcards.experiment}"
    script:
        "../scripts/tables.py"


rule further_table:
    """So that your own rules can depend on any table. The rule `tables` has written it."""
    input:
        RESULTS / "{experiment}" / "provenance.json",
    output:
        update(RESULTS / "{experiment}" / "{table}.csv"),
    log:
        STORE.log("table-{experiment}.{table}"),
    wildcard_constraints:
        experiment=EXPERIMENT_NAME,
        table="|".join(sorted(FURTHER_TABLES)) or "timings",
    localrule: True
    conda:
        "../../environment.yml"
    message:
        "Checking {output}"
    shell:
        "touch -c {output:q} 2> {log:q}"
