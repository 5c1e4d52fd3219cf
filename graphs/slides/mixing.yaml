about: ROC area against the weight of the static network, from 0 to 1, in evaluation.tsv.
example: runnel run slides/mixing --out mixing
include: [parts/slides-study]
nodes:
  network: {node: mcmc, score: bdeu, max-parents: 2, prior: uniform, method: edges,
    chains: 1, burn-in: 5, keep: 100, mix-steps: 20}
edges:
  - scaling.series -> network.series
  - network -> results
