rule simulate:
    """One batch of replicates. Its name is a hash of its subtasks, which say all that it needs."""
    output:
        _STORE.rows("{batch}"),
    log:
        _STORE.log("simulate-{batch}"),
    wildcard_constraints:
        batch="[0-9a-f]{16}",
    conda:
        same_environment
    threads: 1
    resources:
        mem_mb=lambda w, attempt: batch_needs(_STORE, w.batch, _PLAN).mem_mb(attempt),
        runtime=lambda w, attempt: batch_needs(_STORE, w.batch, _PLAN).runtime(attempt),
        python=sys.executable,
    params:
        batch_file=lambda w: str(_STORE.batch_file(w.batch)),
    message:
        "Simulating batch {wildcards.batch}"
    shell:
        "{resources.python:q} -P -m geodetect.cli.job simulate {log:q} {params.batch_file:q} {threads}"


checkpoint round:
    """The end of a round of an adaptive experiment. Snakemake then asks for the next one."""
    input:
        # Snakemake takes a job that waits for a checkpoint to be up to date, unless that must run.
        stale=lambda w: _SIGNALS.stale(w.experiment),
        batches=lambda w: map(_STORE.rows, _SIGNALS.batches[w.round]),
    output:
        touch(_SIGNALS.folder / "{experiment}.{round}.round"),
    wildcard_constraints:
        experiment=EXPERIMENT_NAME,
    localrule: True
    message:
        "Finished a round of {wildcards.experiment}"
