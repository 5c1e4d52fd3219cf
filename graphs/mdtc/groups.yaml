about: MDTC's figure 4b. Pairs that groups of conditions share, in groups.tsv.
example: runnel run mdtc/groups series/*.tsv --real pairs.tsv --conditions series.tsv
include: [parts/mdtc]
requires: [files, real, conditions]
parameters:
  conditions: mdtc.conditions
  least-series: mdtc.least-series
