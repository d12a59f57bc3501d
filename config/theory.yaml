# yaml-language-server: $schema=../docs/config.schema.json
# The paper's claims over growing n and k. It ends in results/theory/claims.csv.
# docs/theory.md explains the verdicts. tau = 2.5, d = 2 and gamma = 5 unless stated.

results_dir: results/theory

experiments:
  null_moments: # Proposition 5.3
    study: theory
    claim: null_moments
    k: 0
    tau: [2.1, 2.5, 2.9]
    rows:
      - { n: 1e2, replicates: 20000 }
      - { n: 1e3, replicates: 20000 }
      - { n: 1e4, replicates: 10000 }
      - { n: 1e5, replicates: 3000 }

  planted_moments: # Proposition 5.4
    study: theory
    claim: planted_moments
    n: 2e4
    k: [100, 300, 1000, 3000]
    replicates: 10000

  local_moments: # Propositions 6.1 to 6.3
    study: theory
    claim: local_moments
    n: 2e5
    k: 2e4
    replicates: 1500

  recovery_window: # Theorem 3.2
    study: theory
    claim: recovery_window
    k: n^0.8
    rows:
      - { n: 1e4, replicates: 1000 }
      - { n: 1e5, replicates: 300 }
      - { n: 1e6, replicates: 60 }
      - { n: 1e7, replicates: 15 }

  size_consistency: # Theorem 3.3
    study: theory
    claim: size_consistency
    k: n^0.8
    weights: [iid, quantile]
    rows:
      - { n: 1e4, replicates: 1000 }
      - { n: 1e5, replicates: 300 }
      - { n: 1e6, replicates: 150 }

  degrees: # Lemma A.2
    study: theory
    claim: degrees
    k: n^(2/3)
    correction: [degree_preserving, as_printed, none]
    rows:
      - { n: 1e3, replicates: 2000 }
      - { n: 1e4, replicates: 1000 }
      - { n: 1e5, replicates: 200 }
      - { n: 1e6, replicates: 60 }

  sparse_excess: # Section 4
    study: theory
    claim: sparse_excess
    scaling: sparse
    k: [n^0.5, n^0.6, n^(2/3), n^0.8]
    rows:
      - { n: 1e3, replicates: 3000 }
      - { n: 1e4, replicates: 2000 }
      - { n: 1e5, replicates: 1000 }
