#include "base/names.h"

#include <stdlib.h>
#include <string.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "base/memory.h"

struct rn_name {
    UT_hash_handle hh;
    size_t number;
    char text[];
};

size_t rn_names_find(const rn_names *names, const char *name)
{
    struct rn_name *entry = NULL;
    HASH_FIND_STR(names->table, name, entry);
    return entry ? entry->number : RN_NONE;
}

size_t rn_names_add(rn_names *names, const char *name)
{
    size_t number = rn_names_find(names, name);
    if (number != RN_NONE || !RN_GROW(names->items, names->capacity, names->count + 1))
        return number;
    size_t length = strlen(name);
    struct rn_name *entry = malloc(sizeof *entry + length + 1);
    if (!entry)
        return RN_NONE;
    memcpy(entry->text, name, length + 1);
    entry->number = names->count;
    HASH_ADD_KEYPTR(hh, names->table, entry->text, (unsigned)length, entry);
    if (!entry->hh.tbl) {
        free(entry);
        return RN_NONE;
    }
    names->items[names->count] = entry->text;
    return names->count++;
}

void rn_names_free(rn_names *names)
{
    struct rn_name *entry = names->table;
    HASH_CLEAR(hh, names->table);
    while (entry) {
        struct rn_name *next = entry->hh.next;
        free(entry);
        entry = next;
    }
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
