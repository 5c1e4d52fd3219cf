#include "nodes/kalman/results.h"
int rn_kalman_emit_memberships(const rn_kalman_analysis *a)
{
    (void)a;
    return 0;
}
