# yaml-language-server: $schema=../docs/config.schema.json
# How much of the geometry can be recovered? docs/embedding.md has the results.
#   snakemake --cores all --configfile config/embedding.yaml
# Without k the whole graph is geometric. A tenth of the edges is held out.

seed: 1
results_dir: results/embedding

experiments:
  quality: &geometric # the method is not told d
    study: embedding
    dimension: chosen
    n: 2000
    d: [1, 2, 3]
    gamma: 2.5
    mean_degree: 10
    correction: none
    replicates: 10

  larger:
    <<: *geometric
    n: 1e4
    replicates: 4

  high_dimension:
    <<: *geometric
    d: [4, 5]
    replicates: 4

  mean_degree: &given # this and the next three change one parameter each
    <<: *geometric
    dimension: given
    d: 2
    mean_degree: [3, 5, 10, 20]
    replicates: 4

  tau: {<<: *given, mean_degree: 10, tau: [2.1, 2.5, 2.9, 3.5]}
  gamma: {<<: *given, mean_degree: 10, gamma: [1.2, 1.5, 2.5, 5, inf]}
  norm: {<<: *given, mean_degree: 10, norm: [sup, euclidean]}

  community: # its true members, under the paper's correction; w0 = 1 is the paper's
    study: embedding
    n: 1e5
    k: 2000
    w0: [1, 2, 4]
    held_out: 0
    replicates: 4
