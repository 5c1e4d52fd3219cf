about: Scores and files for all that reaches `results`.
parameters:
  out: writer.out
nodes:
  results: {node: hub}
  evaluator: {}
  export: {}
  report: {}
  writer: {}
edges:
  - results -> evaluator -> writer
  - results -> export -> writer
  - results -> report -> writer
  - evaluator -> report
  - report.summary -> output
  - results -> writer -> output
  - results -> output
  - evaluator -> output
