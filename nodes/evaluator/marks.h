/* The evaluation as it is gathered: two tables, and findings in plain words. */
#ifndef RN_NODES_EVALUATOR_MARKS_H
#define RN_NODES_EVALUATOR_MARKS_H

#include "nodes/evaluator/errors.h"
#include "nodes/evaluator/ranking.h"
#include "study/table.h"

/* Remembers failure. */
typedef struct rn_evaluator_marks {
    rn_job *job;
    rn_arena arena;
    rn_rows *figures, *curves;
    size_t figure_count, point_count;
    rn_names lines;
    const char *task, *method; /* of the figures that are added next */
    bool matched;              /* some links have names in common with the truth */
    bool swapped;              /* the truth looks like predictions, and they like a truth */
} rn_evaluator_marks;

rn_evaluator_marks rn_evaluator_begin(rn_job *job);
/* NaN is left out. */
void rn_evaluator_mark(rn_evaluator_marks *marks, const char *metric, double value);
void rn_evaluator_mark_ranking(rn_evaluator_marks *marks, const rn_evaluator_ranking *ranking);
void rn_evaluator_mark_errors(rn_evaluator_marks *marks, const rn_evaluator_errors *errors);
/* Adds a line of findings, headed by the task and method. */
void rn_evaluator_say(rn_evaluator_marks *marks, const char *format, ...) RN_PRINTF(2, 3);
/* Frees the marks. Unless `status` is a failure, first emits what there is on output 0. */
int rn_evaluator_end(rn_evaluator_marks *marks, int status);

/* The method of a run's main results. */
#define RN_EVALUATOR_OWN "runnel"

/* Results against the truth. Each leaves no mark if the two tables share no names. */

/* Regulators and targets: their ranking, signs and lags. */
int rn_evaluator_pairs(rn_evaluator_marks *marks, const rn_table *result, const rn_table *truth);
/* The same, and then the ranking without directions. */
int rn_evaluator_edges(rn_evaluator_marks *marks, const rn_table *result, const rn_table *truth);
int rn_evaluator_memberships(rn_evaluator_marks *marks, const rn_table *result,
                             const rn_table *truth);
int rn_evaluator_activity(rn_evaluator_marks *marks, const rn_table *result, const rn_table *truth);
int rn_evaluator_timescales(rn_evaluator_marks *marks, const rn_table *result,
                            const rn_table *truth);

#endif
