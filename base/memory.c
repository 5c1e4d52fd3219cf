#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 64, HUGE_BLOCK = 4 << 20 };

struct rn_block {
    struct rn_block *next;
};

void *rn_prefer_huge_pages(void *block, size_t size)
{
    if (!block || size < HUGE_BLOCK)
        return block;
    /* All of the block's pages, or its mapping would be split and realloc would have to copy it. */
    size_t before = (uintptr_t)block % (size_t)getpagesize();
    madvise((char *)block - before, before + malloc_usable_size(block), MADV_HUGEPAGE);
    return block;
}

/* One calloc a block: large ones stay untouched until used, and sanitizers see each. */
static void *allocate(rn_arena *arena, size_t count, size_t size, size_t alignment)
{
    size_t bytes = 0;
    struct rn_block *block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2)
        block = rn_prefer_huge_pages(calloc(1, sizeof *block + alignment - 1 + bytes), bytes);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    char *start = (char *)(block + 1);
    return start + (alignment - (uintptr_t)start % alignment) % alignment;
}

void *rn_arena_new(rn_arena *arena, size_t count, size_t size)
{
    return allocate(arena, count, size, ALIGNMENT);
}

void *rn_arena_copy(rn_arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = rn_arena_new(arena, count, size);
    if (copy && count > 0)
        memcpy(copy, items, count * size);
    return copy;
}

char *rn_arena_text(rn_arena *arena, const char *text)
{
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    char *copy = allocate(arena, size, 1, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

char *rn_arena_format(rn_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = allocate(arena, size, 1, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void rn_arena_free(rn_arena *arena)
{
    struct rn_block *block = arena->blocks;
    /* Cleared first, as the arena may live in one of its own blocks. */
    *arena = (rn_arena){0};
    while (block) {
        struct rn_block *next = block->next;
        free(block);
        block = next;
    }
}

bool rn_grow(void *items_address, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity)
        return true;
    size_t wanted = rn_max(rn_max(needed, 8), *capacity + *capacity / 2);
    if (wanted > SIZE_MAX / 2 / size)
        return false;
    char *items = NULL;
    memcpy(&items, items_address, sizeof items);
    items = rn_prefer_huge_pages(realloc(items, wanted * size), wanted * size);
    if (!items)
        return false;
    memset(items + *capacity * size, 0, (wanted - *capacity) * size);
    memcpy(items_address, &items, sizeof items);
    *capacity = wanted;
    return true;
}
