#include "nodes/lag/profiles.h"

#include <math.h>

#include "numerics/random.h"
#include "numerics/whiten.h"

size_t rn_lag_profile_length(const rn_lag_shapes *shapes, size_t longest)
{
    size_t times = 0;
    for (size_t s = 0; s < shapes->series_count; s++)
        times += shapes->series[s].curves->time_count;
    return rn_min(16 * rn_blocks(times, 16), longest);
}

static bool is_measured(double value)
{
    return fabs(value) < 1e100;
}

/* Levels whose zero means nothing are taken from the gene's own mean. NaN if it is missing. */
static double value_at(const rn_curves *curves, size_t time, size_t gene)
{
    return curves->observed[time * curves->gene_count + gene] +
           (curves->absolute ? 0 : curves->centres[gene]);
}

/* Finds each time's mean over the genes, and returns the standard deviation around them. */
static double find_means(const rn_curves *curves, double *means)
{
    double squares = 0, all = 0;
    for (size_t t = 0; t < curves->time_count; t++) {
        double sum = 0, count = 0;
        for (size_t g = 0; g < curves->gene_count; g++) {
            double value = value_at(curves, t, g);
            if (is_measured(value)) {
                sum += value;
                squares += value * value;
                count++;
            }
        }
        means[t] = count > 0 ? sum / count : 0;
        squares -= sum * means[t];
        all += count;
    }
    return squares > 0 ? sqrt(squares / all) : 1;
}

/* Every series gets the same variance, and large values are damped. */
static int add_series(const rn_lag_series *series, size_t first, size_t length, float *profiles)
{
    const rn_curves *curves = series->curves;
    rn_arena arena = {0};
    double *means = RN_NEW(&arena, double, curves->time_count);
    double *scales = RN_NEW(&arena, double, curves->time_count);
    size_t *places = RN_NEW(&arena, size_t, curves->time_count);
    if (arena.failed) {
        rn_arena_free(&arena);
        return RN_ERROR_MEMORY;
    }
    double sd = find_means(curves, means);
    rn_random random = rn_random_stream(0, "profile signs", first);
    for (size_t t = 0; t < curves->time_count; t++) {
        places[t] = (first + t) % length;
        scales[t] = (rn_random_bits(&random) & 1 ? 1 : -1) / sd;
    }
    for (size_t g = 0; g < curves->gene_count; g++) {
        float *profile = profiles + series->gene_numbers[g] * length;
        for (size_t t = 0; t < curves->time_count; t++) {
            double value = value_at(curves, t, g);
            float z = is_measured(value) ? (float)((value - means[t]) * scales[t]) : 0;
            profile[places[t]] += z / sqrtf(1 + fabsf(z));
        }
    }
    rn_arena_free(&arena);
    return RN_OK;
}

/* Keeps the genes that move most from deciding the axes alone. */
static void shorten(float *profile, size_t length)
{
    float squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < length; i++)
        squares += profile[i] * profile[i];
    float scale = squares > 0 ? 1 / sqrtf(squares) : 0;
    for (size_t i = 0; i < length; i++)
        profile[i] *= scale;
}

int rn_lag_profiles_fill(rn_job *job, const rn_lag_shapes *shapes, size_t length, float *profiles)
{
    int status = RN_OK;
    for (size_t s = 0, first = 0; status == RN_OK && s < shapes->series_count; s++) {
        status = rn_job_cancelled(job) ? RN_ERROR_CANCELLED
                                       : add_series(&shapes->series[s], first, length, profiles);
        first += shapes->series[s].curves->time_count;
    }
    for (size_t g = 0; g < shapes->gene_count; g++)
        shorten(profiles + g * length, length);
    return status == RN_OK ? rn_whiten(job, profiles, shapes->gene_count, length, 1) : status;
}
