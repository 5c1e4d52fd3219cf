about: Scores and files for all that reaches `results`.
parameters:
  out: writer.out
  truth: truth.files
  encoding: truth.encoding
  decimal: truth.decimal
nodes:
  results: {node: hub}
  truth: {when: truth}
  evaluator: {}
  export: {}
  report: {}
  writer: {}
edges:
  - results -> evaluator -> writer
  - truth.truth -> evaluator
  - results -> export -> writer
  - results -> report -> writer
  - evaluator -> report
  - report.summary -> output
  - results -> writer -> output
  - results -> output
  - evaluator -> output
