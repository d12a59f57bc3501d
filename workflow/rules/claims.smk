rule claims:
    """The verdicts of all theory experiments in one table."""
    input:
        theory_records,
    output:
        table=_RESULTS / "claims.csv",
        page=report(
            _RESULTS / "claims.html",
            caption="../report/claims.rst",
            category="claims",
            labels={"result": "verdicts"},
        ),
    log:
        _STORE.log("claims"),
    localrule: True
    conda:
        same_environment
    resources:
        mem_mb=lambda w, attempt: table_needs([]).mem_mb(attempt),
        runtime=lambda w, attempt: table_needs([]).runtime(attempt),
        python=sys.executable,
    message:
        "Gathering the verdicts"
    shell:
        "{resources.python:q} -P -m geodetect.cli.job claims {log:q} {output.table:q} {output.page:q} {input:q}"
