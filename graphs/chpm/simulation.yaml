about: Recovers simulated activities and hidden memberships, beside each set's average.
example: runnel run chpm/simulation --noise 1 --memberships 2 --out results
include: [parts/results]
parameters:
  genes: simulate.genes
  processes: simulate.processes
  memberships: simulate.memberships
  noise: simulate.noise
  hidden: simulate.hidden
  jitter: simulate.jitter
  method: kalman.method
  max-processes: kalman.max-processes
  folds: kalman.folds
nodes:
  simulate: {model: activity, genes: 800}
  ledger: {}
  scaling: {}
  kalman: {method: published}
edges:
  - simulate.samples -> ledger -> scaling -> kalman
  - simulate.sets -> kalman
  - simulate.truth -> evaluator
  - kalman.results -> results
