about: A server's journal, for any graph whose `input` feeds a node `ledger`.
include: [parts/server]
requires: [state]
parameters:
  state: [ledger.state, socket.state]
  scale: ledger.scale
  time-unit: ledger.time-unit
edges:
  - ledger.acks -> output
