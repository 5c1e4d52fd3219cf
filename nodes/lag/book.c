#include "nodes/lag/book.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

/* NULL without memory. */
static rn_lag_entry *find_entry(rn_lag_book *book, const char *regulator, const char *target)
{
    size_t first = rn_names_add(&book->genes, regulator);
    size_t second = rn_names_add(&book->genes, target);
    if (first == RN_NONE || second == RN_NONE ||
        !RN_GROW(book->entries, book->capacity, book->count + 1))
        return NULL;
    char key[48];
    snprintf(key, sizeof key, "%zx %zx", first, second);
    size_t place = rn_names_add(&book->keys, key);
    if (place == book->count)
        book->entries[book->count++] = (rn_lag_entry){.regulator = book->genes.items[first],
                                                      .target = book->genes.items[second]};
    return place == RN_NONE ? NULL : &book->entries[place];
}

int rn_lag_book_add(rn_lag_book *book, const rn_frame *pair, bool *teaches, rn_error *error)
{
    const char *regulator = rn_frame_text(pair, "regulator"),
               *target = rn_frame_text(pair, "target");
    if (!regulator || !target)
        return rn_fail(error, RN_ERROR_INPUT, "a pair needs the names of a regulator and a target");
    rn_lag_entry *entry = find_entry(book, regulator, target);
    if (!entry)
        return RN_ERROR_MEMORY;
    *teaches = false;
    if (!rn_frame_flag(pair, "known")) {
        entry->asked = true;
        return RN_OK;
    }
    double sign = rn_frame_number(pair, "sign");
    unsigned signs = sign > 0 ? RN_LAG_ACTIVATES : sign < 0 ? RN_LAG_REPRESSES : 0;
    signs |= rn_frame_flag(pair, "replace") ? 0 : entry->signs;
    *teaches = !entry->known || signs != entry->signs;
    entry->known = true;
    entry->signs = signs;
    return RN_OK;
}

void rn_lag_book_free(rn_lag_book *book)
{
    rn_names_free(&book->genes);
    rn_names_free(&book->keys);
    free(book->entries);
    *book = (rn_lag_book){0};
}
