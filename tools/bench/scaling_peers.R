# Scales counts for depth, filters them and takes logs, from one file of doubles to another.
# Prints the seconds that this took, which leave out loading R and the package.
#   Rscript scaling_peers.R edgeR|DESeq2 COUNTS GENES LOGS FACTORS
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(arguments[1], character.only = TRUE))

seconds <- system.time({
  counts <- readBin(arguments[2], "double", file.size(arguments[2]) / 8)
  dim(counts) <- c(as.integer(arguments[3]), length(counts) / as.integer(arguments[3]))
  if (arguments[1] == "edgeR") {
    counts <- counts[filterByExpr(counts, group = seq_len(ncol(counts))), ]
    factors <- colSums(counts) * calcNormFactors(counts)
    logs <- cpm(counts, lib.size = factors, log = TRUE)
  } else {
    factors <- estimateSizeFactorsForMatrix(counts)
    scaled <- counts / rep(factors, each = nrow(counts))
    logs <- log2(scaled[rowSums(scaled >= 10) > 0, ] + 1)
  }
  dim(logs) <- NULL
  writeBin(logs, file(arguments[4], "wb", raw = TRUE))
})[["elapsed"]]
writeBin(factors, arguments[5])
cat(seconds)
