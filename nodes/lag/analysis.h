/* One round of the lag node's work: from the frames it has, to a model and the tables. */
#ifndef RN_LAG_ANALYSIS_H
#define RN_LAG_ANALYSIS_H

#include "nodes/lag/request.h"
#include "study/shard.h"

typedef struct rn_lag_analysis {
    rn_arena arena;
    rn_shelf shelf; /* curves, regulators and dropped genes */
    rn_lag_entry *entries;
    size_t entry_count;
    rn_lag_request request;
    rn_lag_model model;
} rn_lag_analysis;

/* Sets aside the newest input. The book must outlive the analysis. NULL without memory. */
rn_lag_analysis *rn_lag_analysis_new(const rn_shelf *shelf, const rn_lag_book *book);
void rn_lag_analysis_free(rn_lag_analysis *analysis);
/* RN_ERROR_INPUT if there is too little to fit. */
int rn_lag_analysis_fit(rn_job *job, rn_lag_analysis *analysis, const rn_lag_settings *settings,
                        rn_error *error);
/* Emits the tables of a fitted analysis. Only final work screens, keeping each regulator's `best`
 * new targets. `shard` is NULL for the whole job. */
int rn_lag_analysis_report(rn_job *job, const rn_lag_analysis *analysis, size_t best,
                           const rn_shard *shard);
/* The reply to a "pair" frame from a fitted analysis. NULL without memory. */
rn_frame *rn_lag_analysis_answer(const rn_lag_analysis *analysis, const rn_frame *pair);

#endif
