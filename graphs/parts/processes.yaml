about: The network among processes.
include: [parts/activity, parts/results]
parameters:
  states:
    to: states.rule
    help: Infer the network among processes from three states of activity, or with none from the numbers.
nodes:
  # Planted edges are recovered far better from the numbers.
  states: {node: discretizer, rule: none}
  network: {node: mcmc, optional: true}
edges:
  - kalman.series -> states -> network.series
  - network -> results
