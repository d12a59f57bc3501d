# The estimator that is not told the kernel, beside the default and the genie, which are.

seed: 1
results_dir: results

experiments:
  block-fitted:
    study: block_model
    n: 1e4
    d: [1, 2]
    kernel: [step, triangular, exponential]
    lambda_i: 1.3
    estimators: [genie, grow, fitted]
    replicates: 100
    rows: [{p: 0.9, q: 0.1}, {p: 0.1, q: 0.9}]

  block-fitted-small: # fewer pairs to learn the kernel from
    study: block_model
    n: 1e3
    d: [1, 2]
    kernel: [step, triangular, exponential]
    lambda_i: [1.3, 2]
    estimators: [genie, grow, fitted]
    replicates: 200
    rows: [{p: 0.9, q: 0.1}, {p: 0.1, q: 0.9}]
