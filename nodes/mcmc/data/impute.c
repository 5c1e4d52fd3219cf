/* Fills gaps from the nearest genes (KNNimpute; Troyanskaya et al. 2001), or by EM under a
 * multivariate normal. Both work on z-scores, in which a gap starts at 0. */
#include "nodes/mcmc/data/matrix.h"

#include "nodes/mcmc/model.h"
#include "numerics/linear.h"

#include <string.h>

enum {
    NEIGHBOURS = 10,
    MOST_DONORS = 4096, /* keeps the time linear in the genes */
    SHORTLIST = 64,     /* the nearest donors, among which those with a value are taken */
    BLOCK = 64,
    EM_ROUNDS = 20,
    MOST_EM_SIDE = 1000,
};

typedef struct gapped {
    size_t genes, samples;
    const double *values;
    double *scores;
    float *known; /* the z-scores as they were, for products */
    float *donors;
    size_t donor_count;
} gapped;

typedef struct neighbour {
    size_t gene;
    float correlation;
} neighbour;

static size_t shortlist(const gapped *self, size_t gene, const float *products, neighbour *best)
{
    size_t count = 0;
    for (size_t d = 0; d < self->donor_count; d++) {
        neighbour donor = {rn_mcmc_spread(d, self->donor_count, self->genes),
                           products[d] / (float)self->samples};
        float closeness = fabsf(donor.correlation);
        if (donor.gene == gene ||
            (count == SHORTLIST && closeness <= fabsf(best[count - 1].correlation)))
            continue;
        size_t place = count < SHORTLIST ? count++ : count - 1;
        for (; place && fabsf(best[place - 1].correlation) < closeness; place--)
            best[place] = best[place - 1];
        best[place] = donor;
    }
    return count;
}

/* Each neighbour's own regression estimate, weighted by its signal against its noise. */
static double from_neighbours(const gapped *self, const neighbour *best, size_t count,
                              size_t sample)
{
    double sum = 0, weights = 0;
    for (size_t n = 0, used = 0; n < count && used < NEIGHBOURS; n++) {
        size_t cell = best[n].gene * self->samples + sample;
        if (isnan(self->values[cell]))
            continue;
        double r = best[n].correlation, weight = r * r / (1.001 - r * r);
        sum += weight * r * self->known[cell];
        weights += weight;
        used++;
    }
    return weights > 0 ? sum / weights : 0;
}

static int impute_block(void *context, size_t block)
{
    const gapped *self = context;
    size_t first = block * BLOCK, count = rn_min(BLOCK, self->genes - first);
    size_t samples = self->samples;
    rn_arena arena = {0};
    float *products = RN_NEW(&arena, float, count * self->donor_count);
    if (!products)
        return RN_ERROR_MEMORY;
    rn_multiply_floats(RN_ABt, count, self->donor_count, samples, 1, self->known + first * samples,
                       samples, self->donors, samples, 0, products, self->donor_count);
    for (size_t g = first; g < first + count; g++) {
        neighbour best[SHORTLIST];
        size_t found = shortlist(self, g, products + (g - first) * self->donor_count, best);
        for (size_t i = 0; i < samples; i++)
            if (isnan(self->values[g * samples + i]))
                self->scores[g * samples + i] = from_neighbours(self, best, found, i);
    }
    rn_arena_free(&arena);
    return RN_OK;
}

static int impute_by_neighbours(rn_job *job, gapped *self, rn_arena *arena)
{
    size_t samples = self->samples;
    self->donor_count = rn_min(self->genes, MOST_DONORS);
    self->known = RN_NEW(arena, float, self->genes *samples);
    self->donors = RN_NEW(arena, float, self->donor_count *samples);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < self->genes * samples; i++)
        self->known[i] = (float)self->scores[i];
    for (size_t d = 0; d < self->donor_count; d++)
        memcpy(self->donors + d * samples,
               self->known + rn_mcmc_spread(d, self->donor_count, self->genes) * samples,
               samples * sizeof(float));
    return rn_job_parallel(job, rn_blocks(self->genes, BLOCK), impute_block, self);
}

/* The matrix seen as draws of a vector along its shorter side. */
typedef struct normal {
    size_t draws, side, draw_step, side_step;
    double *precision, *uncertainty, *block, *solved;
    size_t *gaps;
} normal;

/* Sets a draw's gaps to their conditional mean, and adds up their conditional covariance. */
static void expect_draw(const gapped *self, normal *model, size_t draw)
{
    const double *values = self->values + draw * model->draw_step;
    double *scores = self->scores + draw * model->draw_step;
    size_t side = model->side, step = model->side_step, count = 0;
    for (size_t j = 0; j < side; j++)
        if (isnan(values[j * step])) {
            model->gaps[count++] = j;
            scores[j * step] = 0;
        }
    for (size_t a = 0; a < count; a++) {
        const double *row = model->precision + model->gaps[a] * side;
        model->solved[a] = 0;
        for (size_t j = 0; j < side; j++)
            model->solved[a] -= row[j] * scores[j * step];
        for (size_t b = 0; b < count; b++)
            model->block[a * count + b] = row[model->gaps[b]];
    }
    if (!count || !rn_cholesky(model->block, count))
        return;
    rn_cholesky_solve(model->block, count, model->solved, 1);
    rn_cholesky_invert(model->block, count);
    for (size_t a = 0; a < count; a++) {
        scores[model->gaps[a] * step] = model->solved[a];
        for (size_t b = 0; b < count; b++)
            model->uncertainty[model->gaps[a] * side + model->gaps[b]] +=
                model->block[a * count + b];
    }
}

static int impute_by_em(rn_job *job, gapped *self, rn_arena *arena)
{
    bool across_genes = self->genes <= self->samples;
    size_t side = rn_min(self->genes, self->samples), draws = rn_max(self->genes, self->samples);
    normal model = {.draws = draws,
                    .side = side,
                    .draw_step = across_genes ? 1 : self->samples,
                    .side_step = across_genes ? self->samples : 1,
                    .precision = RN_NEW(arena, double, side *side),
                    .uncertainty = RN_NEW(arena, double, side *side),
                    .block = RN_NEW(arena, double, side *side),
                    .solved = RN_NEW(arena, double, side),
                    .gaps = RN_NEW(arena, size_t, side)};
    if (arena->failed)
        return RN_ERROR_MEMORY;
    /* Uncorrelated prior draws keep the covariance sound when real draws are few. */
    double prior_draws = (double)side / 2, total = (double)draws + prior_draws;
    for (size_t round = 0; round < EM_ROUNDS; round++) {
        for (size_t i = 0; i < side * side; i++) {
            model.precision[i] = model.uncertainty[i] + (i % (side + 1) ? 0 : prior_draws);
            model.uncertainty[i] = 0;
        }
        rn_multiply(across_genes ? RN_ABt : RN_AtB, side, side, draws, 1 / total, self->scores,
                    self->samples, self->scores, self->samples, 1 / total, model.precision, side);
        if (!rn_cholesky(model.precision, side))
            break;
        rn_cholesky_invert(model.precision, side);
        for (size_t draw = 0; draw < draws; draw++) {
            if (rn_job_cancelled(job))
                return RN_ERROR_CANCELLED;
            expect_draw(self, &model, draw);
        }
    }
    return RN_OK;
}

typedef struct summary {
    double mean, sd, least, most;
} summary;

static summary summarize(const double *row, size_t count)
{
    summary result = {.least = INFINITY, .most = -INFINITY};
    double seen = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(row[i]))
            continue;
        double step = row[i] - result.mean;
        result.mean += step / ++seen;
        squares += step * (row[i] - result.mean);
        result.least = fmin(result.least, row[i]);
        result.most = fmax(result.most, row[i]);
    }
    result.sd = sqrt(squares / seen);
    return result;
}

int rn_mcmc_impute(rn_job *job, rn_mcmc_imputation method, double *values, size_t genes,
                   size_t samples, rn_error *error)
{
    if (method == RN_MCMC_EM && rn_min(genes, samples) > MOST_EM_SIDE)
        return rn_remedy(error,
                         rn_fail(error, RN_ERROR_INPUT,
                                 "EM imputation takes at most %d genes or samples, not %zu by %zu",
                                 MOST_EM_SIDE, genes, samples),
                         "use --impute knn");
    rn_arena arena = {0};
    gapped self = {.genes = genes, .samples = samples, .values = values};
    self.scores = RN_NEW(&arena, double, genes *samples);
    summary *rows = RN_NEW(&arena, summary, genes);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t g = 0; !status && g < genes; g++) {
        rows[g] = summarize(values + g * samples, samples);
        for (size_t i = g * samples; i < (g + 1) * samples; i++)
            self.scores[i] = isnan(values[i]) ? 0 : (values[i] - rows[g].mean) / rows[g].sd;
    }
    if (!status)
        status = method == RN_MCMC_EM ? impute_by_em(job, &self, &arena)
                                      : impute_by_neighbours(job, &self, &arena);
    for (size_t g = 0; !status && g < genes; g++)
        for (size_t i = g * samples; i < (g + 1) * samples; i++)
            if (isnan(values[i]))
                values[i] = fmin(fmax(rows[g].mean + rows[g].sd * self.scores[i], rows[g].least),
                                 rows[g].most);
    rn_arena_free(&arena);
    return status;
}
