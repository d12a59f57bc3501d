experiments:
  detection: {study: detection, n: 1000, k: 100, gamma: [2, inf], replicates: 20}
  size: {study: size, n: 3000, k: 300, replicates: 2, method: [paper, propagation]}
  blocks: {study: block_model, n: 300, intensity: 2, p: 0.9, q: 0.1, replicates: 2}
