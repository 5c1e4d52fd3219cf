#include "nodes/kalman/analysis.h"

#include <math.h>
#include <string.h>

#include "nodes/kalman/forecast.h"
#include "nodes/kalman/learn/refine.h"
#include "nodes/kalman/model.h"
#include "nodes/kalman/rows.h"
#include "nodes/kalman/selection.h"
#include "nodes/kalman/significance.h"

enum { PUBLISHED_MAX_PROCESSES = 2 };
/* The published M step forms a sets x sets matrix. */
enum { PUBLISHED_MOST_SETS = 8000 };

rn_kalman_penalties rn_kalman_penalties_of(const rn_kalman_settings *settings)
{
    size_t most = (size_t)settings->max_processes;
    return (rn_kalman_penalties){most > 0 ? most : PUBLISHED_MAX_PROCESSES, settings->weight_cost,
                                 settings->listed_cost, settings->unlisted_cost};
}

/* The baseline: each set's mean, with its standard error from the spread of all genes. */
static void average_sets(const rn_kalman_course *course, const rn_kalman_weights *listed,
                         double *means, double *errors)
{
    size_t n = listed->set_count;
    for (size_t t = 0; t < course->time_count; t++) {
        const double *row = course->values + t * course->gene_count;
        double variance = rn_kalman_spread_of(row, course->gene_count).variance;
        rn_kalman_average(listed, row, 0, means + t * n, errors + t * n);
        for (size_t c = t * n; c < (t + 1) * n; c++)
            errors[c] = errors[c] > 0 ? sqrt(variance / errors[c]) : NAN;
    }
}

/* All that needs no fitting. */
static int describe_series(void *context, size_t d)
{
    rn_kalman_analysis *a = context;
    const rn_kalman_course *course = &a->courses[d];
    rn_arena *arena = &a->course_arenas[a->places[d]];
    size_t n = a->listed.set_count;
    a->averages[d] = RN_NEW(arena, double, course->time_count *n);
    double *errors = RN_NEW(arena, double, course->time_count *n);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    average_sets(course, &a->listed, a->averages[d], errors);
    a->fits[d].posterior = (rn_kalman_posterior){.activity = a->averages[d], .sd = errors};
    return rn_kalman_test_sets(course, &a->listed, a->p + d * n, a->q + d * n);
}

/* One rough fit serves twice: it is scored at the times that it did not see, and it is the E step
 * of the default learning. */
static int learn(rn_kalman_analysis *a)
{
    const rn_kalman_settings *settings = a->settings;
    bool refines = !settings->model && a->method == RN_KALMAN_ANCHORED && a->learning_count > 1;
    rn_kalman_data seen = {0};
    int status = refines || rn_job_is_final(a->job) ? rn_kalman_fit_hidden(a, &seen) : RN_OK;
    if (status != RN_OK || settings->model)
        return status;
    if (a->method == RN_KALMAN_PUBLISHED) {
        a->scores = RN_NEW(&a->arena, double, (size_t)settings->iterations);
        if (!a->scores)
            return RN_ERROR_MEMORY;
        return rn_kalman_learn_published(a->job, (rn_kalman_data){a->courses, a->learning_count},
                                         &a->listed, rn_kalman_penalties_of(settings),
                                         (size_t)settings->iterations, &a->arena, &a->weights,
                                         a->scores);
    }
    seen.count = a->learning_count;
    if (refines)
        status = rn_kalman_refine(a->job, seen, a->fits, a->q, &a->weights, &a->refined_sets);
    if (status == RN_OK && settings->max_processes > 0)
        rn_kalman_limit_processes(&a->weights, (size_t)settings->max_processes);
    return status;
}

static void note_unmatched_series(const rn_kalman_analysis *a)
{
    for (size_t d = 0; d < a->count; d++) {
        size_t m = 0;
        while (m < a->weights.count && !a->courses[d].present[a->weights.links[m].gene])
            m++;
        if (m == a->weights.count)
            rn_job_note(a->job,
                        "no gene of the series %s is in a set, so its activities are unknown",
                        a->courses[d].name);
    }
}

static int estimate(rn_kalman_analysis *a)
{
    size_t n = a->weights.set_count;
    a->fits = RN_NEW(&a->arena, rn_kalman_fit, a->count);
    a->averages = RN_NEW(&a->arena, double *, a->count);
    a->p = RN_NEW(&a->arena, double, a->count *n);
    a->q = RN_NEW(&a->arena, double, a->count *n);
    int status = rn_kalman_weights_copy(&a->weights, true, &a->arena, &a->listed);
    if (status == RN_OK)
        status = rn_job_parallel(a->job, a->count, describe_series, a);
    if (status != RN_OK || a->method == RN_KALMAN_AVERAGING)
        return status;
    status = learn(a);
    rn_kalman_accuracy accuracy = {RN_KALMAN_TOLERANCE, (size_t)a->settings->exact_gaps};
    if (status == RN_OK)
        status = rn_kalman_fit_all(a->job, (rn_kalman_data){a->courses, a->count}, &a->weights,
                                   a->method == RN_KALMAN_PUBLISHED, accuracy, a->fits);
    return status;
}

static int match_sets(rn_kalman_analysis *a, const rn_shelf *shelf, const rn_frame *sets,
                      rn_error *error)
{
    const rn_frame *dropped = rn_shelf_get(shelf, "dropped", NULL);
    const rn_value *names = dropped ? rn_frame_get(dropped, "genes") : NULL;
    size_t varying = a->study.gene_count, count = varying, more = names ? rn_value_count(names) : 0;
    a->genes = RN_NEW(&a->arena, const char *, varying + more);
    size_t *places = RN_NEW(&a->arena, size_t, varying + more);
    if (a->arena.failed)
        return RN_ERROR_MEMORY;
    for (size_t g = 0; g < varying + more; g++)
        places[g] = g < varying ? g : RN_NONE;
    memcpy(a->genes, a->study.genes, varying * sizeof *a->genes);
    for (size_t i = 0; i < more; i++) {
        const char *reason = rn_value_text(rn_value_at(rn_frame_get(dropped, "reasons"), i));
        a->genes[count] = rn_value_text(rn_value_at(names, i));
        count += a->genes[count] && reason && strcmp(reason, "constant") == 0;
    }
    rn_kalman_weights all;
    int status = rn_kalman_match(sets, a->genes, count, (size_t)a->settings->min_genes, &a->arena,
                                 &a->members, &all, error);
    return status == RN_OK ? rn_kalman_weights_select(&all, places, varying, &a->arena, &a->weights)
                           : status;
}

int rn_kalman_analyze(rn_kalman_analysis *a, const rn_shelf *shelf, const rn_frame *sets,
                      rn_error *error)
{
    a->method = (rn_kalman_method)a->settings->method;
    if (a->settings->model && a->method != RN_KALMAN_AVERAGING)
        a->method = rn_frame_flag(sets, "published") ? RN_KALMAN_PUBLISHED : RN_KALMAN_ANCHORED;
    int status = rn_kalman_select(a, shelf, error);
    if (status == RN_OK)
        status = match_sets(a, shelf, sets, error);
    if (status != RN_OK)
        return status;
    if (a->method == RN_KALMAN_PUBLISHED && !a->settings->model &&
        a->members.set_count > PUBLISHED_MOST_SETS)
        return rn_remedy(
            error,
            rn_fail(error, RN_ERROR_INPUT,
                    "%zu sets have measured genes, and the published method learns at most %d",
                    a->members.set_count, PUBLISHED_MOST_SETS),
            "use the default method, or fewer sets");
    rn_members_note(&a->members, a->job);
    note_unmatched_series(a);
    status = estimate(a);
    if (status == RN_ERROR_INPUT)
        return rn_fail(error, status, "the values or the weights are too large to fit");
    return status;
}

void rn_kalman_analysis_free(rn_kalman_analysis *a)
{
    rn_kalman_fits_free(a->fits, a->count);
    for (size_t s = 0; a->course_arenas && s < a->study.series_count; s++)
        rn_arena_free(&a->course_arenas[s]);
    rn_arena_free(&a->arena);
}
