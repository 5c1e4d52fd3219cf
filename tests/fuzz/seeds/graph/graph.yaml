about: A seed.
live: true
include: [parts/sets]
requires: [unit | live]
parameters:
  unit: {to: [scaling.time-unit], help: A unit., positional: true}
nodes:
  gate: &gate {node: ledger, when: unit, scale: log}
  scaling: {optional: true}
  kalman: {min-genes: 2}
edges:
  - input -> gate.in
  - gate.samples -> scaling -> kalman -> output
