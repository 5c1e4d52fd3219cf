about: Process activity, from the scaled series and the sets or a saved model.
include: [parts/samples, parts/sets]
parameters:
  model: kalman.model
  min-genes: kalman.min-genes
nodes:
  kalman: {}
edges:
  - scaling -> kalman
  - sets -> kalman
  - kalman.results -> results
  - kalman.activity -> output
