about: Recovers hidden memberships in 8 folds, from the first 1, 2, 4, 8, 16 and all series.
example: runnel run chpm/cross-validation series/*.tsv --gaf genes.gaf --obo go.obo --out results
include: [chpm/published]
requires: [files, sets | gaf]
nodes:
  kalman: {folds: 8, series-curve: true}
