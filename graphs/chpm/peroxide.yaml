about: Learns from the other series, then explains the peroxide series by backward elimination.
example: runnel run chpm/peroxide series/*.tsv --gaf genes.gaf --obo go.obo --out results
include: [chpm/published]
requires: [files, sets | gaf]
parameters:
  hold-out: kalman.hold-out
nodes:
  kalman: {hold-out: gasch-h2o2}
