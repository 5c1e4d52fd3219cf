about: MDTC's figure 4a. Binding and shared GO terms among the random pairs, in enrichment.tsv.
example: runnel run mdtc/enrichment series/*.tsv --real pairs.tsv --binding chip.tsv --sets go.gmt
include: [parts/mdtc, parts/sets]
requires: [files, real, binding | sets | gaf]
parameters:
  binding: {to: binding.files, placeholder: PAIRS, help: Which regulator binds which gene.}
  encoding: binding.encoding
  decimal: binding.decimal
nodes:
  binding: {node: truth, when: binding}
edges:
  - binding.truth -> mdtc.binding
  - sets.sets -> mdtc.sets
