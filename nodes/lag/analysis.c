#include "nodes/lag/analysis.h"

#include <stdlib.h>

#include "nodes/lag/screen.h"
#include "nodes/lag/tables.h"

rn_lag_analysis *rn_lag_analysis_new(const rn_shelf *shelf, const rn_lag_book *book)
{
    rn_lag_analysis *analysis = calloc(1, sizeof *analysis);
    if (!analysis)
        return NULL;
    analysis->entries = RN_COPY(&analysis->arena, rn_lag_entry, book->entries, book->count);
    analysis->entry_count = book->count;
    if (analysis->entries && rn_shelf_copy(shelf, &analysis->shelf) == RN_OK)
        return analysis;
    rn_lag_analysis_free(analysis);
    return NULL;
}

void rn_lag_analysis_free(rn_lag_analysis *analysis)
{
    if (!analysis)
        return;
    rn_arena_free(&analysis->arena);
    rn_shelf_free(&analysis->shelf);
    free(analysis);
}

static int read_curves(rn_job *job, rn_lag_analysis *analysis, rn_curves *curves, size_t *count,
                       rn_error *error)
{
    size_t longest = 0;
    for (size_t i = 0; i < analysis->shelf.count; i++) {
        if (!rn_frame_is(analysis->shelf.frames[i], "curves"))
            continue;
        rn_curves *next = &curves[*count];
        int status = rn_curves_read(analysis->shelf.frames[i], &analysis->arena, next, error);
        if (status != RN_OK)
            return status;
        longest = rn_max(longest, next->time_count);
        if (next->time_count >= RN_LAG_FEWEST_TIMES)
            ++*count;
        else
            rn_job_note(job, "series %s has %zu time points, and lags need %d: it is left out",
                        next->name, next->time_count, RN_LAG_FEWEST_TIMES);
    }
    if (*count > 0)
        return RN_OK;
    return rn_fail(error, RN_ERROR_INPUT,
                   "lags need a series of %d time points or more, and the longest has %zu",
                   RN_LAG_FEWEST_TIMES, longest);
}

static void note_limits(rn_job *job, const rn_lag_request *request, const rn_lag_model *model)
{
    size_t count = request->brief.regulator_count;
    if (request->movers && count < model->shapes.gene_count)
        rn_job_note(job,
                    "with no known pair or regulator, the %zu genes that move most are tried as "
                    "regulators, and their curves are all the evidence",
                    count);
    else if (request->movers)
        rn_job_note(job, "with no known pair or regulator, all genes are tried as regulators, and "
                         "their curves are all the evidence");
    else if (model->targets.known_count == 0)
        rn_job_note(job, "with no known pair, the curves are all the evidence");
    else if (model->found_count > 0)
        rn_job_note(job,
                    "known pairs are few (%zu), so timescales are also learned from the %zu pairs "
                    "whose curves match best",
                    model->targets.known_count, model->found_count);
    size_t undetermined = 0;
    for (size_t s = 0; s < model->shapes.series_count; s++)
        undetermined += !model->timescales[s].determined && !isnan(model->timescales[s].low);
    if (undetermined > 0 && model->shapes.series_count > 1)
        rn_job_note(job, "%zu of %zu series do not determine their timescale: see timescales.tsv",
                    undetermined, model->shapes.series_count);
}

int rn_lag_analysis_fit(rn_job *job, rn_lag_analysis *analysis, const rn_lag_settings *settings,
                        rn_error *error)
{
    rn_arena *arena = &analysis->arena;
    rn_lag_model *model = &analysis->model;
    rn_lag_request *request = &analysis->request;
    rn_curves *curves = RN_NEW(arena, rn_curves, analysis->shelf.count);
    size_t count = 0;
    int status = curves ? read_curves(job, analysis, curves, &count, error) : RN_ERROR_MEMORY;
    if (status == RN_OK)
        status = rn_lag_model_begin(job, settings, curves, count, arena, model);
    if (status == RN_OK && model->shapes.gene_count < 2)
        return rn_fail(error, RN_ERROR_INPUT, "lags need 2 genes or more, and there are %zu",
                       model->shapes.gene_count);
    if (status == RN_OK)
        status = rn_lag_request_read(job, &model->shapes, analysis->entries, analysis->entry_count,
                                     &analysis->shelf, arena, request, error);
    if (status == RN_OK)
        status = rn_lag_model_fit(job, &request->brief, arena, model);
    if (status == RN_OK)
        note_limits(job, request, model);
    return status;
}

/* The rows of this run's table. */
typedef struct selection {
    const rn_lag_shapes *shapes;
    bool *owned;    /* for each gene: its pairs as a regulator are this shard's */
    bool *screened; /* and it is among the request's regulators */
    size_t *regulators;
    size_t regulator_count;
    rn_lag_answer *answers;
    size_t count;
} selection;

/* The request's regulators are dealt out in turn, so that the shards' work is even. */
static void deal_regulators(const rn_lag_request *request, rn_shard shard, selection *s)
{
    for (size_t g = 0; g < s->shapes->gene_count; g++)
        s->owned[g] = rn_shard_owns(shard, g);
    for (size_t r = 0; r < request->brief.regulator_count; r++) {
        size_t gene = request->brief.regulators[r];
        s->owned[gene] = rn_shard_owns(shard, r);
        s->screened[gene] = s->owned[gene] && request->brief.screen;
        if (s->screened[gene])
            s->regulators[s->regulator_count++] = gene;
    }
}

static void add_screened(const rn_lag_pair *pairs, size_t count, selection *s)
{
    for (const rn_lag_pair *pair = pairs; pair < pairs + count; pair++)
        if (s->screened[pair->regulator])
            s->answers[s->count++] = (rn_lag_answer){.regulator = s->shapes->genes[pair->regulator],
                                                     .target = s->shapes->genes[pair->target],
                                                     .pair = *pair,
                                                     .screened = true};
}

static int select_pairs(rn_job *job, const rn_lag_analysis *analysis, size_t best, rn_shard shard,
                        rn_arena *arena, selection *s)
{
    const rn_lag_request *request = &analysis->request;
    deal_regulators(request, shard, s);
    size_t screened = rn_job_is_final(job) ? s->regulator_count : 0, found_count = 0;
    rn_lag_pair *found = RN_NEW(arena, rn_lag_pair, (screened * best));
    s->answers = RN_NEW(arena, rn_lag_answer,
                        (screened * best + request->brief.known_count + request->asked_count));
    int status = arena->failed ? RN_ERROR_MEMORY
                               : rn_lag_screen(job, &analysis->model, s->regulators, screened, best,
                                               found, &found_count);
    if (status != RN_OK)
        return status;
    add_screened(found, found_count, s);
    add_screened(request->brief.known, request->brief.known_count, s);
    for (size_t i = 0; i < request->asked_count; i++) {
        size_t regulator = request->asked[i].pair.regulator;
        if (regulator == RN_NONE ? shard.index == 0 : s->owned[regulator])
            s->answers[s->count++] = request->asked[i];
    }
    s->count = rn_lag_sort_questions(s->answers, s->count);
    return RN_OK;
}

int rn_lag_analysis_report(rn_job *job, const rn_lag_analysis *analysis, size_t best,
                           const rn_shard *shard)
{
    const rn_lag_model *model = &analysis->model;
    size_t genes = model->shapes.gene_count;
    rn_arena arena = {0};
    selection s = {&model->shapes, RN_NEW(&arena, bool, genes), RN_NEW(&arena, bool, genes),
                   .regulators = RN_NEW(&arena, size_t, genes)};
    int status = arena.failed ? RN_ERROR_MEMORY : rn_lag_emit_model(job, model);
    if (status == RN_OK)
        status = select_pairs(job, analysis, rn_min(best, genes), shard ? *shard : (rn_shard){0, 1},
                              &arena, &s);
    if (status == RN_OK)
        status = rn_lag_answer_all(job, model, s.answers, s.count, &arena);
    if (status == RN_OK)
        status = rn_lag_emit_pairs(job, model, s.answers, s.count, shard != NULL);
    rn_arena_free(&arena);
    return status;
}

rn_frame *rn_lag_analysis_answer(const rn_lag_analysis *analysis, const rn_frame *pair)
{
    rn_arena arena = {0};
    rn_lag_answer answer = rn_lag_question(&analysis->request, rn_frame_text(pair, "regulator"),
                                           rn_frame_text(pair, "target"));
    int status = rn_lag_answer_all(NULL, &analysis->model, &answer, 1, &arena);
    rn_arena_free(&arena);
    return status == RN_OK ? rn_lag_answer_frame(pair, &answer) : NULL;
}
