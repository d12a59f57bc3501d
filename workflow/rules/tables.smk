rule tables:
    """An experiment's rows, its summary and the record of how they were made."""
    input:
        recipe=lambda w: STORE.recipe(PLAN.recipes[w.experiment]),
        batches=experiment_batches,
    output:
        RESULTS / "{experiment}" / "replicates.csv",
        RESULTS / "{experiment}" / "provenance.json",
        RESULTS / "{experiment}" / "summary.csv",
        report(
            RESULTS / "{experiment}" / "summary.html",
            caption="../report/summary.rst",
            category="{experiment}",
            labels={"result": "summary"},
        ),
    log:
        STORE.log("tables-{experiment}"),
    localrule: True
    conda:
        "../../environment.yml"
    resources:
        mem_mb=lambda w, attempt: experiment_needs(w).mem_mb(attempt),
        runtime=lambda w, attempt: experiment_needs(w).runtime(attempt),
    message:
        "Writing the tables of {wildcards.experiment}"
    script:
        "../scripts/tables.py"
