about: MDTC's figure 3a. Timescales against cell-cycle lengths, in cycles.tsv.
example: runnel run mdtc/timescales series/*.tsv --real pairs.tsv --conditions series.tsv
include: [parts/mdtc]
requires: [files, real, conditions]
parameters:
  conditions: mdtc.conditions
nodes:
  holdout: {test: 1}
