/* Tables as frames. `key` is the table's name, `columns` lists the columns' names, and each column
 * is a key of its own. The writer saves a table as <name>.tsv. */
#ifndef RN_STUDY_TABLE_H
#define RN_STUDY_TABLE_H

#include "base/memory.h"
#include "base/names.h"
#include "runnel_node.h"

/* The frame types that can hold a table, for a port. */
#define RN_TABLE_TYPES "table lag edges evaluation"

/* One of three: numbers; texts; or texts that are levels, with a code for each row.
 * NaN and NULL are missing. No column is named type, key, revision, provisional or columns. */
typedef struct rn_column {
    const char *name;
    const double *numbers;
    const char *const *texts;
    const uint32_t *codes;
    size_t level_count;
} rn_column;

typedef struct rn_table {
    const char *name;
    const rn_column *columns;
    size_t column_count, row_count;
} rn_table;

/* A result frame of this type, or NULL without memory. Levels stay coded only in the types
 * "table" and "truth": the other types are read by clients. */
rn_frame *rn_table_frame(const rn_job *job, const char *type, const rn_table *table);
/* Adds the columns to a frame that has further keys. */
void rn_table_pack(rn_packer *packer, const rn_table *table, bool keep_codes);

/* False for the frames of those types that answer a single pair. */
bool rn_frame_has_table(const rn_frame *frame);
/* Checks the frame. The table points into it and into the arena. */
int rn_table_read(const rn_frame *frame, rn_arena *arena, rn_table *table, rn_error *error);
/* NULL if there is none. */
const rn_column *rn_table_column(const rn_table *table, const char *name);
/* The column of this name as levels and codes. If it has no text, its one level is NULL. Test
 * arena->failed. */
rn_column rn_table_codes(const rn_table *table, const char *name, rn_arena *arena);
/* NULL or NaN for a NULL column, or one of the other kind. */
const char *rn_column_text(const rn_column *column, size_t row);
double rn_column_number(const rn_column *column, size_t row);

/* Builds a table a row at a time, and remembers failure:
 *     rn_rows *rows = rn_rows_begin("timescales", "series factor");
 *     rn_rows_text(rows, name); rn_rows_number(rows, factor);
 *     rn_job_emit(job, port, rn_rows_end(rows, job, "table"));
 * Each call fills the next cell. A column's first cell sets its kind. */
typedef struct rn_rows rn_rows;

rn_rows *rn_rows_begin(const char *name, const char *column_names);
void rn_rows_text(rn_rows *rows, const char *text);
void rn_rows_number(rn_rows *rows, double number);
/* Frees the rows. NULL if memory ran out at any point. */
rn_frame *rn_rows_end(rn_rows *rows, const rn_job *job, const char *type);

#endif
