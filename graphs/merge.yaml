about: Joins the parts of a job that was run with --shard I/N.
example: runnel merge parts/* --out results
include: [parts/results]
parameters:
  folders: {to: merge.folders, positional: true}
  truth: merge.truth
nodes:
  merge: {}
edges:
  - merge -> results
