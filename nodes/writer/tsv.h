/* A table as tab-separated text. */
#ifndef RN_NODES_WRITER_TSV_H
#define RN_NODES_WRITER_TSV_H

#include "nodes/writer/folder.h"
#include "study/table.h"

/* Formats in parallel and in bounded memory. A failed write is left in the file. */
int rn_writer_table(rn_job *job, const rn_table *table, rn_writer_file *file);

#endif
