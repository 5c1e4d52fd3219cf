#include "numerics/logistic.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "numerics/linear.h"
#include "runnel.h"

enum { MOST_STEPS = 100 };

typedef struct regression {
    const double *features, *prior;
    const bool *labels;
    size_t rows, width;
    double ridge;
    double *slope, *bend; /* the loss's gradient, and the lower triangle of its Hessian */
} regression;

static double evaluate(const regression *r, const double *coefficients)
{
    size_t width = r->width;
    double loss = 0;
    memset(r->bend, 0, width * width * sizeof *r->bend);
    for (size_t i = 0; i < width; i++) {
        r->slope[i] = r->ridge * (coefficients[i] - r->prior[i]);
        r->bend[i * width + i] = r->ridge;
        loss += r->slope[i] * (coefficients[i] - r->prior[i]) / 2;
    }
    for (size_t row = 0; row < r->rows; row++) {
        const double *x = r->features + row * width;
        double log_odds = rn_dot(x, coefficients, width), rarer = exp(-fabs(log_odds));
        double p = (log_odds > 0 ? 1 : rarer) / (1 + rarer);
        loss += log(1 + rarer) + (r->labels[row] == (log_odds > 0) ? 0 : fabs(log_odds));
        for (size_t i = 0; i < width; i++) {
            r->slope[i] += (p - r->labels[row]) * x[i];
            for (size_t j = 0; j <= i; j++)
                r->bend[i * width + j] += p * (1 - p) * x[i] * x[j];
        }
    }
    return loss;
}

int rn_logistic_fit(const double *features, const bool *labels, size_t rows, size_t width,
                    double ridge, double *coefficients)
{
    rn_arena arena = {0};
    regression r = {.features = features,
                    .prior = RN_COPY(&arena, double, coefficients, width),
                    .labels = labels,
                    .rows = rows,
                    .width = width,
                    .ridge = ridge,
                    .slope = RN_NEW(&arena, double, width),
                    .bend = RN_NEW(&arena, double, width *width)};
    double *step = RN_NEW(&arena, double, width);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    double best = INFINITY, share = 1;
    for (size_t i = 0; status == RN_OK && i < MOST_STEPS; i++) {
        double loss = evaluate(&r, coefficients);
        if (!(loss <= best)) { /* too far: take back half */
            share /= 2;
            rn_add_scaled(coefficients, share, step, width);
            continue;
        }
        if (!rn_cholesky(r.bend, width))
            break;
        memcpy(step, r.slope, width * sizeof *step);
        rn_cholesky_solve(r.bend, width, step, 1);
        rn_add_scaled(coefficients, -1, step, width);
        if (rn_dot(step, r.slope, width) < 1e-4)
            break;
        best = loss;
        share = 1;
    }
    rn_arena_free(&arena);
    return status;
}
