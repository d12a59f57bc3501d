# yaml-language-server: $schema=../docs/config.schema.json
# Do the p-values hold their level? Each graph gets a whole test, as a user would run it.
#   snakemake --cores all --configfile config/level.yaml

seed: 2
results_dir: results/level

experiments:
  detect: # `given: weights` also passes the model's mu; `rescaled` leaves it to be fitted
    study: significance
    given: [weights, rescaled, degrees]
    n: 2000
    k: 0
    tau: [2.1, 2.5, 2.9]
    null_graphs: 19
    replicates: 2000

  small_community: # the power of the whole test, where it is hardest to reach
    study: significance
    given: [rescaled, degrees]
    n: 1e4
    k: 50
    null_graphs: 59
    replicates: 300

  geometry:
    study: significance
    test: geometry
    model: control
    n: 1e4
    k: 1000
    rows:
      - {tau: [2.1, 2.5, 2.9]}
      - {d: [1, 4]}
      - {correction: [as_printed, none]}
    null_graphs: 19
    replicates: 500
