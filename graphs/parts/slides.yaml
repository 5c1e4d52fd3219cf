about: >-
  The network with the settings of Paquet's slides: three equal bins, a uniform prior, and one chain
  of single-edge moves that discards 5 networks for each gene and keeps 100.
include: [parts/network]
parameters:
  keep: network.keep
nodes:
  network: {score: bdeu, max-parents: 2, prior: uniform, method: edges,
    chains: 1, burn-in: 5, keep: 100}
