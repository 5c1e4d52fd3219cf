#include "base/names.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/memory.h"

enum { FIRST_SLOTS = 32, FIRST_PAGE_BYTES = 512, LARGEST_PAGE_BYTES = 1 << 20 };

/* A place in a hash table with linear probing, which is at most half full. */
struct rn_name_slot {
    const char *text; /* NULL if the slot is free */
    uint32_t hash, number;
};

/* Holds the copies, end to end. */
struct rn_name_page {
    struct rn_name_page *earlier;
    size_t used, size;
    char texts[];
};

/* The name's slot, or the free one where it belongs. */
static struct rn_name_slot *slot_of(const rn_names *names, const char *name, size_t length,
                                    uint32_t hash)
{
    for (size_t place = hash;; place++) {
        struct rn_name_slot *slot = &names->slots[place & (names->slot_count - 1)];
        if (!slot->text ||
            (slot->hash == hash && strncmp(slot->text, name, length) == 0 && !slot->text[length]))
            return slot;
    }
}

size_t rn_names_find_part(const rn_names *names, const char *text, size_t length)
{
    if (names->count == 0)
        return RN_NONE;
    const struct rn_name_slot *slot =
        slot_of(names, text, length, (uint32_t)XXH3_64bits(text, length));
    return slot->text ? slot->number : RN_NONE;
}

size_t rn_names_find(const rn_names *names, const char *name)
{
    return rn_names_find_part(names, name, strlen(name));
}

static bool double_slots(rn_names *names)
{
    struct rn_name_slot *old = names->slots;
    size_t old_count = names->slot_count, count = rn_max(2 * old_count, FIRST_SLOTS);
    struct rn_name_slot *slots = names->count < RN_MOST_NAMES ? calloc(count, sizeof *slots) : NULL;
    if (!slots)
        return false;
    names->slots = slots;
    names->slot_count = count;
    for (size_t i = 0; i < old_count; i++) {
        size_t place = old[i].hash;
        while (old[i].text && slots[place & (count - 1)].text)
            place++;
        if (old[i].text)
            slots[place & (count - 1)] = old[i];
    }
    free(old);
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
    if (2 * names->count == names->slot_count && !double_slots(names))
        return RN_NONE;
    size_t length = strlen(name);
    uint32_t hash = (uint32_t)XXH3_64bits(name, length);
    struct rn_name_slot *slot = slot_of(names, name, length, hash);
    if (slot->text)
        return slot->number;
    const char *copy = RN_GROW(names->items, names->capacity, names->count + 1)
                           ? keep_copy(names, name, length + 1)
                           : NULL;
    if (!copy)
        return RN_NONE;
    *slot = (struct rn_name_slot){copy, hash, (uint32_t)names->count};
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
