/* The "sets" frame. Matching is in members.c. */
#include "study/sets.h"

#include <math.h>

#include "study/values.h"

static void pack_places(rn_packer *packer, const char *key, const size_t *places, size_t count)
{
    double *numbers = rn_pack_reserve(packer, key, count);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = (double)places[i];
}

void rn_sets_pack(rn_packer *packer, const rn_sets *sets)
{
    rn_pack_texts(packer, "names", sets->names, sets->set_count);
    if (sets->ids)
        rn_pack_texts(packer, "ids", sets->ids, sets->set_count);
    rn_pack_texts(packer, "genes", sets->genes, sets->gene_count);
    if (sets->aliases) {
        rn_pack_open_list(packer, "aliases");
        for (size_t g = 0; g < sets->gene_count; g++)
            rn_pack_texts(packer, NULL, sets->aliases[g].items, sets->aliases[g].count);
        rn_pack_close(packer);
    }
    pack_places(packer, "set", sets->set, sets->member_count);
    pack_places(packer, "gene", sets->gene, sets->member_count);
    double *weights = rn_pack_reserve(packer, "weight", sets->member_count);
    for (size_t m = 0; weights && m < sets->member_count; m++)
        weights[m] = sets->weight ? sets->weight[m] : 1;
}

/* NULL unless the value holds `count` whole numbers below `limit`. */
static const size_t *read_places(const rn_value *value, size_t count, size_t limit, rn_arena *arena)
{
    const double *numbers = rn_value_count(value) == count ? rn_numbers_of(value, arena) : NULL;
    size_t *places = numbers ? RN_NEW(arena, size_t, count) : NULL;
    for (size_t i = 0; places && i < count; i++) {
        if (!(numbers[i] >= 0 && numbers[i] < (double)limit && numbers[i] == floor(numbers[i])))
            return NULL;
        places[i] = (size_t)numbers[i];
    }
    return places;
}

static const rn_texts *read_aliases(const rn_value *value, size_t count, rn_arena *arena)
{
    if (rn_value_kind(value) != RN_LIST || rn_value_count(value) != count)
        return NULL;
    rn_texts *aliases = RN_NEW(arena, rn_texts, count);
    for (size_t g = 0; aliases && g < count; g++) {
        const rn_value *list = rn_value_at(value, g);
        aliases[g] = (rn_texts){rn_texts_of(list, arena), rn_value_count(list)};
        if (!aliases[g].items)
            return NULL;
    }
    return aliases;
}

static const double *read_weights(const rn_value *value, size_t count, rn_arena *arena)
{
    const double *weights = rn_value_count(value) == count ? rn_numbers_of(value, arena) : NULL;
    for (size_t m = 0; weights && m < count; m++)
        if (!isfinite(weights[m]))
            return NULL;
    return weights;
}

int rn_sets_read(const rn_frame *frame, rn_arena *arena, rn_sets *sets, rn_error *error)
{
    const rn_value *names = rn_frame_get(frame, "names"), *ids = rn_frame_get(frame, "ids");
    const rn_value *genes = rn_frame_get(frame, "genes"), *aliases = rn_frame_get(frame, "aliases");
    *sets = (rn_sets){
        .set_count = rn_value_count(names),
        .gene_count = rn_value_count(genes),
        .member_count = rn_value_count(rn_frame_get(frame, "set")),
        .names = rn_texts_of(names, arena),
        .ids = rn_texts_of(ids, arena),
        .genes = rn_texts_of(genes, arena),
    };
    size_t count = sets->member_count;
    sets->aliases = read_aliases(aliases, sets->gene_count, arena);
    sets->set = read_places(rn_frame_get(frame, "set"), count, sets->set_count, arena);
    sets->gene = read_places(rn_frame_get(frame, "gene"), count, sets->gene_count, arena);
    sets->weight = read_weights(rn_frame_get(frame, "weight"), count, arena);

    if (!sets->names)
        return rn_fail_key(error, arena, frame, "names");
    if (rn_value_kind(ids) != RN_NOTHING && (!sets->ids || rn_value_count(ids) != sets->set_count))
        return rn_fail_key(error, arena, frame, "ids");
    if (!sets->genes)
        return rn_fail_key(error, arena, frame, "genes");
    if (rn_value_kind(aliases) != RN_NOTHING && !sets->aliases)
        return rn_fail_key(error, arena, frame, "aliases");
    if (!sets->set)
        return rn_fail_key(error, arena, frame, "set");
    if (!sets->gene)
        return rn_fail_key(error, arena, frame, "gene");
    return sets->weight ? RN_OK : rn_fail_key(error, arena, frame, "weight");
}
