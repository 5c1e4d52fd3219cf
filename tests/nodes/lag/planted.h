/* A small study with known lags. Gene PAIRS + p follows gene p / 4 in three series out of four. */
#ifndef RN_TESTS_LAG_PLANTED_H
#define RN_TESTS_LAG_PLANTED_H

#include "tests/support/check.h"

#include "nodes/lag/model.h"
#include "nodes/spline/fit.h"
#include "numerics/random.h"

enum { PAIRS = 120, GENES = 3 * PAIRS, SERIES = 6, TIMES = 24 };

static const double planted_factors[SERIES] = {1, 1.5, 0.7, 2, 1.2, 0.9};
static const double planted_durations[SERIES] = {160, 200, 150, 400, 150, 180};

typedef struct planted {
    rn_arena arena;
    rn_series series[SERIES];
    rn_curves curves[SERIES];
    rn_lag_pair pairs[PAIRS];
    rn_lag_model model;
} planted;

static inline double planted_lag(size_t pair)
{
    return 5 + (double)(pair * 7 % 25);
}

static inline int planted_sign(size_t pair)
{
    return pair % 3 ? 1 : -1;
}

static inline bool planted_acts(size_t pair, size_t series)
{
    return (pair + series) % 4 != 0;
}

/* Rests at 0 until time 0. */
static inline double planted_wave(size_t gene, size_t series, double time)
{
    rn_random random = rn_random_stream(gene, "wave", series);
    double sum = 0;
    for (size_t w = 0; w < 3; w++) {
        double frequency = 0.04 + 0.07 * rn_random_uniform(&random);
        sum += sin(frequency * time + 7 * rn_random_uniform(&random));
    }
    return time > 0 ? sum * (1 - exp(-time / 8)) : 0;
}

static inline double planted_level(size_t gene, size_t series, double time)
{
    size_t pair = gene - PAIRS;
    time /= planted_factors[series];
    if (gene < PAIRS || pair >= PAIRS || !planted_acts(pair, series))
        return planted_wave(gene, series, time);
    return planted_sign(pair) * planted_wave(pair / 4, series, time - planted_lag(pair));
}

/* The last gene is missing from the first series. */
static inline void plant(planted *study, rn_lag_method method)
{
    *study = (planted){0};
    rn_arena *arena = &study->arena;
    rn_random random = rn_random_stream(1, "noise", 0);
    const char **genes = RN_NEW(arena, const char *, GENES);
    for (size_t g = 0; g < GENES; g++)
        genes[g] = rn_arena_format(arena, "g%03zu", g);
    for (size_t s = 0; s < SERIES; s++) {
        size_t count = s == 0 ? GENES - 1 : GENES;
        double *times = RN_NEW(arena, double, TIMES),
               *values = RN_NEW(arena, double, (TIMES * count));
        for (size_t t = 0; t < TIMES; t++) {
            times[t] = planted_durations[s] * (double)t / (TIMES - 1);
            for (size_t g = 0; g < count; g++)
                values[t * count + g] =
                    planted_level(g, s, times[t]) + 0.3 * rn_random_normal(&random);
        }
        study->series[s] = (rn_series){.name = rn_arena_format(arena, "s%zu", s),
                                       .gene_count = count,
                                       .sample_count = TIMES,
                                       .genes = genes,
                                       .times = times,
                                       .values = values};
        assert_int_equal(rn_spline_fit(NULL, &study->series[s], NAN, arena, &study->curves[s]),
                         RN_OK);
    }
    for (size_t p = 0; p < PAIRS; p++)
        study->pairs[p] = (rn_lag_pair){p / 4, PAIRS + p, 0};
    rn_lag_settings settings = {.method = (int)method, .longest_lag = 0.5, .prior = 0.05};
    assert_int_equal(
        rn_lag_model_begin(NULL, &settings, study->curves, SERIES, arena, &study->model), RN_OK);
}

static inline void learn_planted(planted *study, size_t known_count)
{
    size_t regulators[PAIRS / 4];
    for (size_t r = 0; r < RN_COUNT(regulators); r++)
        regulators[r] = r;
    rn_lag_brief brief = {study->pairs, known_count, regulators, RN_COUNT(regulators), true};
    assert_int_equal(rn_lag_model_fit(NULL, &brief, &study->arena, &study->model), RN_OK);
}

#endif
