# yaml-language-server: $schema=../docs/config.schema.json
# Your own statistic, in methods/cycles.py, against W on the same graphs.
#   snakemake --cores all --configfile config/example.yaml

results_dir: results

experiments:
  cycles:
    study: detection
    method: [paper, "methods/cycles.py:weighted_four_cycles"]
    exponent: [1, 2] # a parameter of your function, which is an axis like any other
    n: 2000
    k: [25, 50, 100, 200]
    replicates: 300
