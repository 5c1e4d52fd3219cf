about: ROC area after KNN and after EM imputation, in evaluation.tsv.
example: runnel run slides/imputation --missing 0.2 --out imputation
include: [parts/slides-study]
parameters:
  missing: simulate.missing
nodes:
  simulate: {missing: 0.1}
  knn: {node: mcmc, name: knn, impute: knn, keep: 100,
    score: bdeu, max-parents: 2, prior: uniform, method: edges, chains: 1, burn-in: 5}
  em: {node: mcmc, name: em, impute: em, keep: 100,
    score: bdeu, max-parents: 2, prior: uniform, method: edges, chains: 1, burn-in: 5}
edges:
  - scaling.series -> knn.series
  - scaling.series -> em.series
  - knn -> results
  - em -> results
