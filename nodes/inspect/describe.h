/* A file's layout in words. */
#ifndef RN_NODES_INSPECT_DESCRIBE_H
#define RN_NODES_INSPECT_DESCRIBE_H

#include "base/buffer.h"
#include "base/names.h"
#include "study/sets.h"

/* What the files are held against. */
typedef struct rn_inspect_wishes {
    rn_sets sets;   /* without names if there are none */
    rn_names genes; /* of the pairs and the regulators */
    const char *control;
    bool met_control;
} rn_inspect_wishes;

/* Adds lines about a "layout" frame to the text. */
int rn_inspect_describe(const rn_frame *layout, rn_inspect_wishes *wishes, rn_buffer *text,
                        rn_error *error);

#endif
