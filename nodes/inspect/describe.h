/* A file's layout in words. */
#ifndef RN_NODES_INSPECT_DESCRIBE_H
#define RN_NODES_INSPECT_DESCRIBE_H

#include "base/buffer.h"
#include "study/sets.h"

/* Adds lines about a "layout" frame to the text. The sets may be NULL. */
int rn_inspect_describe(const rn_frame *layout, const rn_sets *sets, rn_buffer *text,
                        rn_error *error);

#endif
