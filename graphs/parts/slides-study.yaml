about: The slides' simulated study, of 14 genes with 60 samples in sequence and 120 static ones.
include: [parts/results]
nodes:
  simulate: {model: network, dynamics: walk, feedback: 0, noise: 0}
  scaling: {}
edges:
  - simulate.samples -> scaling
  - simulate.truth -> evaluator
