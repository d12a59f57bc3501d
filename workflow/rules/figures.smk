# One rule for each experiment, since starting a job costs more than drawing a figure.
for NAME in EXPERIMENTS:

    rule:
        name:
            f"figures_{NAME}"
        input:
            RESULTS / NAME / "provenance.json",
        output:
            *figure_outputs(NAME),
        log:
            STORE.log(f"figures-{NAME}"),
        localrule: True
        conda:
            "../../environment.yml"
        resources:
            mem_mb=experiment_needs(NAME).mem_mb(2),
            runtime=experiment_needs(NAME).runtime(2),
        params:
            draw={name: spec.draw for name, spec in PLAN.figures[NAME].items()},
            captions=lambda w, name=NAME: PLAN.captions(name),
            code=[plot_version(spec.draw) for spec in PLAN.figures[NAME].values()],
        message:
            f"Drawing the figures of {NAME}"
        script:
            "../scripts/figures.py"
