about: The published MDTC, learning from 500 real pairs and scoring 500 others among 9,500 random ones.
include: [parts/samples, parts/results]
parameters:
  real: {to: real.files, placeholder: PAIRS, help: Pairs that are known to be true.}
  learn: holdout.learn
  test: holdout.test
  decoys: holdout.decoys
  matched: holdout.matched
  encoding: [real.encoding, mdtc.encoding]
  decimal: [real.decimal, mdtc.decimal]
nodes:
  real: {node: truth}
  holdout: {}
  spline: {}
  lag: {method: published, curves-only: true}
  mdtc: {node: tally}
edges:
  - real.truth -> holdout
  - scaling -> holdout -> lag
  - scaling -> spline -> lag
  - lag.results -> results
  - lag.results -> mdtc -> results
  - holdout.truth -> mdtc.truth
