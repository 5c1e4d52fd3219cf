about: Simulates a small study with known answers, analyses it, and says how much was recovered.
example: runnel demo --out demo
include: [parts/samples, parts/activity, parts/lags, parts/processes, parts/results]
offers: [out, states]
nodes:
  simulate: {model: study}
edges:
  - simulate.samples -> ledger
  - simulate.pairs -> ledger
  - simulate.sets -> kalman
  - simulate.truth -> evaluator
