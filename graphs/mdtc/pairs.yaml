about: MDTC's figure 3b. Real pairs among random ones, with the fixed-lag and fixed-factor variants.
example: runnel run mdtc/pairs series/*.tsv --real pairs.tsv
include: [parts/mdtc]
requires: [files, real]
nodes:
  no-lags: {node: lag, method: published, curves-only: true, longest-lag: 0}
  no-factors: {node: lag, method: published, curves-only: true, fixed-factor: true}
  fixed-lag: {node: tally}
  fixed-factor: {node: tally}
edges:
  - spline -> no-lags
  - holdout -> no-lags
  - no-lags.results -> fixed-lag -> results
  - holdout.truth -> fixed-lag.truth
  - spline -> no-factors
  - holdout -> no-factors
  - no-factors.results -> fixed-factor -> results
  - holdout.truth -> fixed-factor.truth
