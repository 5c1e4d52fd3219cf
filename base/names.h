/* Distinct strings, numbered in the order they were added. Starts as {0}. Any number of threads
 * may find at once. */
#ifndef RN_BASE_NAMES_H
#define RN_BASE_NAMES_H

#include <stddef.h>
#include <stdint.h>

#define RN_NONE SIZE_MAX
/* So a number fits in 32 bits, with one to spare. */
#define RN_MOST_NAMES ((size_t)1 << 30)

typedef struct rn_names {
    const char **items; /* copies, which stay in place; reorder them only just before freeing */
    size_t count, capacity;
    struct rn_name_slot *slots;
    size_t slot_count;
    struct rn_name_page *page;
} rn_names;

/* The name's number, new or old. RN_NONE without memory. */
size_t rn_names_add(rn_names *names, const char *name);
/* The same, for names that each have an item in a growing array (see rn_grow), which then has room
 * for this one's. A new item is zeroed. */
size_t rn_names_add_item(rn_names *names, const char *name, void *items_address, size_t *capacity,
                         size_t size);
#define RN_NAME_ITEM(names, name, items, capacity) \
    rn_names_add_item(names, name, &(items), &(capacity), sizeof(__typeof__(*(items))))

size_t rn_names_find(const rn_names *names, const char *name);
/* The same for so many bytes of a text, with no NUL among them. */
size_t rn_names_find_part(const rn_names *names, const char *text, size_t length);
void rn_names_free(rn_names *names);

/* For qsort and bsearch over arrays of strings, by bytes. */
int rn_compare_texts(const void *a, const void *b);
/* The place of a name in a sorted array, or RN_NONE. */
size_t rn_find_sorted(const char *const *sorted, size_t count, const char *name);

#endif
