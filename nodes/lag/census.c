#include "nodes/lag/census.h"

#include "nodes/lag/sums.h"
#include "numerics/statistics.h"

enum { FOLLOWING, LEADING, WAYS };
/* Places that a small study leaves empty count as genes that match nothing. */
enum { FEWEST_GENES = 128 };
/* A large study is sampled. */
enum { FEWEST_SAMPLED = 2048, GENES_PER_SAMPLED = 4 };

/* A match of this log Bayes factor counts a half. */
#define CLEAR_MATCH 5.0
/* Each count starts from one match, but from no more than this share of the pairs tried. */
#define UNSEEN_SHARE 1e-4

typedef struct counting {
    rn_lag_timing timings[WAYS];
    const size_t *regulators;
    size_t regulator_count, gene_count;
    rn_lag_view *views[RN_LAG_SCOUTS][WAYS];
    double (*counts)[WAYS]; /* for each tile */
} counting;

size_t rn_lag_choose_scouts(const size_t *regulators, size_t count, size_t *scouts)
{
    size_t chosen = rn_min(count, RN_LAG_SCOUTS);
    for (size_t i = 0; i < chosen; i++)
        scouts[i] = regulators[i * count / chosen];
    return chosen;
}

static int view_regulator(void *context, size_t r)
{
    const counting *c = context;
    for (size_t way = 0; way < WAYS; way++)
        rn_lag_view_regulator(c->timings[way].shapes, c->regulators[r], c->views[r][way]);
    return RN_OK;
}

static int count_tile(void *context, size_t number)
{
    const counting *c = context;
    const rn_lag_shapes *shapes = c->timings[FOLLOWING].shapes;
    size_t genes[RN_LANES], count = rn_min(RN_LANES, c->gene_count - number * RN_LANES);
    for (size_t i = 0; i < count; i++)
        genes[i] = (number * RN_LANES + i) * shapes->gene_count / c->gene_count;
    rn_arena arena = {0};
    rn_lanes *tile = RN_NEW(&arena, rn_lanes, rn_lag_tile_size(shapes));
    if (!tile)
        return RN_ERROR_MEMORY;
    rn_lanes evidence[RN_LAG_SCOUTS][WAYS];
    for (size_t way = 0; way < WAYS; way++) {
        rn_lag_gather(c->timings[way].shapes, genes, count, tile);
        for (size_t r = 0; r < c->regulator_count; r++)
            rn_lag_weigh(&c->timings[way], c->views[r][way], tile, &evidence[r][way], NULL);
    }
    for (size_t r = 0; r < c->regulator_count; r++)
        for (size_t i = 0; i < count; i++) {
            bool follows = evidence[r][FOLLOWING].at[i] > evidence[r][LEADING].at[i];
            size_t way = follows ? FOLLOWING : LEADING;
            if (genes[i] != c->regulators[r])
                c->counts[number][way] += rn_logistic(evidence[r][way].at[i] - CLEAR_MATCH);
        }
    rn_arena_free(&arena);
    return RN_OK;
}

static double share_of(const counting *c, size_t way)
{
    double pairs = (double)(c->regulator_count * rn_max(c->gene_count, FEWEST_GENES));
    double count = fmin(1, UNSEEN_SHARE * pairs);
    for (size_t tile = 0; tile < rn_blocks(c->gene_count, RN_LANES); tile++)
        count += c->counts[tile][way];
    return count / pairs;
}

int rn_lag_census_take(rn_job *job, const rn_lag_timing *timing, const size_t *scouts, size_t count,
                       rn_lag_census *census)
{
    rn_arena arena = {0};
    rn_lag_shapes mirror = rn_lag_shapes_mirror(timing->shapes, &arena);
    counting c = {
        .timings = {*timing, *timing},
        .regulators = scouts,
        .regulator_count = count,
        .gene_count = rn_min(mirror.gene_count,
                             rn_max(mirror.gene_count / GENES_PER_SAMPLED, FEWEST_SAMPLED)),
    };
    c.timings[LEADING].shapes = &mirror;
    size_t tiles = rn_blocks(c.gene_count, RN_LANES);
    c.counts = rn_arena_new(&arena, tiles, sizeof *c.counts);
    for (size_t r = 0; r < count; r++)
        for (size_t way = 0; way < WAYS; way++)
            c.views[r][way] = RN_NEW(&arena, rn_lag_view, mirror.width);
    int status = arena.failed ? RN_ERROR_MEMORY
                              : rn_job_parallel(job, c.regulator_count, view_regulator, &c);
    if (status == RN_OK)
        status = rn_job_parallel(job, tiles, count_tile, &c);
    if (status == RN_OK)
        *census = (rn_lag_census){share_of(&c, FOLLOWING), share_of(&c, LEADING)};
    rn_arena_free(&arena);
    return status;
}
