#include "nodes/lag/screen.h"

#include <stdatomic.h>

#include "base/names.h"
#include "numerics/statistics.h"

/* Regulators that take turns on a tile of targets while it is in the cache. */
enum { GROUP = 8, TILES_PER_BLOCK = 16 };

typedef struct screen {
    rn_job *job;
    const rn_lag_model *model;
    const size_t *regulators;
    size_t count, best, tile_count;
    rn_lanes *tiles;
    rn_lag_pair *found; /* `best` places for each regulator */
    size_t *found_counts;
    atomic_size_t done;
} screen;

typedef struct contender {
    rn_lag_regulon regulon;
    rn_lag_view *views;
    double bar;
    double *evidence; /* for each gene; -infinity if it is not a candidate */
} contender;

static int gather_block(void *context, size_t block)
{
    const screen *s = context;
    const rn_lag_shapes *shapes = &s->model->shapes;
    size_t last = rn_min((block + 1) * TILES_PER_BLOCK, s->tile_count);
    for (size_t tile = block * TILES_PER_BLOCK; tile < last; tile++) {
        size_t genes[RN_LANES];
        for (size_t i = 0; i < RN_LANES; i++)
            genes[i] = tile * RN_LANES + i;
        rn_lag_gather(shapes, genes, rn_min(RN_LANES, shapes->gene_count - genes[0]),
                      s->tiles + tile * shapes->width);
    }
    return RN_OK;
}

static void weigh_tile(const screen *s, size_t number, const contender *c)
{
    const rn_lag_model *model = s->model;
    const rn_lag_shapes *shapes = &model->shapes;
    const rn_lanes *tile = s->tiles + number * shapes->width;
    rn_lanes evidence, shared = {0};
    rn_lag_weigh(&model->timing, c->views, tile, &evidence, NULL);
    for (size_t series = 0; series < shapes->series_count; series++)
        for (size_t i = 0; c->views[series].present && i < RN_LANES; i++)
            shared.at[i] += tile[shapes->series[series].offset + RN_LAG_PRESENT].at[i];
    size_t first = number * RN_LANES, regulator = c->regulon.regulator;
    for (size_t gene = first; gene < rn_min(first + RN_LANES, shapes->gene_count); gene++) {
        c->evidence[gene] = -INFINITY;
        if (gene == regulator || shared.at[gene - first] == 0 ||
            rn_lag_is_known(&model->targets, regulator, gene))
            continue;
        rn_lag_clues clues =
            rn_lag_model_clues(model, &c->regulon, c->bar, gene, evidence.at[gene - first]);
        c->evidence[gene] = rn_lag_joined_evidence(&model->odds, &clues);
    }
}

/* Of equals, the first by name. `room` is for a number for each gene. */
static size_t keep_best(const screen *s, const contender *c, double *room, rn_lag_pair *found)
{
    size_t genes = s->model->shapes.gene_count, candidates = 0, kept = 0, above = 0;
    for (size_t g = 0; g < genes; g++)
        if (isfinite(c->evidence[g]))
            room[candidates++] = c->evidence[g];
    double cut = -INFINITY;
    if (candidates > s->best) /* halfway between the last that is kept and the next */
        cut = rn_quantile(room, candidates, 1 - ((double)s->best - 0.5) / (double)(candidates - 1));
    for (size_t g = 0; g < genes; g++)
        above += c->evidence[g] > cut;
    size_t equals = s->best - rn_min(above, s->best);
    for (size_t g = 0; g < genes && kept < s->best; g++) {
        bool tie = c->evidence[g] == cut && isfinite(cut) && equals > 0;
        equals -= tie;
        if (c->evidence[g] > cut || tie)
            found[kept++] = (rn_lag_pair){c->regulon.regulator, g, 0};
    }
    return kept;
}

static int screen_group(void *context, size_t group)
{
    screen *s = context;
    const rn_lag_shapes *shapes = &s->model->shapes;
    size_t first = group * GROUP, count = rn_min(GROUP, s->count - first);
    rn_arena arena = {0};
    contender contenders[GROUP];
    double *room = RN_NEW(&arena, double, shapes->gene_count);
    for (size_t i = 0; i < count; i++) {
        contenders[i].views = RN_NEW(&arena, rn_lag_view, shapes->series_count);
        contenders[i].evidence = RN_NEW(&arena, double, shapes->gene_count);
    }
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t i = 0; status == RN_OK && i < count; i++) {
        size_t regulator = s->regulators[first + i];
        rn_lag_view_regulator(shapes, regulator, contenders[i].views);
        contenders[i].bar =
            rn_lag_crowd_bar(&s->model->crowd, &s->model->timing, regulator, contenders[i].views);
        rn_lag_regulon_of(&s->model->targets, regulator, RN_NONE, &contenders[i].regulon);
    }
    for (size_t tile = 0; status == RN_OK && tile < s->tile_count; tile++) {
        for (size_t i = 0; i < count; i++)
            weigh_tile(s, tile, &contenders[i]);
        status = rn_job_cancelled(s->job) ? RN_ERROR_CANCELLED : RN_OK;
    }
    for (size_t i = 0; status == RN_OK && i < count; i++)
        s->found_counts[first + i] =
            keep_best(s, &contenders[i], room, s->found + (first + i) * s->best);
    rn_job_progress(s->job, "screening regulators", atomic_fetch_add(&s->done, count) + count,
                    s->count);
    rn_arena_free(&arena);
    return status;
}

int rn_lag_screen(rn_job *job, const rn_lag_model *model, const size_t *regulators, size_t count,
                  size_t best, rn_lag_pair *found, size_t *found_count)
{
    *found_count = 0;
    if (count == 0)
        return RN_OK;
    rn_arena arena = {0};
    size_t tile_count = rn_blocks(model->shapes.gene_count, RN_LANES);
    screen s = {job, model, regulators, count, best, tile_count, .found = found};
    s.tiles = RN_NEW(&arena, rn_lanes, (tile_count * model->shapes.width));
    s.found_counts = RN_NEW(&arena, size_t, count);
    int status = arena.failed ? RN_ERROR_MEMORY
                              : rn_job_parallel(job, rn_blocks(tile_count, TILES_PER_BLOCK),
                                                gather_block, &s);
    if (status == RN_OK)
        status = rn_job_parallel(job, rn_blocks(count, GROUP), screen_group, &s);
    for (size_t r = 0; status == RN_OK && r < count; r++)
        for (size_t i = 0; i < s.found_counts[r]; i++)
            found[(*found_count)++] = found[r * best + i];
    rn_arena_free(&arena);
    return status;
}
