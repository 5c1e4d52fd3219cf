about: Gene sets from a GMT, a regulator network, or the Gene Ontology.
parameters:
  sets: sets.files
  gaf: sets.gaf
  obo: sets.obo
  evidence: sets.evidence
  go-threshold: sets.go-threshold
  encoding: sets.encoding
  decimal: sets.decimal
nodes:
  sets: {when: sets | gaf | obo}
