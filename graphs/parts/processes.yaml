about: The network among processes.
include: [parts/activity, parts/results]
nodes:
  network: {node: mcmc, optional: true}
edges:
  - kalman.series -> network.series
  - network -> results
