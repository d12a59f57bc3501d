# yaml-language-server: $schema=../docs/config.schema.json
# The default estimator beside the genie just above the threshold, for every kind of kernel.

seed: 1
results_dir: results

experiments:
  block-kernels:
    study: block_model
    n: 1e4
    d: [1, 2]
    weights:
      - none
      - {distribution: discrete, values: [0.8, 1.2]}
      - {distribution: uniform, low: 0.8, high: 1.2}
    p: 0.9
    q: 0.1
    lambda_i: 1.1
    replicates: 200
    rows:
      - {kernel: [triangular, exponential]}
      - kernel: tabulated # the two kernels cross half way
        table: {distances: [0, 0.5, 1], inside: [0.95, 0.5, 0.05], outside: [0.05, 0.5, 0.95]}
      - {kernel: step, p: 0.88, q: 0.12} # in d = 1 this puts λs at 1.57
      - {kernel: step, p: 0.2, q: 0.8}

  block-hard-gaps: # here the likeliest labels are often wrong, though the genie's are right
    study: block_model
    n: 1e4
    d: 1
    kernel: triangular
    p: 1
    q: 0
    lambda_i: [1.1, 1.2, 1.3, 1.5, 2]
    replicates: 200
