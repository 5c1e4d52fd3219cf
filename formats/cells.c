#include "formats/cells.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/cells.h"
#include "formats/limits.h"

typedef struct splitting {
    rn_splitter *splitter; /* NULL when only checking the quotes */
    char *free_text;
    size_t count, rows;
    char separator;
    bool no_memory;
} splitting;

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

/* No-break spaces come with text pasted from the web. */
static char *trim(char *start, char *end)
{
    while (start < end && (is_blank(*start) || (end - start > 1 && !memcmp(start, "\xC2\xA0", 2))))
        start += is_blank(*start) ? 1 : 2;
    while (start < end &&
           (is_blank(end[-1]) || (end - start > 1 && !memcmp(end - 2, "\xC2\xA0", 2))))
        end -= is_blank(end[-1]) ? 1 : 2;
    *end = '\0';
    return start;
}

static void add_cell(splitting *state, const char *cell)
{
    rn_splitter *splitter = state->splitter;
    if (state->count > RN_MAX_COLUMNS)
        return;
    if (state->count < splitter->capacity ||
        RN_GROW(splitter->cells, splitter->capacity, state->count + 1))
        splitter->cells[state->count++] = rn_cell_unguard(cell);
    else
        state->no_memory = true;
}

static void on_cell(void *bytes, size_t size, void *context)
{
    splitting *state = context;
    if (!state->splitter || (!bytes && state->separator == ' '))
        return;
    char *cell = state->free_text;
    if (bytes)
        memcpy(cell, bytes, size);
    state->free_text += size + 1;
    add_cell(state, trim(cell, cell + size));
}

static void on_row(int last, void *context)
{
    (void)last;
    ((splitting *)context)->rows++;
}

static bool split_quoted(splitting *state, const char *text, size_t size)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser, (unsigned char)state->separator);
    csv_set_blk_size(&parser, size + 2);
    bool parsed = csv_parse(&parser, text, size, on_cell, on_row, state) == size &&
                  csv_fini(&parser, on_cell, on_row, state) == 0;
    state->no_memory |= csv_error(&parser) == CSV_ENOMEM;
    csv_free(&parser);
    return parsed && state->rows == 1;
}

bool rn_is_quoted_row(const char *text, size_t size, char separator)
{
    return split_quoted(&(splitting){.separator = separator}, text, size);
}

/* For rows without quotes, and those whose quotes are part of the text (5" disc). False if a cell
 * opens a quote and leaves it open. */
static bool split_bare(splitting *state, const char *text, size_t size)
{
    char *cell = memcpy(state->splitter->text.bytes, text, size);
    const char *stop = cell + size;
    bool closed = true;
    state->count = 0;
    for (char *end = NULL; end != stop; cell = end + 1) {
        end = strchrnul(cell, state->separator);
        if (end == cell && state->separator == ' ')
            continue;
        cell = trim(cell, end);
        if (cell[0] == '"') {
            char *quote = strchr(cell + 1, '"');
            closed = closed && quote;
            if (quote && !quote[1])
                cell = trim(cell + 1, quote);
        }
        add_cell(state, cell);
    }
    return closed;
}

int rn_split(rn_splitter *splitter, const rn_record *record, char separator, const char *path,
             rn_row *row, rn_error *error)
{
    splitter->text.size = 0;
    splitting state = {.splitter = splitter, .separator = separator};
    state.free_text = rn_buffer_extend(&splitter->text, record->size);
    if (!state.free_text)
        return RN_ERROR_MEMORY;
    bool closed = (separator != '\n' && memchr(record->text, '"', record->size) &&
                   split_quoted(&state, record->text, record->size)) ||
                  split_bare(&state, record->text, record->size);
    if (state.no_memory)
        return RN_ERROR_MEMORY;
    if (state.count > RN_MAX_COLUMNS)
        return rn_fail_at(error, path, record->line, "the row passes the limit of %zu columns",
                          RN_MAX_COLUMNS);
    /* Tools that write tabs seldom quote, so a lone quote is text there. */
    if (!closed && separator != '\t' && separator != '\n')
        return rn_fail_at(error, path, record->line, "a quote opens here and is never closed");
    *row = (rn_row){.cells = splitter->cells,
                    .count = state.count,
                    .width = state.count,
                    .line = record->line,
                    .after_gap = record->after_gap};
    while (row->width > 0 && !row->cells[row->width - 1][0])
        row->width--;
    return RN_OK;
}

void rn_splitter_free(rn_splitter *splitter)
{
    rn_buffer_free(&splitter->text);
    free(splitter->cells);
    *splitter = (rn_splitter){0};
}

const char *rn_cell(const rn_row *row, size_t column)
{
    return column < row->count ? row->cells[column] : "";
}

size_t rn_row_filled(const rn_row *row)
{
    size_t filled = 0;
    for (size_t i = 0; i < row->width; i++)
        filled += row->cells[i][0] != '\0';
    return filled;
}

rn_row rn_row_copy(const rn_row *row, rn_arena *arena)
{
    size_t size = 0;
    for (size_t i = 0; i < row->count; i++)
        size += strlen(row->cells[i]) + 1;
    rn_row copy = *row;
    copy.cells = RN_NEW(arena, const char *, row->count);
    char *text = RN_NEW(arena, char, size);
    if (!copy.cells || !text)
        return (rn_row){0};
    for (size_t i = 0; i < row->count; i++) {
        copy.cells[i] = text;
        text = stpcpy(text, row->cells[i]) + 1;
    }
    return copy;
}

static bool is_word(const char *text, const char *word, size_t length)
{
    size_t matched = 0;
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++) {
        if (*letter < 0x80 && !isalnum(*letter))
            continue;
        if (matched == length || tolower(*letter) != (unsigned char)word[matched++])
            return false;
    }
    return matched == length;
}

size_t rn_row_find(const rn_row *row, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        for (size_t i = 0; i < row->width; i++)
            if (is_word(row->cells[i], words, length))
                return i;
        words += length + (words[length] == ' ');
    }
    return RN_NONE;
}

bool rn_word_in(const char *text, const char *words)
{
    return rn_row_find(&(rn_row){.cells = &text, .count = 1, .width = 1}, words) == 0;
}

char *rn_lower_case(const char *text, rn_arena *arena)
{
    char *copy = rn_arena_text(arena, text);
    for (char *letter = copy; letter && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return copy;
}
