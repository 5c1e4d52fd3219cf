#include "nodes/scaling/lists.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "numerics/order.h"
#include "numerics/vectorize.h"
#include "study/genes.h"
#include "study/values.h"

/* A list is looked for among this many of the newest, so that the cost stays flat. */
enum { SEARCHED_LISTS = 256 };
/* The processor does not read ahead into the next page by itself. */
enum { ROWS_AHEAD = 512 };

static bool is_y_copy(const rn_gene_list *list, size_t row)
{
    const char *id = list->ids[row], *stem = list->stems[row];
    return id != stem && strpbrk(id + strlen(stem), "Yy");
}

const char *rn_scaling_agree_name(const char *name, const char *spelling, const char *stem)
{
    return !name || name == spelling || strcmp(name, spelling) == 0 ? spelling : stem;
}

/* Afterwards the list has no need of the frame: an id is its stem, or a copy in one block. */
static bool number_rows(rn_gene_lists *lists, rn_gene_list *list)
{
    size_t size = 0;
    for (size_t row = 0; row < list->row_count; row++) {
        const char *rest = list->ids[row] + rn_gene_stem(list->ids[row]);
        list->places[row] = (uint32_t)(rest - list->ids[row]); /* for now, the stem's length */
        size += *rest ? list->places[row] + strlen(rest) + 1 : 0;
    }
    char *copy = RN_NEW(&list->arena, char, size);
    for (size_t row = 0; copy && row < list->row_count; row++) {
        const char *id = list->ids[row], *rest = id + list->places[row];
        if (*rest)
            memcpy(copy, id, list->places[row]);
        size_t number = rn_names_add(&lists->genes, *rest ? copy : id);
        if (number == RN_NONE)
            return false;
        list->numbers[row] = (uint32_t)number;
        list->stems[row] = lists->genes.items[number];
        list->ids[row] = *rest ? copy : list->stems[row];
        if (*rest)
            copy = stpcpy(copy + list->places[row], rest) + 1;
    }
    return copy != NULL;
}

/* Also gives a digest of the genes that does not depend on their order. */
static uint64_t place_rows(uint32_t *marks, rn_gene_list *list)
{
    uint64_t digest = 0;
    for (size_t row = 0; row < list->row_count; row++) {
        uint32_t number = list->numbers[row];
        if (marks[number] == 0) {
            marks[number] = (uint32_t)++list->gene_count;
            uint64_t bits = (number + 1U) * 0x9e3779b97f4a7c15U;
            bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
            digest += bits ^ bits >> 32;
        }
        const char **name = &list->names[list->places[row] = marks[number] - 1];
        if (!is_y_copy(list, row))
            *name = rn_scaling_agree_name(*name, list->ids[row], list->stems[row]);
    }
    for (size_t row = 0; row < list->row_count; row++) {
        marks[list->numbers[row]] = 0;
        if (!list->names[list->places[row]])
            list->names[list->places[row]] = list->stems[row];
    }
    return digest;
}

static bool group_repeats(rn_gene_list *list)
{
    size_t extra = list->row_count - list->gene_count;
    if (extra == 0)
        return true;
    uint32_t *starts = malloc((list->gene_count + 1 + list->row_count) * sizeof *starts);
    list->repeat_starts = RN_NEW(&list->arena, uint32_t, extra + 1);
    list->repeat_rows = RN_NEW(&list->arena, uint32_t, 2 * extra);
    bool made = starts && !list->arena.failed;
    uint32_t *rows = made ? starts + list->gene_count + 1 : NULL;
    if (made)
        rn_group(list->places, list->row_count, list->gene_count, starts, rows);
    for (size_t g = 0; made && g < list->gene_count; g++) {
        uint32_t count = starts[g + 1] - starts[g], start = list->repeat_starts[list->repeat_count];
        if (count == 1)
            continue;
        memcpy(list->repeat_rows + start, rows + starts[g], count * sizeof *rows);
        list->repeat_starts[++list->repeat_count] = start + count;
        list->most_rows = rn_max(list->most_rows, count);
    }
    free(starts);
    return made;
}

static bool complete_list(rn_gene_lists *lists, rn_gene_list *list)
{
    list->stems = RN_NEW(&list->arena, const char *, list->row_count);
    list->names = RN_NEW(&list->arena, const char *, list->row_count);
    list->numbers = RN_NEW(&list->arena, uint32_t, list->row_count);
    list->places = RN_NEW(&list->arena, uint32_t, list->row_count);
    if (list->arena.failed || !number_rows(lists, list) ||
        !RN_GROW(lists->marks, lists->mark_capacity, lists->genes.count))
        return false;
    char digest[sizeof "ffffffffffffffff"];
    snprintf(digest, sizeof digest, "%" PRIx64, place_rows(lists->marks, list));
    list->family = rn_names_add(&lists->families, digest);
    return list->family != RN_NONE && group_repeats(list);
}

static const rn_gene_list *find_list(const rn_gene_lists *lists, const char **ids, size_t count)
{
    const rn_gene_list *list = lists->newest;
    for (size_t age = 0; list && age < SEARCHED_LISTS; age++, list = list->earlier) {
        size_t row = 0;
        while (list->row_count == count && row < count && strcmp(list->ids[row], ids[row]) == 0)
            row++;
        if (list->row_count == count && row == count)
            return list;
    }
    return NULL;
}

int rn_scaling_take_list(rn_gene_lists *lists, const rn_frame *frame, const rn_gene_list **list,
                         rn_error *error)
{
    const rn_value *genes = rn_frame_get(frame, "genes");
    rn_gene_list made = {.row_count = rn_value_count(genes), .earlier = lists->newest};
    made.ids = rn_texts_of(genes, &made.arena);
    int status = made.ids ? RN_OK : rn_fail_key(error, &made.arena, frame, "genes");
    *list = made.ids ? find_list(lists, made.ids, made.row_count) : NULL;
    if (made.ids && !*list) {
        rn_gene_list *kept = RN_NEW(&made.arena, rn_gene_list, 1);
        if (kept && complete_list(lists, &made)) {
            *kept = made;
            *list = lists->newest = kept;
            return RN_OK;
        }
        status = RN_ERROR_MEMORY;
    }
    rn_arena_free(&made.arena);
    return status;
}

void rn_scaling_free_lists(rn_gene_lists *lists)
{
    while (lists->newest) {
        rn_gene_list *list = lists->newest;
        lists->newest = list->earlier;
        rn_arena_free(&list->arena);
    }
    rn_names_free(&lists->genes);
    rn_names_free(&lists->families);
    free(lists->marks);
}

/* Adding 0 makes -0 and 0 the same bytes. */
RN_VECTORIZED static void fence_values(double low, double high, double *values, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = ((values[i] > low) & (values[i] < high)) ? values[i] + 0.0 : NAN;
}

void rn_scaling_fence(rn_fences fences, double *values, size_t count)
{
    fence_values(fences.low, fences.high, values, count);
}

static double merge_rows(const rn_gene_list *list, size_t repeat, const double *values,
                         rn_scale scale, rn_fences fences, double *room)
{
    const uint32_t *rows = list->repeat_rows + list->repeat_starts[repeat];
    size_t row_count = list->repeat_starts[repeat + 1] - list->repeat_starts[repeat], count = 0;
    /* Aligners mask the Y copy of a gene, so its row of zeros must not pull a median down. */
    bool masked = false;
    for (size_t i = 0; scale != RN_SCALE_COUNTS && !masked && i < row_count; i++)
        masked = !is_y_copy(list, rows[i]);
    for (size_t i = 0; i < row_count; i++) {
        double value = values[rows[i]];
        if (value > fences.low && value < fences.high && !(masked && is_y_copy(list, rows[i])))
            room[count++] = value + 0.0;
    }
    if (count == 0)
        return NAN;
    /* Sorted, so that not even rounding depends on the order of the rows. */
    rn_sort_doubles(room, count);
    if (scale == RN_SCALE_CATEGORIES)
        return room[0] == room[count - 1] ? room[0] : NAN;
    if (scale != RN_SCALE_COUNTS)
        return room[(count - 1) / 2] / 2 + room[count / 2] / 2;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += room[i];
    return sum;
}

void rn_scaling_merge(const rn_gene_list *list, const uint32_t *places, size_t width,
                      const double *values, rn_scale scale, rn_fences fences, double *room,
                      double *merged)
{
    for (size_t g = 0; list->gene_count < width && g < width; g++)
        merged[g] = NAN;
    size_t count = list->row_count;
    for (size_t row = 0; row < count; row++) {
        __builtin_prefetch(values + rn_min(row + ROWS_AHEAD, count));
        merged[places[row]] = values[row];
    }
    rn_scaling_fence(fences, merged, width);
    for (size_t r = 0; r < list->repeat_count; r++)
        merged[places[list->repeat_rows[list->repeat_starts[r]]]] =
            merge_rows(list, r, values, scale, fences, room);
}
