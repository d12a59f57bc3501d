# yaml-language-server: $schema=../docs/config.schema.json
# The geometric kernel block model. docs/block-model.md explains every key and figure.

seed: 1
results_dir: results

experiments:
  block-sample: # one graph, with its true and its recovered labels
    study: block_model
    n: 800 # there are Poisson(intensity * n) vertices
    d: 2 # dimension of the torus
    kernel: step # or triangular, exponential, tabulated
    p: 0.9 # probability of an edge in range, inside a community
    q: 0.1 # and between the two
    lambda_i: 1.5 # sets the intensity; or give intensity or lambda_s
    estimators: [grow, two_phase, spectral]
    replicates: 1
    figures: sample

  block-threshold: # exact recovery sets in at λI = 1
    study: block_model
    n: [1e2, 1e3, 1e4]
    d: [1, 2]
    p: 0.9
    q: 0.1
    lambda_i: [0.5, 0.7, 0.85, 1, 1.15, 1.3, 1.5, 2, 3]
    estimators: [genie, grow, two_phase, spectral]
    replicates: 200
    figures: [rate, wrong_share]

  block-phase:
    study: block_model
    n: 2000
    p: &probabilities [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5,
      0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1]
    q: *probabilities
    intensity: 2
    replicates: 20
    figures: phase

  block-errors: # below the threshold, errors grow as n^(1 - λI)
    study: block_model
    n: [1e3, 3e3, 1e4, 3e4, 1e5]
    p: 0.9
    q: 0.1
    lambda_i: [0.5, 0.75, 1]
    weights:
      - none
      - {distribution: discrete, values: [0.7, 1.05]}
    replicates: 100
    figures: errors

  block-gaps: # λI > 1 throughout, yet gaps break the circle when λs < 1
    study: block_model
    n: [1e3, 1e4, 1e5]
    d: [1, 2]
    p: 0.99
    q: 0.01
    lambda_s: [0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5]
    replicates: 50

  block-weighted: # the threshold has the infimum over weights, not the mean
    study: block_model
    n: [1e3, 1e4]
    p: 0.9
    q: 0.1
    weights: # with weights, the kernel is multiplied by both and capped at 1
      - {distribution: discrete, values: [0.4, 1.1]}
      - {distribution: uniform, low: 0.4, high: 1.1}
    lambda_i: [0.4, 0.55, 0.7, 0.85, 1, 1.15, 1.3]
    replicates: 60

  block-time:
    study: block_model
    n: [1e3, 1e4, 1e5, 1e6]
    d: [1, 2, 3]
    p: 0.9
    q: 0.1
    lambda_i: 1.5
    estimators: grow
    replicates: 5
    figures: time
