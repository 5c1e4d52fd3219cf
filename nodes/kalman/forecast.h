/* Time points held out: can the processes tell what the genes did at a time that they never saw? */
#ifndef RN_KALMAN_FORECAST_H
#define RN_KALMAN_FORECAST_H

#include "nodes/kalman/analysis.h"

/* Fits every series with the listed weights and a few inner times hidden, into analysis->fits, and
 * fills in analysis->forecast. `seen` gets the series without those times. */
int rn_kalman_fit_hidden(rn_kalman_analysis *analysis, rn_kalman_data *seen);

#endif
