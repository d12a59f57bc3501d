# yaml-language-server: $schema=../docs/config.schema.json
# How does the smallest community that can be found grow with n? docs/thresholds.md reads the results.
#   snakemake --cores all --configfile config/exponents.yaml

seed: 3
results_dir: results/exponents

experiments:
  detection: # the k at which the test has power 1/2, at the 5% level
    study: threshold
    power: 0.5
    half_width: 0.15
    calibration_replicates: 199
    scaling: [dense, sparse]
    rows: # larger graphs get fewer replicates, and a narrower range
      - {n: [1e3, 1e4, 1e5], method: [paper, propagation], max_replicates: 240}
      - {n: 1e6, method: paper, max_replicates: 120}
      - {n: 1e6, method: propagation, max_replicates: 48, k_max: n^0.85}

  detection_large:
    study: threshold
    power: 0.5
    half_width: 0.15
    calibration_replicates: 39
    n: 1e7
    method: [paper, propagation]
    max_replicates: 30
    rows:
      - {scaling: dense, k_min: 8, k_max: 400}
      - {scaling: sparse, k_min: n^0.58, k_max: n^0.72}

  identification: # the k at which F1 is 1/2, among the vertices of weight 10 or more
    study: threshold
    f1: 0.5
    min_weight: 10
    half_width: 0.15
    pilots: 3
    method: [paper, propagation]
    scaling: [dense, sparse]
    rows:
      - {n: [1e3, 1e4, 1e5], max_replicates: 150}
      - {n: 1e6, max_replicates: 48}
      - {n: 1e7, max_replicates: 48, method: paper}
      - {n: 1e7, max_replicates: 30, method: propagation, scaling: dense, k_min: 10, k_max: 200}
