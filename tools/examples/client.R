#!/usr/bin/env Rscript
# Sends a table's samples to a runnel server, and prints the final ranking of the processes.
#
# Usage: client.R SOCKET TABLE
# The table has genes down and times across, parted by tabs. R has no Unix sockets, so the socket
# and MessagePack are Python's, through reticulate.

arguments <- commandArgs(trailingOnly = TRUE)
values <- as.matrix(read.delim(arguments[2], row.names = 1, check.names = FALSE))
series <- tools::file_path_sans_ext(basename(arguments[2]))

python <- reticulate::import_builtins()
msgpack <- reticulate::import("msgpack", convert = FALSE)
socket <- reticulate::import("socket", convert = FALSE)
connection <- socket$socket(socket$AF_UNIX)
invisible(connection$connect(arguments[1]))
replies <- msgpack$Unpacker(connection$makefile("rb", buffering = 0L))

send <- function(...) invisible(connection$sendall(msgpack$packb(list(...))))
receive <- function() {
  frame <- reticulate::py_to_r(replies$unpack())
  if (frame$type == "error") stop(frame$message, call. = FALSE)
  frame
}
# A vector comes as bytes: little-endian doubles.
numbers <- function(bytes) {
  raw <- python$bytearray(bytes)
  readBin(raw, "double", length(raw) / 8, endian = "little")
}
# A text column comes as strings, or as levels and codes.
texts <- function(column) {
  if (is.null(names(column))) return(unlist(column))
  raw <- python$bytearray(column$codes)
  unlist(column$levels)[1 + readBin(raw, "integer", length(raw) / 4, endian = "little")]
}

for (time in colnames(values)) {
  send(type = "sample", series = series, id = time, time = as.numeric(time),
       genes = rownames(values), values = unname(values[, time]))
  while (receive()$type != "ack") {}
}

send(type = "end", types = list("table"))
while ((frame <- receive())$type != "end") {
  if (identical(frame$key, "processes")) {
    print(data.frame(series = texts(frame$series), process = texts(frame$process),
                     rank = numbers(frame$rank), q = numbers(frame$q)), row.names = FALSE)
  }
}
