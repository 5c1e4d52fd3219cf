about: Shows how files will be read, and how many of their ids match the sets.
example: runnel inspect counts.tsv.gz --samples sheet.csv --sets hallmark.gmt
include: [parts/files, parts/sets]
requires: [files | static | knockouts]
parameters:
  static: loader.static
  knockouts: loader.knockouts
nodes:
  loader: {inspect: true}
  inspect: {}
edges:
  - loader -> inspect -> output
  - sets -> inspect
