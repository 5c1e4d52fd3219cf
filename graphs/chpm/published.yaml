about: Process activity with the settings of Shi and others (2007), which the other chpm graphs share.
example: runnel run chpm/published series/*.tsv --gaf genes.gaf --obo go.obo --out results
include: [parts/activity]
requires: [files, sets | gaf]
parameters:
  max-processes: kalman.max-processes
  weight-cost: kalman.weight-cost
  listed-cost: kalman.listed-cost
  unlisted-cost: kalman.unlisted-cost
  iterations: kalman.iterations
  folds: kalman.folds
nodes:
  kalman: {method: published, max-processes: 2, folds: 0}
