/* The body of a table, read in parallel into columns of numbers and of labels. */
#ifndef RN_FORMATS_GRID_H
#define RN_FORMATS_GRID_H

#include "formats/reader.h"

typedef enum rn_role { RN_ROLE_SKIP, RN_ROLE_LABEL, RN_ROLE_NUMBER } rn_role;

typedef struct rn_grid_plan {
    const rn_role *roles; /* for each column of the file */
    size_t width;
    bool short_rows;      /* a row may leave out the missing cells at its end */
    const char *null;     /* the format's own spelling of a missing value, or NULL */
    const char *end_line; /* the line, starting with !, that must close the table, or NULL */
} rn_grid_plan;

typedef struct rn_grid_row {
    uint32_t line;
    bool after_gap;
} rn_grid_row;

/* Starts as {0}. */
typedef struct rn_grid {
    size_t row_count, row_capacity;
    size_t number_count, label_count; /* columns of each role */
    double **numbers;                 /* numbers[column][row] */
    char **labels;                    /* labels[row * label_count + column] */
    rn_grid_row *rows;
    rn_buffer label_text;
    double *values; /* holds the columns */
    size_t released_pages;
} rn_grid;

/* Reads the reader's remaining rows. Free the grid even after a failure. */
int rn_grid_read(rn_reader *reader, const rn_grid_plan *plan, rn_grid *grid, rn_error *error);
/* Gives back the memory of the first so many columns, which must not be read again. */
void rn_grid_release(rn_grid *grid, size_t columns);
/* Keeps only the numbers. */
void rn_grid_free_labels(rn_grid *grid);
void rn_grid_free(rn_grid *grid);

/* For those who fill a grid themselves */

/* Counts the columns of each role. */
void rn_grid_begin(rn_grid *grid, const rn_grid_plan *plan);
/* Makes room for this many rows. */
int rn_grid_reserve(rn_grid *grid, size_t rows);
/* Refuses a table of this shape if it passes the limit on values. */
int rn_grid_check_size(const rn_reader *reader, size_t rows, size_t columns, rn_error *error);
/* Refuses a row that does not fit the plan. */
int rn_grid_check_width(const rn_reader *reader, const rn_grid_plan *plan, const rn_row *row,
                        rn_error *error);
/* Indexes and checks the labels, which stand in label_text with a NUL after each. */
int rn_grid_finish(const rn_reader *reader, rn_grid *grid, rn_error *error);

#endif
