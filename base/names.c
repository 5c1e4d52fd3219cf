#include "base/names.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/memory.h"

#define GOLDEN_RATIO 0x9E3779B97F4A7C15 /* times 2^64: it spreads keys evenly */

enum { SMALL_TABLE = 1 << 16 }; /* slots */
enum { LONG = sizeof(uint64_t) + 2 };
enum { FIRST_SLOTS = 32, FIRST_PAGE_BYTES = 512, LARGEST_PAGE_BYTES = 1 << 20 };

/* A place in a hash table with linear probing. Most names are short
 * enough to be their own key, and then their text is never compared. */
struct rn_name_slot {
    uint64_t key;
    uint32_t number;
    uint32_t size; /* with the NUL, and at most LONG; 0 if the slot is free */
};

/* Holds the copies, end to end. */
struct rn_name_page {
    struct rn_name_page *earlier;
    size_t used, size;
    char texts[];
};

static inline struct rn_name_slot key_of(const char *text, size_t length)
{
    uint32_t head = 0, tail = 0;
    if (length + 1 >= LONG)
        return (struct rn_name_slot){.key = XXH3_64bits(text, length), .size = LONG};
    if (length >= sizeof head) {
        memcpy(&head, text, sizeof head);
        memcpy(&tail, text + length - sizeof tail, sizeof tail);
    } else if (length > 0) {
        const unsigned char *bytes = (const unsigned char *)text;
        head = (uint32_t)(bytes[0] | bytes[length / 2] << 8 | bytes[length - 1] << 16);
    }
    return (struct rn_name_slot){.key = (uint64_t)tail << 32 | head, .size = (uint32_t)length + 1};
}

static size_t first_place(uint64_t key)
{
    key = (key ^ key >> 29) * GOLDEN_RATIO;
    return (key ^ key >> 32) * GOLDEN_RATIO >> 32;
}

/* The name's slot, or the free one where it belongs. */
static inline struct rn_name_slot *slot_of(const rn_names *names, const char *text, size_t length,
                                           struct rn_name_slot sought)
{
    for (size_t place = first_place(sought.key);; place++) {
        struct rn_name_slot *slot = &names->slots[place & (names->slot_count - 1)];
        if (slot->size == 0)
            return slot;
        if (slot->key != sought.key || slot->size != sought.size)
            continue;
        const char *known = names->items[slot->number];
        if (sought.size < LONG || (strncmp(known, text, length) == 0 && !known[length]))
            return slot;
    }
}

size_t rn_names_find_part(const rn_names *names, const char *text, size_t length)
{
    if (names->count == 0)
        return RN_NONE;
    const struct rn_name_slot *slot = slot_of(names, text, length, key_of(text, length));
    return slot->size > 0 ? slot->number : RN_NONE;
}

size_t rn_names_add_item(rn_names *names, const char *name, void *items_address, size_t *capacity,
                         size_t size)
{
    return rn_grow(items_address, capacity, names->count + 1, size) ? rn_names_add(names, name)
                                                                    : RN_NONE;
}

size_t rn_names_find(const rn_names *names, const char *name)
{
    return rn_names_find_part(names, name, strlen(name));
}

/* A small table can afford to be sparse, so that nearly every name is in its first place. */
static bool is_full(const rn_names *names)
{
    return names->count * (names->slot_count < SMALL_TABLE ? 4 : 2) >= names->slot_count;
}

static bool grow_slots(rn_names *names)
{
    size_t count = rn_max(2 * names->slot_count, FIRST_SLOTS);
    struct rn_name_slot *slots = names->count < RN_MOST_NAMES ? calloc(count, sizeof *slots) : NULL;
    if (!slots)
        return false;
    rn_prefer_huge_pages(slots, count * sizeof *slots);
    for (size_t i = 0; i < names->slot_count; i++) {
        if (names->slots[i].size == 0)
            continue;
        size_t place = first_place(names->slots[i].key);
        while (slots[place & (count - 1)].size > 0)
            place++;
        slots[place & (count - 1)] = names->slots[i];
    }
    free(names->slots);
    names->slots = slots;
    names->slot_count = count;
    return true;
}

static const char *keep_copy(rn_names *names, const char *name, size_t size)
{
    struct rn_name_page *page = names->page;
    if (!page || page->size - page->used < size) {
        size_t room = page ? rn_min(2 * page->size, LARGEST_PAGE_BYTES) : FIRST_PAGE_BYTES;
        room = rn_max(room, size);
        if (!(page = malloc(sizeof *page + room)))
            return NULL;
        *page = (struct rn_name_page){.earlier = names->page, .size = room};
        names->page = page;
    }
    page->used += size;
    return memcpy(page->texts + page->used - size, name, size);
}

size_t rn_names_add(rn_names *names, const char *name)
{
    if (is_full(names) && !grow_slots(names))
        return RN_NONE;
    size_t length = strlen(name);
    struct rn_name_slot sought = key_of(name, length), *slot = slot_of(names, name, length, sought);
    if (slot->size > 0)
        return slot->number;
    const char *copy = RN_GROW(names->items, names->capacity, names->count + 1)
                           ? keep_copy(names, name, length + 1)
                           : NULL;
    if (!copy)
        return RN_NONE;
    sought.number = (uint32_t)names->count;
    *slot = sought;
    names->items[names->count] = copy;
    return names->count++;
}

void rn_names_free(rn_names *names)
{
    while (names->page) {
        struct rn_name_page *page = names->page;
        names->page = page->earlier;
        free(page);
    }
    free(names->slots);
    free(names->items);
    *names = (rn_names){0};
}

int rn_compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

size_t rn_find_sorted(const char *const *sorted, size_t count, const char *name)
{
    const char *const *found =
        count > 0 ? bsearch(&name, sorted, count, sizeof *sorted, rn_compare_texts) : NULL;
    return found ? (size_t)(found - sorted) : RN_NONE;
}
