#include "nodes/kalman/fit/variances.h"

#include <math.h>

#include "nodes/kalman/rows.h"

/* No process is held closer to 0, a priori, than this share of the variance of a random set. */
#define SMALLEST_SCALE 0.3
/* Each also gets this share of the mean movement of all, as its own may hide behind another's. */
#define BORROWED 0.4
/* Each time's noise leans on the whole series' as if that had this many genes. */
#define PRIOR_GENES 10.0
/* Still processes can bring the fitted prior this many times below a moving one's scale. */
#define LOOSER 4.0
/* The prior pulls hardest where noise hid part of a response, so the error is about this many times
 * the pull that shows. */
#define ERROR_PER_PULL 2.0

double *rn_kalman_scales(const rn_kalman_course *course, const rn_kalman_weights *weights,
                         rn_arena *arena)
{
    size_t n = weights->set_count;
    double *scales = RN_NEW(arena, double, n), *chance = RN_NEW(arena, double, n);
    double *levels = RN_NEW(arena, double, n), *sizes = RN_NEW(arena, double, n);
    double *counts = RN_NEW(arena, double, n);
    if (arena->failed)
        return NULL;
    for (size_t t = 0; t < course->time_count; t++) {
        if (!course->measured[t])
            continue;
        const double *row = course->values + t * course->gene_count;
        rn_kalman_spread spread = rn_kalman_spread_of(row, course->gene_count);
        rn_kalman_average(weights, row, spread.mean, levels, sizes);
        for (size_t j = 0; j < n; j++) {
            scales[j] += levels[j] * levels[j];
            chance[j] += sizes[j] > 0 ? rn_kalman_energy(spread) / sizes[j] : 0;
            counts[j] += sizes[j] > 0;
        }
    }
    double typical = 0;
    for (size_t j = 0; j < n; j++) {
        scales[j] = fmax(scales[j] - chance[j], 0) / fmax(counts[j], 1);
        chance[j] /= fmax(counts[j], 1);
        typical += BORROWED * scales[j] / (double)n;
    }
    for (size_t j = 0; j < n; j++)
        scales[j] = sqrt(scales[j] + typical + SMALLEST_SCALE * chance[j]);
    return scales;
}

/* The residuals at one measured time, and their correlation with the two before. */
typedef struct moments {
    size_t time;
    double genes, variance, with_last, with_second;
} moments;

/* The share of the residual at measured time i that lasts. For a Markov chain plus white noise it
 * follows from the three correlations among a time and its neighbours. */
static double lasting_share(const moments *m, size_t count, size_t i)
{
    double least = fmax(m[i].with_last, i + 1 < count ? m[i + 1].with_last : 0);
    if (count < 3)
        return least;
    size_t middle = rn_min(rn_max(i, 1), count - 2);
    double through = m[middle].with_last * m[middle + 1].with_last;
    double direct = m[middle + 1].with_second;
    return fmin(fmax(through < direct ? through / direct : 1, least), RN_KALMAN_MOST_LASTING);
}

static void set_noise(const moments *m, size_t count, bool plain, rn_kalman_step *steps)
{
    double last_share = 0;
    for (size_t i = 0; i < count; i++) {
        double share = plain ? 0 : lasting_share(m, count, i);
        rn_kalman_step *step = &steps[m[i].time];
        double link = last_share * share > 0 ? m[i].with_last / sqrt(last_share * share) : 0;
        step->persist =
            link > 0 ? link * sqrt(share * m[i].variance / (last_share * m[i - 1].variance)) : 0;
        step->renew = share * m[i].variance * fmax(1 - link * link, 0);
        step->noise = (1 - share) * m[i].variance;
        last_share = share;
    }
}

static size_t measure_residuals(const rn_kalman_course *course,
                                const rn_kalman_residuals *residuals, bool plain, moments *m)
{
    size_t genes = course->gene_count, count = 0;
    double squares = 0, seen = 0;
    for (size_t t = 0; t < course->time_count; t++) {
        if (!course->measured[t])
            continue;
        const double *row = residuals->values + t * genes;
        rn_kalman_products own = rn_kalman_products_of(row, row, genes);
        m[count] = (moments){t, own.count, own.aa / residuals->freedom, 0, 0};
        if (count > 0)
            m[count].with_last =
                rn_kalman_lasting(row, residuals->values + m[count - 1].time * genes, genes);
        if (count > 1)
            m[count].with_second =
                rn_kalman_lasting(row, residuals->values + m[count - 2].time * genes, genes);
        squares += m[count++].variance;
        seen += own.count;
    }
    double pooled = fmax(squares / fmax(seen, 1), residuals->least_variance);
    for (size_t i = 0; i < count; i++)
        m[i].variance =
            plain ? pooled : (m[i].variance + PRIOR_GENES * pooled) / (m[i].genes + PRIOR_GENES);
    return count;
}

int rn_kalman_noise_steps(const rn_kalman_course *course, const rn_kalman_residuals *residuals,
                          bool plain, rn_kalman_step *steps)
{
    rn_arena scratch = {0};
    moments *m = RN_NEW(&scratch, moments, course->time_count);
    if (!m)
        return RN_ERROR_MEMORY;
    for (size_t t = 0; t < course->time_count; t++)
        steps[t] = (rn_kalman_step){.persist = 1, .noise = INFINITY};
    set_noise(m, measure_residuals(course, residuals, plain, m), plain, steps);
    rn_arena_free(&scratch);
    return RN_OK;
}

/* What least squares finds beyond the estimate is the prior's pull, and noise. A smoother for each
 * process alone, under a looser prior, keeps the first and little of the second. Least squares
 * counts only by the freedom that it left: with more sets than genes it is arbitrary. The posterior
 * already allows for a pull of one sd. */
int rn_kalman_add_shrinkage(const rn_kalman_model *model, const rn_kalman_residuals *residuals,
                            rn_kalman_posterior *posterior)
{
    const rn_kalman_basis *basis = model->basis;
    size_t n = basis->count, times = residuals->time_count;
    rn_arena scratch = {0};
    double *loading = RN_NEW(&scratch, double, n), *z = RN_NEW(&scratch, double, times *n);
    rn_kalman_chain alone = rn_kalman_chain_new(n, times, model->steps, loading, &scratch);
    if (scratch.failed) {
        rn_arena_free(&scratch);
        return RN_ERROR_MEMORY;
    }
    rn_sparse_add_product(model->joined, 1, residuals->levels, times, z, basis->room);
    for (size_t j = 0; j < n; j++)
        loading[j] = sqrt(basis->sizes[j]) * LOOSER * basis->scales[j];
    for (size_t t = 0; t < times; t++)
        for (size_t j = 0, c = t * n; j < n; j++, c++)
            z[c] = sqrt(basis->sizes[j]) * (z[c] - posterior->activity[c]);
    rn_kalman_smooth_modes(&alone, z, NULL, z, NULL);
    for (size_t t = 0; t < times; t++) {
        for (size_t j = 0, c = t * n; j < n; j++, c++) {
            double pull = residuals->freedom * LOOSER * basis->scales[j] * z[c],
                   sd = posterior->sd[c];
            if (fabs(pull) > sd)
                posterior->sd[c] = hypot(sd, ERROR_PER_PULL * sqrt(pull * pull - sd * sd));
        }
    }
    rn_arena_free(&scratch);
    return RN_OK;
}

void rn_kalman_add_scatter(const rn_kalman_weights *weights, const rn_kalman_residuals *residuals,
                           double *sd)
{
    size_t n = weights->set_count;
    for (size_t t = 0; t < residuals->time_count; t++) {
        const double *row = residuals->values + t * weights->gene_count;
        double usual = rn_kalman_spread_of(row, weights->gene_count).variance;
        for (size_t j = 0; j < n; j++) {
            double squares = 0, size = 0, count = 0;
            for (size_t m = weights->start[j]; m < weights->start[j + 1]; m++) {
                double weight = weights->links[m].weight, residual = row[weights->links[m].gene];
                if (!isnan(residual)) {
                    squares += weight * weight * residual * residual;
                    size += weight * weight;
                    count++;
                }
            }
            double excess = count > 1 ? squares / size - usual * (1 + 2 * sqrt(2 / count)) : 0;
            if (excess > 0)
                sd[t * n + j] = sqrt(sd[t * n + j] * sd[t * n + j] + excess / size);
        }
    }
}

/* The share of all genes that a set lists, whatever its weights' unit. Opposite signs cancel, and
 * without an offset it is 0. */
static double listed_share(const rn_kalman_basis *basis, size_t set)
{
    double squares = basis->sizes[set];
    return squares > 0 ? basis->centre[set] * basis->sums[set] / squares : 0;
}

/* The residual variance, summed over the times, if every gene followed every process. */
static double unlisted_variance(const rn_kalman_course *course, const rn_kalman_weights *weights,
                                const rn_kalman_model *model, const double *state)
{
    size_t n = model->basis->count;
    double sum = 0;
    for (size_t j = 0; j < n; j++) {
        double links = (double)(weights->start[j + 1] - weights->start[j]);
        double gain = model->basis->sizes[j] / fmax(links, 1);
        gain *= 1 - listed_share(model->basis, j);
        for (size_t t = 0; t < course->time_count; t++)
            sum += course->measured[t] ? gain * state[t * n + j] * state[t * n + j] : 0;
    }
    return sum;
}

/* If a share h of the other genes follows each process, the offset takes h of its activity, and h
 * of that variance is left as lasting residuals. These have other causes too, so no set is taken to
 * lack more genes than it lists. */
void rn_kalman_add_unlisted(const rn_kalman_course *course, const rn_kalman_weights *weights,
                            const rn_kalman_model *model, rn_kalman_posterior *posterior)
{
    size_t n = model->basis->count;
    double lasting = 0, found = 0,
           possible = unlisted_variance(course, weights, model, posterior->state);
    for (size_t t = 0; t < course->time_count; t++) {
        const rn_kalman_step *step = &model->steps[t];
        lasting = step->persist * step->persist * lasting + step->renew;
        found += course->measured[t] ? lasting : 0;
    }
    for (size_t j = 0; possible > 0 && j < n; j++) {
        double share = fmin(found / possible, listed_share(model->basis, j));
        for (size_t c = j; c < course->time_count * n; c += n)
            posterior->sd[c] = hypot(posterior->sd[c], share * posterior->activity[c]);
    }
}

int rn_kalman_add_doubt(const rn_kalman_doubt *doubt, size_t times,
                        const rn_kalman_weights *weights, double *sd)
{
    size_t n = weights->set_count;
    rn_arena scratch = {0};
    double *levels = RN_NEW(&scratch, double, n), *sizes = RN_NEW(&scratch, double, n);
    double *excess = RN_NEW(&scratch, double, n);
    if (scratch.failed) {
        rn_arena_free(&scratch);
        return RN_ERROR_MEMORY;
    }
    for (size_t s = 0; s < doubt->count; s++) {
        const double *row = doubt->rows + s * weights->gene_count;
        rn_kalman_spread spread = rn_kalman_spread_of(row, weights->gene_count);
        rn_kalman_average(weights, row, spread.mean, levels, sizes);
        for (size_t j = 0; j < n; j++)
            if (sizes[j] > 0)
                excess[j] += (levels[j] * levels[j] - spread.variance / sizes[j]) / doubt->freedom;
    }
    for (size_t t = 0; t < times; t++)
        for (size_t j = 0; j < n; j++)
            if (excess[j] > 0)
                sd[t * n + j] = hypot(sd[t * n + j], sqrt(excess[j] * doubt->multiples[t]));
    rn_arena_free(&scratch);
    return RN_OK;
}
