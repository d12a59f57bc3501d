# yaml-language-server: $schema=../docs/config.schema.json
# Figures 2 and 3 at a hundred times the paper's size. A job holds one graph at a time, and asks a
# cluster for about 12 GB. On one machine, jobs run side by side as far as its memory allows.

results_dir: results/large

experiments:
  figure2:
    study: identification
    n: 1e8
    k: 1e6
    tau: 2.5
    d: 2
    gamma: 5
    replicates: 3

  figure3:
    study: size
    n: 1e8
    k: 1e6
    tau: 2.5
    d: 1
    gamma: 5
    largest_m: 20
    replicates: 15
