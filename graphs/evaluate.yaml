about: Scores predictions against known answers, with ROC and precision-recall curves and their areas.
example: runnel evaluate results/edges.tsv --truth gold.tsv
include: [parts/results]
requires: [predictions, truth]
parameters:
  predictions:
    to: predictions.files
    positional: true
    placeholder: PREDICTIONS
    help: A result table, or a DREAM or BEELINE ranking.
  encoding: predictions.encoding
  decimal: predictions.decimal
nodes:
  predictions: {node: truth, predictions: true}
  evaluator: {must-match: true}
  writer: {out: runnel-evaluation}
edges:
  - predictions.predictions -> evaluator
