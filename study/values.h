/* A frame's vectors and lists as C arrays, which point into the frame or the arena. Each gives
 * NULL for a value of another kind, or when the arena has failed. */
#ifndef RN_STUDY_VALUES_H
#define RN_STUDY_VALUES_H

#include "base/memory.h"
#include "runnel_node.h"

/* rn_value_count numbers. */
const double *rn_numbers_of(const rn_value *value, rn_arena *arena);
/* rn_value_count strings. */
const char **rn_texts_of(const rn_value *value, rn_arena *arena);
/* The error for a frame whose `key` could not be read: RN_ERROR_MEMORY if the arena failed. */
int rn_fail_key(rn_error *error, const rn_arena *arena, const rn_frame *frame, const char *key);

/* A "file" frame, which the writer saves under this name. */
rn_frame *rn_file_frame(const rn_job *job, const char *name, const void *bytes, size_t size);

#endif
