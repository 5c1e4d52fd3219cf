#include "formats/reader.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/bytes.h"
#include "formats/dialect.h"
#include "formats/limits.h"
#include "formats/source.h"

enum {
    BATCH_BYTES = 1 << 20,
    BATCH_RECORDS = 1 << 14,
    NEAR_BYTES = 1 << 18,
    NEAR_LINES = 200,
    FEWEST_NEAR_LINES = 8,
    LINES_IN_A_CELL = 50,
};

typedef struct batch {
    rn_record *records;
    size_t capacity;
} batch;

struct rn_reader {
    char *path;
    rn_reading settings;
    rn_source *source;
    bool ended;
    /* Offsets count from the start of the file. The window holds padding, and then the text from
     * `start` on. */
    rn_buffer window;
    size_t start;
    rn_mark next;
    size_t marks, marked; /* how many marks are open, and the offset of the first */
    /* A bit for each line end, quote or NUL in the stride last seen, which may hold more lines. */
    uint64_t stops;
    size_t stride_end;
    rn_splitter splitter;
    /* A batch stays valid while the next is read, so both records and windows take turns. */
    batch batches[2];
    size_t batch_count;
    rn_buffer other_window;
    bool window_is_lent;
    size_t *offsets; /* of the records of the batch being read */
    size_t offset_capacity;
};

static const char *text_at(const rn_reader *reader, size_t offset)
{
    return reader->window.bytes + RN_TEXT_PADDING + (offset - reader->start);
}

static size_t window_end(const rn_reader *reader)
{
    return reader->start + reader->window.size - RN_TEXT_PADDING;
}

static bool add_padding(rn_buffer *window)
{
    char *padding = rn_buffer_extend(window, RN_TEXT_PADDING);
    return padding && memset(padding, 0, RN_TEXT_PADDING);
}

/* The padding after the text does not count towards the window's size. */
static int pad_end(rn_buffer *window)
{
    if (!add_padding(window))
        return RN_ERROR_MEMORY;
    window->size -= RN_TEXT_PADDING;
    return RN_OK;
}

static int drop_spent_text(rn_reader *reader)
{
    size_t keep = reader->marks > 0 ? reader->marked : reader->next.offset;
    const char *kept = text_at(reader, keep);
    size_t size = window_end(reader) - keep;
    if (reader->window_is_lent) {
        rn_buffer fresh = reader->other_window;
        fresh.size = 0;
        add_padding(&fresh);
        rn_buffer_add(&fresh, kept, size);
        reader->other_window = fresh.failed ? fresh : reader->window;
        if (fresh.failed)
            return RN_ERROR_MEMORY;
        reader->window = fresh;
        reader->window_is_lent = false;
    } else if (keep > reader->start) {
        memmove(reader->window.bytes + RN_TEXT_PADDING, kept, size);
        reader->window.size = RN_TEXT_PADDING + size;
    }
    reader->start = keep;
    return RN_OK;
}

static int read_more(rn_reader *reader, rn_error *error)
{
    reader->stops = 0;
    int status = drop_spent_text(reader);
    if (!status && reader->window.size > 4 * RN_MAX_LINE_BYTES)
        status = rn_fail_at(error, reader->path, reader->next.line + 1,
                            "the lines up to here pass the limit of %zu MiB without a table",
                            4 * RN_MAX_LINE_BYTES >> 20);
    if (!status)
        status = rn_source_read(reader->source, &reader->window, &reader->ended, error);
    int padded = reader->window_is_lent ? RN_OK : pad_end(&reader->window);
    return status ? status : padded;
}

static int fail_not_text(const rn_reader *reader, size_t line, rn_error *error)
{
    rn_fail_at(error, reader->path, line, "a NUL byte: the file is binary, damaged or in UTF-16");
    return rn_remedy(error, RN_ERROR_INPUT,
                     "for Excel's \"Unicode Text\", give --encoding UTF-16 or save as CSV UTF-8");
}

RN_INLINE uint64_t find_stops(const char *text)
{
    uint64_t stops = 0;
    for (size_t i = 0; i < RN_STRIDE; i += sizeof(rn_bytes)) {
        rn_bytes bytes = rn_bytes_at(text + i);
        stops |= rn_bytes_bits((bytes == '\n') | (bytes == '\r') | (bytes == '\0') | (bytes == '"'))
                 << i;
    }
    return stops;
}

/* The offset of the next line end or NUL. Adds up the quotes on the way. */
RN_INLINE size_t find_line_end(rn_reader *reader, size_t at, size_t *quotes)
{
    for (;;) {
        size_t left = reader->stride_end - at;
        uint64_t stops = left - 1 < RN_STRIDE ? reader->stops >> (RN_STRIDE - left) : 0;
        if (!stops) {
            while (!(stops = find_stops(text_at(reader, at))))
                at += RN_STRIDE;
            reader->stops = stops;
            reader->stride_end = at + RN_STRIDE;
        }
        at += (size_t)__builtin_ctzll(stops);
        if (*text_at(reader, at) != '"')
            return at;
        ++*quotes;
        at++;
    }
}

/* Some lines of the file, from the reader's place on. */
typedef struct stretch {
    size_t end, next; /* the offsets before and after the last one's line end */
    size_t last;      /* its number */
    size_t quotes;
} stretch;

RN_INLINE int add_line(rn_reader *reader, stretch *taken, rn_error *error)
{
    size_t at = taken->next;
    taken->last++;
    for (;;) {
        at = find_line_end(reader, at, &taken->quotes);
        if (at - taken->next > RN_MAX_LINE_BYTES)
            return rn_fail_at(error, reader->path, taken->last,
                              "the line passes the limit of %zu MiB", RN_MAX_LINE_BYTES >> 20);
        if (reader->ended || at + 1 < window_end(reader))
            break;
        int status = read_more(reader, error);
        if (status)
            return status;
    }
    const char *ending = text_at(reader, at);
    taken->end = at;
    if (ending[0] == '\n')
        taken->next = at + 1;
    else if (ending[0] == '\r')
        taken->next = at + 1 + (ending[1] == '\n');
    else if (at == window_end(reader))
        taken->next = at;
    else
        return fail_not_text(reader, taken->last, error);
    return RN_OK;
}

/* Takes in the following lines if a quoted cell, by the rules of CSV, runs on into them. */
RN_INLINE int join_quoted_lines(rn_reader *reader, stretch *taken, rn_error *error)
{
    stretch further = *taken;
    while (further.quotes % 2 == 1) {
        if (further.last - taken->last == LINES_IN_A_CELL)
            return RN_OK;
        int status = add_line(reader, &further, error);
        if (status)
            return status;
    }
    size_t first = reader->next.offset;
    if (rn_is_quoted_row(text_at(reader, first), further.end - first, reader->settings.separator))
        *taken = further;
    return RN_OK;
}

/* Moves past one record, whatever it holds. */
RN_INLINE int pass_record(rn_reader *reader, rn_record *record, rn_error *error)
{
    stretch taken = {.next = reader->next.offset, .last = reader->next.line};
    int status = add_line(reader, &taken, error);
    if (!status && taken.quotes % 2 == 1 && reader->settings.separator != '\n')
        status = join_quoted_lines(reader, &taken, error);
    if (status)
        return status;
    record->text = text_at(reader, reader->next.offset);
    record->size = taken.end - reader->next.offset;
    record->line = reader->next.line + 1;
    record->has_quote = taken.quotes > 0;
    reader->next.offset = taken.next;
    reader->next.line = taken.last;
    if (taken.last > RN_MAX_LINES)
        return rn_fail_at(error, reader->path, taken.last, "the file passes the limit of %zu lines",
                          RN_MAX_LINES);
    return RN_OK;
}

RN_INLINE bool is_empty(const rn_record *record, char separator)
{
    for (size_t i = 0; i < record->size; i++) {
        char letter = record->text[i];
        if (letter == '\xC2' && record->text[i + 1] == '\xA0') /* a no-break space */
            i++;
        else if (letter != separator && letter != ' ' && letter != '\t' && letter != '"' &&
                 letter != '\x1A')
            return false;
    }
    return true;
}

/* "#1" may be a sample's name. Code fences come with a table pasted from a README. */
static bool is_comment(const rn_record *record)
{
    const char *text = record->text;
    return (text[0] == '#' && !isdigit((unsigned char)text[1])) || memcmp(text, "```", 3) == 0;
}

/* record->text is NULL at the end. */
RN_INLINE int next_record(rn_reader *reader, rn_record *record, rn_error *error)
{
    char separator = reader->settings.separator;
    record->after_gap = false;
    while (!reader->ended || reader->next.offset < window_end(reader)) {
        int status = pass_record(reader, record, error);
        if (status)
            return status;
        if (is_empty(record, separator))
            record->after_gap = true;
        else if (reader->settings.keep_comments || !is_comment(record))
            return RN_OK;
    }
    *record = (rn_record){0};
    return RN_OK;
}

int rn_reader_next(rn_reader *reader, rn_row *row, rn_error *error)
{
    rn_record record = {0};
    *row = (rn_row){0};
    int status = next_record(reader, &record, error);
    if (status || !record.text)
        return status;
    return rn_split(&reader->splitter, &record, reader->settings.separator, reader->path, row,
                    error);
}

int rn_reader_peek(rn_reader *reader, rn_row *row, rn_error *error)
{
    rn_mark start = rn_reader_mark(reader);
    int status = rn_reader_next(reader, row, error);
    rn_reader_return(reader, start);
    return status;
}

int rn_reader_skip_to(rn_reader *reader, size_t line, rn_error *error)
{
    int status = RN_OK;
    while (!status && reader->next.line + 1 < line)
        status = pass_record(reader, &(rn_record){0}, error);
    return status;
}

int rn_reader_batch(rn_reader *reader, const rn_record **records, size_t *count, rn_error *error)
{
    batch *turn = &reader->batches[reader->batch_count++ % RN_COUNT(reader->batches)];
    rn_mark first = rn_reader_mark(reader);
    int status = RN_OK;
    size_t taken = 0;
    while (taken < BATCH_RECORDS && reader->next.offset - first.offset < BATCH_BYTES) {
        if (taken >= turn->capacity &&
            (!RN_GROW(turn->records, turn->capacity, taken + 1) ||
             !RN_GROW(reader->offsets, reader->offset_capacity, turn->capacity)))
            status = RN_ERROR_MEMORY;
        if (status || (status = next_record(reader, &turn->records[taken], error)) ||
            !turn->records[taken].text)
            break;
        reader->offsets[taken] =
            reader->start + (size_t)(turn->records[taken].text - text_at(reader, reader->start));
        taken++;
    }
    reader->marks--;
    /* The window may have moved since a record was found. */
    for (size_t i = 0; i < taken; i++)
        turn->records[i].text = text_at(reader, reader->offsets[i]);
    reader->window_is_lent = true;
    *records = turn->records;
    *count = taken;
    return status;
}

static int skip_byte_order_mark(rn_reader *reader, rn_error *error)
{
    int status = RN_OK;
    while (!status && !reader->ended && window_end(reader) < 3)
        status = read_more(reader, error);
    if (!status && strncmp(text_at(reader, 0), "\xEF\xBB\xBF", 3) == 0)
        reader->next.offset = 3;
    return status;
}

int rn_reader_open(const char *path, const rn_reading *reading, rn_reader **opened, rn_error *error)
{
    rn_reader *reader = *opened = calloc(1, sizeof *reader);
    if (!reader || !(reader->path = strdup(path)) || !add_padding(&reader->window))
        return RN_ERROR_MEMORY;
    reader->settings = *reading;
    int status =
        rn_source_open(reader->path, reading->encoding, reading->job, &reader->source, error);
    if (!status)
        status = skip_byte_order_mark(reader, error);
    return status ? status : rn_dialect_find(reader, error);
}

void rn_reader_close(rn_reader *reader)
{
    if (!reader)
        return;
    rn_source_close(reader->source);
    rn_buffer_free(&reader->window);
    rn_splitter_free(&reader->splitter);
    rn_buffer_free(&reader->other_window);
    for (size_t i = 0; i < RN_COUNT(reader->batches); i++)
        free(reader->batches[i].records);
    free(reader->offsets);
    free(reader->path);
    free(reader);
}

rn_mark rn_reader_mark(rn_reader *reader)
{
    if (reader->marks++ == 0)
        reader->marked = reader->next.offset;
    return reader->next;
}

void rn_reader_return(rn_reader *reader, rn_mark mark)
{
    reader->marks--;
    reader->next = mark;
}

bool rn_reader_is_near(const rn_reader *reader, rn_mark mark)
{
    size_t lines = reader->next.line - mark.line;
    size_t bytes = reader->next.offset - mark.offset;
    return lines < FEWEST_NEAR_LINES ? bytes < 2 * RN_MAX_LINE_BYTES
                                     : lines < NEAR_LINES && bytes < NEAR_BYTES;
}

double rn_reader_share_read(const rn_reader *reader)
{
    size_t size = rn_source_expected_size(reader->source);
    return size > 0 ? (double)reader->next.offset / (double)size : 0;
}

int rn_reader_number(const rn_reader *reader, const rn_row *row, size_t column, double *value,
                     rn_error *error)
{
    return rn_reader_cell_number(reader, rn_cell(row, column), row->line, column, value, error);
}

int rn_reader_cell_number(const rn_reader *reader, const char *cell, size_t line, size_t column,
                          double *value, rn_error *error)
{
    rn_spelling spelling = rn_number_parse(cell, reader->settings.decimal, value);
    if (spelling == RN_SPELLS_AMBIGUOUS) {
        rn_fail_at(error, reader->path, line,
                   "\"%s\" in column %zu may have a decimal mark or a mark between thousands", cell,
                   column + 1);
        return rn_remedy(error, RN_ERROR_INPUT, "give --decimal comma or --decimal point");
    }
    if (spelling == RN_SPELLS_TEXT) {
        rn_fail_at(error, reader->path, line, "\"%.60s\" in column %zu is not a number", cell,
                   column + 1);
        return rn_remedy(error, RN_ERROR_INPUT, "correct it, or write NA if it is missing");
    }
    return RN_OK;
}

int rn_reader_check_name(const rn_reader *reader, size_t line, const char *name, rn_error *error)
{
    return rn_check_utf8(reader->path, line, name, error);
}

void rn_reader_note(rn_reader *reader, const char *format, ...)
{
    char note[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    if (reader->settings.notes)
        rn_buffer_format(reader->settings.notes, "%s: %s\n", reader->path, note);
    else
        rn_job_note(reader->settings.job, "%s: %s", reader->path, note);
}

const char *rn_reader_path(const rn_reader *reader)
{
    return reader->path;
}

rn_reading *rn_reader_settings(rn_reader *reader)
{
    return &reader->settings;
}
