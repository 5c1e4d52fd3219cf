about: Shows how files will be read, and how many of their ids match the sets.
example: runnel inspect counts.tsv.gz --samples sheet.csv --sets hallmark.gmt
include: [parts/files, parts/sets]
requires: [files | static | knockouts]
parameters:
  static: loader.static
  knockouts: loader.knockouts
  control: inspect.control
  levels: loader.levels
  known: {to: known.files, help: Pairs of regulator and target that are known to be true.}
  pairs: {to: asked.files, help: Pairs to score.}
  regulators: {to: screened.files, help: Regulators to screen., placeholder: FILE}
  out: inspect.out
  encoding: [known.encoding, asked.encoding, screened.encoding]
  decimal: [known.decimal, asked.decimal, screened.decimal]
nodes:
  known: {node: pairs, known: true, when: known}
  asked: {node: pairs, keep-zeros: true, when: pairs}
  screened: {node: pairs, regulators: true, when: regulators}
  loader: {inspect: true}
  inspect: {}
edges:
  - loader -> inspect -> output
  - sets -> inspect
  - known.pairs -> inspect
  - asked.pairs -> inspect
  - screened.regulators -> inspect
