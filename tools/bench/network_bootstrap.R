# bnlearn's tabu search on 200 bootstrap samples, as a table of edge probabilities.
# Usage: Rscript network_bootstrap.R DATA.csv EDGES.tsv
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(bnlearn))
data <- read.csv(arguments[1], colClasses = "character")
numbers <- suppressWarnings(!anyNA(as.numeric(unlist(data))))
data[] <- lapply(data, if (numbers) function(x) log(as.numeric(x)) else factor)
cluster <- parallel::makeForkCluster(parallel::detectCores())
parallel::clusterSetRNGStream(cluster, 1)
arcs <- boot.strength(data, R = 200, algorithm = "tabu", cluster = cluster,
                      algorithm.args = list(score = if (numbers) "bge" else "bde"))
parallel::stopCluster(cluster)
edges <- data.frame(regulator = arcs$from, target = arcs$to,
                    probability = arcs$strength * arcs$direction)
write.table(edges, arguments[2], sep = "\t", quote = FALSE, row.names = FALSE)
