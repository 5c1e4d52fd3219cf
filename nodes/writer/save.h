/* Saves a run's results in its folder. */
#ifndef RN_NODES_WRITER_SAVE_H
#define RN_NODES_WRITER_SAVE_H

#include "runnel_node.h"
#include "study/shelf.h"

/* Writes the shelf's tables and files, and run.json from its facts and the "run" frame. Then says
 * where they are, on output 0. */
int rn_writer_save(rn_job *job, const char *path, const rn_shelf *shelf, const rn_frame *run,
                   rn_error *error);

#endif
