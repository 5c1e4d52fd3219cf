/* What the activity section's words and plots share. */
#ifndef RN_REPORT_ACTIVITY_H
#define RN_REPORT_ACTIVITY_H

#include "nodes/report/report.h"

typedef struct rn_course {
    const char *series;
    rn_view ranked;  /* its rows of `processes`, best first */
    rn_view moving;  /* those that are significant */
    rn_view curves;  /* its rows of `activity` */
    rn_view drivers; /* its rows of `drivers` */
} rn_course;

/* One series' heat map, curves and genes. */
void rn_report_course(rn_report *report, const rn_course *course);
/* The peaks of these processes, each a group of rows of `processes`, in all series. */
void rn_report_overview(rn_report *report, rn_groups processes, const rn_course *courses,
                        size_t count);

#endif
