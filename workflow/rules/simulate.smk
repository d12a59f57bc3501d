rule simulate:
    """One batch of replicates. Its name is a hash of its order, which holds all that it needs."""
    output:
        STORE.rows("{batch}"),
    log:
        STORE.log("simulate-{batch}"),
    wildcard_constraints:
        batch="[0-9a-f]{16}",
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=lambda w, attempt: batch_needs(STORE, w.batch, PLAN).mem_mb(attempt),
        runtime=lambda w, attempt: batch_needs(STORE, w.batch, PLAN).runtime(attempt),
    params:
        order=lambda w: str(STORE.order(w.batch)),
    message:
        "Simulating batch {wildcards.batch}"
    script:
        "../scripts/simulate.py"


checkpoint round:
    """The end of a round of an adaptive experiment. Snakemake then asks for the next one."""
    input:
        lambda w: map(STORE.rows, SIGNALS.batches[w.round]),
    output:
        touch(SIGNALS.folder / "{experiment}.{round}.round"),
    wildcard_constraints:
        experiment=EXPERIMENT_NAME,
    localrule: True
    message:
        "Finished a round of {wildcards.experiment}"
