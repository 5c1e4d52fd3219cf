#include "formats/cells.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/cells.h"
#include "formats/bytes.h"
#include "formats/limits.h"

enum { STARTS_AT_ONCE = 4, LONGEST_WORD = 63 };
/* libcsv grows its buffer by a fixed step, so a long record needs a long one. */
enum { CSV_STEP = 128 };

/* Notes where the piece after each separator starts. Stops once past the limit on columns, and
 * gives 0 without memory. */
RN_VECTORIZED
static size_t find_pieces(rn_splitter *splitter, const char *text, size_t size, char separator)
{
    size_t count = 1;
    for (size_t at = 0; at <= size && count <= RN_MAX_COLUMNS; at += RN_STRIDE) {
        if (count + RN_STRIDE >= splitter->start_capacity &&
            !RN_GROW(splitter->starts, splitter->start_capacity, count + RN_STRIDE + 1))
            return 0;
        uint64_t found = 0;
        for (size_t i = 0; i < RN_STRIDE; i += sizeof(rn_bytes))
            found |= rn_bytes_bits(rn_bytes_at(text + at + i) == (signed char)separator) << i;
        if (size - at < RN_STRIDE)
            found &= ((uint64_t)1 << (size - at)) - 1;
        uint32_t *start = splitter->starts + count;
        count += (size_t)__builtin_popcountll(found);
        /* A few too many, which spares the loop most of its unforeseeable turns. */
        while (found)
            for (size_t i = 0; i < STARTS_AT_ONCE; i++, found &= found - 1)
                *start++ = (uint32_t)at + (uint32_t)__builtin_ctzll(found | (uint64_t)1 << 63) + 1;
    }
    splitter->starts[0] = 0;
    splitter->starts[count] = (uint32_t)size + 1;
    return count;
}

/* Room for a record's text in the splitter, with padding on either side. */
static char *make_room(rn_splitter *splitter, size_t size)
{
    size_t needed = size + 2 * (size_t)RN_TEXT_PADDING;
    if (needed > splitter->text_capacity &&
        !RN_GROW(splitter->text, splitter->text_capacity, needed))
        return NULL;
    return splitter->text + RN_TEXT_PADDING;
}

/* No-break spaces come with text pasted from the web. */
static size_t blank_at(const char *text, size_t size, bool at_end)
{
    if (size == 0)
        return 0;
    char letter = text[at_end ? size - 1 : 0];
    if (letter == ' ' || letter == '\t')
        return 1;
    return size > 1 && !memcmp(text + (at_end ? size - 2 : 0), "\xC2\xA0", 2) ? 2 : 0;
}

/* Gives the size of a cell without its blanks, and where it then starts. */
static inline size_t trim(const rn_spans *spans, size_t column, size_t *start)
{
    size_t first = spans->starts[column];
    size_t size = spans->starts[column + 1] - first - 1;
    const signed char *text = (const signed char *)spans->text;
    if (size > 0 && (text[first] <= ' ' || text[first + size - 1] <= ' ')) {
        for (size_t blank = 0; (blank = blank_at(spans->text + first, size, false)); size -= blank)
            first += blank;
        for (size_t blank = 0; (blank = blank_at(spans->text + first, size, true));)
            size -= blank;
    }
    *start = first;
    return size;
}

static void begin_csv(struct csv_parser *parser, char separator)
{
    csv_init(parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(parser, (unsigned char)separator);
}

static void count_row(int last, void *rows)
{
    (void)last;
    ++*(size_t *)rows;
}

bool rn_is_quoted_row(const char *text, size_t size, char separator)
{
    struct csv_parser parser;
    begin_csv(&parser, separator);
    csv_set_blk_size(&parser, size + 2);
    size_t rows = 0;
    bool parsed = csv_parse(&parser, text, size, NULL, count_row, &rows) == size &&
                  csv_fini(&parser, NULL, count_row, &rows) == 0;
    csv_free(&parser);
    return parsed && rows == 1;
}

/* A record's pieces on their way to being cells. */
typedef struct joining {
    struct csv_parser parser;
    rn_spans pieces;
    char separator;
    char *end; /* of the cells written so far */
} joining;

static void write_cell(void *bytes, size_t size, void *context)
{
    joining *state = context;
    state->end = mempcpy(state->end, bytes, size);
    *state->end++ = '\0';
}

/* Has libcsv read the quoted cell that opens in this piece, and counts the pieces that it spans:
 * none if it breaks the rules of CSV. */
static int take_quoted(joining *state, size_t first, size_t *taken)
{
    struct csv_parser *parser = &state->parser;
    const uint32_t *starts = state->pieces.starts;
    const char *before = state->end;
    bool sound = true;
    size_t piece = first;
    for (; sound && state->end == before && piece < state->pieces.count; piece++) {
        size_t size = starts[piece + 1] - starts[piece] - 1;
        const char *text = state->pieces.text + starts[piece];
        sound = csv_parse(parser, text, size, write_cell, NULL, state) == size &&
                csv_parse(parser, &state->separator, 1, write_cell, NULL, state) == 1;
    }
    *taken = state->end == before ? 0 : piece - first;
    if (*taken > 0 || csv_error(parser) == CSV_ENOMEM)
        return *taken > 0 ? RN_OK : RN_ERROR_MEMORY;
    csv_set_opts(parser, 0);
    csv_fini(parser, NULL, NULL, NULL);
    csv_set_opts(parser, CSV_STRICT);
    return RN_OK;
}

/* Makes cells of the pieces, where quotes or runs of spaces keep them from being the same. A quote
 * that does not enclose its cell is text (5" disc). RN_ERROR_INPUT if one is left open. */
static int join_pieces(rn_splitter *splitter, const rn_record *record, char separator,
                       rn_spans *spans)
{
    char *text = make_room(splitter, record->size);
    if (!text)
        return RN_ERROR_MEMORY;
    joining state = {.pieces = *spans, .separator = separator, .end = text};
    begin_csv(&state.parser, separator);
    csv_set_blk_size(&state.parser, CSV_STEP + record->size / CSV_STEP);
    uint32_t *starts = splitter->starts;
    const char *last =
        separator == ' ' ? record->text + record->size : memrchr(record->text, '"', record->size);
    int status = RN_OK;
    size_t cells = 0;
    size_t piece = 0;
    while (!status && piece < spans->count && record->text + starts[piece] <= last) {
        size_t first = 0;
        size_t size = trim(spans, piece, &first);
        const char *cell = record->text + first;
        uint32_t start = (uint32_t)(state.end - text);
        size_t taken = 0;
        bool opens = size > 0 && *cell == '"';
        status = opens ? take_quoted(&state, piece, &taken) : RN_OK;
        /* Tools that write tabs seldom quote, so even an open quote is text there. */
        if (!status && opens && !taken && separator != '\t' && !memchr(cell + 1, '"', size - 1))
            status = RN_ERROR_INPUT;
        if (!taken && (size > 0 || separator != ' '))
            state.end = (char *)mempcpy(state.end, cell, size) + 1;
        piece += rn_max(taken, 1);
        if (state.end > text + start)
            starts[cells++] = start;
    }
    csv_free(&state.parser);
    if (starts[piece] <= record->size)
        memcpy(state.end, record->text + starts[piece], record->size - starts[piece]);
    uint32_t saved = starts[piece] - (uint32_t)(state.end - text);
    for (size_t i = 0; piece + i <= spans->count; i++)
        starts[cells + i] = starts[piece + i] - saved;
    *spans = (rn_spans){text, starts, cells + spans->count - piece};
    return status;
}

int rn_find_cells(rn_splitter *splitter, const rn_record *record, char separator, const char *path,
                  rn_spans *spans, rn_error *error)
{
    size_t count = find_pieces(splitter, record->text, record->size, separator);
    *spans = (rn_spans){record->text, splitter->starts, count};
    if (count == 0)
        return RN_ERROR_MEMORY;
    if (count > RN_MAX_COLUMNS)
        return rn_fail_at(error, path, record->line, "the row passes the limit of %zu columns",
                          RN_MAX_COLUMNS);
    if (separator == '\n' || (!record->has_quote && separator != ' '))
        return RN_OK;
    int status = join_pieces(splitter, record, separator, spans);
    if (status == RN_ERROR_INPUT)
        rn_fail_at(error, path, record->line, "a quote opens here and is never closed");
    return status;
}

size_t rn_spans_width(const rn_spans *spans)
{
    size_t width = spans->count;
    while (width > 0 && trim(spans, width - 1, &(size_t){0}) == 0)
        width--;
    return width;
}

const char *rn_spans_copy(const rn_spans *spans, size_t column, rn_buffer *text)
{
    size_t start = 0;
    size_t size = column < spans->count ? trim(spans, column, &start) : 0;
    char *cell = rn_buffer_extend(text, size + 1);
    if (!cell)
        return NULL;
    *(char *)mempcpy(cell, spans->text + start, size) = '\0';
    if (*cell == '\'' && rn_cell_unguard(cell) != cell) {
        memmove(cell, cell + 1, size + 1);
        text->size--;
    }
    return cell;
}

int rn_split(rn_splitter *splitter, const rn_record *record, char separator, const char *path,
             rn_row *row, rn_error *error)
{
    rn_spans spans;
    int status = rn_find_cells(splitter, record, separator, path, &spans, error);
    if (status)
        return status;
    char *text = make_room(splitter, record->size);
    if (!text || (spans.count > splitter->cell_capacity &&
                  !RN_GROW(splitter->cells, splitter->cell_capacity, spans.count)))
        return RN_ERROR_MEMORY;
    if (spans.text != text)
        memcpy(text, record->text, record->size);
    size_t width = 0;
    for (size_t i = 0; i < spans.count; i++) {
        size_t start = 0;
        size_t size = trim(&spans, i, &start);
        text[start + size] = '\0';
        splitter->cells[i] = text[start] == '\'' ? rn_cell_unguard(text + start) : text + start;
        width = size > 0 ? i + 1 : width;
    }
    *row = (rn_row){.cells = splitter->cells,
                    .count = spans.count,
                    .width = width,
                    .line = record->line,
                    .after_gap = record->after_gap};
    return RN_OK;
}

void rn_splitter_free(rn_splitter *splitter)
{
    free(splitter->text);
    free(splitter->starts);
    free(splitter->cells);
    *splitter = (rn_splitter){0};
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

/* Where the words list this text, or NULL. */
static const char *find_word(const char *text, const char *words)
{
    char bare[LONGEST_WORD + 1];
    size_t length = 0;
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++) {
        if (*letter < 0x80 && !isalnum(*letter))
            continue;
        if (length == LONGEST_WORD)
            return NULL;
        bare[length++] = (char)tolower(*letter);
    }
    bare[length] = '\0';
    for (const char *at = words; length > 0 && (at = strstr(at, bare)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return at;
    return NULL;
}

size_t rn_row_find(const rn_row *row, const char *words)
{
    size_t column = RN_NONE;
    const char *best = NULL;
    for (size_t i = 0; i < row->width; i++) {
        const char *word = find_word(row->cells[i], words);
        if (word && (!best || word < best)) {
            best = word;
            column = i;
        }
    }
    return column;
}

bool rn_word_in(const char *text, const char *words)
{
    return find_word(text, words);
}

char *rn_lower_case(const char *text, rn_arena *arena)
{
    char *copy = rn_arena_text(arena, text);
    for (char *letter = copy; letter && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return copy;
}
