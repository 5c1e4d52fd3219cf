about: Finds by REVEAL up to two processes that each process follows, one time later.
example: runnel run chpm/dependencies series/*.tsv --gaf genes.gaf --obo go.obo --out results
include: [chpm/published]
requires: [files, sets | gaf]
nodes:
  states: {node: discretizer, rule: change}
  reveal: {node: mcmc, score: bic, method: exhaustive, max-parents: 2, self: optional, prior: uniform}
edges:
  - kalman.series -> states -> reveal -> results
