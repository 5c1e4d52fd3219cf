#include "nodes/ledger/senders.h"

#include <stdlib.h>

#include "base/memory.h"
#include "nodes/ledger/digest.h"

static rn_ledger_genes *find(const rn_ledger_senders *senders, uint64_t sender)
{
    for (size_t i = 0; i < senders->count; i++)
        if (senders->lists[i].sender == sender)
            return &senders->lists[i];
    return NULL;
}

static void free_list(rn_ledger_genes *list)
{
    rn_frame_release(list->frame);
    free(list->digests);
}

void rn_ledger_forget_sender(rn_ledger_senders *senders, uint64_t sender)
{
    rn_ledger_genes *list = find(senders, sender);
    if (!list)
        return;
    free_list(list);
    *list = senders->lists[--senders->count];
}

static int remember(rn_ledger_senders *senders, uint64_t sender, const rn_frame *sample,
                    rn_error *error)
{
    rn_ledger_genes list = {.sender = sender, .names = rn_frame_get(sample, "genes")};
    list.count = rn_value_count(list.names);
    if (rn_value_kind(list.names) != RN_LIST || list.count == 0)
        return rn_fail(error, RN_ERROR_INPUT, "`genes` must be an array of one or more names");
    if (!RN_GROW(senders->lists, senders->capacity, senders->count + 1))
        return RN_ERROR_MEMORY;
    list.digests = malloc(list.count * sizeof *list.digests);
    if (!list.digests)
        return RN_ERROR_MEMORY;
    for (size_t g = 0; g < list.count; g++) {
        const char *name = rn_value_text(rn_value_at(list.names, g));
        if (!name || !name[0]) {
            free(list.digests);
            return rn_fail(error, RN_ERROR_INPUT, "item %zu of `genes` is %s", g + 1,
                           name ? "empty" : "not a string");
        }
        list.digests[g] = rn_ledger_digest_text(0, name);
        list.digest = rn_ledger_digest(list.digest, list.digests[g]);
    }
    list.frame = rn_frame_retain(sample);
    senders->lists[senders->count++] = list;
    return RN_OK;
}

int rn_ledger_resolve_genes(rn_ledger_senders *senders, uint64_t sender, const rn_frame *sample,
                            const rn_ledger_genes **genes, rn_error *error)
{
    if (rn_value_kind(rn_frame_get(sample, "genes")) != RN_NOTHING) {
        /* Even if the new list is refused: the samples that follow do not mean the old one. */
        rn_ledger_forget_sender(senders, sender);
        int status = remember(senders, sender, sample, error);
        if (status != RN_OK)
            return status;
    }
    *genes = find(senders, sender);
    if (*genes)
        return RN_OK;
    return rn_remedy(error, rn_fail(error, RN_ERROR_INPUT, "the sample has no `genes`"),
                     "give the names with the first sample of each connection");
}

void rn_ledger_senders_free(rn_ledger_senders *senders)
{
    for (size_t i = 0; i < senders->count; i++)
        free_list(&senders->lists[i]);
    free(senders->lists);
    *senders = (rn_ledger_senders){0};
}
