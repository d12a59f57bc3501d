# yaml-language-server: $schema=../docs/config.schema.json
# The three figures of Bet, Michielan and Stegehuis, at their sizes. docs/config.md has every key.

seed: 1 # with a graph's parameters and its index, this fixes the graph
results_dir: results

experiments:
  figure1: # any name; the results go to results/figure1/
    study: detection # W under both hypotheses; level, power and risk
    n: 1e4 # vertices; every model parameter takes a value or a list
    k: [100, 200, 300] # vertices in the community
    tau: 2.5 # P(weight > x) = x^(1 - tau)
    d: 2 # dimension of the torus
    gamma: 5 # how fast edge probability falls with distance
    replicates: 10000 # graphs for each k, and for the null

  figure2:
    study: identification # W(a) against weight; precision, recall and risk
    n: 1e6
    k: 1e4
    tau: 2.5 # the paper gives only n and k here, so the rest is Figure 1's
    d: 2
    gamma: 5
    replicates: 10 # the first graph is drawn; all ten give the summary its intervals

  figure3:
    study: size # the estimates of k from the m heaviest flagged vertices
    n: 1e6
    k: 1e4
    tau: 2.5
    d: 1
    gamma: 5
    largest_m: 20
    replicates: 15
