/* Saves a run's results in its folder. */
#ifndef RN_NODES_WRITER_SAVE_H
#define RN_NODES_WRITER_SAVE_H

#include "base/buffer.h"
#include "runnel_node.h"
#include "study/shelf.h"

/* Writes the shelf's tables and files, and run.json from its facts and the "run" frame. If files
 * had to make way, `notice` gets a sentence that says where they are. */
int rn_writer_save(rn_job *job, const char *path, const rn_shelf *shelf, const rn_frame *run,
                   rn_buffer *notice, rn_error *error);

#endif
