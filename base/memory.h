/* Arenas and growing arrays. */
#ifndef RN_BASE_MEMORY_H
#define RN_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#define RN_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Owns blocks that are freed together, and remembers failure: allocate several, then test
 * `failed` once. Starts as {0}. For one thread at a time. */
typedef struct rn_arena {
    struct rn_block *blocks;
    bool failed;
} rn_arena;

/* Zeroed and aligned to 64 bytes. A count of 0 still gives a pointer. */
void *rn_arena_new(rn_arena *arena, size_t count, size_t size);
void *rn_arena_copy(rn_arena *arena, const void *items, size_t count, size_t size);
/* NULL text gives NULL, and is no failure. */
char *rn_arena_text(rn_arena *arena, const char *text);
char *rn_arena_format(rn_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Leaves the arena empty and ready for use. */
void rn_arena_free(rn_arena *arena);

#define RN_NEW(arena, type, count) ((type *)rn_arena_new(arena, count, sizeof(type)))
#define RN_COPY(arena, type, items, count) \
    ((type *)rn_arena_copy(arena, items, count, sizeof(type)))

/* Makes room for `needed` items in a malloc'd array, given the address of its pointer. New room
 * is zeroed. On failure the array is as it was. */
bool rn_grow(void *items_address, size_t *capacity, size_t needed, size_t size);

#define RN_GROW(items, capacity, needed) \
    rn_grow(&(items), &(capacity), needed, sizeof(__typeof__(*(items))))

/* Returns a block that malloc has just given, or NULL. If it is large, it will be filled with far
 * fewer page faults. Arenas, growing arrays and buffers do this by themselves. */
void *rn_prefer_huge_pages(void *block, size_t size);

static inline size_t rn_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t rn_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* How many blocks of a fixed size cover `count` items. */
static inline size_t rn_blocks(size_t count, size_t block_size)
{
    return (count + block_size - 1) / block_size;
}

#endif
