about: Infers a network among genes from time series, static samples or both.
example: runnel network series.tsv --knockouts knockouts.tsv --regulators factors.txt --out network
include: [parts/network, parts/shard]
requires: [files | static | knockouts | live]
parameters:
  known:
    to: known.files
    help: Known pairs. The lagged pairs and timescales learned from them become edge priors and a clock.
  encoding: known.encoding
  shard: network.shard
nodes:
  known: {node: pairs, known: true, when: known}
  spline: {when: known}
  lag: {when: known}
edges:
  - scaling.series -> spline -> lag
  - scaling.dropped -> lag
  - known.pairs -> lag
  - lag.results -> network.lags
  - lag.results -> results
  - genes -> shard
  - regulators -> shard
  - known -> shard
  - priors -> shard
  - required -> shard
  - forbidden -> shard
