about: Scaled series, from expression tables or from `input`.
include: [parts/results]
parameters:
  files: {to: loader.files, positional: true}
  samples: loader.samples
  control: scaling.control
  map: loader.map
  scale: [scaling.scale, ledger.scale, loader.scale]
  levels: scaling.levels
  time-unit: [scaling.time-unit, ledger.time-unit, loader.time-unit]
  dye-swap: loader.dye-swap
  list-dropped: scaling.list-dropped
  encoding: loader.encoding
  decimal: loader.decimal
nodes:
  loader: {when: files | static | knockouts}
  ledger: {}
  scaling: {}
edges:
  - loader.samples -> ledger -> scaling
  - input -> ledger
  - ledger.acks -> output
  - loader.results -> results
  - scaling.results -> results
