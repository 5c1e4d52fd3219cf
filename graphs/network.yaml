about: Infers a network among genes from time series, static samples or both.
example: runnel network series.tsv --knockouts knockouts.tsv --regulators factors.txt --out network
include: [parts/network, parts/shard]
requires: [files | static | knockouts | live]
parameters:
  shard: network.shard
edges:
  - regulators -> shard
  - priors -> shard
  - required -> shard
  - forbidden -> shard
