/* Tables of which each shard holds some rows. */
#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "nodes/merge/merge.h"
#include "numerics/order.h"
#include "study/table.h"

/* One table of all parts. Its rows are numbered through the parts, one part after another. */
typedef struct stack {
    rn_job *job;
    rn_arena arena;
    const char *type;
    rn_table *pieces;
    size_t piece_count, row_count;
    uint32_t *order; /* of the whole run, which has only the first `kept` */
    size_t kept;
} stack;

/* A column of a stack, and what it points into. Level 0 is a missing text. */
typedef struct joined {
    rn_column column;
    rn_arena arena;
    rn_names names;
} joined;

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

static int stack_parts(const rn_merge_parts *parts, const char *name, stack *all, rn_error *error)
{
    all->pieces = RN_NEW(&all->arena, rn_table, parts->count);
    if (!all->pieces)
        return RN_ERROR_MEMORY;
    for (size_t p = 0; p < parts->count; p++) {
        const rn_frame *frame = find_table(&parts->items[p].content.results, name);
        int status = frame ? rn_table_read(frame, &all->arena, &all->pieces[p], error) : RN_OK;
        if (status)
            return status;
        if (!frame || !same_columns(&all->pieces[0], &all->pieces[p]))
            return rn_merge_fail_differs(parts, p, name, error);
        all->type = rn_frame_type(frame);
        all->row_count += all->pieces[all->piece_count++].row_count;
    }
    if (all->row_count >= UINT32_MAX)
        return rn_fail(error, RN_ERROR_INPUT, "the table %s has too many rows to merge", name);
    all->order = RN_NEW(&all->arena, uint32_t, all->row_count);
    for (; all->order && all->kept < all->row_count; all->kept++)
        all->order[all->kept] = (uint32_t)all->kept;
    return all->order ? RN_OK : RN_ERROR_MEMORY;
}

static uint32_t code_of(joined *into, const char *text)
{
    size_t number = text ? rn_names_add(&into->names, text) : 0;
    into->arena.failed |= number == RN_NONE;
    return text ? (uint32_t)(number + 1) : 0;
}

static void join_texts(const stack *all, size_t c, const uint32_t *places, joined *into)
{
    uint32_t *codes = RN_NEW(&into->arena, uint32_t, all->row_count);
    for (size_t p = 0, at = 0; p < all->piece_count && !into->arena.failed; p++) {
        const rn_column *source = &all->pieces[p].columns[c];
        uint32_t *recoded = RN_NEW(&into->arena, uint32_t, source->level_count);
        if (!recoded)
            return;
        for (size_t level = 0; level < source->level_count; level++)
            recoded[level] = code_of(into, source->texts[level]);
        for (size_t row = 0; row < all->pieces[p].row_count; row++, at++)
            codes[places ? places[at] : at] = source->codes
                                                  ? recoded[source->codes[row]]
                                                  : code_of(into, rn_column_text(source, row));
    }
    const char **levels = RN_NEW(&into->arena, const char *, 1 + into->names.count);
    for (size_t i = 0; levels && i < into->names.count; i++)
        levels[1 + i] = into->names.items[i];
    into->column.texts = levels;
    into->column.codes = codes;
    into->column.level_count = 1 + into->names.count;
}

/* Puts each row of a column in its place; without `places`, in the order of the parts. */
static int join_column(const stack *all, size_t c, const uint32_t *places, joined *into)
{
    into->column.name = all->pieces[0].columns[c].name;
    /* A part without rows does not show a column's kind. */
    bool numeric = false;
    for (size_t p = 0; p < all->piece_count; p++)
        numeric |= all->pieces[p].row_count > 0 && all->pieces[p].columns[c].numbers;
    double *numbers = numeric ? RN_NEW(&into->arena, double, all->row_count) : NULL;
    for (size_t p = 0, at = 0; numbers && p < all->piece_count; p++)
        for (size_t row = 0; row < all->pieces[p].row_count; row++, at++)
            numbers[places ? places[at] : at] = rn_column_number(&all->pieces[p].columns[c], row);
    into->column.numbers = numbers;
    if (!numeric)
        join_texts(all, c, places, into);
    return into->arena.failed ? RN_ERROR_MEMORY : RN_OK;
}

static int join_named(const stack *all, const char *name, joined *into, rn_error *error)
{
    const rn_column *first = rn_table_column(all->pieces, name);
    if (!first)
        return rn_fail(error, RN_ERROR_INPUT, "the table %s has no column '%s' to be sorted by",
                       all->pieces->name, name);
    if (rn_job_cancelled(all->job))
        return RN_ERROR_CANCELLED;
    return join_column(all, (size_t)(first - all->pieces->columns), NULL, into);
}

static void free_joined(joined *column)
{
    rn_arena_free(&column->arena);
    rn_names_free(&column->names);
}

/* Each of the two sorts leaves ties as they are, and missing values last. */

static void sort_by_numbers(stack *all, const double *numbers, bool falling, rn_arena *arena)
{
    double *keys = RN_NEW(arena, double, all->kept);
    size_t *places = RN_NEW(arena, size_t, all->kept);
    const uint32_t *before = RN_COPY(arena, uint32_t, all->order, all->kept);
    if (arena->failed)
        return;
    for (size_t i = 0; i < all->kept; i++)
        keys[i] = falling ? numbers[before[i]] : -numbers[before[i]];
    rn_order_falling(keys, all->kept, places);
    for (size_t i = 0; i < all->kept; i++)
        all->order[i] = before[places[i]];
}

static void sort_by_texts(stack *all, const rn_column *column, bool falling, rn_arena *arena)
{
    size_t texts = column->level_count - 1;
    size_t *sorted = RN_NEW(arena, size_t, texts);
    uint32_t *ranks = RN_NEW(arena, uint32_t, texts + 1);
    uint32_t *starts = RN_NEW(arena, uint32_t, texts + 2);
    uint32_t *keys = RN_NEW(arena, uint32_t, all->kept);
    uint32_t *places = RN_NEW(arena, uint32_t, all->kept);
    if (arena->failed)
        return;
    rn_order_texts(column->texts + 1, texts, sorted);
    ranks[0] = (uint32_t)texts;
    for (size_t i = 0; i < texts; i++)
        ranks[1 + sorted[i]] = (uint32_t)(falling ? texts - 1 - i : i);
    for (size_t i = 0; i < all->kept; i++)
        keys[i] = ranks[column->codes[all->order[i]]];
    rn_group(keys, all->kept, texts + 1, starts, places);
    for (size_t i = 0; i < all->kept; i++)
        places[i] = all->order[places[i]];
    memcpy(all->order, places, all->kept * sizeof *places);
}

static int sort_by_column(stack *all, const char *word, rn_error *error)
{
    bool falling = *word == '-';
    joined key = {0};
    int status = join_named(all, word + falling, &key, error);
    if (!status && key.column.numbers)
        sort_by_numbers(all, key.column.numbers, falling, &key.arena);
    else if (!status)
        sort_by_texts(all, &key.column, falling, &key.arena);
    if (key.arena.failed)
        status = RN_ERROR_MEMORY;
    free_joined(&key);
    return status;
}

static size_t apply_limit(size_t count, const rn_frame *split)
{
    double limit = rn_frame_number(split, "limit");
    return limit >= 1 && limit < (double)count ? (size_t)limit : count;
}

/* By the last column first, so that the first one counts most. */
static int stack_sorted(const rn_merge_parts *parts, const rn_frame *split, stack *all,
                        rn_error *error)
{
    int status = stack_parts(parts, rn_frame_text(split, "key"), all, error);
    char *words = rn_arena_text(&all->arena, rn_frame_text(split, "order"));
    while (!status && words && *words) {
        char *space = strrchr(words, ' ');
        status = sort_by_column(all, space ? space + 1 : words, error);
        *(space ? space : words) = '\0';
    }
    all->kept = apply_limit(all->kept, split);
    return all->arena.failed ? RN_ERROR_MEMORY : status;
}

typedef struct pairs {
    joined regulators, targets;
    rn_buffer key;
} pairs;

static int join_pairs(const stack *all, pairs *into, rn_error *error)
{
    int status = join_named(all, "regulator", &into->regulators, error);
    return status ? status : join_named(all, "target", &into->targets, error);
}

/* "" without memory. */
static const char *pair_key(pairs *of, size_t row)
{
    const char *regulator = rn_column_text(&of->regulators.column, row);
    const char *target = rn_column_text(&of->targets.column, row);
    of->key.size = 0;
    rn_buffer_format(&of->key, "%s\n%s", regulator ? regulator : "", target ? target : "");
    return of->key.failed ? "" : of->key.bytes;
}

static void free_pairs(pairs *of)
{
    free_joined(&of->regulators);
    free_joined(&of->targets);
    rn_buffer_free(&of->key);
}

/* Keeps the rows of the leader's first `limit` pairs that have any, in the leader's order. */
static int follow(const stack *leader, pairs *leading, size_t limit, stack *all, pairs *own)
{
    rn_names present = {0}, chosen = {0};
    double *ranks = RN_NEW(&all->arena, double, all->row_count);
    bool failed = !ranks;
    for (size_t row = 0; row < all->row_count && !failed; row++)
        failed = rn_names_add(&present, pair_key(own, row)) == RN_NONE;
    limit = rn_min(limit, present.count);
    for (size_t i = 0; i < leader->kept && chosen.count < limit && !failed; i++) {
        const char *key = pair_key(leading, leader->order[i]);
        failed = rn_names_find(&present, key) != RN_NONE && rn_names_add(&chosen, key) == RN_NONE;
    }
    size_t kept = 0;
    for (size_t row = 0; row < all->row_count && !failed; row++) {
        size_t rank = rn_names_find(&chosen, pair_key(own, row));
        ranks[row] = rank == RN_NONE ? NAN : (double)rank;
        kept += rank != RN_NONE;
    }
    if (!failed)
        sort_by_numbers(all, ranks, false, &all->arena);
    all->kept = kept;
    rn_names_free(&present);
    rn_names_free(&chosen);
    return failed || all->arena.failed || own->key.failed || leading->key.failed ? RN_ERROR_MEMORY
                                                                                 : RN_OK;
}

static int stack_following(const rn_merge_parts *parts, const rn_frame *split, stack *all,
                           rn_error *error)
{
    const char *name = rn_frame_text(split, "follows");
    const rn_frame *rule = rn_shelf_get(&parts->items[0].content.results, "split", name);
    if (!rule) {
        rn_fail(error, RN_ERROR_INPUT, "the table %s is not split", name);
        return RN_ERROR_INPUT;
    }
    stack leader = {.job = all->job};
    pairs leading = {0}, own = {0};
    int status = stack_sorted(parts, rule, &leader, error);
    if (!status)
        status = stack_parts(parts, rn_frame_text(split, "key"), all, error);
    if (!status)
        status = join_pairs(&leader, &leading, error);
    if (!status)
        status = join_pairs(all, &own, error);
    if (!status)
        status = follow(&leader, &leading, apply_limit(leader.kept, split), all, &own);
    free_pairs(&leading);
    free_pairs(&own);
    rn_arena_free(&leader.arena);
    return status;
}

typedef struct placing {
    const stack *all;
    uint32_t *places;
    joined *columns;
} placing;

static int place_column(void *context, size_t c)
{
    const placing *work = context;
    return join_column(work->all, c, work->places, &work->columns[c]);
}

static int pack_in_order(stack *all, rn_frame **frame)
{
    size_t count = all->pieces->column_count;
    placing work = {all, RN_NEW(&all->arena, uint32_t, all->row_count),
                    RN_NEW(&all->arena, joined, count)};
    rn_column *columns = RN_NEW(&all->arena, rn_column, count);
    if (all->arena.failed)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < all->row_count; i++)
        work.places[all->order[i]] = (uint32_t)i;
    int status = rn_job_parallel(all->job, count, place_column, &work);
    for (size_t c = 0; c < count; c++)
        columns[c] = work.columns[c].column;
    rn_table table = {all->pieces->name, columns, count, all->kept};
    *frame = status ? NULL : rn_table_frame(all->job, all->type, &table);
    for (size_t c = 0; c < count; c++)
        free_joined(&work.columns[c]);
    return status || *frame ? status : RN_ERROR_MEMORY;
}

int rn_merge_table(rn_job *job, const rn_merge_parts *parts, const rn_frame *split,
                   rn_frame **table, rn_error *error)
{
    stack all = {.job = job};
    int status = rn_frame_text(split, "follows") ? stack_following(parts, split, &all, error)
                                                 : stack_sorted(parts, split, &all, error);
    if (!status)
        status = pack_in_order(&all, table);
    rn_arena_free(&all.arena);
    return status;
}
