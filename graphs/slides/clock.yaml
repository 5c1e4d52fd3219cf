about: The Arabidopsis circadian clock with the slides' settings.
example: runnel run slides/clock clock.tsv --truth clock-edges.tsv --out clock
include: [parts/slides]
requires: [files]
