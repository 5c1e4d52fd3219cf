#include "formats/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>

#include "formats/blocks.h"
#include "formats/digits.h"
#include "formats/limits.h"
#include "formats/source.h"

/* Rows are parsed into a tile that stays in the cache, and go from there to the columns. Narrow
 * rows wait for each other, until there are enough numbers to fill the vector registers. */
enum { TILE_ROWS = 64, NUMBERS_AT_ONCE = 256 };
/* How far the rows read so far are trusted to foretell the rest. */
enum { FORESIGHT = 16 };
#define HUGE_PAGE ((size_t)2 << 20)

/* Neighbouring columns of one role. */
typedef struct run {
    rn_role role;
    size_t first, end;
} run;

/* What one block of rows works with. */
typedef struct workspace {
    _Alignas(RN_CACHE_LINE) rn_buffer labels;
    rn_buffer cell;
    double *tile;
    /* The cells of numbers that wait, as spans. */
    char *text;
    uint32_t *starts;
    size_t waiting;
    size_t tile_capacity, text_capacity, start_capacity;
} workspace;

typedef struct parsing {
    const rn_reader *reader;
    const char *path;
    const rn_grid_plan *plan;
    rn_grid *grid;
    char separator, mark;
    double null;
    run *runs;
    size_t run_count, run_capacity;
    size_t *columns; /* of the file, for each column of numbers */
    size_t last_line;
    bool met_end_line;
    workspace spaces[RN_ROW_BLOCKS];
} parsing;

int rn_grid_check_width(const rn_reader *reader, const rn_grid_plan *plan, const rn_row *row,
                        rn_error *error)
{
    size_t needed = plan->width;
    while (needed > row->count && plan->roles[needed - 1] == RN_ROLE_SKIP)
        needed--;
    bool is_short = row->count < needed;
    if (row->width <= plan->width && (!is_short || plan->short_rows))
        return RN_OK;
    rn_fail_at(error, rn_reader_path(reader), row->line,
               "the row has %zu cells, but the table has %zu columns",
               is_short ? row->count : row->width, plan->width);
    return rn_remedy(error, RN_ERROR_INPUT, "%s",
                     is_short ? "see whether the file was cut short, and write NA where a value "
                                "is missing"
                              : "put quotes around a cell that holds the separator");
}

/* Those that a short row lacks are added as empty cells. */
static bool add_numbers(workspace *space, const rn_spans *spans, run columns)
{
    size_t first = rn_min(columns.first, spans->count);
    size_t present = rn_min(columns.end, spans->count) - first;
    size_t count = columns.end - columns.first;
    const uint32_t *from = spans->starts + first;
    uint32_t *starts = space->starts + space->waiting;
    size_t size = from[present] - from[0];
    size_t needed = starts[0] + size + count;
    if (needed > space->text_capacity && !RN_GROW(space->text, space->text_capacity, needed))
        return false;
    memcpy(space->text + starts[0], spans->text + from[0], size);
    uint32_t shift = starts[0] - from[0];
    for (size_t i = 1; i <= present; i++)
        starts[i] = from[i] + shift;
    for (size_t i = present; i < count; i++)
        starts[i + 1] = starts[i] + 1;
    space->waiting += count;
    return true;
}

static int add_row(const parsing *state, workspace *space, rn_splitter *splitter,
                   const rn_record *record, rn_error *error)
{
    rn_spans spans;
    int status = rn_find_cells(splitter, record, state->separator, state->path, &spans, error);
    /* A footnote is words, where a row that was cut short is an id. */
    if (!status && spans.count != state->plan->width &&
        !(spans.count == 1 && state->plan->roles[0] == RN_ROLE_LABEL &&
          memchr(record->text, ' ', record->size - 1))) {
        rn_row shape = {
            .count = spans.count, .width = rn_spans_width(&spans), .line = record->line};
        status = rn_grid_check_width(state->reader, state->plan, &shape, error);
    }
    for (size_t r = 0; !status && r < state->run_count; r++) {
        run columns = state->runs[r];
        for (size_t i = columns.first; columns.role == RN_ROLE_LABEL && i < columns.end; i++)
            rn_spans_copy(&spans, i, &space->labels);
        if (columns.role == RN_ROLE_NUMBER && !add_numbers(space, &spans, columns))
            status = RN_ERROR_MEMORY;
    }
    return status;
}

/* The plain numbers at once, and then the other cells one by one. */
static int parse_waiting(const parsing *state, workspace *space, const rn_record *records,
                         double *values, rn_error *error)
{
    rn_spans spans = {space->text, space->starts, space->waiting};
    size_t width = state->grid->number_count;
    size_t others = rn_digits_parse(spans.text, spans.starts, spans.count, state->mark, values);
    space->waiting = 0;
    int status = RN_OK;
    for (size_t i = 0; !status && others > 0; i++, others--) {
        while (!isnan(values[i]))
            i++;
        space->cell.size = 0;
        const char *cell = rn_spans_copy(&spans, i, &space->cell);
        if (!cell)
            return RN_ERROR_MEMORY;
        if (!state->plan->null || strcasecmp(cell, state->plan->null) != 0)
            status = rn_reader_cell_number(state->reader, cell, records[i / width].line,
                                           state->columns[i % width], &values[i], error);
    }
    return status;
}

static int parse_tile(parsing *state, rn_row_block *block, size_t first, size_t count,
                      rn_error *error)
{
    const rn_grid *grid = state->grid;
    const rn_record *records = block->records + first;
    workspace *space = &state->spaces[block->slot];
    size_t width = grid->number_count;
    if (!RN_GROW(space->tile, space->tile_capacity, count * width + 1) ||
        !RN_GROW(space->starts, space->start_capacity, NUMBERS_AT_ONCE + width + 1))
        return RN_ERROR_MEMORY;
    space->starts[0] = RN_LONGEST_PLAIN;
    double *tile = space->tile;
    for (size_t i = 0, parsed = 0; i < count; i++) {
        grid->rows[block->first + first + i] =
            (rn_grid_row){.line = (uint32_t)records[i].line, .after_gap = records[i].after_gap};
        int status = add_row(state, space, &block->splitter, &records[i], error);
        if (!status && space->waiting < NUMBERS_AT_ONCE && i + 1 < count)
            continue;
        /* A fault in an earlier row comes first. */
        int earlier = parse_waiting(state, space, records + parsed, tile + parsed * width, error);
        if (earlier || status)
            return earlier ? earlier : status;
        parsed = i + 1;
    }
    if (!isnan(state->null))
        for (size_t i = 0; i < count * width; i++)
            tile[i] = tile[i] == state->null ? NAN : tile[i];
    for (size_t column = 0; column < width; column++) {
        double *target = grid->numbers[column] + block->first + first;
        for (size_t i = 0; i < count; i++)
            target[i] = tile[i * width + column];
    }
    return RN_OK;
}

static int parse_block(void *context, rn_row_block *block, rn_error *error)
{
    parsing *state = context;
    rn_buffer *labels = &state->spaces[block->slot].labels;
    labels->size = 0;
    int status = RN_OK;
    for (size_t first = 0; !status && first < block->count; first += TILE_ROWS)
        status = parse_tile(state, block, first, rn_min(TILE_ROWS, block->count - first), error);
    return labels->failed ? RN_ERROR_MEMORY : status;
}

static int join_block(void *context, rn_row_block *block, rn_error *error)
{
    (void)error;
    parsing *state = context;
    const rn_buffer *labels = &state->spaces[block->slot].labels;
    rn_buffer_add(&state->grid->label_text, labels->bytes, labels->size);
    state->grid->row_count += block->count;
    return RN_OK;
}

int rn_grid_check_size(const rn_reader *reader, size_t rows, size_t columns, rn_error *error)
{
    if (rows * columns <= RN_MAX_VALUES)
        return RN_OK;
    rn_fail_at(error, rn_reader_path(reader), 0,
               "about %zu rows of %zu columns pass the limit of %zu values", rows, columns,
               RN_MAX_VALUES);
    return rn_remedy(error, RN_ERROR_INPUT, "leave out some rows or columns");
}

int rn_grid_reserve(rn_grid *grid, size_t rows)
{
    if (!grid->numbers && !(grid->numbers = calloc(grid->number_count + 1, sizeof(double *))))
        return RN_ERROR_MEMORY;
    if (rows <= grid->row_capacity)
        return RN_OK;
    rows = rn_max(rows, grid->row_capacity + grid->row_capacity / 4);
    rn_grid_row *places = realloc(grid->rows, rows * sizeof *places);
    if (!places)
        return RN_ERROR_MEMORY;
    grid->rows = places;
    size_t size = (rows * grid->number_count + 1) * sizeof(double);
    double *values = realloc(grid->values, size);
    if (!values)
        return RN_ERROR_MEMORY;
    rn_prefer_huge_pages(values, size);
    for (size_t column = grid->number_count; column-- > 0;)
        grid->numbers[column] =
            memmove(values + column * rows, values + column * grid->row_capacity,
                    grid->row_count * sizeof *values);
    grid->values = values;
    grid->row_capacity = rows;
    return RN_OK;
}

void rn_grid_release(rn_grid *grid, size_t columns)
{
    char *start = (char *)grid->values;
    size_t first = HUGE_PAGE - (uintptr_t)start % HUGE_PAGE;
    size_t end = columns * grid->row_capacity * sizeof(double);
    size_t pages = end > first ? (end - first) / HUGE_PAGE : 0;
    if (pages <= grid->released_pages)
        return;
    madvise(start + first + grid->released_pages * HUGE_PAGE,
            (pages - grid->released_pages) * HUGE_PAGE, MADV_DONTNEED);
    grid->released_pages = pages;
}

/* The share read so far foretells the number of rows: the columns seldom have to move, and a table
 * far past a limit is refused before it is read. */
static int make_room(const parsing *state, size_t more_rows, rn_error *error)
{
    rn_grid *grid = state->grid;
    size_t rows = grid->row_count + more_rows;
    double share = rn_reader_share_read(state->reader);
    size_t expected = share > 0 && share < 1 ? (size_t)((double)rows / share) : rows;
    size_t at_least = rn_max(rows, expected / 4 * 3);
    if (at_least > RN_MAX_LINES)
        return rn_fail_at(error, rn_reader_path(state->reader), 0,
                          "about %zu rows pass the limit of %zu lines", expected, RN_MAX_LINES);
    int status = rn_grid_check_size(state->reader, at_least, grid->number_count, error);
    if (status || rows <= grid->row_capacity)
        return status;
    size_t wanted = expected + (expected - rows) / 16;
    while (wanted > FORESIGHT * rows)
        wanted /= FORESIGHT / 2;
    return rn_grid_reserve(grid, wanted);
}

static int begin_batch(void *context, const rn_record *records, size_t *count, rn_error *error)
{
    parsing *state = context;
    state->last_line = records[*count - 1].line;
    for (size_t i = 0; state->plan->end_line && i < *count; i++) {
        if (records[i].text[records[i].text[0] == '"'] == '!') {
            state->met_end_line = true;
            *count = i;
        }
    }
    return make_room(state, *count, error);
}

static int find_runs(parsing *state)
{
    const rn_role *roles = state->plan->roles;
    if (!(state->columns = calloc(state->grid->number_count + 1, sizeof *state->columns)))
        return RN_ERROR_MEMORY;
    for (size_t i = 0, count = 0; i < state->plan->width; i++)
        if (roles[i] == RN_ROLE_NUMBER)
            state->columns[count++] = i;
    for (size_t first = 0, end = 0; first < state->plan->width; first = end) {
        while (end < state->plan->width && roles[end] == roles[first])
            end++;
        if (!RN_GROW(state->runs, state->run_capacity, state->run_count + 1))
            return RN_ERROR_MEMORY;
        state->runs[state->run_count++] = (run){roles[first], first, end};
    }
    return RN_OK;
}

int rn_grid_finish(const rn_reader *reader, rn_grid *grid, rn_error *error)
{
    if (grid->row_count == 0)
        return rn_fail_at(error, rn_reader_path(reader), 0, "the table has a header but no rows");
    size_t count = grid->row_count * grid->label_count;
    grid->labels = malloc((count + 1) * sizeof *grid->labels);
    if (!grid->labels || grid->label_text.failed)
        return RN_ERROR_MEMORY;
    char *label = grid->label_text.bytes;
    bool is_ascii = rn_is_ascii(label, grid->label_text.size);
    int status = RN_OK;
    for (size_t i = 0; !status && i < count; i++, label += strlen(label) + 1) {
        grid->labels[i] = label;
        if (!is_ascii)
            status =
                rn_reader_check_name(reader, grid->rows[i / grid->label_count].line, label, error);
    }
    return status;
}

void rn_grid_begin(rn_grid *grid, const rn_grid_plan *plan)
{
    for (size_t i = 0; i < plan->width; i++) {
        grid->number_count += plan->roles[i] == RN_ROLE_NUMBER;
        grid->label_count += plan->roles[i] == RN_ROLE_LABEL;
    }
}

int rn_grid_read(rn_reader *reader, const rn_grid_plan *plan, rn_grid *grid, rn_error *error)
{
    rn_grid_begin(grid, plan);
    const rn_reading *settings = rn_reader_settings(reader);
    parsing state = {.reader = reader,
                     .path = rn_reader_path(reader),
                     .plan = plan,
                     .grid = grid,
                     .separator = settings->separator,
                     .mark = rn_decimal_mark(settings->decimal)};
    rn_number_parse(plan->null ? plan->null : "", RN_DECIMAL_POINT, &state.null);
    rn_row_work work = {&state, begin_batch, parse_block, join_block};
    int status = find_runs(&state);
    if (!status)
        status = rn_read_blocks(reader, &work, error);
    for (size_t i = 0; i < RN_ROW_BLOCKS; i++) {
        rn_buffer_free(&state.spaces[i].labels);
        rn_buffer_free(&state.spaces[i].cell);
        free(state.spaces[i].tile);
        free(state.spaces[i].text);
        free(state.spaces[i].starts);
    }
    free(state.columns);
    free(state.runs);
    if (!status && plan->end_line && !state.met_end_line) {
        rn_fail_at(error, rn_reader_path(reader), state.last_line,
                   "the file is truncated: the table ends without %s", plan->end_line);
        return rn_remedy(error, RN_ERROR_INPUT, "copy or download it again");
    }
    return status ? status : rn_grid_finish(reader, grid, error);
}

void rn_grid_free_labels(rn_grid *grid)
{
    free(grid->labels);
    free(grid->rows);
    rn_buffer_free(&grid->label_text);
    grid->labels = NULL;
    grid->rows = NULL;
}

void rn_grid_free(rn_grid *grid)
{
    rn_grid_free_labels(grid);
    free(grid->values);
    free(grid->numbers);
    *grid = (rn_grid){0};
}
