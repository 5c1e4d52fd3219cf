about: The network among genes.
include: [parts/samples, parts/results]
parameters:
  static: loader.static
  knockouts: loader.knockouts
  genes: {to: genes.files, placeholder: LIST, help: The genes to take beside the regulators; by default all.}
  regulators: {to: regulators.files, placeholder: LIST, help: The genes that may regulate; by default all.}
  priors: {to: priors.files, help: "Likely edges: regulator, target and, optionally, probability."}
  require: {to: required.files, help: Edges that every network must have.}
  forbid: {to: forbidden.files, help: Edges that no network may have.}
  score: network.score
  ess: network.ess
  prior: network.prior
  method: network.method
  max-parents: network.max-parents
  max-children: network.max-children
  mix: network.mix
  impute: network.impute
  chains: network.chains
  tolerance: network.tolerance
  effort: network.effort
  top: network.top
  encoding: [genes.encoding, regulators.encoding, priors.encoding, required.encoding, forbidden.encoding]
  decimal: priors.decimal
nodes:
  genes: {node: pairs, regulators: true, when: genes}
  regulators: {node: pairs, regulators: true, when: regulators}
  priors: {node: pairs, priors: true, when: priors}
  required: {node: pairs, when: require}
  forbidden: {node: pairs, when: forbid}
  network: {node: mcmc}
edges:
  - scaling.series -> network.series
  - genes -> network.genes
  - regulators -> network.regulators
  - priors -> network.priors
  - required -> network.required
  - forbidden -> network.forbidden
  - network -> results
