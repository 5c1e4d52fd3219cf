/* The formats behind rn_matrix_read. Each adds only what is its own to the reader and the grid. */
#ifndef RN_FORMATS_EXPRESSION_FORMATS_H
#define RN_FORMATS_EXPRESSION_FORMATS_H

#include "formats/expression/matrix.h"

/* Headings of a column that holds nothing but the values. */
#define RN_VALUE_WORDS \
    "value expression expr count counts logratio tpm fpkm rpkm cpm logfc log2fc log2foldchange " \
    "signal intensity reads abundance"

#define RN_TOTAL_WORDS "total totals sum grandtotal librarysize mean average"

/* A file while it is being read. */
typedef struct rn_intake {
    rn_reader *reader;
    const rn_hints *hints;
    rn_matrix *matrix;
    rn_error *error;
    rn_row header; /* a lasting copy, with a cell for each column */
    rn_role *roles;
    rn_grid_plan plan;
    rn_row *design_rows; /* below the header, with each column's time or condition */
    size_t design_row_count;
} rn_intake;

/* What the first rows hold in one column. */
typedef struct rn_column_look {
    size_t numbers, texts;
    size_t fractions; /* among the numbers */
} rn_column_look;

/* Finds the header, and leaves the reader below it; or at the first row, if that is data. */
int rn_intake_read_header(rn_intake *intake, rn_row *header, bool *is_data);
/* Takes the rows between the header and the genes: weights, array ids, units and design. */
int rn_intake_read_subheadings(rn_intake *intake, const rn_row *header);
/* Makes the design rows the annotations of the samples that were read. */
int rn_intake_take_design_rows(rn_intake *intake);
/* Adopts a row as the header of a table this wide, with all its columns skipped. A header that is
 * `shift` cells short lacks the first ones. */
int rn_intake_set_header(rn_intake *intake, const rn_row *row, size_t shift, size_t width);
/* A column's number among those of its role. RN_NONE stays so. */
size_t rn_intake_place(const rn_intake *intake, size_t column, rn_role role);
/* Reads the body by the roles: a gene for each row, named by the label column `id`, and a sample
 * for each column of numbers. */
int rn_intake_read_body(rn_intake *intake, size_t id);
/* The naming alone, for a grid that is filled. Without a column of ids, rows are numbered. */
int rn_intake_name_grid(rn_intake *intake, size_t id);
/* A cell of a column of labels, once the body is read. "" for RN_NONE. */
const char *rn_intake_label(const rn_intake *intake, size_t column, size_t row);
/* Annotates each sample with the labels, but for the gene's, of the row on which it begins. */
int rn_intake_annotate_rows(rn_intake *intake, const size_t *first_rows, size_t gene);
/* If the genes repeat under each of the other labels, such as conditions, sets those side by side.
 */
int rn_intake_pivot_repeats(rn_intake *intake, size_t gene, bool *pivoted);
/* The column that --id-column names, or else `usual`. */
int rn_intake_id_column(const rn_intake *intake, size_t usual, size_t *column);
/* Keeps only this column of the grid's numbers, as a sample named after the file. */
void rn_intake_keep_sample(rn_intake *intake, size_t place);
/* The error for a file that is no expression table at all. */
int rn_intake_refuse_other(rn_intake *intake, const char *reason, const char *remedy);
void rn_intake_note_annotation(rn_intake *intake, const rn_examples *columns);

/* These start at the top of the file. */
int rn_read_gct(rn_intake *intake);
int rn_read_geo(rn_intake *intake);
int rn_read_genepix(rn_intake *intake);
int rn_read_table(rn_intake *intake);

/* These start below the header, and take the file only if it is theirs: then `format` is set. */
int rn_read_spot(rn_intake *intake);
int rn_read_quantification(rn_intake *intake);
int rn_read_timed_rows(rn_intake *intake, const rn_column_look *looks);
int rn_read_long_rows(rn_intake *intake, size_t time);
int rn_read_static_rows(rn_intake *intake, const rn_column_look *looks);
/* Takes whatever table is left. */
int rn_read_gene_rows(rn_intake *intake, const rn_column_look *looks);

/* A table without a header, from its first row: HTSeq's, STAR's, or any ids and values. */
int rn_read_bare_counts(rn_intake *intake, size_t width);
/* Reads the body as rn_intake_read_body does, but with words in the columns of numbers. */
int rn_read_categories(rn_intake *intake, size_t id);
/* Decides which way a static table with ids lies, and finds the deleted genes of knockouts. */
int rn_orient_static(rn_intake *intake);

bool rn_is_gene_heading(const char *heading);
bool rn_is_sample_heading(const char *heading);
bool rn_holds_text(const rn_column_look *look);
/* A column of text that is headed as genes, or RN_NONE. */
size_t rn_find_gene_column(const rn_row *header, const rn_column_look *looks);
/* Gives the samples among the columns their role, and names the others but for the ids. */
int rn_choose_samples(rn_intake *intake, const rn_column_look *looks, size_t id, size_t *count,
                      rn_examples *others);

/* Leaves out rows that are no genes, and undoes what spreadsheets do to names. */
int rn_tidy_ids(rn_intake *intake, bool is_stem);

#endif
