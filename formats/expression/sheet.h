/* What is known of some samples: from a sample sheet, from a file's annotations, or from names. */
#ifndef RN_FORMATS_EXPRESSION_SHEET_H
#define RN_FORMATS_EXPRESSION_SHEET_H

#include "formats/expression/matrix.h"

typedef struct rn_sheet_entry {
    const char *id;
    const char *series, *replicate; /* NULL if not given */
    const char *time_text;
    double time; /* NaN if the text holds none */
    rn_unit unit;
    size_t line;
    bool baseline, dye_swap;
} rn_sheet_entry;

/* Starts as {0}. */
typedef struct rn_sheet {
    rn_arena arena;
    const char *path;
    rn_decimal decimal;
    rn_sheet_entry *entries;
    size_t count;
    bool has_time, has_series, has_replicates, paired;
    bool has_two_clocks;                 /* each name holds two times, and so none was taken */
    const rn_sheet_entry *past_midnight; /* the first, if the times may be times of day */
    rn_buffer notes;
    /* The names that find an entry, exact and loose. */
    rn_names keys;
    struct rn_sheet_key *targets;
    size_t target_capacity;
} rn_sheet;

/* Free the sheet even after a failure. */
int rn_sheet_read(const char *path, const rn_hints *hints, rn_job *job, rn_sheet *sheet,
                  rn_error *error);
void rn_sheet_free(rn_sheet *sheet);
/* The entry of a sample, or NULL. Forgives case, folders, extensions and what R does to names, and
 * in the name of a file also what tools append. */
const rn_sheet_entry *rn_sheet_find(const rn_sheet *sheet, const char *name, bool is_path,
                                    rn_arena *scratch);

/* Sets the matrix's annotations from rows of a heading and then, from the cell `first` on, a value
 * for each sample. */
int rn_sheet_annotate(rn_matrix *matrix, const rn_row *fields, size_t field_count, size_t first,
                      size_t sample_count, const rn_hints *hints, rn_error *error);
/* Whether a sheet's column of this name says something of the design. */
bool rn_sheet_knows(const char *heading);

/* For those who fill a sheet themselves */

/* A sheet's cells, whichever way they lie. */
typedef struct rn_fields {
    rn_row headings;
    const rn_row *rows; /* one for each sample, or else one for each heading */
    bool by_heading;
    size_t first; /* the cell at which samples begin, if by heading */
} rn_fields;

const char *rn_field(const rn_fields *fields, size_t sample, size_t field);
/* Fills in sheet->count entries but for their ids and lines, and marks the fields that it used. */
int rn_sheet_interpret(rn_sheet *sheet, const rn_fields *fields, const rn_hints *hints, bool *used);
/* Refuses samples that would pass for replicates, and that an unused column of times tells apart:
 * the time may be split over two columns, such as day and hour. */
int rn_sheet_check_clock(rn_sheet *sheet, const rn_fields *fields, const bool *used,
                         rn_error *error);
/* Refuses an entry whose names are not UTF-8. */
int rn_sheet_check_names(const rn_sheet *sheet, const rn_sheet_entry *entry, rn_error *error);
/* Gives each series its most common spelling, and finds a start that all series share. Series are
 * the same if they differ in case, in a final stop, or in the characters listed. */
int rn_sheet_settle_series(rn_sheet *sheet, const char *ignored);

#endif
