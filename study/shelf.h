/* The newest frame of each type and key, in that order whatever order they came in. Starts as
 * {0}. */
#ifndef RN_STUDY_SHELF_H
#define RN_STUDY_SHELF_H

#include "base/names.h"
#include "runnel_node.h"

typedef struct rn_shelf {
    rn_frame **frames;
    size_t count, capacity;
    rn_names gone; /* the keys that were ever taken off */
} rn_shelf;

/* Retains the frame. One without a key has the key "", and one that is `gone` empties its place. */
int rn_shelf_put(rn_shelf *shelf, const rn_frame *frame);
/* A NULL key finds the first frame of the type. NULL if there is none. */
const rn_frame *rn_shelf_get(const rn_shelf *shelf, const char *type, const char *key);
/* Replaces what `copy` held. */
int rn_shelf_copy(const rn_shelf *shelf, rn_shelf *copy);
void rn_shelf_free(rn_shelf *shelf);

/* Takes back the result of this type and key. */
int rn_emit_gone(rn_job *job, size_t port, const char *type, const char *key);
/* Takes back the results of this type that were made of series which the shelf has lost. */
int rn_shelf_pass_on_losses(const rn_shelf *shelf, rn_job *job, size_t port, const char *type);

/* What a node has received, and the copy that its work reads. A node whose state begins with this
 * can use the two functions as its callbacks. */
typedef struct rn_shelves {
    rn_shelf received, taken;
} rn_shelves;

int rn_shelves_prepare(rn_node *node, void *shelves, bool final, rn_error *error);
void rn_shelves_destroy(void *shelves);

#endif
