#include "nodes/kalman/weights.h"

#include <math.h>
#include <stdlib.h>

#include "base/names.h"
#include "runnel.h"

static int compare_links(const void *first, const void *second)
{
    const rn_kalman_link *a = first, *b = second;
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    return (a->gene > b->gene) - (a->gene < b->gene);
}

static void sort_links(rn_kalman_link *links, size_t count)
{
    size_t sorted = 1;
    while (sorted < count && compare_links(&links[sorted - 1], &links[sorted]) <= 0)
        sorted++;
    if (sorted < count)
        qsort(links, count, sizeof *links, compare_links);
}

int rn_kalman_weights_index(rn_kalman_weights *weights, rn_arena *arena)
{
    weights->start = RN_NEW(arena, size_t, weights->set_count + 1);
    weights->gene_start = RN_NEW(arena, size_t, weights->gene_count + 2);
    weights->by_gene = RN_NEW(arena, size_t, weights->count);
    if (arena->failed || !weights->links)
        return RN_ERROR_MEMORY;
    sort_links(weights->links, weights->count);
    for (size_t m = 0; m < weights->count; m++) {
        weights->start[weights->links[m].set + 1]++;
        weights->gene_start[weights->links[m].gene + 2]++;
    }
    for (size_t s = 0; s < weights->set_count; s++)
        weights->start[s + 1] += weights->start[s];
    /* The starts stand one place late, and filling moves each to its own. */
    for (size_t g = 0; g < weights->gene_count; g++)
        weights->gene_start[g + 2] += weights->gene_start[g + 1];
    for (size_t m = 0; m < weights->count; m++)
        weights->by_gene[weights->gene_start[weights->links[m].gene + 1]++] = m;
    return RN_OK;
}

int rn_kalman_weights_copy(const rn_kalman_weights *weights, bool as_listed, rn_arena *arena,
                           rn_kalman_weights *copy)
{
    *copy = (rn_kalman_weights){.set_count = weights->set_count,
                                .gene_count = weights->gene_count,
                                .links = RN_NEW(arena, rn_kalman_link, weights->count)};
    for (size_t m = 0; copy->links && m < weights->count; m++) {
        rn_kalman_link link = weights->links[m];
        link.weight = as_listed ? link.listed : link.weight;
        if (link.weight != 0)
            copy->links[copy->count++] = link;
    }
    return rn_kalman_weights_index(copy, arena);
}

int rn_kalman_weights_select(const rn_kalman_weights *weights, const size_t *place,
                             size_t gene_count, rn_arena *arena, rn_kalman_weights *selected)
{
    *selected = (rn_kalman_weights){.set_count = weights->set_count,
                                    .gene_count = gene_count,
                                    .links = RN_NEW(arena, rn_kalman_link, weights->count)};
    for (size_t m = 0; selected->links && m < weights->count; m++) {
        rn_kalman_link link = weights->links[m];
        link.gene = place[link.gene];
        if (link.gene != RN_NONE)
            selected->links[selected->count++] = link;
    }
    return rn_kalman_weights_index(selected, arena);
}

void rn_kalman_project(const rn_kalman_weights *weights, const double *values, double *totals)
{
    for (size_t s = 0; s < weights->set_count; s++) {
        double total = 0;
        for (size_t m = weights->start[s]; m < weights->start[s + 1]; m++)
            total += weights->links[m].weight * values[weights->links[m].gene];
        totals[s] = total;
    }
}

void rn_kalman_expand(const rn_kalman_weights *weights, const double *levels, double scale,
                      double *values)
{
    for (size_t s = 0; s < weights->set_count; s++) {
        double level = scale * levels[s];
        const rn_kalman_link *end = weights->links + weights->start[s + 1];
#pragma GCC unroll 4
        for (const rn_kalman_link *link = weights->links + weights->start[s]; link < end; link++)
            values[link->gene] += link->weight * level;
    }
}

/* A set's total and size side by side, which one instruction can add. */
typedef double pair __attribute__((vector_size(2 * sizeof(double))));

static inline pair add_link(pair sums, const rn_kalman_link *link, const double *values,
                            double centre)
{
    double value = values[link->gene] - centre;
    return isnan(value) ? sums : sums + link->weight * (pair){value, link->weight};
}

void rn_kalman_average(const rn_kalman_weights *weights, const double *values, double centre,
                       double *levels, double *sizes)
{
    for (size_t s = 0; s < weights->set_count; s++) {
        pair sums = {0, 0};
        for (size_t m = weights->start[s]; m < weights->start[s + 1]; m++)
            sums = add_link(sums, &weights->links[m], values, centre);
        levels[s] = sums[1] > 0 ? sums[0] / sums[1] : 0;
        sizes[s] = sums[1];
    }
}
