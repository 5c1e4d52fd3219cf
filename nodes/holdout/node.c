/* The holdout node: splits true pairs into some to learn from and some to find among decoys. */
#include "numerics/random.h"
#include "study/genes.h"
#include "study/series.h"
#include "study/shelf.h"
#include "study/table.h"

enum { KNOWN, ASKED, TRUTH };
enum { TRIES = 100 };

typedef struct holdout {
    rn_shelves shelves;
    long learn, test, decoys;
    bool matched;
} holdout;

typedef struct pair {
    size_t regulator, target;
    double sign;
} pair;

typedef struct split {
    rn_job *job;
    rn_arena arena;
    rn_study study;
    pair *pairs; /* distinct, and between two different genes of the study */
    size_t count;
    size_t *regulators;
    size_t regulator_count;
    rn_names used; /* the true pairs, and the decoys so far */
    rn_rows *truth;
} split;

/* False if the pair was there before, or without memory. */
static bool use_pair(split *s, pair p)
{
    size_t before = s->used.count;
    const char *key = rn_arena_format(&s->arena, "%zu %zu", p.regulator, p.target);
    s->arena.failed |= key && rn_names_add(&s->used, key) == RN_NONE;
    return s->used.count > before;
}

static int read_pairs(split *s, const rn_frame *frame, rn_error *error)
{
    rn_table table;
    int status = rn_table_read(frame, &s->arena, &table, error);
    if (status != RN_OK)
        return status;
    const rn_gene_index *index = rn_gene_index_new(s->study.genes, s->study.gene_count, &s->arena);
    bool *regulates = RN_NEW(&s->arena, bool, s->study.gene_count);
    s->pairs = RN_NEW(&s->arena, pair, table.row_count);
    s->regulators = RN_NEW(&s->arena, size_t, table.row_count);
    for (size_t row = 0; !s->arena.failed && row < table.row_count; row++) {
        const char *regulator = rn_column_text(rn_table_column(&table, "regulator"), row);
        const char *target = rn_column_text(rn_table_column(&table, "target"), row);
        if (!regulator || !target || rn_column_number(rn_table_column(&table, "label"), row) == 0)
            continue;
        pair p = {rn_gene_find(index, regulator, NULL), rn_gene_find(index, target, NULL),
                  rn_column_number(rn_table_column(&table, "sign"), row)};
        if (p.regulator == RN_NONE || p.target == RN_NONE || p.regulator == p.target ||
            !use_pair(s, p))
            continue;
        s->pairs[s->count++] = p;
        if (!regulates[p.regulator])
            s->regulators[s->regulator_count++] = p.regulator;
        regulates[p.regulator] = true;
    }
    return s->arena.failed ? RN_ERROR_MEMORY : RN_OK;
}

static int emit_pair(const split *s, size_t port, pair p)
{
    rn_packer *packer = rn_pack_begin("pair");
    rn_pack_text(packer, "regulator", s->study.genes[p.regulator]);
    rn_pack_text(packer, "target", s->study.genes[p.target]);
    rn_pack_flag(packer, "known", port == KNOWN);
    if (port == KNOWN && (p.sign > 0 || p.sign < 0))
        rn_pack_number(packer, "sign", p.sign);
    return rn_job_emit(s->job, port, rn_pack_end(packer));
}

static int ask(const split *s, pair p, bool is_true)
{
    rn_rows_text(s->truth, s->study.genes[p.regulator]);
    rn_rows_text(s->truth, s->study.genes[p.target]);
    rn_rows_number(s->truth, is_true);
    return emit_pair(s, ASKED, p);
}

static int ask_decoy(const holdout *self, split *s, size_t regulator, rn_random *random)
{
    for (size_t try = 0; try < TRIES && !s->arena.failed; try++) {
        size_t any = s->regulators[rn_random_below(random, s->regulator_count)];
        pair decoy = {self->matched ? regulator : any, rn_random_below(random, s->study.gene_count),
                      0};
        if (decoy.regulator != decoy.target && use_pair(s, decoy))
            return ask(s, decoy, false);
    }
    return s->arena.failed ? RN_ERROR_MEMORY : RN_OK;
}

static int deal(const holdout *self, split *s, rn_error *error)
{
    size_t learn = (size_t)self->learn, wanted = learn + (size_t)self->test;
    if (s->count < wanted)
        return rn_remedy(error,
                         rn_fail(error, RN_ERROR_INPUT,
                                 "%zu true pairs join two measured genes, and %zu are needed",
                                 s->count, wanted),
                         "learn from fewer, or test fewer");
    size_t *order = RN_NEW(&s->arena, size_t, s->count);
    if (!order)
        return RN_ERROR_MEMORY;
    rn_random random = rn_random_stream(rn_node_seed(rn_job_node(s->job)), "holdout", 0);
    rn_random_order(&random, order, s->count);
    s->truth = rn_rows_begin("pairs", "regulator target label");
    int status = RN_OK;
    for (size_t i = 0; status == RN_OK && i < wanted; i++) {
        pair p = s->pairs[order[i]];
        status = i < learn ? emit_pair(s, KNOWN, p) : ask(s, p, true);
        for (long d = 0; status == RN_OK && i >= learn && d < self->decoys; d++)
            status = ask_decoy(self, s, p.regulator, &random);
    }
    rn_frame *truth = rn_rows_end(s->truth, s->job, "truth");
    if (status == RN_OK)
        return rn_job_emit(s->job, TRUTH, truth);
    rn_frame_release(truth);
    return status;
}

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    holdout *self = state;
    (void)node, (void)error;
    return rn_shelf_put(&self->shelves.received, input->frame);
}

static int work(rn_job *job, void *state, rn_error *error)
{
    const holdout *self = state;
    const rn_frame *pairs = rn_shelf_get(&self->shelves.taken, "truth", "edges");
    split s = {.job = job};
    int status = rn_study_read(&self->shelves.taken, &s.arena, &s.study, error);
    if (status == RN_OK && pairs)
        status = read_pairs(&s, pairs, error);
    if (status == RN_OK)
        status = deal(self, &s, error);
    rn_names_free(&s.used);
    rn_arena_free(&s.arena);
    return status;
}

static const rn_port inputs[] = {
    {.name = "pairs", .types = "truth", .help = "The true pairs."},
    {.name = "series", .types = "series", .help = "Their genes are the decoys' targets."},
    {0},
};

static const rn_port outputs[] = {
    [KNOWN] = {.name = "known", .types = "pair", .help = "True pairs to learn from."},
    [ASKED] = {.name = "asked", .types = "pair", .help = "Other true pairs, and decoys."},
    [TRUTH] = {.name = "truth", .types = "truth", .help = "Which of the asked pairs are true."},
    {0},
};

static const rn_option options[] = {
    {.name = "learn",
     .help = "How many true pairs to learn from.",
     .type = RN_OPTION_INTEGER,
     .offset = offsetof(holdout, learn),
     .initial = "500",
     .max = 1e9},
    {.name = "test",
     .help = "How many other true pairs to ask.",
     .type = RN_OPTION_INTEGER,
     .offset = offsetof(holdout, test),
     .initial = "500",
     .min = 1,
     .max = 1e9},
    {.name = "decoys",
     .help = "How many random pairs to ask with each of them.",
     .type = RN_OPTION_INTEGER,
     .offset = offsetof(holdout, decoys),
     .initial = "19",
     .max = 1000},
    {.name = "matched",
     .help = "A decoy has its true pair's regulator, not a random one.",
     .type = RN_OPTION_FLAG,
     .offset = offsetof(holdout, matched)},
    {0},
};

const rn_node_type rn_holdout_node = {
    .name = "holdout",
    .help = "Splits true pairs into some to learn from and some to find among random pairs.",
    .state_size = sizeof(holdout),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .receive = receive,
    .prepare = rn_shelves_prepare,
    .work = work,
    .destroy = rn_shelves_destroy,
};
