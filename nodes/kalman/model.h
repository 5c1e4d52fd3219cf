/* What is known of the processes beforehand: gene sets, or the model of an earlier run.
 *
 * A model file is one MessagePack map: type "model", `version`, `body` (bin) and `checksum` (the
 * body's CRC-32). The body is a "sets" frame, whose weights are the listed ones and 0 for links
 * that were learned, with two more keys: `learned`, a weight for each link, and `published`. */
#ifndef RN_KALMAN_MODEL_H
#define RN_KALMAN_MODEL_H

#include "nodes/kalman/weights.h"
#include "study/sets.h"

/* The sets of a "sets" frame or of a model's body, on a list of genes. */
int rn_kalman_match(const rn_frame *frame, const char *const *genes, size_t gene_count,
                    size_t minimum, rn_arena *arena, rn_members *members,
                    rn_kalman_weights *weights, rn_error *error);

/* The frame whose bytes are the file. NULL without memory. */
rn_frame *rn_kalman_model_pack(const rn_members *members, const char *const *genes,
                               const rn_kalman_weights *weights, bool published);
/* Each checks the model, and gives its body. `name` stands for the file in messages. A path
 * may be the folder of the earlier run. */
int rn_kalman_model_decode(const char *name, const void *bytes, size_t size, rn_frame **body,
                           rn_error *error);
int rn_kalman_model_load(const char *path, rn_frame **body, rn_error *error);

#endif
