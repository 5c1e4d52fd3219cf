about: Keeps one part of a job for `runnel merge`.
include: [parts/samples, parts/results]
parameters:
  shard: shard.part
nodes:
  shard: {when: shard}
edges:
  - ledger.samples -> shard
  - truth.truth -> shard
  - results -> shard -> writer
