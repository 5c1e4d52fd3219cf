#include "nodes/evaluator/links.h"

#include <math.h>

#include "study/genes.h"

enum { FROM, TO, ENDS };
enum { BLOCK_LINKS = 1 << 16, MOST_BLOCKS = 16, FEWEST_VISITED = 128 };

#define NO_NAME UINT32_MAX

struct rn_evaluator_link {
    uint32_t higher_name : 30, backward : 1, side : 1;
    uint32_t row;
    double value;
};

/* Numbering the names */

/* A coded column, and each level's number among the names of both tables. */
typedef struct end {
    rn_column column;
    uint32_t *numbers;
} end;

typedef struct side {
    end ends[ENDS];
    const double *values; /* NULL is 1 */
    size_t row_count;
} side;

static side side_of(const rn_table *table, bool memberships, const char *value_column,
                    rn_arena *arena)
{
    const char *names[ENDS] = {memberships ? "gene" : "regulator",
                               memberships ? "process" : "target"};
    const rn_column *values = rn_table_column(table, value_column);
    side made = {.values = values ? values->numbers : NULL, .row_count = table->row_count};
    for (size_t e = 0; e < ENDS; e++) {
        made.ends[e].column = rn_table_codes(table, names[e], arena);
        made.ends[e].numbers = RN_NEW(arena, uint32_t, made.ends[e].column.level_count);
    }
    return made;
}

/* Numbers the levels that some row has. With an index of the names so far, they may differ from
 * those in case or version. */
static void number_levels(end *at, size_t row_count, rn_names *names, const rn_gene_index *index,
                          size_t first_number, rn_arena *arena)
{
    for (size_t row = 0; row < row_count; row++)
        at->numbers[at->column.codes[row]] = true;
    for (size_t level = 0; level < at->column.level_count; level++) {
        const char *name = at->numbers[level] ? at->column.texts[level] : NULL;
        size_t number = name && index ? rn_gene_find(index, name, NULL) : RN_NONE;
        if (name && number == RN_NONE)
            arena->failed |= (number = rn_names_add(names, name)) == RN_NONE;
        at->numbers[level] = number == RN_NONE ? NO_NAME : (uint32_t)(first_number + number);
    }
}

/* Numbers the names of the ends from `first` to `last` as one kind. Returns how many there are. */
static size_t number_kind(side *sides, size_t first, size_t last, rn_arena *arena,
                          rn_evaluator_links *links)
{
    side *result = &sides[RN_EVALUATOR_RESULT], *truth = &sides[RN_EVALUATOR_TRUTH];
    size_t start = links->name_count;
    rn_names names = {0};
    for (size_t e = first; e <= last && !arena->failed; e++)
        number_levels(&result->ends[e], result->row_count, &names, NULL, start, arena);
    size_t result_names = names.count, shared = 0;
    /* A copy, as the list moves when it grows. */
    const char **ids = RN_COPY(arena, const char *, names.items, result_names);
    const rn_gene_index *index = ids ? rn_gene_index_new(ids, result_names, arena) : NULL;
    bool *in_truth = RN_NEW(arena, bool, result_names);
    for (size_t e = first; e <= last && !arena->failed; e++) {
        number_levels(&truth->ends[e], truth->row_count, &names, index, start, arena);
        for (size_t level = 0; level < truth->ends[e].column.level_count; level++) {
            size_t name = truth->ends[e].numbers[level] - start;
            if (name < result_names && !in_truth[name]) {
                in_truth[name] = true;
                shared++;
            }
        }
    }
    links->shared_names += shared;
    links->unknown_names += result_names - shared;
    links->name_count += names.count;
    rn_names_free(&names);
    return links->name_count - start;
}

/* Filing the links: a counting sort over parts of the rows, in parallel */

typedef struct part {
    const side *of;
    unsigned side;
    size_t first_row, end_row;
    size_t *places; /* for each name: how many links, and then where the next one goes */
    rn_evaluator_values values;
} part;

typedef struct filing {
    part parts[RN_EVALUATOR_SIDES * MOST_BLOCKS];
    size_t part_count;
    struct rn_evaluator_link *items;
} filing;

static size_t blocks_for(size_t links, size_t room_of_each)
{
    return rn_min(links / rn_max(BLOCK_LINKS, room_of_each) + 1, MOST_BLOCKS);
}

/* False if the row has no link. */
static inline bool read_link(const side *of, size_t row, size_t *lower_name,
                             struct rn_evaluator_link *link)
{
    uint32_t from = of->ends[FROM].numbers[of->ends[FROM].column.codes[row]];
    uint32_t to = of->ends[TO].numbers[of->ends[TO].column.codes[row]];
    size_t higher = rn_max(from, to);
    *lower_name = rn_min(from, to);
    *link = (struct rn_evaluator_link){.higher_name = higher & (RN_MOST_NAMES - 1),
                                       .backward = from > to,
                                       .row = (uint32_t)row,
                                       .value = of->values ? of->values[row] : 1};
    return from != to && higher != NO_NAME;
}

static int count_part(void *context, size_t index)
{
    part *rows = &((filing *)context)->parts[index];
    const side of = *rows->of;
    rn_evaluator_values seen = {0};
    for (size_t row = rows->first_row, end_row = rows->end_row; row < end_row; row++) {
        size_t name = 0;
        struct rn_evaluator_link link;
        if (!read_link(&of, row, &name, &link))
            continue;
        rows->places[name]++;
        seen.positive += link.value > 0;
        seen.others += link.value <= 0;
        seen.graded |= (link.value > 0) & (link.value < 1);
        seen.unbounded |= (link.value < 0) | (link.value > 1);
    }
    rows->values = seen;
    return RN_OK;
}

static int file_part(void *context, size_t index)
{
    const filing *all = context;
    const part rows = all->parts[index];
    const side of = *rows.of;
    for (size_t row = rows.first_row; row < rows.end_row; row++) {
        size_t name = 0;
        struct rn_evaluator_link link;
        if (!read_link(&of, row, &name, &link))
            continue;
        link.side = rows.side & 1;
        all->items[rows.places[name]++] = link;
    }
    return RN_OK;
}

static void add_up_parts(filing *all, rn_evaluator_links *links)
{
    size_t total = 0;
    for (size_t name = 0; name < links->name_count; name++) {
        for (part *rows = all->parts; rows < all->parts + all->part_count; rows++) {
            size_t count = rows->places[name];
            rows->places[name] = total;
            total += count;
        }
        links->starts[name + 1] = total;
    }
    for (const part *rows = all->parts; rows < all->parts + all->part_count; rows++) {
        rn_evaluator_values *sum = &links->values[rows->side];
        sum->positive += rows->values.positive;
        sum->others += rows->values.others;
        sum->graded |= rows->values.graded;
        sum->unbounded |= rows->values.unbounded;
    }
}

static int file_links(rn_job *job, const side *sides, rn_arena *arena, rn_evaluator_links *links)
{
    filing all = {0};
    size_t row_count = 0;
    for (unsigned s = 0; s < RN_EVALUATOR_SIDES; s++) {
        size_t rows = sides[s].row_count, parts = blocks_for(rows, links->name_count);
        for (size_t p = 0; p < parts; p++)
            all.parts[all.part_count++] = (part){
                .of = &sides[s],
                .side = s,
                .first_row = rows * p / parts,
                .end_row = rows * (p + 1) / parts,
                .places = RN_NEW(arena, size_t, links->name_count),
            };
        row_count += rows;
    }
    links->items = all.items = RN_NEW(arena, struct rn_evaluator_link, row_count);
    links->starts = RN_NEW(arena, size_t, links->name_count + 1);
    int status =
        arena->failed ? RN_ERROR_MEMORY : rn_job_parallel(job, all.part_count, count_part, &all);
    if (status)
        return status;
    add_up_parts(&all, links);
    return rn_job_parallel(job, all.part_count, file_part, &all);
}

int rn_evaluator_join(rn_job *job, const rn_table *result, const rn_table *truth, bool memberships,
                      rn_arena *arena, rn_evaluator_links *links)
{
    *links = (rn_evaluator_links){0};
    side sides[RN_EVALUATOR_SIDES] = {
        [RN_EVALUATOR_RESULT] = side_of(result, memberships, "probability", arena),
        [RN_EVALUATOR_TRUTH] = side_of(truth, memberships, "label", arena),
    };
    /* A process may be named after one of its genes. */
    size_t froms = number_kind(sides, FROM, memberships ? FROM : TO, arena, links);
    links->possible = froms * (memberships ? number_kind(sides, TO, TO, arena, links) : froms - 1);
    return arena->failed ? RN_ERROR_MEMORY : file_links(job, sides, arena, links);
}

/* Walking */

typedef struct walk {
    const rn_evaluator_links *links;
    rn_evaluator_visit *visit;
    void *context;
} walk;

size_t rn_evaluator_block_count(const rn_evaluator_links *links)
{
    size_t room = 4 * (links->name_count + links->values[RN_EVALUATOR_TRUTH].positive);
    return blocks_for(links->starts[links->name_count], room);
}

/* Gathers a name's links into pairs, and returns their number. `slots` has each other name's place
 * among the pairs plus one, and is left all 0. */
static size_t gather(const struct rn_evaluator_link *items, size_t count, uint32_t *slots,
                     rn_evaluator_pair *pairs)
{
    static const rn_evaluator_pair empty = {
        .values = {{-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}}};
    uint32_t pair_count = 0;
    /* Backward, so that the first of repeated rows stays. */
    for (size_t i = count; i-- > 0;) {
        const struct rn_evaluator_link *link = &items[i];
        uint32_t slot = slots[link->higher_name], is_new = slot == 0;
        pairs[pair_count] = empty;
        pair_count += is_new;
        slots[link->higher_name] = slot |= pair_count & -is_new;
        double *value = &pairs[slot - 1].values[link->side][link->backward];
        *value = link->value > *value ? link->value : *value;
        pairs[slot - 1].rows[link->side][link->backward] = link->row + 1;
    }
    for (size_t i = 0; i < count; i++)
        slots[items[i].higher_name] = 0;
    return pair_count;
}

/* A block has the names whose links start in its share of them all. */
static int walk_block(void *context, size_t block)
{
    const walk *all = context;
    const rn_evaluator_links *links = all->links;
    size_t share = rn_blocks(links->starts[links->name_count], rn_evaluator_block_count(links));
    rn_arena arena = {0};
    uint32_t *slots = RN_NEW(&arena, uint32_t, links->name_count);
    rn_evaluator_pair *pairs =
        RN_NEW(&arena, rn_evaluator_pair, FEWEST_VISITED + links->name_count);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t name = 0, waiting = 0; name < links->name_count && !status; name++) {
        size_t start = links->starts[name], count = links->starts[name + 1] - start;
        if (start >= block * share && start < (block + 1) * share)
            waiting += gather(links->items + start, count, slots, pairs + waiting);
        if (waiting >= FEWEST_VISITED || name + 1 == links->name_count) {
            status = all->visit(all->context, block, pairs, waiting);
            waiting = 0;
        }
    }
    rn_arena_free(&arena);
    return status;
}

int rn_evaluator_walk(rn_job *job, const rn_evaluator_links *links, rn_evaluator_visit *visit,
                      void *context)
{
    return rn_job_parallel(job, rn_evaluator_block_count(links), walk_block,
                           &(walk){links, visit, context});
}
