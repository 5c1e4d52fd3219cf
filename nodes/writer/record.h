/* run.json: what was run, what it found out, and which files it wrote. */
#ifndef RN_NODES_WRITER_RECORD_H
#define RN_NODES_WRITER_RECORD_H

#include "base/buffer.h"
#include "base/names.h"
#include "study/shelf.h"

/* Joins the "run" frame, the shelf's "facts" frames and the names of the run's files. */
int rn_writer_record(const rn_frame *run, const rn_shelf *shelf, const rn_names *files,
                     rn_buffer *text);
/* Adds the files that the folder's run.json lists, if it has one of ours. But to any run other than
 * a simulation, simulated files are the user's data. */
int rn_writer_earlier_results(int folder, const rn_frame *run, rn_names *files);

#endif
