#include <math.h>
#include <stdio.h>

#include "nodes/kalman/learn/predict.h"
#include "nodes/kalman/results/results.h"
#include "study/table.h"

static rn_frame *predictions_table(const rn_kalman_analysis *a, const rn_kalman_guess *guesses,
                                   rn_arena *arena)
{
    size_t room = a->study.gene_count * RN_KALMAN_GUESSES, count = 0;
    uint32_t *gene = RN_NEW(arena, uint32_t, room), *process = RN_NEW(arena, uint32_t, room);
    double *probability = RN_NEW(arena, double, room);
    if (arena->failed)
        return NULL;
    for (size_t i = 0; i < room; i++) {
        gene[count] = (uint32_t)(i / RN_KALMAN_GUESSES);
        process[count] = guesses[i].set;
        probability[count] = guesses[i].probability;
        count += guesses[i].probability > 0;
    }
    const rn_column columns[] = {
        {"gene", .texts = a->study.genes, .codes = gene, .level_count = a->study.gene_count},
        {"process", .texts = a->members.names, .codes = process,
         .level_count = a->listed.set_count},
        {"probability", .numbers = probability},
    };
    rn_table table = {"predictions", columns, RN_COUNT(columns), count};
    return rn_table_frame(a->job, "table", &table);
}

static int emit_scores(const rn_kalman_analysis *a, const char *task, const char *method,
                       const rn_kalman_predictions *predictions, const double *scores)
{
    char key[96];
    snprintf(key, sizeof key, "%s/%s", task, method);
    rn_packer *packer = rn_job_result(a->job, "scores", key);
    rn_pack_text(packer, "task", task);
    rn_pack_text(packer, "method", method);
    rn_pack_vector(packer, "score", scores, predictions->count);
    rn_pack_vector(packer, "label", predictions->label, predictions->count);
    return rn_kalman_emit(a, rn_pack_end(packer));
}

/* The paper's experiment: learns without one fold's memberships, and scores those by weight. */
static int weigh_fold(const rn_kalman_analysis *a, rn_kalman_data data,
                      const rn_kalman_folds *folds, size_t fold, size_t stride, double *scores,
                      rn_arena *scratch)
{
    rn_kalman_weights shown, learned;
    size_t genes = a->listed.gene_count, iterations = (size_t)a->settings->iterations;
    size_t *place = RN_NEW(scratch, size_t, genes);
    double *progress = RN_NEW(scratch, double, iterations);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    for (size_t row = 0; row < genes; row++) {
        bool hidden = row >= folds->start[fold] && row < folds->start[fold + 1];
        place[folds->genes[row]] = hidden ? RN_NONE : folds->genes[row];
    }
    int status = rn_kalman_weights_select(&a->listed, place, genes, scratch, &shown);
    if (status == RN_OK)
        status =
            rn_kalman_learn_published(a->job, data, &shown, rn_kalman_penalties_of(a->settings),
                                      iterations, scratch, &learned, progress);
    for (size_t row = folds->start[fold]; status == RN_OK && row < folds->start[fold + 1]; row++) {
        size_t gene = folds->genes[row];
        for (size_t i = 0; row % stride == 0 && i < rn_kalman_sets_of(&learned, gene); i++) {
            const rn_kalman_link *link = rn_kalman_link_of(&learned, gene, i);
            scores[row / stride * learned.set_count + link->set] = fabs(link->weight);
        }
    }
    return status;
}

static int emit_published_scores(const rn_kalman_analysis *a, const char *task, rn_kalman_data data,
                                 const rn_kalman_folds *folds,
                                 const rn_kalman_predictions *predictions, rn_arena *arena)
{
    double *scores = RN_NEW(arena, double, predictions->count);
    int status = scores ? RN_OK : RN_ERROR_MEMORY;
    for (size_t fold = 0; status == RN_OK && fold < folds->count; fold++) {
        rn_arena scratch = {0};
        status = weigh_fold(a, data, folds, fold, predictions->stride, scores, &scratch);
        rn_arena_free(&scratch);
    }
    return status == RN_OK ? emit_scores(a, task, "published", predictions, scores) : status;
}

/* From the first `count` series. Only a run on all of them gives the table. */
static int predict_from(const rn_kalman_analysis *a, size_t count, const rn_kalman_folds *folds)
{
    char task[64] = "memberships";
    if (count < a->learning_count)
        snprintf(task, sizeof task, "memberships from %zu series", count);
    rn_arena arena = {0};
    rn_kalman_data data = {a->courses, count};
    rn_kalman_predictions found;
    int status = rn_kalman_predict(a->job, data, &a->listed, folds,
                                   rn_node_seed(rn_job_node(a->job)), &arena, &found);
    if (status == RN_OK)
        status = emit_scores(a, task, "runnel", &found, found.probability);
    if (status == RN_OK)
        status = emit_scores(a, task, "averaging", &found, found.correlation);
    if (status == RN_OK && a->method == RN_KALMAN_PUBLISHED && !a->settings->model)
        status = emit_published_scores(a, task, data, folds, &found, &arena);
    if (status == RN_OK && count == a->learning_count)
        status = rn_kalman_emit(a, predictions_table(a, found.guesses, &arena));
    rn_arena_free(&arena);
    return status;
}

int rn_kalman_emit_memberships(const rn_kalman_analysis *a)
{
    if (a->settings->folds == 0 || a->listed.count == 0)
        return RN_OK;
    rn_arena arena = {0};
    rn_kalman_folds folds;
    int status = rn_kalman_folds_new(&a->listed, (size_t)a->settings->folds,
                                     rn_node_seed(rn_job_node(a->job)), &arena, &folds);
    for (size_t count = 1; a->settings->series_curve && count < a->learning_count; count *= 2)
        status = status == RN_OK ? predict_from(a, count, &folds) : status;
    if (status == RN_OK)
        status = predict_from(a, a->learning_count, &folds);
    rn_arena_free(&arena);
    return status;
}
