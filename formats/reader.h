/* The one table reader. It streams a file, a pipe or "-", gzipped or not, and takes care of the
 * encoding, line ends, the separator, quotes, empty rows, comments and the limits:
 *
 *     rn_reader *reader = NULL;
 *     rn_row row;
 *     int status = rn_reader_open(path, &reading, &reader, error);
 *     if (!status)
 *         status = rn_reader_header(reader, &row, error);
 *     while (!status && !(status = rn_reader_next(reader, &row, error)) && row.count > 0)
 *         ...
 *     rn_reader_close(reader);
 *
 * A row lasts until the next call that reads. */
#ifndef RN_FORMATS_READER_H
#define RN_FORMATS_READER_H

#include "formats/cells.h"
#include "formats/number.h"

typedef struct rn_reading {
    const char *encoding; /* NULL is UTF-8 */
    char separator;       /* 0 finds it; '\n' gives whole lines */
    rn_decimal decimal;
    bool keep_comments; /* give the rows that start with # too */
    rn_job *job;        /* for cancelling and notes; may be NULL */
    rn_buffer *notes;   /* if set, notes gather here, a line each, and do not go to the job */
} rn_reading;

typedef struct rn_reader rn_reader;

/* An empty file is an error. Close the reader even after a failure. */
int rn_reader_open(const char *path, const rn_reading *reading, rn_reader **opened,
                   rn_error *error);
void rn_reader_close(rn_reader *reader);

/* The next row that has something in it. row->count is 0 at the end. */
int rn_reader_next(rn_reader *reader, rn_row *row, rn_error *error);
/* The same, but the row stays unread. */
int rn_reader_peek(rn_reader *reader, rn_row *row, rn_error *error);
/* The first row of the table proper, after any title rows, which are noted. It may be a header
 * behind a #, or in a file without a header the first data row. No row at all is an error. */
int rn_reader_header(rn_reader *reader, rn_row *row, rn_error *error);

/* Passes over the rows that start before this line. */
int rn_reader_skip_to(rn_reader *reader, size_t line, rn_error *error);

/* Looking ahead: each mark is followed by one return to it, innermost first. */
typedef struct rn_mark {
    size_t offset, line;
} rn_mark;

rn_mark rn_reader_mark(rn_reader *reader);
void rn_reader_return(rn_reader *reader, rn_mark mark);
/* False once enough has been seen since the mark to judge a table by. */
bool rn_reader_is_near(const rn_reader *reader, rn_mark mark);

/* About a megabyte of records, which last until the next call but one. The count is 0 at the end.
 * Each is followed by its line end or a NUL. blocks.h shares them out among threads. */
int rn_reader_batch(rn_reader *reader, const rn_record **records, size_t *count, rn_error *error);
/* The share of the file that has been read, or 0 if its size is unknown. */
double rn_reader_share_read(const rn_reader *reader);

/* A cell's number, NaN if missing. Other text is an error with line and column. Safe from any
 * thread, as is rn_reader_check_name. */
int rn_reader_number(const rn_reader *reader, const rn_row *row, size_t column, double *value,
                     rn_error *error);
int rn_reader_cell_number(const rn_reader *reader, const char *cell, size_t line, size_t column,
                          double *value, rn_error *error);
/* Refuses text that is not UTF-8. For cells that reach results: odd bytes do no harm elsewhere. */
int rn_reader_check_name(const rn_reader *reader, size_t line, const char *name, rn_error *error);
/* Notes "path: ...". */
void rn_reader_note(rn_reader *reader, const char *format, ...) RN_PRINTF(2, 3);

const char *rn_reader_path(const rn_reader *reader);
/* The settings in force, with the separator and decimal mark as found. A format may change them. */
rn_reading *rn_reader_settings(rn_reader *reader);

#endif
