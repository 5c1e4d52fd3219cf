#include "runtime/server/bulletin.h"

#include <stdlib.h>

#include "base/buffer.h"

int rn_bulletin_post(rn_bulletin *bulletin, const rn_frame *result)
{
    rn_buffer name = {0};
    rn_buffer_format(&name, "%s\n%s", rn_frame_type(result), rn_frame_text(result, "key"));
    size_t number = name.failed ? RN_NONE
                                : RN_NAME_ITEM(&bulletin->names, name.bytes, bulletin->postings,
                                               bulletin->capacity);
    rn_buffer_free(&name);
    if (number == RN_NONE)
        return RN_ERROR_MEMORY;
    rn_posting *posting = &bulletin->postings[number];
    rn_frame_release(posting->newest);
    posting->newest = rn_frame_retain(result);
    posting->serial = ++bulletin->serial;
    if (!rn_frame_flag(result, "provisional")) {
        rn_frame_release(posting->final);
        posting->final = rn_frame_retain(result);
    }
    return RN_OK;
}

void rn_bulletin_free(rn_bulletin *bulletin)
{
    for (size_t i = 0; i < bulletin->names.count; i++) {
        rn_frame_release(bulletin->postings[i].newest);
        rn_frame_release(bulletin->postings[i].final);
    }
    rn_names_free(&bulletin->names);
    free(bulletin->postings);
    *bulletin = (rn_bulletin){0};
}
