# yaml-language-server: $schema=../docs/config.schema.json
# Belief propagation beside the paper's methods and other baselines. docs/beyond.md reads the results.
#   snakemake --cores all --configfile config/beyond.yaml

seed: 2
results_dir: results/beyond

experiments:
  power: # at the paper's parameters
    study: detection
    method: &tests [propagation, propagation_degrees, paper, paper_degrees, triangles, clustering]
    n: 1e4
    k: [20, 30, 50, 100, 200, 300, 1000, 3000, 10000]
    replicates: 1000
    calibration_replicates: 2000

  calibrations: # each method under both calibrations, and on the control, which is only dense
    study: detection
    method: paper
    calibration: [marginal, conditional]
    rows:
      - {n: 1e4, k: 50, model: [planted, control]}
      - {n: 1e4, k: 50, model: [planted, control], method: propagation, calibration: marginal}
      - {n: 2000, k: 100, w0: 5}
    replicates: 1000
    calibration_replicates: 2000
    null_graphs: 59

  power_elsewhere: # one parameter at a time away from the paper's
    study: detection
    method: *tests
    n: 1e4
    k: [20, 50, 100, 300, 1000]
    rows:
      - {tau: [2.1, 2.9]}
      - {d: [1, 3, 4]}
      - {gamma: [1.5, inf]}
      - {correction: [as_printed, none]}
      - {scaling: sparse, k: [100, 200, 300, 500, 1000]}
    replicates: 200
    calibration_replicates: 1000

  members:
    study: identification
    method: [genie, propagation, propagation_degrees, paper, paper_best]
    n: 1e6
    k: 1e4
    d: [2, 1]
    replicates: 100

  size: # the same graphs
    study: size
    method: [propagation, propagation_degrees, paper, paper_best]
    n: 1e6
    k: 1e4
    d: [2, 1]
    replicates: 100

  members_elsewhere:
    study: identification
    method: [genie, propagation, propagation_degrees, paper, paper_best, leiden]
    n: 5e4
    k: 1000
    rows: &elsewhere
      - {tau: [2.1, 2.5, 2.9]}
      - {d: [1, 3, 4]}
      - {gamma: [1.5, inf]}
      - {correction: [as_printed, none]}
      - {scaling: sparse, k: 5000}
      - {k: 5e4}
    replicates: 30

  size_elsewhere:
    study: size
    method: [propagation, propagation_degrees, paper, paper_best, leiden]
    n: 5e4
    k: 1000
    rows: *elsewhere
    replicates: 30

  geometry: # the level on the control, the search included, and the power on the planted model
    study: significance
    test: geometry
    model: [control, planted]
    given: [weights, degrees]
    n: 1e4
    k: [100, 300, 1000]
    null_graphs: 39
    replicates: 400
