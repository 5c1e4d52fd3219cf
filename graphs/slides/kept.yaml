about: ROC area against the networks kept for each gene, in evaluation.tsv.
example: runnel run slides/kept --out kept
include: [parts/slides-study]
nodes:
  keep40: {node: mcmc, name: kept-040, keep: 40,
    score: bdeu, max-parents: 2, prior: uniform, method: edges, chains: 1, burn-in: 5}
  keep100: {node: mcmc, name: kept-100, keep: 100,
    score: bdeu, max-parents: 2, prior: uniform, method: edges, chains: 1, burn-in: 5}
  keep200: {node: mcmc, name: kept-200, keep: 200,
    score: bdeu, max-parents: 2, prior: uniform, method: edges, chains: 1, burn-in: 5}
  keep300: {node: mcmc, name: kept-300, keep: 300,
    score: bdeu, max-parents: 2, prior: uniform, method: edges, chains: 1, burn-in: 5}
  keep400: {node: mcmc, name: kept-400, keep: 400,
    score: bdeu, max-parents: 2, prior: uniform, method: edges, chains: 1, burn-in: 5}
edges:
  - scaling.series -> keep40.series
  - keep40 -> results
  - scaling.series -> keep100.series
  - keep100 -> results
  - scaling.series -> keep200.series
  - keep200 -> results
  - scaling.series -> keep300.series
  - keep300 -> results
  - scaling.series -> keep400.series
  - keep400 -> results
