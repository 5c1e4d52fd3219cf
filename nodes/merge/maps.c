/* Facts and held-out scores, which each shard has for its own items. */
#include <math.h>
#include <string.h>

#include "nodes/merge/merge.h"

static bool same_text(const char *a, const char *b)
{
    return a && b ? !strcmp(a, b) : a == b;
}

/* Processors with other vector instructions have been seen to differ by 4e-7. */
#define TOLERANCE 1e-4

static bool same_bytes(const rn_value *a, const rn_value *b, bool numbers)
{
    size_t size = 0, other_size = 0;
    const char *bytes = rn_value_bytes(a, &size), *other = rn_value_bytes(b, &other_size);
    if (size != other_size || size == 0 || !memcmp(bytes, other, size))
        return size == other_size;
    bool same = numbers && size % sizeof(double) == 0;
    for (size_t at = 0; same && at < size; at += sizeof(double)) {
        double x, y;
        memcpy(&x, bytes + at, sizeof x);
        memcpy(&y, other + at, sizeof y);
        same = x == y || (isnan(x) && isnan(y)) || fabs(x - y) < TOLERANCE * fmax(fabs(x), 1);
    }
    return same;
}

static bool equal_under(const char *key, const rn_value *a, const rn_value *b)
{
    double x = rn_value_number(a), y = rn_value_number(b);
    if (rn_value_kind(a) != rn_value_kind(b) || rn_value_count(a) != rn_value_count(b) ||
        rn_value_flag(a) != rn_value_flag(b) || (x != y && !(isnan(x) && isnan(y))) ||
        !same_text(rn_value_text(a), rn_value_text(b)) ||
        !same_bytes(a, b, !same_text(key, "codes") && !same_text(key, "bytes")))
        return false;
    for (size_t i = 0; rn_value_at(a, i); i++)
        if (!same_text(rn_value_key(a, i), rn_value_key(b, i)) ||
            !equal_under(rn_value_key(a, i), rn_value_at(a, i), rn_value_at(b, i)))
            return false;
    return true;
}

bool rn_merge_equal(const rn_value *a, const rn_value *b)
{
    return equal_under(NULL, a, b);
}

/* The first part in which a flag fails that holds elsewhere, such as `converged`; or else 0. */
static size_t worst_part(const rn_value *const *maps, size_t count)
{
    for (size_t part = 1; part < count; part++)
        for (size_t i = 0; rn_value_key(maps[0], i); i++)
            if (rn_value_flag(rn_value_at(maps[0], i)) &&
                !rn_value_flag(rn_value_get(maps[part], rn_value_key(maps[0], i))))
                return part;
    return 0;
}

static void join_numbers(rn_packer *packer, const char *key, const rn_value *const *values,
                         size_t count, bool summed)
{
    double joined = summed ? 0 : NAN;
    for (size_t i = 0; i < count; i++) {
        double number = rn_value_number(values[i]);
        joined = summed ? joined + number : fmax(joined, number);
    }
    rn_pack_number(packer, key, joined);
}

static void join_vectors(rn_packer *packer, const char *key, const rn_value *const *values,
                         size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += rn_value_count(values[i]);
    double *numbers = rn_pack_reserve(packer, key, total);
    for (size_t i = 0; numbers && i < count; numbers += rn_value_count(values[i++]))
        if (!rn_value_copy_vector(values[i], numbers))
            memset(numbers, 0xff, rn_value_count(values[i]) * sizeof *numbers); /* NaN */
}

typedef struct entry {
    const char *key;
    const rn_value **values; /* one for each part */
    size_t count, worst;
} entry;

static bool all_equal(const rn_value *const *values, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (!rn_merge_equal(values[0], values[i]))
            return false;
    return true;
}

static int join_entry(rn_packer *packer, const entry *it, rn_arena *arena)
{
    rn_kind kind = rn_value_kind(it->values[0]);
    bool counts_items = !strcmp(it->key, "unsettled");
    int status = RN_OK;
    if (kind == RN_MAP) {
        rn_pack_open_map(packer, it->key);
        status = rn_merge_maps(packer, it->values, it->count);
        rn_pack_close(packer);
    } else if (kind == RN_NUMBER) {
        join_numbers(packer, it->key, it->values, it->count, counts_items);
    } else if (kind == RN_BYTES) {
        join_vectors(packer, it->key, it->values, it->count);
    } else if (kind == RN_LIST || all_equal(it->values, it->count)) {
        rn_pack_value(packer, it->key, it->values[0]);
    } else if (kind == RN_FLAG) {
        rn_pack_flag(packer, it->key, false);
    } else if (rn_value_text(it->values[it->worst])) {
        rn_pack_text(packer, it->key,
                     rn_arena_format(arena, "%s (in shard %zu/%zu)",
                                     rn_value_text(it->values[it->worst]), it->worst + 1,
                                     it->count));
    }
    return arena->failed ? RN_ERROR_MEMORY : status;
}

int rn_merge_maps(rn_packer *packer, const rn_value *const *maps, size_t count)
{
    rn_arena arena = {0};
    entry it = {
        .values = RN_NEW(&arena, const rn_value *, count),
        .count = count,
        .worst = worst_part(maps, count),
    };
    int status = it.values ? RN_OK : RN_ERROR_MEMORY;
    for (size_t i = 0; !status && (it.key = rn_value_key(maps[0], i)); i++) {
        if (!it.key[0] || !strcmp(it.key, "type") || !strcmp(it.key, "shard"))
            continue;
        for (size_t part = 0; part < count; part++)
            it.values[part] = rn_value_get(maps[part], it.key);
        status = join_entry(packer, &it, &arena);
    }
    rn_arena_free(&arena);
    return status;
}
