#include "nodes/scaling/lists.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "numerics/statistics.h"
#include "numerics/vectorize.h"
#include "study/genes.h"
#include "study/values.h"

static bool is_y_copy(const char *id)
{
    return strcasestr(id + rn_gene_stem(id), "_PAR_Y") != NULL;
}

typedef struct row_key {
    const char *stem;
    size_t row;
    bool y_copy;
} row_key;

static int compare_keys(const void *first, const void *second)
{
    const row_key *a = first, *b = second;
    int order = strcmp(a->stem, b->stem);
    return order ? order : a->y_copy - b->y_copy;
}

/* Ids that have to be cut are copied into one block. */
static row_key *sort_rows(rn_gene_list *list, rn_arena *scratch)
{
    size_t size = 0;
    for (size_t row = 0; row < list->row_count; row++) {
        size_t length = rn_gene_stem(list->ids[row]);
        size += list->ids[row][length] ? length + 1 : 0;
    }
    char *room = RN_NEW(&list->arena, char, size);
    row_key *keys = RN_NEW(scratch, row_key, list->row_count);
    if (!room || !keys)
        return NULL;
    for (size_t row = 0; row < list->row_count; row++) {
        const char *id = list->ids[row];
        size_t length = rn_gene_stem(id);
        keys[row] = (row_key){.stem = id, .row = row};
        if (id[length]) {
            keys[row].stem = memcpy(room, id, length);
            keys[row].y_copy = is_y_copy(id);
            room += length + 1;
        }
    }
    qsort(keys, list->row_count, sizeof *keys, compare_keys);
    return keys;
}

static bool group_rows(rn_gene_list *list)
{
    rn_arena scratch = {0};
    const row_key *keys = sort_rows(list, &scratch);
    list->stems = RN_NEW(&list->arena, const char *, list->row_count);
    list->names = RN_NEW(&list->arena, const char *, list->row_count);
    list->start = RN_NEW(&list->arena, size_t, list->row_count + 1);
    list->rows = RN_NEW(&list->arena, size_t, list->row_count);
    list->first_rows = RN_NEW(&list->arena, size_t, list->row_count);
    bool made = keys && !list->arena.failed;
    for (size_t i = 0; made && i < list->row_count; i++) {
        const char *id = list->ids[keys[i].row];
        if (i == 0 || strcmp(keys[i].stem, keys[i - 1].stem) != 0) {
            list->stems[list->gene_count] = keys[i].stem;
            list->first_rows[list->gene_count] = keys[i].row;
            list->names[list->gene_count++] = keys[i].y_copy ? keys[i].stem : id;
        }
        size_t g = list->gene_count - 1;
        if (!keys[i].y_copy && i > list->start[g] && strcmp(list->names[g], id) != 0)
            list->names[g] = list->stems[g];
        list->rows[i] = keys[i].row;
        list->start[g + 1] = i + 1;
        list->most_rows = rn_max(list->most_rows, i + 1 - list->start[g]);
    }
    rn_arena_free(&scratch);
    return made;
}

static bool same_texts(const char *const *a, const char *const *b, size_t count)
{
    while (count > 0 && strcmp(a[count - 1], b[count - 1]) == 0)
        count--;
    return count == 0;
}

static void free_list(rn_gene_list *list)
{
    rn_frame_release(list->frame);
    rn_arena_free(&list->arena);
    free(list);
}

static rn_gene_list *find_list(const rn_gene_lists *lists, const rn_gene_list *like)
{
    for (size_t i = lists->count; i-- > 0;)
        if (lists->items[i]->row_count == like->row_count &&
            same_texts(lists->items[i]->ids, like->ids, like->row_count))
            return lists->items[i];
    return NULL;
}

static size_t find_family(const rn_gene_lists *lists, const rn_gene_list *like)
{
    size_t i = 0;
    while (i < lists->count && (lists->items[i]->gene_count != like->gene_count ||
                                !same_texts(lists->items[i]->stems, like->stems, like->gene_count)))
        i++;
    return i;
}

int rn_scaling_take_list(rn_gene_lists *lists, const rn_frame *frame, rn_gene_list **list,
                         rn_error *error)
{
    *list = NULL;
    rn_gene_list *made = calloc(1, sizeof *made);
    if (!made)
        return RN_ERROR_MEMORY;
    const rn_value *genes = rn_frame_get(frame, "genes");
    made->ids = rn_texts_of(genes, &made->arena);
    made->row_count = rn_value_count(genes);
    int status = made->ids ? RN_OK : rn_fail_key(error, &made->arena, frame, "genes");
    if (made->ids)
        *list = find_list(lists, made);
    if (made->ids && !*list &&
        (!group_rows(made) || !RN_GROW(lists->items, lists->capacity, lists->count + 1)))
        status = RN_ERROR_MEMORY;
    if (status != RN_OK || *list) {
        free_list(made);
        return status;
    }
    made->frame = rn_frame_retain(frame);
    made->family = find_family(lists, made);
    made->number = lists->count;
    *list = lists->items[lists->count++] = made;
    return RN_OK;
}

void rn_scaling_free_lists(rn_gene_lists *lists)
{
    for (size_t i = 0; i < lists->count; i++)
        free_list(lists->items[i]);
    free(lists->items);
}

/* Aligners mask the Y copy of a gene, so its row of zeros must not pull a median down. */
static double merge_rows(const rn_gene_list *list, size_t g, const double *values, rn_scale scale,
                         double *room)
{
    size_t count = 0;
    for (size_t i = list->start[g]; i < list->start[g + 1]; i++) {
        size_t row = list->rows[i];
        if (scale != RN_SCALE_COUNTS && i > list->start[g] && is_y_copy(list->ids[row]) &&
            !is_y_copy(list->ids[list->first_rows[g]]))
            break;
        if (isfinite(values[row]))
            room[count++] = values[row];
    }
    if (count == 0)
        return NAN;
    /* Sorted, so that not even rounding depends on the order of the rows. */
    qsort(room, count, sizeof *room, rn_compare_doubles);
    if (scale == RN_SCALE_CATEGORIES)
        return room[0] == room[count - 1] ? room[0] : NAN;
    if (scale != RN_SCALE_COUNTS)
        return room[(count - 1) / 2] / 2 + room[count / 2] / 2;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += room[i];
    return sum;
}

/* Adding 0 makes -0 and 0 the same bytes. */
RN_INLINE double plain(double value)
{
    return fabs(value) < INFINITY ? value + 0.0 : NAN;
}

RN_VECTORIZED static void gather(const double *values, const size_t *rows, size_t count,
                                 double *gathered)
{
#pragma omp simd
    for (size_t g = 0; g < count; g++)
        gathered[g] = plain(values[rows[g]]);
}

void rn_scaling_merge(const rn_gene_list *list, const double *values, rn_scale scale,
                      double *merged)
{
    gather(values, list->first_rows, list->gene_count, merged);
    for (size_t g = 0; list->most_rows > 1 && g < list->gene_count; g++)
        if (list->start[g + 1] - list->start[g] > 1)
            merged[g] = plain(merge_rows(list, g, values, scale, merged + list->gene_count));
}
