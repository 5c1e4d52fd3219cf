#include "study/values.h"

const double *rn_numbers_of(const rn_value *value, rn_arena *arena)
{
    size_t size = 0;
    const void *bytes = rn_value_bytes(value, &size);
    if (bytes && ((uintptr_t)bytes | size) % sizeof(double) == 0)
        return bytes;
    if (!value)
        return NULL;
    double *numbers = RN_NEW(arena, double, rn_value_count(value));
    return numbers && rn_value_copy_vector(value, numbers) ? numbers : NULL;
}

const char **rn_texts_of(const rn_value *value, rn_arena *arena)
{
    if (rn_value_kind(value) != RN_LIST)
        return NULL;
    size_t count = rn_value_count(value);
    const char **texts = RN_NEW(arena, const char *, count);
    for (size_t i = 0; texts && i < count; i++) {
        texts[i] = rn_value_text(rn_value_at(value, i));
        if (!texts[i])
            return NULL;
    }
    return texts;
}

int rn_fail_key(rn_error *error, const rn_arena *arena, const rn_frame *frame, const char *key)
{
    if (arena->failed)
        return rn_fail(error, RN_ERROR_MEMORY, "out of memory");
    return rn_fail(error, RN_ERROR_INPUT,
                   "in a \"%s\" frame, \"%s\" is missing, or of the wrong kind or length",
                   rn_frame_type(frame), key);
}

rn_frame *rn_file_frame(const rn_job *job, const char *name, const void *bytes, size_t size)
{
    rn_packer *packer = rn_job_result(job, "file", name);
    rn_pack_bytes(packer, "bytes", bytes, size);
    return rn_pack_end(packer);
}
