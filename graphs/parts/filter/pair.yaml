about: For `runnel node`, pairs from files.
parameters:
  known: {to: known.files, help: Known pairs to learn from.}
  pairs: {to: asked.files, help: Pairs to score.}
  regulators: {to: screened.files, placeholder: LIST, help: Regulators to screen against all genes.}
nodes:
  known: {node: pairs, known: true, when: known}
  asked: {node: pairs, keep-zeros: true, when: pairs}
  screened: {node: pairs, regulators: true, when: regulators}
  listed: {node: hub}
edges:
  - known -> listed
  - asked -> listed
  - screened -> listed
