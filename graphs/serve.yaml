about: >-
  Answers samples and pairs from clients or a watched folder, until it is stopped. SIGTERM finishes
  the tables. With --graph NAME it serves that graph in place of analyze.
example: runnel serve --sets hallmark.gmt --state state --watch scans --out results
live: true
include: [analyze, parts/journal, parts/page]
requires: [sets | gaf | model, state]
