/* The parents' Cholesky factor is extended across all columns, so that what is left of every
 * other candidate, and hence its gain, comes from a few vector operations. */
#include "nodes/mcmc/score/regression.h"

#include "numerics/linear.h"
#include "numerics/statistics.h"
#include "numerics/vectorize.h"

#include <string.h>

/* Rows are combined a GROUP at a time, to load and store less. */
enum {
    LANES = 16,
    GROUP = 4,
    PANEL = 64,
    OWN_COLUMNS = RN_MCMC_MOST_FIXED + 1,
    MOST_COLUMNS = 2 * RN_MCMC_SET_SIZE
};

/* The inflation is averaged over so many regulators, and sees errors that last so many rows. */
enum { PROBES = 32, WINDOW = 4 };

/* What the covariates so far leave unexplained. Each vector has an entry for each column. */
typedef struct leftover {
    double *squares; /* of the column, with its prior */
    double *cross;   /* its product with y */
    double *between; /* the product of a candidate's two terms */
    double residual, log_determinant;
    size_t factor_rows;
} leftover;

typedef struct family {
    const rn_mcmc_regression *regression;
    const double **removed; /* the target's Gram matrix is the shared one less v v' for these */
    size_t removed_count;
    leftover alone;
    double rows;
    double constant[RN_MCMC_SET_SIZE + 2]; /* by the number of parents */
} family;

typedef struct scratch {
    const family *family;
    rn_mcmc_set parents;
    leftover after[RN_MCMC_SET_SIZE]; /* each of those parents */
    double *factor;                   /* MOST_COLUMNS x width */
    float *gains;                     /* and as much room again */
} scratch;

void rn_mcmc_regression_begin(rn_mcmc_regression *regression, rn_arena *arena)
{
    regression->stride = rn_blocks(regression->candidate_count, LANES) * LANES;
    regression->width = regression->terms * regression->stride;
    regression->features = RN_NEW(arena, double, regression->row_count * regression->width);
    regression->gram = RN_NEW(arena, double, regression->width * regression->width);
}

/* A panel of rows up to the diagonal, and its mirror image. */
static int multiply_panel(void *context, size_t panel)
{
    const rn_mcmc_regression *regression = context;
    size_t width = regression->width, first = panel * PANEL, end = rn_min(first + PANEL, width);
    double *gram = regression->gram;
    rn_multiply(RN_AtB, end - first, end, regression->row_count, 1, regression->features + first,
                width, regression->features, width, 0, gram + first * width, width);
    for (size_t j = 0; j < first; j++)
        for (size_t i = first; i < end; i++)
            gram[j * width + i] = gram[i * width + j];
    for (size_t i = first; i < end; i++)
        gram[i * width + i] += 1;
    return RN_OK;
}

int rn_mcmc_regression_end(rn_job *job, rn_mcmc_regression *regression)
{
    return rn_job_parallel(job, rn_blocks(regression->width, PANEL), multiply_panel, regression);
}

static leftover new_leftover(const rn_mcmc_regression *regression, rn_arena *arena)
{
    size_t width = regression->width;
    double *room = RN_NEW(arena, double, 2 * width + regression->stride);
    if (!room)
        return (leftover){0};
    return (leftover){.squares = room, .cross = room + width, .between = room + 2 * width};
}

/* Takes one row of the factor, whose entry for y is `fitted`, out of a leftover. */
RN_INLINE void take_out(const rn_mcmc_regression *regression, const double *row, double fitted,
                        const leftover *from, leftover *to)
{
    const double *squares = from->squares, *cross = from->cross, *between = from->between;
    double *new_squares = to->squares, *new_cross = to->cross, *new_between = to->between;
    size_t width = regression->width, stride = regression->stride;
#pragma omp simd
    for (size_t j = 0; j < width; j++) {
        new_squares[j] = squares[j] - row[j] * row[j];
        new_cross[j] = cross[j] - row[j] * fitted;
    }
#pragma omp simd
    for (size_t j = 0; j < width - stride; j++)
        new_between[j] = between[j] - row[j] * row[stride + j];
    to->residual = from->residual - fitted * fitted;
}

/* Regresses the covariates out of the later columns and of `products`, their products with the
 * features, whose rows become rows of the factor. The covariates become the basis of those rows. */
static void take_out_fixed(family *self, double *columns, size_t fixed, double *products)
{
    const rn_mcmc_regression *regression = self->regression;
    size_t rows = regression->row_count, width = regression->width;
    double inner[OWN_COLUMNS][OWN_COLUMNS];
    for (size_t a = 0; a <= fixed; a++)
        for (size_t b = a; b <= fixed; b++)
            inner[a][b] = rn_dot(columns + a * rows, columns + b * rows, rows);
    self->alone.residual = inner[fixed][fixed] + regression->prior_squares;
    for (size_t a = 0; a < fixed; a++) {
        double pivot = inner[a][a] + 1, scale = 1 / sqrt(pivot), *row = products + a * width;
        for (size_t b = a + 1; b < fixed; b++) {
            rn_add_scaled(products + b * width, -inner[a][b] / pivot, row, width);
            for (size_t c = b; c <= fixed; c++)
                inner[b][c] -= inner[a][b] * inner[a][c] / pivot;
        }
        for (size_t b = a + 1; b <= fixed; b++)
            rn_add_scaled(columns + b * rows, -inner[a][b] / pivot, columns + a * rows, rows);
        for (size_t r = 0; r < rows; r++)
            columns[a * rows + r] *= scale;
        for (size_t j = 0; j < width; j++)
            row[j] *= scale;
        take_out(regression, row, inner[a][fixed] * scale, &self->alone, &self->alone);
        self->alone.log_determinant += log(pivot);
        self->removed[self->removed_count++] = row;
    }
}

/* For so few columns, BLAS would spend its time packing the features. */
RN_VECTORIZED static void multiply_columns(const rn_mcmc_regression *regression,
                                           const double *columns, size_t count, double *products)
{
    size_t rows = regression->row_count, width = regression->width;
    for (size_t r = 0; r < rows; r += GROUP) {
        const double *f[GROUP];
        for (size_t i = 0; i < GROUP; i++)
            f[i] = regression->features + rn_min(r + i, rows - 1) * width;
        for (size_t c = 0; c < count; c++) {
            double a[GROUP], *product = products + c * width;
            for (size_t i = 0; i < GROUP; i++)
                a[i] = r + i < rows ? columns[c * rows + r + i] : 0;
#pragma omp simd
            for (size_t j = 0; j < width; j++)
                product[j] += a[0] * f[0][j] + a[1] * f[1][j] + a[2] * f[2][j] + a[3] * f[3][j];
        }
    }
}

/* How much more a regulator's product with the target's errors varies than it would if they were
 * independent and alike (Newey and West 1987). It is large where the errors come in runs, or in the
 * few steps in which everything moves. Takes what take_out_fixed() leaves of the `kept` rows. */
RN_VECTORIZED static double inflation_of(const rn_mcmc_regression *regression,
                                         const rn_mcmc_response *response, const double *columns,
                                         const double *products, double kept)
{
    size_t rows = regression->row_count, width = regression->width, fixed = response->fixed_count;
    size_t count = rn_min(PROBES, regression->regulator_count), probes[PROBES];
    double slopes[RN_MCMC_MOST_FIXED][PROBES], recent[WINDOW][PROBES] = {0};
    double squares[PROBES] = {0}, variances[PROBES] = {0}, sums[PROBES] = {0};
    for (size_t p = 0; p < count; p++) {
        probes[p] = rn_mcmc_spread(p, count, regression->regulator_count);
        for (size_t a = 0; a < fixed; a++)
            slopes[a][p] = products[a * width + probes[p]];
    }
    const double *errors = columns + fixed * rows;
    for (size_t r = 0; r < rows + WINDOW - 1; r++) {
        double x[PROBES] = {0}, error = 0, *oldest = recent[r % WINDOW];
        if (r < rows && !response->dropped[r]) {
            error = errors[r];
            for (size_t p = 0; p < count; p++)
                x[p] = regression->features[r * width + probes[p]];
            for (size_t a = 0; a < fixed; a++)
#pragma omp simd
                for (size_t p = 0; p < count; p++)
                    x[p] -= slopes[a][p] * columns[a * rows + r];
        }
#pragma omp simd
        for (size_t p = 0; p < PROBES; p++) {
            sums[p] += x[p] * error - oldest[p];
            oldest[p] = x[p] * error;
            variances[p] += sums[p] * sums[p];
            squares[p] += x[p] * x[p];
        }
    }
    double ratios = 0, expected = 0, error_squares = rn_dot(errors, errors, rows);
    for (size_t p = 0; p < count; p++)
        if (squares[p] > 0) {
            ratios += variances[p] / WINDOW / squares[p];
            expected += error_squares;
        }
    return expected > 0 ? fmax(ratios * kept / expected, 1) : 1;
}

static double degrees(const family *self, size_t parents)
{
    return self->regression->prior_degrees + self->regression->degrees_per_parent * (double)parents;
}

const void *rn_mcmc_regression_family(const rn_mcmc_regression *regression,
                                      const rn_mcmc_response *response, rn_arena *arena)
{
    size_t rows = regression->row_count, width = regression->width, fixed = response->fixed_count;
    family *self = RN_NEW(arena, family, 1);
    double *columns = RN_COPY(arena, double, response->columns, (fixed + 1) * rows);
    double *products = RN_NEW(arena, double, (fixed + 1) * width);
    const double **removed = RN_NEW(arena, const double *, rows + fixed);
    leftover alone = new_leftover(regression, arena);
    if (arena->failed || !alone.squares)
        return NULL;

    *self = (family){.regression = regression, .removed = removed, .alone = alone};
    for (size_t j = 0; j < width; j++)
        alone.squares[j] = regression->gram[j * width + j];
    for (size_t j = 0; j < width - regression->stride; j++)
        alone.between[j] = regression->gram[j * width + regression->stride + j];
    for (size_t r = 0; r < rows; r++) {
        if (!response->dropped[r])
            continue;
        for (size_t c = 0; c <= fixed; c++)
            columns[c * rows + r] = 0;
        removed[self->removed_count++] = regression->features + r * width;
        take_out(regression, regression->features + r * width, 0, &self->alone, &self->alone);
    }
    self->rows = (double)(rows - self->removed_count);
    multiply_columns(regression, columns, fixed + 1, products);
    memcpy(alone.cross, products + fixed * width, width * sizeof(double));
    take_out_fixed(self, columns, fixed, products);
    self->alone.residual *= 1 + regression->misfit;
    /* Fewer rows give less reward for a fit, and also less penalty for a parent. */
    double inflation = regression->discounts_rows
                           ? inflation_of(regression, response, columns, products, self->rows)
                           : 1;
    double relief = log(inflation) / 2;
    self->rows /= inflation;
    for (size_t k = 0; k < RN_COUNT(self->constant); k++) {
        double half = degrees(self, k) / 2;
        self->constant[k] = k && regression->degrees_per_parent == 0
                                ? self->constant[k - 1] + relief
                                : rn_log_gamma(half + self->rows / 2) - rn_log_gamma(half) +
                                      half * log(regression->prior_squares) -
                                      self->rows / 2 * log(M_PI) + response->log_jacobian;
    }
    return self;
}

void *rn_mcmc_regression_scratch(const rn_mcmc_regression *regression, rn_arena *arena)
{
    size_t depth = rn_min(RN_MCMC_SET_SIZE, regression->candidate_count);
    scratch *self = RN_NEW(arena, scratch, 1);
    if (!self)
        return NULL;
    for (size_t d = 0; d < depth; d++)
        self->after[d] = new_leftover(regression, arena);
    self->factor = RN_NEW(arena, double, depth * regression->terms * regression->width);
    self->gains = RN_NEW(arena, float, 2 * regression->stride);
    return arena->failed ? NULL : self;
}

static double log_likelihood(const family *self, size_t parents, double log_determinant,
                             double residual)
{
    double floor = self->regression->prior_squares / 2;
    return self->constant[parents] - log_determinant / 2 -
           (self->rows + degrees(self, parents)) / 2 * log(residual > floor ? residual : floor);
}

/* A term that the design left empty. */
static bool is_unused(const rn_mcmc_regression *regression, size_t column)
{
    return regression->gram[column * regression->width + column] == 1;
}

/* The parents' score by a factor of their own columns only. */
static double evaluate_narrow(const family *self, const rn_mcmc_set *parents)
{
    const rn_mcmc_regression *regression = self->regression;
    size_t columns[MOST_COLUMNS], count = 0;
    for (size_t i = 0; i < parents->count; i++)
        for (size_t c = parents->items[i]; c < regression->width; c += regression->stride)
            if (!is_unused(regression, c))
                columns[count++] = c;
    double lower[MOST_COLUMNS][MOST_COLUMNS], inverse[MOST_COLUMNS], fitted[MOST_COLUMNS];
    double residual = self->alone.residual, root = 1;
    for (size_t a = 0; a < count; a++) {
        double cross = self->alone.cross[columns[a]], pivot = self->alone.squares[columns[a]];
        for (size_t b = 0; b < a; b++) {
            double entry = regression->gram[columns[a] * regression->width + columns[b]];
            for (size_t r = 0; r < self->removed_count; r++)
                entry -= self->removed[r][columns[a]] * self->removed[r][columns[b]];
            for (size_t c = 0; c < b; c++)
                entry -= lower[a][c] * lower[b][c];
            lower[a][b] = entry * inverse[b];
            pivot -= lower[a][b] * lower[a][b];
            cross -= lower[a][b] * fitted[b];
        }
        inverse[a] = 1 / sqrt(pivot > 1 ? pivot : 1);
        fitted[a] = cross * inverse[a];
        residual -= fitted[a] * fitted[a];
        root /= inverse[a];
    }
    return log_likelihood(self, parents->count, self->alone.log_determinant + 2 * log(root),
                          residual);
}

/* Appends a column's row to the factor, and takes it out of the leftover. */
RN_VECTORIZED static void push_column(scratch *work, size_t column, const leftover *from,
                                      leftover *to)
{
    const family *self = work->family;
    size_t width = self->regression->width, depth = from->factor_rows;
    const double *gram = self->regression->gram + column * width;
    double pivot = fmax(from->squares[column], 1), scale = 1 / sqrt(pivot);
    double *row = work->factor + depth * width;
    size_t count = self->removed_count + depth;
    for (size_t r = 0; r < count; r += GROUP) {
        const double *source = r ? row : gram, *others[GROUP];
        double slopes[GROUP], factor = r + GROUP < count ? 1 : scale;
        for (size_t i = 0; i < GROUP; i++) {
            size_t k = rn_min(r + i, count - 1);
            others[i] = k < depth ? work->factor + k * width : self->removed[k - depth];
            slopes[i] = r + i < count ? others[i][column] : 0;
        }
#pragma omp simd
        for (size_t j = 0; j < width; j++)
            row[j] = (source[j] - slopes[0] * others[0][j] - slopes[1] * others[1][j] -
                      slopes[2] * others[2][j] - slopes[3] * others[3][j]) *
                     factor;
    }
    take_out(self->regression, row, from->cross[column] * scale, from, to);
    to->log_determinant = from->log_determinant + log(pivot);
    to->factor_rows = depth + 1;
}

static const leftover *leftover_of(const family *self, scratch *work, const rn_mcmc_set *parents)
{
    const rn_mcmc_regression *regression = self->regression;
    size_t kept = work->family == self ? rn_mcmc_set_prefix(&work->parents, parents) : 0;
    if (kept < parents->count) {
        work->family = self;
        work->parents = *parents;
    }
    for (size_t d = kept; d < parents->count; d++) {
        size_t first = parents->items[d], second = first + regression->stride;
        push_column(work, first, d ? &work->after[d - 1] : &self->alone, &work->after[d]);
        if (regression->terms == 2 && !is_unused(regression, second))
            push_column(work, second, &work->after[d], &work->after[d]);
    }
    return parents->count ? &work->after[parents->count - 1] : &self->alone;
}

/* gain = shift - log(determinant) / 2 - power * log(share of the residual that is left) */
RN_VECTORIZED static void fill_gains(const rn_mcmc_regression *regression, const leftover *left,
                                     float shift, float power, float *gains)
{
    const double *squares = left->squares, *cross = left->cross, *between = left->between;
    size_t stride = regression->stride;
    double inverse = 1 / fmax(left->residual, regression->prior_squares / 2);
    float least = (float)(regression->prior_squares / 2 * inverse);
    float *determinants = gains + stride;
    if (regression->terms == 1) {
#pragma omp simd simdlen(LANES)
        for (size_t j = 0; j < stride; j++) {
            double determinant = squares[j] > 1 ? squares[j] : 1;
            float share = (float)(1 - cross[j] * cross[j] * inverse / determinant);
            determinants[j] = (float)determinant;
            gains[j] = share > least ? share : least;
        }
    } else {
#pragma omp simd simdlen(LANES)
        for (size_t j = 0; j < stride; j++) {
            double a = squares[j], b = between[j], c = squares[stride + j];
            double u = cross[j], v = cross[stride + j];
            double determinant = a * c - b * b > 1 ? a * c - b * b : 1;
            double explained = (c * u * u - 2 * b * u * v + a * v * v) * inverse;
            float share = (float)(determinant - explained) / (float)determinant;
            determinants[j] = (float)determinant;
            gains[j] = share > least ? share : least;
        }
    }
    /* In one loop the compiler would clamp after the log, which is slow below 0. */
#pragma omp simd simdlen(LANES)
    for (size_t j = 0; j < stride; j++)
        gains[j] = shift - logf(determinants[j]) / 2 - power * logf(gains[j]);
}

double rn_mcmc_regression_evaluate(const void *opened, void *room, const rn_mcmc_set *parents,
                                   float *gains)
{
    const family *self = opened;
    scratch *work = room;
    if (!gains)
        return evaluate_narrow(self, parents);
    const leftover *left = leftover_of(self, work, parents);
    size_t k = parents->count;
    double score = log_likelihood(self, k, left->log_determinant, left->residual);
    double shift = self->regression->degrees_per_parent == 0
                       ? self->constant[k + 1] - self->constant[k]
                       : log_likelihood(self, k + 1, left->log_determinant, left->residual) - score;
    fill_gains(self->regression, left, (float)shift, (float)(self->rows + degrees(self, k + 1)) / 2,
               work->gains);
    memcpy(gains, work->gains, self->regression->candidate_count * sizeof(float));
    return score;
}

const double *rn_mcmc_regression_effects(const void *opened, void *room, const rn_mcmc_set *parents)
{
    return leftover_of(opened, room, parents)->cross;
}
