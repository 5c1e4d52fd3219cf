/* The list itself. edge_file.c reads files into it. */
#include "formats/edges.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "numerics/order.h"

enum { SCORE_FLAGS = RN_EDGE_PROBABILITY | RN_EDGE_WEIGHT | RN_EDGE_FALLING };

#define DROPPED UINT32_MAX

/* Unlike RN_GROW, this leaves new room untouched, so that it costs nothing until it is used. */
static bool resize(void *column_address, size_t size)
{
    void *column = NULL;
    memcpy(&column, column_address, sizeof column);
    column = rn_prefer_huge_pages(realloc(column, size), size);
    return column && memcpy(column_address, &column, sizeof column);
}

bool rn_edges_reserve(rn_edges *edges, size_t more, bool with_lags)
{
    size_t needed = edges->count + more;
    bool first_lags = with_lags && !edges->lags;
    if (needed <= edges->capacity && !first_lags)
        return true;
    size_t capacity = rn_max(needed + 1, 2 * edges->capacity);
    if (needed >= DROPPED || !resize(&edges->regulators, capacity * sizeof *edges->regulators) ||
        !resize(&edges->targets, capacity * sizeof *edges->targets) ||
        !resize(&edges->scores, capacity * sizeof *edges->scores) ||
        !resize(&edges->flags, capacity * sizeof *edges->flags) ||
        ((with_lags || edges->lags) && !resize(&edges->lags, capacity * sizeof *edges->lags)))
        return false;
    for (size_t i = 0; first_lags && i < edges->count; i++)
        edges->lags[i] = NAN;
    edges->capacity = capacity;
    return true;
}

bool rn_edges_append(rn_edges *edges, const rn_edges *more)
{
    size_t end = edges->count, count = more->count;
    if (count == 0)
        return true;
    if (!rn_edges_reserve(edges, count, more->lags))
        return false;
    memcpy(edges->regulators + end, more->regulators, count * sizeof *more->regulators);
    memcpy(edges->targets + end, more->targets, count * sizeof *more->targets);
    memcpy(edges->scores + end, more->scores, count * sizeof *more->scores);
    memcpy(edges->flags + end, more->flags, count * sizeof *more->flags);
    for (size_t i = 0; edges->lags && i < count; i++)
        edges->lags[end + i] = more->lags ? more->lags[i] : NAN;
    edges->count += count;
    return true;
}

static bool is_conflicting(uint8_t flags)
{
    return (flags & RN_EDGE_CONFLICTING) == RN_EDGE_CONFLICTING;
}

static void join_repeat(rn_edges *edges, size_t kept, size_t repeat, rn_edge_repeats *repeats)
{
    double ours = rn_edge_strength(edges, kept), theirs = rn_edge_strength(edges, repeat);
    bool stronger = isnan(ours) || theirs > ours ||
                    (theirs == ours && edges->scores[repeat] > edges->scores[kept]);
    size_t best = stronger ? repeat : kept;
    uint8_t flags = (uint8_t)(((edges->flags[kept] | edges->flags[repeat]) & ~SCORE_FLAGS) |
                              (edges->flags[best] & SCORE_FLAGS));
    if (is_conflicting(flags) && !is_conflicting(edges->flags[kept]) && repeats->conflicts++ == 0) {
        repeats->regulator = edges->names.items[edges->regulators[kept]];
        repeats->target = edges->names.items[edges->targets[kept]];
    }
    edges->flags[kept] = flags;
    edges->scores[kept] = edges->scores[best];
    if (edges->lags)
        edges->lags[kept] = fmin(edges->lags[kept], edges->lags[repeat]);
    edges->targets[repeat] = DROPPED;
    repeats->count++;
}

static void close_gaps(rn_edges *edges)
{
    size_t kept = 0;
    for (size_t i = 0; i < edges->count; i++) {
        if (edges->targets[i] == DROPPED)
            continue;
        edges->regulators[kept] = edges->regulators[i];
        edges->targets[kept] = edges->targets[i];
        edges->scores[kept] = edges->scores[i];
        if (edges->lags)
            edges->lags[kept] = edges->lags[i];
        edges->flags[kept++] = edges->flags[i];
    }
    edges->count = kept;
}

int rn_edges_join_repeats(rn_edges *edges, rn_edge_repeats *repeats)
{
    *repeats = (rn_edge_repeats){0};
    rn_arena arena = {0};
    uint32_t *starts = RN_NEW(&arena, uint32_t, edges->names.count + 1);
    uint32_t *places = RN_NEW(&arena, uint32_t, edges->count);
    /* For each target, where in `places` it was last kept, plus one. */
    uint32_t *met = RN_NEW(&arena, uint32_t, edges->names.count);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    if (!status)
        rn_group(edges->regulators, edges->count, edges->names.count, starts, places);
    for (size_t name = 0; !status && name < edges->names.count; name++) {
        for (uint32_t start = starts[name], end = starts[name + 1], at = start; at < end; at++) {
            uint32_t *earlier = &met[edges->targets[places[at]]];
            if (*earlier > start)
                join_repeat(edges, places[*earlier - 1], places[at], repeats);
            else
                *earlier = at + 1;
        }
    }
    rn_arena_free(&arena);
    if (repeats->count > 0)
        close_gaps(edges);
    return status;
}

const uint32_t *rn_edges_order(const rn_edges *edges, rn_arena *arena)
{
    size_t name_count = edges->names.count, count = edges->count;
    rn_arena scratch = {0};
    size_t *by_name = RN_NEW(&scratch, size_t, name_count);
    uint32_t *ranks = RN_NEW(&scratch, uint32_t, name_count);
    uint32_t *starts = RN_NEW(&scratch, uint32_t, name_count + 1);
    uint32_t *keys = RN_NEW(&scratch, uint32_t, count);
    uint32_t *by_target = RN_NEW(&scratch, uint32_t, count);
    uint32_t *order = scratch.failed ? NULL : RN_NEW(arena, uint32_t, count);
    if (order) {
        rn_order_texts(edges->names.items, name_count, by_name);
        for (size_t rank = 0; rank < name_count; rank++)
            ranks[by_name[rank]] = (uint32_t)rank;
        for (size_t i = 0; i < count; i++)
            keys[i] = ranks[edges->targets[i]];
        rn_group(keys, count, name_count, starts, by_target);
        for (size_t i = 0; i < count; i++)
            keys[i] = ranks[edges->regulators[by_target[i]]];
        rn_group(keys, count, name_count, starts, order);
        for (size_t i = 0; i < count; i++)
            order[i] = by_target[order[i]];
    }
    rn_arena_free(&scratch);
    return order;
}

void rn_edges_free(rn_edges *edges)
{
    rn_names_free(&edges->names);
    free(edges->regulators);
    free(edges->targets);
    free(edges->scores);
    free(edges->lags);
    free(edges->flags);
    *edges = (rn_edges){0};
}
