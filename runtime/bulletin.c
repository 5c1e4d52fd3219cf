#include "runtime/bulletin.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static bool is_same_result(const rn_frame *a, const rn_frame *b)
{
    return rn_frame_is(a, rn_frame_type(b)) &&
           strcmp(rn_frame_text(a, "key"), rn_frame_text(b, "key")) == 0;
}

int rn_bulletin_post(rn_bulletin *bulletin, const rn_frame *result)
{
    if (!RN_GROW(bulletin->postings, bulletin->capacity, bulletin->count + 1))
        return RN_ERROR_MEMORY;
    rn_posting posting = {0};
    for (size_t i = 0; i < bulletin->count && !posting.newest; i++) {
        rn_posting *old = &bulletin->postings[i];
        if (is_same_result(old->newest, result)) {
            posting = *old;
            memmove(old, old + 1, (--bulletin->count - i) * sizeof *old);
        }
    }
    rn_frame_release(posting.newest);
    posting.newest = rn_frame_retain(result);
    posting.serial = ++bulletin->serial;
    if (!rn_frame_flag(result, "provisional")) {
        rn_frame_release(posting.final);
        posting.final = rn_frame_retain(result);
    }
    bulletin->postings[bulletin->count++] = posting;
    return RN_OK;
}

void rn_bulletin_free(rn_bulletin *bulletin)
{
    for (size_t i = 0; i < bulletin->count; i++) {
        rn_frame_release(bulletin->postings[i].newest);
        rn_frame_release(bulletin->postings[i].final);
    }
    free(bulletin->postings);
    *bulletin = (rn_bulletin){0};
}
