#include "nodes/ledger/origins.h"

#include <stdlib.h>

#include "base/memory.h"

const char *rn_ledger_origin_at(const rn_frame *sample, size_t index)
{
    return rn_value_text(rn_value_at(rn_frame_get(sample, "origins"), index));
}

bool rn_ledger_origins_gave(const rn_ledger_origins *origins, const rn_frame *sample,
                            rn_ledger_content content)
{
    for (size_t i = 0; rn_ledger_origin_at(sample, i); i++) {
        size_t number = rn_names_find(&origins->names, rn_ledger_origin_at(sample, i));
        if (number == RN_NONE || origins->last_given[number].key != content.key ||
            origins->last_given[number].digest != content.digest)
            return false;
    }
    return true;
}

int rn_ledger_origins_exchange(rn_ledger_origins *origins, const char *origin,
                               rn_ledger_content *content)
{
    size_t known = origins->names.count;
    size_t number = RN_NAME_ITEM(&origins->names, origin, origins->last_given, origins->capacity);
    if (number == RN_NONE)
        return RN_ERROR_MEMORY;
    rn_ledger_content before = number < known ? origins->last_given[number] : *content;
    origins->last_given[number] = *content;
    *content = before;
    return RN_OK;
}

void rn_ledger_origins_free(rn_ledger_origins *origins)
{
    rn_names_free(&origins->names);
    free(origins->last_given);
}
