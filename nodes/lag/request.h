/* What a run is to learn from and to score: the names it was given, matched to the genes and put
 * in an order that does not depend on their arrival. */
#ifndef RN_LAG_REQUEST_H
#define RN_LAG_REQUEST_H

#include "nodes/lag/answers.h"
#include "nodes/lag/book.h"
#include "study/genes.h"
#include "study/shelf.h"

typedef struct rn_lag_request {
    const rn_lag_shapes *shapes;
    const rn_gene_index *index, *dropped; /* the genes in the series, and those left out of them */
    /* The known pairs that can be scored. The regulators listed; or else those of the asked pairs,
     * or of the known ones, or the genes that move most. All are screened, but for those of the
     * asked pairs. */
    rn_lag_brief brief;
    rn_lag_answer *asked; /* all, by name, with only their names and pairs set */
    size_t asked_count;
    bool movers; /* nothing was named, so the regulators are the genes that move most */
} rn_lag_request;

/* Reads the shelf's "regulators" and "dropped" frames. Notes what it has to leave out. */
int rn_lag_request_read(rn_job *job, const rn_lag_shapes *shapes, const rn_lag_entry *entries,
                        size_t count, const rn_shelf *shelf, rn_arena *arena,
                        rn_lag_request *request, rn_error *error);
/* An answer with its names and its pair, and a basis if one of its genes was left out. A name that
 * matches a gene becomes the gene's id. */
rn_lag_answer rn_lag_question(const rn_lag_request *request, const char *regulator,
                              const char *target);
/* Sorts answers by name, and drops the repeats: an asked pair stays before a screened one.
 * Returns how many remain. */
size_t rn_lag_sort_questions(rn_lag_answer *answers, size_t count);

#endif
