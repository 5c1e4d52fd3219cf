#include <stddef.h>

#include "nodes/lag/tables.h"
#include "numerics/statistics.h"
#include "study/shard.h"
#include "study/table.h"

enum { LEADING_PAIRS = 12, LEADING_SERIES = 4, CURVE_POINTS = 41 };

static const struct {
    const char *name;
    size_t offset;
} numbers[] = {
    {"probability", offsetof(rn_lag_answer, probability)},
    {"sign", offsetof(rn_lag_answer, sign)},
    {"lag", offsetof(rn_lag_answer, lag)},
    {"lag_low", offsetof(rn_lag_answer, low)},
    {"lag_high", offsetof(rn_lag_answer, high)},
    {"sign_probability", offsetof(rn_lag_answer, sign_probability)},
    {"prior", offsetof(rn_lag_answer, prior)},
    {"curves_evidence", offsetof(rn_lag_answer, curves_evidence)},
    {"targets_evidence", offsetof(rn_lag_answer, targets_evidence)},
    {"log_bayes_factor", offsetof(rn_lag_answer, log_bayes_factor)},
    {"series_count", offsetof(rn_lag_answer, series_count)},
    {"known_targets", offsetof(rn_lag_answer, known_targets)},
    {"known", offsetof(rn_lag_answer, known)},
};

static double number_of(const rn_lag_answer *answer, size_t column)
{
    double number;
    memcpy(&number, (const char *)answer + numbers[column].offset, sizeof number);
    return number;
}

rn_frame *rn_lag_answer_frame(const rn_frame *pair, const rn_lag_answer *answer)
{
    rn_packer *packer = rn_pack_begin("lag");
    rn_pack_value(packer, "id", rn_frame_get(pair, "id"));
    rn_pack_value(packer, "regulator", rn_frame_get(pair, "regulator"));
    rn_pack_value(packer, "target", rn_frame_get(pair, "target"));
    for (size_t c = 0; c < RN_COUNT(numbers); c++)
        rn_pack_number(packer, numbers[c].name, number_of(answer, c));
    rn_pack_text(packer, "basis", answer->basis);
    rn_pack_flag(packer, "provisional", true);
    return rn_pack_end(packer);
}

static rn_frame *pairs_frame(rn_job *job, const rn_lag_answer *answers, const size_t *order,
                             size_t count, rn_arena *arena)
{
    const char **regulators = RN_NEW(arena, const char *, count);
    const char **targets = RN_NEW(arena, const char *, count);
    const char **bases = RN_NEW(arena, const char *, count);
    double *cells = RN_NEW(arena, double, (RN_COUNT(numbers) * count));
    if (arena->failed)
        return NULL;
    for (size_t row = 0; row < count; row++) {
        const rn_lag_answer *answer = &answers[order[row]];
        regulators[row] = answer->regulator;
        targets[row] = answer->target;
        bases[row] = answer->basis;
        for (size_t c = 0; c < RN_COUNT(numbers); c++)
            cells[c * count + row] = number_of(answer, c);
    }
    rn_column columns[RN_COUNT(numbers) + 3] = {{"regulator", .texts = regulators},
                                                {"target", .texts = targets}};
    for (size_t c = 0; c < RN_COUNT(numbers); c++)
        columns[2 + c] = (rn_column){numbers[c].name, .numbers = cells + c * count};
    columns[RN_COUNT(columns) - 1] = (rn_column){"basis", .texts = bases};
    return rn_table_frame(job, "lag", &(rn_table){"pairs", columns, RN_COUNT(columns), count});
}

static rn_frame *pair_series_frame(rn_job *job, const rn_lag_shapes *shapes,
                                   const rn_lag_answer *answers, size_t count, rn_arena *arena)
{
    size_t room = count * shapes->series_count, rows = 0;
    uint32_t *regulators = RN_NEW(arena, uint32_t, room), *targets = RN_NEW(arena, uint32_t, room);
    uint32_t *series = RN_NEW(arena, uint32_t, room);
    double *confidences = RN_NEW(arena, double, room), *lags = RN_NEW(arena, double, room);
    const char **names = RN_NEW(arena, const char *, shapes->series_count);
    if (arena->failed)
        return NULL;
    for (size_t s = 0; s < shapes->series_count; s++)
        names[s] = shapes->series[s].curves->name;
    for (const rn_lag_answer *answer = answers; answer < answers + count; answer++)
        for (size_t s = 0; answer->scored && s < shapes->series_count; s++) {
            regulators[rows] = (uint32_t)answer->pair.regulator;
            targets[rows] = (uint32_t)answer->pair.target;
            series[rows] = (uint32_t)s;
            confidences[rows] = answer->confidences[s];
            lags[rows] = answer->lags[s];
            rows += isnan(answer->confidences[s]) ? 0 : 1;
        }
    const rn_column columns[] = {
        {"regulator", .texts = shapes->genes, .codes = regulators,
         .level_count = shapes->gene_count},
        {"target", .texts = shapes->genes, .codes = targets, .level_count = shapes->gene_count},
        {"series", .texts = names, .codes = series, .level_count = shapes->series_count},
        {"confidence", .numbers = confidences},
        {"lag", .numbers = lags},
    };
    return rn_table_frame(job, "table",
                          &(rn_table){"pair_series", columns, RN_COUNT(columns), rows});
}

static void standard_curve(const rn_curves *curves, const char *gene, const double *times,
                           double *levels)
{
    size_t place = rn_find_sorted(curves->genes, curves->gene_count, gene);
    double mean = 0, variance = 0;
    for (size_t p = 0; p < CURVE_POINTS; p++) {
        rn_curves_at(curves, times[p], place, 1, &levels[p]);
        mean += levels[p] / CURVE_POINTS;
    }
    for (size_t p = 0; p < CURVE_POINTS; p++)
        variance += (levels[p] - mean) * (levels[p] - mean) / CURVE_POINTS;
    for (size_t p = 0; p < CURVE_POINTS; p++)
        levels[p] = (levels[p] - mean) / sqrt(variance);
}

static void add_curves(rn_rows *rows, const rn_lag_series *series, size_t s,
                       const rn_lag_answer *answer)
{
    double times[CURVE_POINTS], regulator[CURVE_POINTS], target[CURVE_POINTS];
    for (size_t p = 0; p < CURVE_POINTS; p++)
        times[p] = series->curves->times[0] + series->duration * (double)p / (CURVE_POINTS - 1);
    standard_curve(series->curves, answer->regulator, times, regulator);
    standard_curve(series->curves, answer->target, times, target);
    for (size_t p = 0; p < CURVE_POINTS; p++) {
        rn_rows_text(rows, answer->regulator);
        rn_rows_text(rows, answer->target);
        rn_rows_text(rows, series->curves->name);
        const double cells[] = {answer->confidences[s], answer->sign, answer->lags[s], times[p],
                                regulator[p],           target[p]};
        for (size_t c = 0; c < RN_COUNT(cells); c++)
            rn_rows_number(rows, cells[c]);
    }
}

static rn_frame *pair_curves_frame(rn_job *job, const rn_lag_shapes *shapes,
                                   const rn_lag_answer *answers, const size_t *order, size_t count,
                                   rn_arena *arena)
{
    double *confidences = RN_NEW(arena, double, shapes->series_count);
    size_t *best = RN_NEW(arena, size_t, shapes->series_count);
    if (arena->failed)
        return NULL;
    rn_rows *rows = rn_rows_begin("pair_curves", "regulator target series confidence sign lag time "
                                                 "regulator_level target_level");
    for (size_t rank = 0, shown = 0; rank < count && shown < LEADING_PAIRS; rank++) {
        const rn_lag_answer *answer = &answers[order[rank]];
        /* Until the screen, a live run may have only known pairs to show. */
        if (!answer->scored || (answer->known > 0 && rn_job_is_final(job)))
            continue;
        for (size_t s = 0; s < shapes->series_count; s++) {
            bool tried = answer->lags[s] <= shapes->reach * shapes->series[s].duration;
            confidences[s] = tried ? answer->confidences[s] : NAN;
        }
        rn_order_falling(confidences, shapes->series_count, best);
        for (size_t i = 0; i < rn_min(shapes->series_count, LEADING_SERIES); i++)
            if (!isnan(confidences[best[i]]))
                add_curves(rows, &shapes->series[best[i]], best[i], answer);
        shown += isnan(confidences[best[0]]) ? 0 : 1;
    }
    return rn_rows_end(rows, job, "table");
}

static int emit_splits(rn_job *job)
{
    static const rn_split splits[] = {
        {"pairs", .order = "-probability regulator target"},
        {"pair_series", .order = "regulator target series"},
        {"pair_curves", .follows = "pairs", .limit = LEADING_PAIRS},
    };
    int status = RN_OK;
    for (size_t i = 0; status == RN_OK && i < RN_COUNT(splits); i++)
        status = rn_job_emit(job, RN_LAG_RESULTS, rn_split_frame(job, &splits[i]));
    return status;
}

int rn_lag_emit_pairs(rn_job *job, const rn_lag_model *model, const rn_lag_answer *answers,
                      size_t count, bool sharded)
{
    const rn_lag_shapes *shapes = &model->shapes;
    rn_arena arena = {0};
    double *probabilities = RN_NEW(&arena, double, count);
    size_t *order = RN_NEW(&arena, size_t, count);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    if (status == RN_OK) {
        for (size_t i = 0; i < count; i++)
            probabilities[i] = answers[i].probability;
        rn_order_falling(probabilities, count, order);
        status = rn_job_emit(job, RN_LAG_RESULTS, pairs_frame(job, answers, order, count, &arena));
    }
    if (status == RN_OK)
        status = rn_job_emit(job, RN_LAG_RESULTS,
                             pair_curves_frame(job, shapes, answers, order, count, &arena));
    rn_arena_free(&arena);
    if (status == RN_OK)
        status = rn_job_emit(job, RN_LAG_RESULTS,
                             pair_series_frame(job, shapes, answers, count, &arena));
    rn_arena_free(&arena);
    return status == RN_OK && sharded ? emit_splits(job) : status;
}
