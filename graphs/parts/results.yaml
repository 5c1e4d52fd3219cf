about: Scores and files for all that reaches `results`.
parameters:
  out: writer.out
nodes:
  results: {node: hub}
  evaluator: {}
  export: {}
  writer: {}
edges:
  - results -> evaluator -> writer
  - results -> export -> writer
  - results -> writer -> output
  - results -> output
  - evaluator -> output
