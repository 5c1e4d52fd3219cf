/* The newest frame of each type and key, in that order whatever order they came in. A node puts
 * what it receives on one shelf, and in prepare copies it to another for its work. Starts as {0}. */
#ifndef RN_STUDY_SHELF_H
#define RN_STUDY_SHELF_H

#include "runnel.h"

typedef struct rn_shelf {
    rn_frame **frames;
    size_t count, capacity;
} rn_shelf;

/* Retains the frame. One without a key has the key "". */
int rn_shelf_put(rn_shelf *shelf, const rn_frame *frame);
/* A NULL key finds the first frame of the type. NULL if there is none. */
const rn_frame *rn_shelf_get(const rn_shelf *shelf, const char *type, const char *key);
/* Replaces what `copy` held. */
int rn_shelf_copy(const rn_shelf *shelf, rn_shelf *copy);
void rn_shelf_free(rn_shelf *shelf);

#endif
