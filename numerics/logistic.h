/* Logistic regression on a few coefficients, by Fisher scoring. */
#ifndef RN_NUMERICS_LOGISTIC_H
#define RN_NUMERICS_LOGISTIC_H

#include <stdbool.h>
#include <stddef.h>

enum { RN_LOGISTIC_WIDEST = 16 };

/* One row at some coefficients. The slope of its log odds in them is `slope` times the features. */
typedef struct rn_logistic_row {
    const double *features; /* NULL leaves the row out */
    bool label;
    double log_odds, slope;
} rn_logistic_row;

typedef struct rn_logistic_model {
    size_t rows, width;
    rn_logistic_row (*row)(const void *context, size_t row, const double *coefficients);
    const void *context;
    /* For each coefficient: its normal prior, of positive precision, and unless NULL a bound. */
    const double *centres, *precisions, *least;
} rn_logistic_model;

/* Climbs from the coefficients given, which are within the bounds, to the posterior's peak. Returns
 * the log posterior there, less a constant. */
double rn_logistic_climb(const rn_logistic_model *model, double *coefficients);
/* The plain case: log odds are the features (rows x width) times the coefficients, whose prior is
 * centred on those given, with the precision `ridge`. For an intercept, make a column 1.
 * RN_ERROR_USAGE if it is too wide. */
int rn_logistic_fit(const double *features, const bool *labels, size_t rows, size_t width,
                    double ridge, double *coefficients);

#endif
