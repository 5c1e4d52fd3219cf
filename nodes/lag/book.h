/* The distinct pairs that the node has received, by name. Starts as {0}. */
#ifndef RN_LAG_BOOK_H
#define RN_LAG_BOOK_H

#include "base/names.h"
#include "runnel_node.h"

/* A pair may have come with either sign, or both. */
enum { RN_LAG_ACTIVATES = 1, RN_LAG_REPRESSES = 2 };

typedef struct rn_lag_entry {
    const char *regulator, *target; /* stay in place until the book is freed */
    bool known, asked;
    unsigned signs;
} rn_lag_entry;

typedef struct rn_lag_book {
    rn_names genes, keys;
    rn_lag_entry *entries;
    size_t count, capacity;
} rn_lag_book;

/* Checks and enters a "pair" frame. `teaches` tells whether it added to what is known. */
int rn_lag_book_add(rn_lag_book *book, const rn_frame *pair, bool *teaches, rn_error *error);
void rn_lag_book_free(rn_lag_book *book);

#endif
