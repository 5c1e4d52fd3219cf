#include "nodes/lag/screen.h"

#include "base/names.h"
#include "numerics/statistics.h"

/* So many regulators take turns on a tile of targets, once it is gathered and in the cache. */
enum { ROUND = 64, TILES_PER_BLOCK = 4 };

typedef struct contender {
    rn_lag_regulon regulon;
    rn_lag_view *view;
    double bar;
    double *evidence; /* for each gene; -infinity if it is not a candidate */
    rn_lag_pair *found;
    size_t found_count;
} contender;

typedef struct screen {
    rn_job *job;
    const rn_lag_model *model;
    size_t best;
    const size_t *regulators; /* of this round */
    contender *contenders;
    size_t count;
} screen;

static int enter(void *context, size_t place)
{
    const screen *s = context;
    const rn_lag_model *model = s->model;
    contender *c = &s->contenders[place];
    size_t regulator = s->regulators[place];
    rn_lag_view_regulator(&model->shapes, regulator, c->view);
    c->bar = rn_lag_crowd_bar(&model->crowd, &model->timing, regulator, c->view);
    rn_lag_regulon_of(&model->targets, regulator, RN_NONE, &c->regulon);
    return RN_OK;
}

static void weigh_tile(const rn_lag_model *model, const rn_lanes *tile, const size_t *genes,
                       size_t count, const contender *c)
{
    rn_lanes evidence;
    rn_lag_weigh(&model->timing, c->view, tile, &evidence, NULL);
    size_t regulator = c->regulon.regulator;
    for (size_t i = 0; i < count; i++) {
        size_t gene = genes[i];
        c->evidence[gene] = -INFINITY;
        if (gene == regulator || !rn_lag_share_a_series(&model->shapes, regulator, gene) ||
            rn_lag_is_known(&model->targets, regulator, gene))
            continue;
        rn_lag_clues clues = rn_lag_model_clues(model, &c->regulon, c->bar, gene, evidence.at[i]);
        c->evidence[gene] = rn_lag_joined_evidence(&model->odds, &clues);
    }
}

static int weigh_block(void *context, size_t block)
{
    const screen *s = context;
    const rn_lag_shapes *shapes = &s->model->shapes;
    rn_arena arena = {0};
    rn_lanes *tile = RN_NEW(&arena, rn_lanes, rn_lag_tile_size(shapes));
    int status = tile ? RN_OK : RN_ERROR_MEMORY;
    size_t first = block * TILES_PER_BLOCK * RN_LANES;
    size_t last = rn_min(first + (size_t)TILES_PER_BLOCK * RN_LANES, shapes->gene_count);
    for (; status == RN_OK && first < last; first += RN_LANES) {
        size_t genes[RN_LANES], count = rn_min(RN_LANES, last - first);
        for (size_t i = 0; i < count; i++)
            genes[i] = first + i;
        rn_lag_gather(shapes, genes, count, tile);
        for (size_t place = 0; place < s->count; place++)
            weigh_tile(s->model, tile, genes, count, &s->contenders[place]);
        status = rn_job_cancelled(s->job) ? RN_ERROR_CANCELLED : RN_OK;
    }
    rn_arena_free(&arena);
    return status;
}

/* Of equals, the first by name. */
static int keep_best(void *context, size_t place)
{
    const screen *s = context;
    contender *c = &s->contenders[place];
    size_t genes = s->model->shapes.gene_count, candidates = 0, kept = 0, above = 0;
    rn_arena arena = {0};
    double *room = RN_NEW(&arena, double, genes);
    if (!room)
        return RN_ERROR_MEMORY;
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
            c->found[kept++] = (rn_lag_pair){c->regulon.regulator, g, 0};
    }
    c->found_count = kept;
    rn_arena_free(&arena);
    return RN_OK;
}

static int play_round(screen *s)
{
    size_t blocks = rn_blocks(s->model->shapes.gene_count, (size_t)TILES_PER_BLOCK * RN_LANES);
    int status = rn_job_parallel(s->job, s->count, enter, s);
    if (status == RN_OK)
        status = rn_job_parallel(s->job, blocks, weigh_block, s);
    return status == RN_OK ? rn_job_parallel(s->job, s->count, keep_best, s) : status;
}

int rn_lag_screen(rn_job *job, const rn_lag_model *model, const size_t *regulators, size_t count,
                  size_t best, rn_lag_pair *found, size_t *found_count)
{
    *found_count = 0;
    if (count == 0)
        return RN_OK;
    rn_arena arena = {0};
    size_t size = rn_blocks(count, rn_blocks(count, ROUND));
    screen s = {job, model, best, .contenders = RN_NEW(&arena, contender, size)};
    for (size_t i = 0; !arena.failed && i < size; i++)
        s.contenders[i] = (contender){
            .view = RN_NEW(&arena, rn_lag_view, model->shapes.width),
            .evidence = RN_NEW(&arena, double, model->shapes.gene_count),
            .found = RN_NEW(&arena, rn_lag_pair, best),
        };
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t first = 0; status == RN_OK && first < count; first += size) {
        s.regulators = regulators + first;
        s.count = rn_min(size, count - first);
        status = play_round(&s);
        for (size_t i = 0; status == RN_OK && i < s.count; i++) {
            const contender *c = &s.contenders[i];
            memcpy(found + *found_count, c->found, c->found_count * sizeof *found);
            *found_count += c->found_count;
        }
        rn_job_progress(job, "screening regulators", first + s.count, count);
    }
    rn_arena_free(&arena);
    return status;
}
