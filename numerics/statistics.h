/* Small statistics that several nodes need. */
#ifndef RN_NUMERICS_STATISTICS_H
#define RN_NUMERICS_STATISTICS_H

#include "numerics/order.h"

/* Safe from several threads, unlike lgamma. */
double rn_log_gamma(double x);
/* P(Z > z) for a standard normal Z. */
double rn_normal_tail(double z);
double rn_logistic(double log_odds);

#endif
