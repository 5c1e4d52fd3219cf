#include "formats/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/digits.h"
#include "formats/limits.h"

/* Rows are parsed into a tile that stays in the cache, and go from there to the columns. */
enum { BLOCKS = 8, TILE_ROWS = 32, SHORTEST_RUN = 8 };
/* How far the rows read so far are trusted to foretell the rest. */
enum { FORESIGHT = 16 };
#define HUGE_PAGE ((size_t)2 << 20)

typedef struct block {
    rn_splitter splitter;
    rn_buffer labels;
    double *tile;
    size_t tile_capacity;
    uint32_t *starts;
    size_t start_capacity;
    int status;
    rn_error error;
} block;

typedef struct parsing {
    const rn_reader *reader;
    const rn_grid_plan *plan;
    rn_grid *grid;
    char separator, mark;
    double null;
    size_t run; /* columns of numbers at the end of a row, if enough to parse at once */
    const rn_record *records;
    size_t record_count, block_size;
    block blocks[BLOCKS];
} parsing;

static const char *quick_number(const parsing *state, const char *at, double *value)
{
    const char *end = rn_digits_parse(at, state->mark, value);
    if (end)
        return end;
    bool quoted = *at == '"';
    end = quoted ? rn_digits_parse(at + 1, state->mark, value) : NULL;
    if (!end) {
        *value = NAN;
        end = at + quoted;
        if (end[0] == 'N' && end[1] == 'A')
            end += 2;
    }
    return !quoted ? end : *end == '"' ? end + 1 : NULL;
}

static bool needs_no_trimming(char letter)
{
    return letter > ' ' && letter != '\'' && letter != '"' && (unsigned char)letter < 0x80;
}

static const char *quick_text(const parsing *state, const char *at, const char *stop,
                              rn_buffer *labels)
{
    bool quoted = *at == '"';
    const char *text = at + quoted;
    const char *end = memchr(text, quoted ? '"' : state->separator, (size_t)(stop - text));
    if (!end && quoted)
        return NULL;
    end = end ? end : stop;
    if (end == text ? state->separator == ' '
                    : !needs_no_trimming(*text) || (labels && !needs_no_trimming(end[-1])))
        return NULL;
    if (labels) {
        char *label = rn_buffer_extend(labels, (size_t)(end - text) + 1);
        if (label)
            *(char *)mempcpy(label, text, (size_t)(end - text)) = '\0';
    }
    return end + quoted;
}

static bool quick_run(const parsing *state, const char *text, size_t size, uint32_t *starts,
                      double *values)
{
    if (!rn_digits_find_cells(text, size, state->separator, state->run, starts))
        return false;
    size_t left = rn_digits_parse_cells(text, starts, state->run, state->mark, values);
    for (size_t i = 0; left > 0; i++) {
        if (!isnan(values[i]))
            continue;
        const char *cell = text + starts[i];
        if (*cell == ' ' || quick_number(state, cell, &values[i]) != text + starts[i + 1] - 1)
            return false;
        left--;
    }
    return true;
}

/* Parses a row of plain cells where it lies. False leaves the row to the splitter. */
static bool quick_row(const parsing *state, const rn_record *record, block *part, double *values)
{
    const rn_role *roles = state->plan->roles;
    size_t width = state->plan->width;
    const char *at = record->text;
    const char *stop = at + record->size;
    char separator = state->separator;
    if (separator == ' ' && (*at == ' ' || stop[-1] == ' '))
        return false;
    for (size_t i = 0; i < width - state->run; i++, at++) {
        if (separator == ' ' && *at == ' ')
            return false;
        if (roles[i] == RN_ROLE_NUMBER)
            at = quick_number(state, at, values++);
        else
            at = quick_text(state, at, stop, roles[i] == RN_ROLE_LABEL ? &part->labels : NULL);
        if (!at || *at != separator || i + 1 == width)
            return at == stop && i + 1 == width;
    }
    return quick_run(state, at, (size_t)(stop - at), part->starts, values);
}

int rn_grid_check_width(const rn_reader *reader, const rn_grid_plan *plan, const rn_row *row,
                        rn_error *error)
{
    size_t needed = plan->width;
    while (needed > 1 && plan->roles[needed - 1] == RN_ROLE_SKIP)
        needed--;
    if (row->width <= plan->width && (row->count >= needed || plan->short_rows))
        return RN_OK;
    bool is_short = row->count < needed;
    rn_fail_at(error, rn_reader_path(reader), row->line,
               "the row has %zu cells, but the table has %zu columns",
               is_short ? row->count : row->width, plan->width);
    return rn_remedy(error, RN_ERROR_INPUT, "%s",
                     is_short ? "see whether the file was cut short, and write NA where a value "
                                "is missing"
                              : "put quotes around a cell that holds the separator");
}

static int split_row(const parsing *state, const rn_record *record, block *part, double *values)
{
    const rn_grid_plan *plan = state->plan;
    rn_row row;
    int status = rn_split(&part->splitter, record, state->separator, rn_reader_path(state->reader),
                          &row, &part->error);
    if (!status)
        status = rn_grid_check_width(state->reader, plan, &row, &part->error);
    for (size_t i = 0; !status && i < plan->width; i++) {
        const char *cell = rn_cell(&row, i);
        if (plan->roles[i] == RN_ROLE_LABEL)
            rn_buffer_add(&part->labels, cell, strlen(cell) + 1);
        else if (plan->roles[i] == RN_ROLE_NUMBER && plan->null && !strcasecmp(cell, plan->null))
            *values++ = NAN;
        else if (plan->roles[i] == RN_ROLE_NUMBER)
            status = rn_reader_number(state->reader, &row, i, values++, &part->error);
    }
    return status;
}

static int parse_tile(const parsing *state, block *part, size_t first, size_t count)
{
    const rn_grid *grid = state->grid;
    size_t width = grid->number_count;
    if (!RN_GROW(part->tile, part->tile_capacity, count * width + 1) ||
        !RN_GROW(part->starts, part->start_capacity, state->run + RN_DIGITS_SPARE_STARTS))
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const rn_record *record = &state->records[first + i];
        size_t labels_before = part->labels.size;
        grid->rows[grid->row_count + first + i] =
            (rn_grid_row){.line = (uint32_t)record->line, .after_gap = record->after_gap};
        if (quick_row(state, record, part, part->tile + i * width))
            continue;
        part->labels.size = labels_before;
        int status = split_row(state, record, part, part->tile + i * width);
        if (status)
            return status;
    }
    if (!isnan(state->null))
        for (size_t i = 0; i < count * width; i++)
            part->tile[i] = part->tile[i] == state->null ? NAN : part->tile[i];
    for (size_t column = 0; column < width; column++) {
        double *target = grid->numbers[column] + grid->row_count + first;
        for (size_t i = 0; i < count; i++)
            target[i] = part->tile[i * width + column];
    }
    return part->labels.failed ? RN_ERROR_MEMORY : RN_OK;
}

static int parse_block(void *context, size_t number)
{
    parsing *state = context;
    block *part = &state->blocks[number];
    size_t end = rn_min((number + 1) * state->block_size, state->record_count);
    part->labels.size = 0;
    for (size_t first = number * state->block_size; !part->status && first < end;
         first += TILE_ROWS)
        part->status = parse_tile(state, part, first, rn_min(TILE_ROWS, end - first));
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

/* A fault for each small page would cost as much as the parsing. */
static void ask_for_huge_pages(char *memory, size_t size)
{
    size_t offset = (uintptr_t)memory % (size_t)getpagesize();
    if (size >= 2 * HUGE_PAGE)
        madvise(memory - offset, size + offset, MADV_HUGEPAGE);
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
    ask_for_huge_pages((char *)values, size);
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
static int make_room(const parsing *state, rn_error *error)
{
    rn_grid *grid = state->grid;
    size_t rows = grid->row_count + state->record_count;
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

static int parse_batch(parsing *state, rn_job *job, rn_error *error)
{
    int status = make_room(state, error);
    state->block_size = rn_blocks(state->record_count, BLOCKS);
    size_t count = rn_blocks(state->record_count, state->block_size);
    if (!status)
        status = rn_job_parallel(job, count, parse_block, state);
    for (size_t i = 0; !status && i < count; i++) {
        const block *part = &state->blocks[i];
        status = part->status;
        if (status == RN_ERROR_INPUT && error)
            *error = part->error;
        rn_buffer_add(&state->grid->label_text, part->labels.bytes, part->labels.size);
    }
    state->grid->row_count += status ? 0 : state->record_count;
    return status;
}

static int parse_batches(rn_reader *reader, parsing *state, rn_error *error)
{
    const char *end_line = state->plan->end_line;
    rn_job *job = rn_reader_settings(reader)->job;
    size_t last_line = 0;
    for (;;) {
        size_t count = 0;
        int status = rn_reader_batch(reader, &state->records, &count, error);
        if (status || (count == 0 && !end_line))
            return status;
        if (count == 0) {
            rn_fail_at(error, rn_reader_path(reader), last_line,
                       "the file is truncated: the table ends without %s", end_line);
            return rn_remedy(error, RN_ERROR_INPUT, "copy or download it again");
        }
        last_line = state->records[count - 1].line;
        if (state->grid->row_count > 0)
            rn_job_progress(job, "reading", (size_t)(100 * fmin(rn_reader_share_read(reader), 1)),
                            100);
        state->record_count = end_line ? 0 : count;
        for (; state->record_count < count; state->record_count++) {
            const char *text = state->records[state->record_count].text;
            if (text[*text == '"'] == '!')
                break;
        }
        status = state->record_count > 0 ? parse_batch(state, job, error) : RN_OK;
        if (status || state->record_count < count)
            return status;
    }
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
    int status = RN_OK;
    for (size_t i = 0; !status && i < count; i++, label += strlen(label) + 1) {
        grid->labels[i] = label;
        status = rn_reader_check_name(reader, grid->rows[i / grid->label_count].line, label, error);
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
    parsing *state = calloc(1, sizeof *state);
    if (!state)
        return RN_ERROR_MEMORY;
    const rn_reading *settings = rn_reader_settings(reader);
    state->reader = reader;
    state->plan = plan;
    state->grid = grid;
    state->separator = settings->separator;
    /* Between commas, a decimal comma is in quotes, and so the splitter's business. */
    state->mark = '.';
    if (settings->decimal == RN_DECIMAL_COMMA)
        state->mark = settings->separator == ',' ? '\x7F' : ',';
    rn_number_parse(plan->null ? plan->null : "", RN_DECIMAL_POINT, &state->null);
    while (state->run < plan->width && plan->roles[plan->width - 1 - state->run] == RN_ROLE_NUMBER)
        state->run++;
    state->run = state->run < SHORTEST_RUN ? 0 : state->run;
    int status = parse_batches(reader, state, error);
    for (size_t i = 0; i < BLOCKS; i++) {
        rn_splitter_free(&state->blocks[i].splitter);
        rn_buffer_free(&state->blocks[i].labels);
        free(state->blocks[i].tile);
        free(state->blocks[i].starts);
    }
    free(state);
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
