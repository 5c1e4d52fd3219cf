about: >-
  Runs the whole analysis: process activity, lagged pairs, the network among processes, and how well
  each predicts what was held out.
example: runnel analyze series/*.tsv --sets hallmark.gmt --known known.tsv --out results
include: [parts/activity, parts/lags, parts/processes]
requires: [files | live, sets | gaf | model]
nodes:
  spline: {when: known | pairs | regulators | live, optional: true}
  lag: {when: known | pairs | regulators | live, optional: true}
