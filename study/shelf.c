#include "study/shelf.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static const char *key_of(const rn_frame *frame)
{
    const char *key = rn_frame_text(frame, "key");
    return key ? key : "";
}

static int compare(const rn_frame *frame, const char *type, const char *key)
{
    int by_type = strcmp(rn_frame_type(frame), type);
    return by_type != 0 || !key ? by_type : strcmp(key_of(frame), key);
}

/* The first place whose frame does not sort before this type and key. */
static size_t place_of(const rn_shelf *shelf, const char *type, const char *key)
{
    size_t low = 0;
    size_t high = shelf->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare(shelf->frames[middle], type, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int take_off(rn_shelf *shelf, const char *type, const char *key)
{
    if (!rn_shelf_get(shelf, type, key))
        return RN_OK;
    if (rn_names_add(&shelf->gone, key) == RN_NONE)
        return RN_ERROR_MEMORY;
    size_t index = place_of(shelf, type, key);
    rn_frame **place = &shelf->frames[index];
    rn_frame_release(*place);
    memmove(place, place + 1, (--shelf->count - index) * sizeof(rn_frame *));
    return RN_OK;
}

int rn_shelf_put(rn_shelf *shelf, const rn_frame *frame)
{
    if (rn_frame_flag(frame, "gone"))
        return take_off(shelf, rn_frame_type(frame), key_of(frame));
    if (!RN_GROW(shelf->frames, shelf->capacity, shelf->count + 1))
        return RN_ERROR_MEMORY;
    const char *type = rn_frame_type(frame);
    size_t index = place_of(shelf, type, key_of(frame));
    rn_frame **place = &shelf->frames[index];
    rn_frame *kept = rn_frame_retain(frame);
    if (index < shelf->count && compare(*place, type, key_of(frame)) == 0)
        rn_frame_release(*place);
    else
        memmove(place + 1, place, (shelf->count++ - index) * sizeof(rn_frame *));
    *place = kept;
    return RN_OK;
}

const rn_frame *rn_shelf_get(const rn_shelf *shelf, const char *type, const char *key)
{
    size_t index = place_of(shelf, type, key);
    bool found = index < shelf->count && compare(shelf->frames[index], type, key) == 0;
    return found ? shelf->frames[index] : NULL;
}

int rn_shelf_copy(const rn_shelf *shelf, rn_shelf *copy)
{
    rn_shelf_free(copy);
    if (!RN_GROW(copy->frames, copy->capacity, shelf->count))
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < shelf->count; i++)
        copy->frames[copy->count++] = rn_frame_retain(shelf->frames[i]);
    for (size_t i = 0; i < shelf->gone.count; i++)
        if (rn_names_add(&copy->gone, shelf->gone.items[i]) == RN_NONE)
            return RN_ERROR_MEMORY;
    return RN_OK;
}

void rn_shelf_free(rn_shelf *shelf)
{
    for (size_t i = 0; i < shelf->count; i++)
        rn_frame_release(shelf->frames[i]);
    free(shelf->frames);
    rn_names_free(&shelf->gone);
    *shelf = (rn_shelf){0};
}

int rn_emit_gone(rn_job *job, size_t port, const char *type, const char *key)
{
    rn_packer *packer = rn_job_result(job, type, key);
    rn_pack_flag(packer, "gone", true);
    return rn_job_emit(job, port, rn_pack_end(packer));
}

int rn_shelf_pass_on_losses(const rn_shelf *shelf, rn_job *job, size_t port, const char *type)
{
    int status = RN_OK;
    for (size_t i = 0; status == RN_OK && i < shelf->gone.count; i++)
        if (!rn_shelf_get(shelf, "series", shelf->gone.items[i]))
            status = rn_emit_gone(job, port, type, shelf->gone.items[i]);
    return status;
}

int rn_shelves_prepare(rn_node *node, void *shelves, bool final, rn_error *error)
{
    (void)node, (void) final, (void)error;
    rn_shelves *both = shelves;
    return rn_shelf_copy(&both->received, &both->taken);
}

void rn_shelves_destroy(void *shelves)
{
    rn_shelves *both = shelves;
    rn_shelf_free(&both->received);
    rn_shelf_free(&both->taken);
}
