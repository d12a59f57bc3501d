# yaml-language-server: $schema=../docs/config.schema.json
# Is identify right away from the paper's parameters? Each graph comes from a model drawn at random.
#   snakemake --cores all --configfile config/validation.yaml

seed: 5
results_dir: results/validation

experiments:
  members:
    study: validation
    method: [propagation, paper]
    replicates: 1000

  power: # a test costs a statistic for each null graph, so these graphs are smaller
    study: validation
    method: [propagation, paper]
    largest_n: 2e4
    null_graphs: 19
    replicates: 300
