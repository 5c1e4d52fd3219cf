about: For `runnel node`, series from the samples on standard input.
parameters:
  control: scaling.control
  scale: [scaling.scale, ledger.scale]
  levels: scaling.levels
  time-unit: [scaling.time-unit, ledger.time-unit]
nodes:
  stdin: {node: inlet}
  ledger: {}
  scaling: {optional: true}
edges:
  - stdin -> ledger -> scaling
