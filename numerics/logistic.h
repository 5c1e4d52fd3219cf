/* Logistic regression on a few features. */
#ifndef RN_NUMERICS_LOGISTIC_H
#define RN_NUMERICS_LOGISTIC_H

#include <stdbool.h>
#include <stddef.h>

/* Maximizes the likelihood of the labels less ridge / 2 times the squared distance of the
 * coefficients from those given, by Newton's method. `features` is rows x width; for an intercept,
 * make a column 1. The ridge must be positive. RN_OK or RN_ERROR_MEMORY. */
int rn_logistic_fit(const double *features, const bool *labels, size_t rows, size_t width,
                    double ridge, double *coefficients);

#endif
