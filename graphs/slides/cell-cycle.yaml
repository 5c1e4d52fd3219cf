about: The yeast cell cycle with the slides' settings, among a list of some 60 genes.
example: runnel run slides/cell-cycle spellman-*.tsv.gz --genes cycling.txt --out cell-cycle
include: [parts/slides]
requires: [files, genes]
