about: Writes data with known answers, for the model study, activity, lags or network.
example: runnel simulate network --genes 50 --dynamics hill --out simulated
parameters:
  model: {to: simulate.model, positional: true}
  out: writer.out
  genes: simulate.genes
  series: simulate.series
  times: simulate.times
  replicates: simulate.replicates
  jitter: simulate.jitter
  noise: simulate.noise
  missing: simulate.missing
  processes: simulate.processes
  memberships: simulate.memberships
  hidden: simulate.hidden
  regulators: simulate.regulators
  pairs: simulate.pairs
  decoys: simulate.decoys
  dynamics: simulate.dynamics
  parents: simulate.parents
  feedback: simulate.feedback
  static: simulate.static
nodes:
  simulate: {files: true}
  writer: {out: runnel-simulation}
edges:
  - simulate.files -> writer -> output
