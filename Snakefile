# geodetect's workflow: config → grid cells → batches of replicates → tables → figures.
# The rules serve every study. config/README.md describes the config.

from geodetect.sweep.launch import launch

# A Snakefile that includes this one shares its names, so those with an underscore are ours.
# _PLAN is None inside a cluster job, which needs nothing but its batch file in _STORE.
_STORE, _PLAN = launch(workflow, config)
RESULTS = _RESULTS = _STORE.results_dir


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"


rule all:
    input:
        final_outputs,
    localrule: True


include: "workflow/rules/simulate.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"


if _PLAN:

    include: "workflow/rules/claims.smk"


onsuccess:
    print(f"Tables and figures are in {_RESULTS}", flush=True)
