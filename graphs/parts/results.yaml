about: Scores and files for all that reaches `results`.
parameters:
  out: writer.out
nodes:
  results: {node: hub}
  writer: {}
edges:
  - results -> writer -> output
  - results -> output
