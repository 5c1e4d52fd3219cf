about: Clients on a socket and a watched folder, for any graph.
live: true
parameters:
  socket: socket.socket
  watch: folder.watch
  quiet-time: folder.quiet-time
  samples: [watched.samples, folder.sheet]
  map: watched.map
  scale: watched.scale
  time-unit: watched.time-unit
  time-column: watched.time-column
  condition-column: watched.condition-column
  paired: watched.paired
  id-column: watched.id-column
  map-column: watched.map-column
  encoding: watched.encoding
  decimal: watched.decimal
nodes:
  socket: {sticky: processes}
  folder: {when: watch}
  watched: {node: loader, when: watch}
  # These two are the served graph's own, if it has them.
  loader: {when: files | static | knockouts}
  results: {node: hub}
edges:
  - output -> socket -> input
  - folder -> watched
  - watched.samples -> input
  - watched.errors -> output
  - loader.results -> watched.named
  - watched.results -> results
