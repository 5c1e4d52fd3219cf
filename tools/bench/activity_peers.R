# Usage: activity_peers.R mlm|gsva SETS.gmt OUT.tsv SERIES...   From files to a table of activities.
arguments <- commandArgs(trailingOnly = TRUE)
tables <- lapply(arguments[-(1:3)], function(path) as.matrix(read.delim(path, row.names = 1)))
genes <- sort(unique(unlist(lapply(tables, rownames))))
values <- do.call(cbind, lapply(tables, function(table) table[match(genes, rownames(table)), ]))
dimnames(values) <- list(genes, paste0("s", seq_len(ncol(values))))
values[is.na(values)] <- 0 # neither method takes gaps

fields <- strsplit(readLines(arguments[2]), "\t")
sets <- setNames(lapply(fields, `[`, -(1:2)), sapply(fields, `[`, 1))
if (arguments[1] == "mlm") {
  network <- data.frame(source = rep(names(sets), lengths(sets)), target = unlist(sets), mor = 1)
  found <- decoupleR::run_mlm(values, network, .source = "source", .target = "target")
} else {
  # Its default of one process is the fastest: workers cost more to fork than they save.
  found <- GSVA::gsva(values, sets, verbose = FALSE)
}
write.table(found, arguments[3], sep = "\t", quote = FALSE)
