#include "numerics/logistic.h"

#include <math.h>
#include <string.h>

#include "numerics/linear.h"
#include "runnel.h"

enum { MOST_TRIES = 100, WIDEST = RN_LOGISTIC_WIDEST };

/* Of the log posterior. */
#define LEAST_GAIN 1e-3

/* The log posterior near some coefficients. `bend` is the lower triangle of the information. */
typedef struct quadratic {
    double value, slope[WIDEST], bend[WIDEST * WIDEST];
} quadratic;

static quadratic expand(const rn_logistic_model *model, const double *coefficients)
{
    size_t width = model->width;
    quadratic q = {0};
    for (size_t i = 0; i < width; i++) {
        double gap = coefficients[i] - model->centres[i];
        q.value -= model->precisions[i] * gap * gap / 2;
        q.slope[i] = -model->precisions[i] * gap;
        q.bend[i * width + i] = model->precisions[i];
    }
    for (size_t r = 0; r < model->rows; r++) {
        rn_logistic_row row = model->row(model->context, r, coefficients);
        if (!row.features)
            continue;
        double rarer = exp(-fabs(row.log_odds)), p = (row.log_odds > 0 ? 1 : rarer) / (1 + rarer);
        double miss = (row.label - p) * row.slope, weight = p * (1 - p) * row.slope * row.slope;
        q.value -= log(1 + rarer) + (row.label == (row.log_odds > 0) ? 0 : fabs(row.log_odds));
        for (size_t i = 0; i < width; i++) {
            q.slope[i] += miss * row.features[i];
            for (size_t j = 0; j <= i; j++)
                q.bend[i * width + j] += weight * row.features[i] * row.features[j];
        }
    }
    return q;
}

/* Newton's step, in the coefficients that no bound holds back. Returns the gain that it promises.
 */
static double find_step(const rn_logistic_model *model, quadratic q, const double *coefficients,
                        double *step)
{
    size_t width = model->width;
    for (size_t i = 0; model->least && i < width; i++) {
        if (coefficients[i] > model->least[i] || q.slope[i] > 0)
            continue;
        q.slope[i] = 0;
        for (size_t j = 0; j < width; j++)
            q.bend[i * width + j] = q.bend[j * width + i] = i == j;
    }
    if (!rn_cholesky(q.bend, width))
        return 0;
    memcpy(step, q.slope, width * sizeof *step);
    rn_cholesky_solve(q.bend, width, step, 1);
    return rn_dot(step, q.slope, width) / 2;
}

double rn_logistic_climb(const rn_logistic_model *model, double *coefficients)
{
    quadratic here = expand(model, coefficients);
    double step[WIDEST] = {0}, tried[WIDEST], stride = 1;
    for (size_t n = 0; n < MOST_TRIES; n++) {
        double gain = stride * find_step(model, here, coefficients, step);
        if (!(gain > 0))
            break;
        for (size_t i = 0; i < model->width; i++)
            tried[i] = fmax(coefficients[i] + stride * step[i],
                            model->least ? model->least[i] : -INFINITY);
        quadratic there = expand(model, tried);
        bool better = there.value > here.value;
        stride = better ? 1 : stride / 2;
        if (better) {
            here = there;
            memcpy(coefficients, tried, model->width * sizeof *tried);
        }
        if (gain < LEAST_GAIN)
            break;
    }
    return here.value;
}

typedef struct plain {
    const double *features;
    const bool *labels;
    size_t width;
} plain;

static rn_logistic_row plain_row(const void *context, size_t row, const double *coefficients)
{
    const plain *p = context;
    const double *features = p->features + row * p->width;
    return (rn_logistic_row){features, p->labels[row], rn_dot(features, coefficients, p->width), 1};
}

int rn_logistic_fit(const double *features, const bool *labels, size_t rows, size_t width,
                    double ridge, double *coefficients)
{
    if (width > WIDEST)
        return RN_ERROR_USAGE;
    double centres[WIDEST], precisions[WIDEST];
    for (size_t i = 0; i < width; i++) {
        centres[i] = coefficients[i];
        precisions[i] = ridge;
    }
    plain p = {features, labels, width};
    rn_logistic_climb(&(rn_logistic_model){rows, width, plain_row, &p, centres, precisions, NULL},
                      coefficients);
    return RN_OK;
}
