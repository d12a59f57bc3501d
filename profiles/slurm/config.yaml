# snakemake --profile profiles/slurm --configfile mine.yaml
__use_yte__: true # keys and values that start with ? are Python
__definitions__:
  - from subprocess import getstatusoutput

jobs: 100
local-cores: 2 # for tables and figures, which are made where Snakemake runs
retries: 2 # each with twice the memory and time
latency-wait: 60
default-resources: # in place of "''", where your cluster needs them
  slurm_account: "''"
  slurm_partition: "''"

# squeue forgets a job soon after it ends, and the Slurm plugin would then wait for ever. So it
# serves where accounting remembers every job. Elsewhere, a forgotten job is judged by its output.
?if getstatusoutput("sacct --noheader --allocations --starttime=now")[0] == 0:
  executor: slurm
  slurm-status-command: sacct
?else:
  executor: cluster-generic
  cluster-generic-submit-cmd: >-
    sbatch --parsable --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}
    --output=.snakemake/log/job-%j.log
    $(printf -- '--%s\n' account={resources.slurm_account} partition={resources.slurm_partition} | grep =.)
  cluster-generic-status-cmd: >-
    sh -c 'case $(squeue --noheader --states=all --format=%T --jobs="$0" 2>&1) in
    COMPLETED | "" | *"Invalid job id"*) echo success ;;
    *FAIL* | CANCELLED | DEADLINE | OUT_OF_MEMORY | PREEMPTED | TIMEOUT) echo failed ;;
    *) echo running ;; esac'
  cluster-generic-cancel-cmd: scancel
