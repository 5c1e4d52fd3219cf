about: Scaled series, from expression tables or from `input`.
include: [parts/files, parts/results]
parameters:
  control: scaling.control
  scale: [scaling.scale, ledger.scale, loader.scale]
  levels: scaling.levels
  time-unit: [scaling.time-unit, ledger.time-unit, loader.time-unit]
  list-dropped: scaling.list-dropped
nodes:
  ledger: {}
  scaling: {}
edges:
  - loader.samples -> ledger -> scaling
  - input -> ledger
  - ledger.acks -> output
  - loader.results -> results
  - scaling.results -> results
