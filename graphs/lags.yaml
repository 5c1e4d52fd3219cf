about: Finds which regulator drives which gene, with what sign, after what lag, and in which series.
example: runnel lags series/*.tsv --known known.tsv --regulators regulators.txt --out results
include: [parts/lags, parts/shard]
requires: [files | live]
parameters:
  prior: lag.prior
  method: lag.method
  longest-lag: lag.longest-lag
  fixed-factor: lag.fixed-factor
  curves-only: lag.curves-only
  shard: lag.shard
edges:
  - known.pairs -> shard
  - asked.pairs -> shard
  - screened.regulators -> shard
