about: Lagged regulation.
include: [parts/samples, parts/results]
parameters:
  known: {to: known.files, help: Pairs of regulator and target that are known to be true.}
  pairs: {to: asked.files, help: Pairs to score. Each gets a row.}
  regulators:
    to: screened.files
    placeholder: FILE
    help: Regulators to screen against all genes. By default, those of the known pairs.
  best: lag.best
  encoding: [known.encoding, asked.encoding, screened.encoding]
  decimal: [known.decimal, asked.decimal, screened.decimal]
nodes:
  known: {node: pairs, known: true, when: known}
  asked: {node: pairs, keep-zeros: true, when: pairs}
  screened: {node: pairs, regulators: true, when: regulators}
  spline: {}
  lag: {}
edges:
  - scaling -> spline -> lag
  - known.pairs -> ledger -> lag
  - scaling.dropped -> lag
  - asked.pairs -> lag
  - screened.regulators -> lag
  - lag.results -> results
  - lag.answers -> output
