/* One expression file in memory, whatever its format. */
#ifndef RN_FORMATS_EXPRESSION_MATRIX_H
#define RN_FORMATS_EXPRESSION_MATRIX_H

#include "formats/grid.h"
#include "formats/text_options.h"
#include "study/units.h"

typedef enum rn_purpose { RN_FOR_SERIES, RN_FOR_STATIC, RN_FOR_KNOCKOUTS } rn_purpose;

/* What the user has said about the files. Texts are NULL when not given. */
typedef struct rn_hints {
    rn_text_options text;
    const char *id_column, *map_column, *time_column, *condition_column;
    const char *times;     /* of the columns, parted by commas, or "order" */
    const char *time_unit; /* of times that name none */
    bool paired;
    const struct rn_sheet *sheet;
} rn_hints;

typedef struct rn_sample {
    const char *id;
    const char *title; /* a second name, or NULL */
    size_t place;      /* its column in the grid, or its row */
    /* The design */
    const char *key;    /* the id, made distinct within the series */
    const char *series; /* NULL: the sample is left out */
    const char *replicate, *knockout;
    double time;
    rn_unit unit;
    bool baseline, dye_swap;
} rn_sample;

typedef struct rn_matrix {
    rn_arena arena;
    rn_purpose purpose;
    const char *path, *stem, *format;
    const char *scale; /* NULL unless the format tells */
    size_t header_line;
    rn_decimal decimal;
    rn_buffer notes; /* a line each */

    rn_grid grid;
    bool sample_rows; /* the grid has a row for each sample, not for each gene */
    const char **genes;
    size_t *gene_places; /* each gene's row in the grid, or its column */
    size_t gene_count;
    rn_arena gene_arena; /* for those two and for changed names, unless all are another matrix's */
    rn_sample *samples;
    size_t sample_count;

    rn_names words;               /* in a table of categories, what the values number */
    struct rn_sheet *annotations; /* what the file says of its samples, a row each, or NULL */
    bool names_are_paths;         /* samples go by the names of files, which tools add to */
    bool lacks_ids;               /* its genes are only the numbers of spots */
    bool has_transcripts;
    bool lacks_times;   /* a table of variables, given as a series */
    bool is_other_file; /* reading failed because it is no expression table at all */

    /* The design */
    bool paired;
    bool unlisted;    /* the sheet has none of its samples */
    rn_error problem; /* why it cannot be used, if so: its samples may have no place in time */
} rn_matrix;

/* Tells the format by content. The matrix starts as {0}, and is to be freed even after a failure.
 */
int rn_matrix_read(const char *path, rn_purpose purpose, const rn_hints *hints, rn_job *job,
                   rn_matrix *matrix, rn_error *error);
void rn_matrix_free(rn_matrix *matrix);
/* Frees the genes and the values. What the design is made from stays. */
void rn_matrix_shed(rn_matrix *matrix);

/* A sample's gene_count values. */
void rn_matrix_copy_sample(const rn_matrix *matrix, const rn_sample *sample, double *values);
/* If the model lists the same genes, borrows its list and frees the matrix's own, which in a file
 * of one sample takes more room than the values. The model must then outlive the matrix's use. */
bool rn_matrix_borrow_genes(rn_matrix *matrix, const rn_matrix *model);
bool rn_matrix_has_same_genes(const rn_matrix *a, const rn_matrix *b);
/* Makes the genes samples, and the samples genes. */
int rn_matrix_transpose(rn_matrix *matrix);
/* Removes the genes whose names are NULL, and returns how many there were. */
size_t rn_matrix_drop_unnamed(rn_matrix *matrix);

void rn_matrix_note(rn_matrix *matrix, const char *format, ...) RN_PRINTF(2, 3);

/* Gathers the first few of some names for a message. Starts as {0}. */
typedef struct rn_examples {
    size_t count;
    char text[400];
} rn_examples;

void rn_examples_add(rn_examples *examples, const char *name);
const char *rn_plural(size_t count);

#endif
