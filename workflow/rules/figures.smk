# One rule for each experiment, since starting a job costs more than drawing a figure.
for _NAME in _EXPERIMENTS:

    rule:
        name:
            f"figures_{_NAME}"
        input:
            _RESULTS / _NAME / "provenance.json",
        output:
            *figure_outputs(_NAME),
        log:
            _STORE.log(f"figures-{_NAME}"),
        localrule: True
        conda:
            same_environment
        resources:
            mem_mb=experiment_needs(_NAME).mem_mb(2),
            runtime=experiment_needs(_NAME).runtime(2),
            python=sys.executable,
        params:
            figures=lambda w, name=_NAME: planned_figures(name),
            captions=lambda w, name=_NAME: _PLAN.captions(name),
        message:
            f"Drawing the figures of {_NAME}"
        shell:
            "{resources.python:q} -P -m geodetect.cli.job figures {log:q} {input:q} {params.figures:q}"
