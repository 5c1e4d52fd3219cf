/* Tables of which each shard holds some rows. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "nodes/merge/parts.h"
#include "study/table.h"

enum { MOST_SORT_KEYS = 8 };

typedef struct merging {
    const rn_merge_parts *parts;
    rn_arena arena;
    rn_error *error;
} merging;

/* The parts' rows, one part after another, and the order in which the whole run has them. */
typedef struct joined {
    const char *type;
    rn_table table;
    size_t *order, kept;
} joined;

static int fail_table(const merging *merge, size_t part, const char *name)
{
    rn_merge_fail_differs(merge->parts, part, name, merge->error);
    return RN_ERROR_INPUT;
}

bool rn_merge_is_table(const rn_frame *frame)
{
    return rn_frame_has_table(frame) && !rn_frame_is(frame, "truth");
}

static const rn_frame *find_table(const rn_shelf *shelf, const char *name)
{
    for (size_t i = 0; i < shelf->count; i++)
        if (rn_merge_is_table(shelf->frames[i]) &&
            !strcmp(rn_frame_text(shelf->frames[i], "key"), name))
            return shelf->frames[i];
    return NULL;
}

static bool same_columns(const rn_table *a, const rn_table *b)
{
    bool same = a->column_count == b->column_count;
    for (size_t c = 0; same && c < a->column_count; c++)
        same = !strcmp(a->columns[c].name, b->columns[c].name);
    return same;
}

static rn_column stack_column(merging *merge, const rn_table *pieces, size_t c, size_t rows)
{
    /* A part without rows does not show a column's kind. */
    bool numeric = false;
    for (size_t p = 0; p < merge->parts->count; p++)
        numeric |= pieces[p].row_count > 0 && pieces[p].columns[c].numbers;
    double *numbers = numeric ? RN_NEW(&merge->arena, double, rows) : NULL;
    const char **texts = numeric ? NULL : RN_NEW(&merge->arena, const char *, rows);
    for (size_t p = 0, at = 0; p < merge->parts->count; p++) {
        for (size_t row = 0; row < pieces[p].row_count; row++, at++) {
            if (numbers)
                numbers[at] = rn_column_number(&pieces[p].columns[c], row);
            if (texts)
                texts[at] = rn_column_text(&pieces[p].columns[c], row);
        }
    }
    return (rn_column){.name = pieces[0].columns[c].name, .numbers = numbers, .texts = texts};
}

static int stack_parts(merging *merge, const char *name, joined *all)
{
    rn_table *pieces = RN_NEW(&merge->arena, rn_table, merge->parts->count);
    if (!pieces)
        return RN_ERROR_MEMORY;
    size_t rows = 0;
    for (size_t p = 0; p < merge->parts->count; p++) {
        const rn_frame *frame = find_table(&merge->parts->items[p].content.results, name);
        int status = frame ? rn_table_read(frame, &merge->arena, &pieces[p], merge->error)
                           : fail_table(merge, p, name);
        if (status)
            return status;
        if (!same_columns(&pieces[0], &pieces[p]))
            return fail_table(merge, p, name);
        all->type = rn_frame_type(frame);
        rows += pieces[p].row_count;
    }
    rn_column *columns = RN_NEW(&merge->arena, rn_column, pieces[0].column_count);
    if (!columns)
        return RN_ERROR_MEMORY;
    for (size_t c = 0; c < pieces[0].column_count; c++)
        columns[c] = stack_column(merge, pieces, c, rows);
    all->table = (rn_table){name, columns, pieces[0].column_count, rows};
    all->order = RN_NEW(&merge->arena, size_t, rows);
    for (; all->order && all->kept < rows; all->kept++)
        all->order[all->kept] = all->kept;
    return all->order && !merge->arena.failed ? RN_OK : RN_ERROR_MEMORY;
}

typedef struct sorting {
    const rn_column *columns[MOST_SORT_KEYS];
    bool falling[MOST_SORT_KEYS];
    size_t count;
} sorting;

static int compare_cells(const rn_column *column, bool falling, size_t a, size_t b)
{
    double x = rn_column_number(column, a), y = rn_column_number(column, b);
    const char *s = rn_column_text(column, a), *t = rn_column_text(column, b);
    bool a_missing = !s && isnan(x), b_missing = !t && isnan(y);
    if (a_missing || b_missing)
        return a_missing - b_missing;
    int order = s && t ? strcmp(s, t) : (x > y) - (x < y);
    return falling ? -order : order;
}

static int compare_rows(const void *first, const void *second, void *context)
{
    const sorting *keys = context;
    size_t a = *(const size_t *)first, b = *(const size_t *)second;
    for (size_t k = 0; k < keys->count; k++) {
        int order = compare_cells(keys->columns[k], keys->falling[k], a, b);
        if (order)
            return order;
    }
    return (a > b) - (a < b);
}

static int sort_by_columns(merging *merge, const char *order, joined *all)
{
    sorting keys = {0};
    char *words = rn_arena_text(&merge->arena, order ? order : ""), *rest = NULL;
    if (!words)
        return RN_ERROR_MEMORY;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        const rn_column *column = rn_table_column(&all->table, word + (*word == '-'));
        if (!column || keys.count == MOST_SORT_KEYS)
            return rn_fail(merge->error, RN_ERROR_INPUT, "the table %s cannot be sorted by '%s'",
                           all->table.name, order);
        keys.columns[keys.count] = column;
        keys.falling[keys.count++] = *word == '-';
    }
    qsort_r(all->order, all->kept, sizeof *all->order, compare_rows, &keys);
    return RN_OK;
}

static size_t apply_limit(size_t count, const rn_frame *split)
{
    double limit = rn_frame_number(split, "limit");
    return limit >= 1 && limit < (double)count ? (size_t)limit : count;
}

static int join_sorted(merging *merge, const rn_frame *split, joined *all)
{
    int status = stack_parts(merge, rn_frame_text(split, "key"), all);
    if (!status)
        status = sort_by_columns(merge, rn_frame_text(split, "order"), all);
    all->kept = apply_limit(all->kept, split);
    return status;
}

/* NULL without memory. */
static const char *pair_key(const rn_table *table, size_t row, rn_buffer *key)
{
    const char *regulator = rn_column_text(rn_table_column(table, "regulator"), row);
    const char *target = rn_column_text(rn_table_column(table, "target"), row);
    key->size = 0;
    rn_buffer_format(key, "%s\n%s", regulator ? regulator : "", target ? target : "");
    return key->failed ? NULL : key->bytes;
}

static int follow(merging *merge, const joined *leader, size_t leading_rows, joined *all)
{
    double *ranks = RN_NEW(&merge->arena, double, all->table.row_count);
    rn_names pairs = {0};
    rn_buffer key = {0};
    bool failed = !ranks;
    for (size_t i = 0; i < leading_rows && !failed; i++)
        failed = !pair_key(&leader->table, leader->order[i], &key) ||
                 rn_names_add(&pairs, key.bytes) == RN_NONE;
    all->kept = 0;
    for (size_t row = 0; row < all->table.row_count && !failed; row++) {
        failed = !pair_key(&all->table, row, &key);
        size_t rank = failed ? RN_NONE : rn_names_find(&pairs, key.bytes);
        ranks[row] = (double)rank;
        if (rank != RN_NONE)
            all->order[all->kept++] = row;
    }
    sorting keys = {.columns = {&(rn_column){.numbers = ranks}}, .count = 1};
    qsort_r(all->order, all->kept, sizeof *all->order, compare_rows, &keys);
    rn_buffer_free(&key);
    rn_names_free(&pairs);
    return failed ? RN_ERROR_MEMORY : RN_OK;
}

static int join_following(merging *merge, const rn_frame *split, joined *all)
{
    const char *name = rn_frame_text(split, "follows");
    const rn_frame *leading = rn_shelf_get(&merge->parts->items[0].content.results, "split", name);
    if (!leading)
        return rn_fail(merge->error, RN_ERROR_INPUT, "the table %s is not split", name);
    joined leader = {0};
    int status = join_sorted(merge, leading, &leader);
    if (!status)
        status = stack_parts(merge, rn_frame_text(split, "key"), all);
    return status ? status : follow(merge, &leader, apply_limit(leader.kept, split), all);
}

static rn_frame *pack_in_order(rn_job *job, const joined *all, rn_arena *arena)
{
    rn_column *columns = RN_NEW(arena, rn_column, all->table.column_count);
    for (size_t c = 0; columns && c < all->table.column_count; c++) {
        const rn_column *source = &all->table.columns[c];
        double *numbers = source->numbers ? RN_NEW(arena, double, all->kept) : NULL;
        const char **texts = source->texts ? RN_NEW(arena, const char *, all->kept) : NULL;
        for (size_t row = 0; numbers && row < all->kept; row++)
            numbers[row] = source->numbers[all->order[row]];
        for (size_t row = 0; texts && row < all->kept; row++)
            texts[row] = source->texts[all->order[row]];
        columns[c] = (rn_column){.name = source->name, .numbers = numbers, .texts = texts};
    }
    rn_table table = {all->table.name, columns, all->table.column_count, all->kept};
    return arena->failed ? NULL : rn_table_frame(job, all->type, &table);
}

int rn_merge_table(rn_job *job, const rn_merge_parts *parts, const rn_frame *split,
                   rn_frame **table, rn_error *error)
{
    merging merge = {.parts = parts, .error = error};
    joined all = {0};
    int status = rn_frame_text(split, "follows") ? join_following(&merge, split, &all)
                                                 : join_sorted(&merge, split, &all);
    *table = status ? NULL : pack_in_order(job, &all, &merge.arena);
    rn_arena_free(&merge.arena);
    return status || *table ? status : RN_ERROR_MEMORY;
}
