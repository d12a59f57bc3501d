# yaml-language-server: $schema=../docs/config.schema.json
# A small sweep that runs in seconds: snakemake --cores all --configfile config/quick.yaml

results_dir: results/quick

experiments:
  sweep:
    study: detection
    n: 2000
    k: [50, 100, 200]
    tau: [2.3, 2.7]
    replicates: 300

  members:
    study: identification
    n: 5e4
    k: 0.04*n
    replicates: 5

  size:
    study: size
    n: 5e4
    k: 0.04*n
    largest_m: 10
    replicates: 10
