about: Turns files into frames, for standard output or a running server.
example: runnel send heat_30min.tsv --socket runnel.sock
include: [parts/files, parts/sets]
requires: [files | static | knockouts | known | pairs | sets | gaf]
parameters:
  static: loader.static
  knockouts: loader.knockouts
  known: {to: known.files, help: Pairs to learn from., placeholder: PAIRS}
  pairs: {to: asked.files, help: Pairs to score., placeholder: PAIRS}
  encoding: [known.encoding, asked.encoding]
  decimal: [known.decimal, asked.decimal]
  socket: outlet.socket
nodes:
  loader: {partial: true}
  known: {node: pairs, known: true, when: known}
  asked: {node: pairs, keep-zeros: true, when: pairs}
  outlet: {}
edges:
  - loader.samples -> outlet
  - known.pairs -> outlet
  - asked.pairs -> outlet
  - sets.sets -> outlet
