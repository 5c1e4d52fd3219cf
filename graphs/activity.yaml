about: Finds which processes move, when, how surely and through which genes.
example: runnel activity series/*.tsv --sets hallmark.gmt --out results
include: [parts/activity]
requires: [files | live, sets | gaf | model]
parameters:
  method: kalman.method
  max-processes: kalman.max-processes
  folds: kalman.folds
