about: Raw samples from expression files.
parameters:
  files: {to: loader.files, positional: true}
  samples: loader.samples
  time-column: loader.time-column
  condition-column: loader.condition-column
  times: loader.times
  time-unit: loader.time-unit
  paired: loader.paired
  id-column: loader.id-column
  map: loader.map
  map-column: loader.map-column
  scale: loader.scale
  encoding: loader.encoding
  decimal: loader.decimal
nodes:
  loader: {when: files | static | knockouts}
