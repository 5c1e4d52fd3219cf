#include "nodes/inspect/describe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "study/genes.h"
#include "study/units.h"
#include "study/values.h"

enum { MOST_TIMES_SHOWN = 60 };

typedef struct placed {
    const char *series, *replicate;
    double time;
    rn_unit unit;
    bool baseline, paired, knockout;
} placed;

static int compare_placed(const void *first, const void *second)
{
    const placed *a = first;
    const placed *b = second;
    int order = strcmp(a->series, b->series);
    return order ? order : (a->time > b->time) - (a->time < b->time);
}

static void describe_times(placed *samples, size_t count, rn_buffer *text)
{
    rn_unit unit = samples[0].unit;
    for (size_t i = 0; i < count; i++)
        unit = samples[i].unit < unit ? samples[i].unit : unit;
    for (size_t i = 0; i < count; i++)
        samples[i].time = rn_unit_convert(samples[i].time, samples[i].unit, unit);
    qsort(samples, count, sizeof *samples, compare_placed);
    size_t times = 0;
    size_t fewest = count;
    size_t most = 0;
    rn_buffer_text(text, "    times      ");
    for (size_t first = 0, end = 0; first < count; first = end, times++) {
        while (end < count && samples[end].time == samples[first].time)
            end++;
        fewest = rn_min(fewest, end - first);
        most = rn_max(most, end - first);
        if (times < MOST_TIMES_SHOWN || end == count)
            rn_buffer_format(text, " %.10g", samples[first].time);
        else if (times == MOST_TIMES_SHOWN)
            rn_buffer_text(text, " ...");
    }
    rn_buffer_format(text, " %s (%zu time%s%s)\n", unit ? rn_unit_name(unit) : "without a unit",
                     times, times == 1 ? "" : "s",
                     samples[0].baseline ? "; 0 is the start of every series" : "");
    rn_buffer_format(text, "    replicates  %zu", fewest);
    if (most > fewest)
        rn_buffer_format(text, " to %zu", most);
    rn_buffer_format(text, " at each time%s\n",
                     samples[0].paired && samples[0].replicate ? ", paired by subject" : "");
}

static int describe_series(const rn_value *list, rn_inspect_wishes *wishes, rn_arena *arena,
                           rn_buffer *text)
{
    placed *samples = RN_NEW(arena, placed, rn_value_count(list));
    if (!samples)
        return RN_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < rn_value_count(list); i++) {
        const rn_value *sample = rn_value_at(list, i);
        const char *unit = rn_value_text(rn_value_get(sample, "unit"));
        samples[count] = (placed){
            .series = rn_value_text(rn_value_get(sample, "series")),
            .replicate = rn_value_text(rn_value_get(sample, "replicate")),
            .time = rn_value_number(rn_value_get(sample, "time")),
            .unit = unit ? rn_unit_parse(unit, strlen(unit)) : RN_UNIT_NONE,
            .baseline = rn_value_flag(rn_value_get(sample, "baseline")),
            .paired = rn_value_flag(rn_value_get(sample, "paired")),
            .knockout = rn_value_get(sample, "knockout"),
        };
        count += samples[count].series != NULL;
    }
    qsort(samples, count, sizeof *samples, compare_placed);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t knockouts = 0;
        bool timed = true;
        for (; end < count && strcmp(samples[end].series, samples[first].series) == 0; end++) {
            knockouts += samples[end].knockout;
            timed = timed && !isnan(samples[end].time);
        }
        bool is_control = wishes->control && !strcasecmp(samples[first].series, wishes->control);
        wishes->met_control |= is_control;
        rn_buffer_format(text, "  series        %s (%zu sample%s)%s\n", samples[first].series,
                         end - first, end - first == 1 ? "" : "s",
                         is_control ? ", the control" : "");
        if (timed)
            describe_times(samples + first, end - first, text);
        else
            rn_buffer_format(text, "    times       none: steady states, %zu with a gene deleted\n",
                             knockouts);
    }
    return RN_OK;
}

static double percent(size_t part, size_t whole)
{
    return whole > 0 ? 100 * (double)part / (double)whole : 0;
}

static int describe_match(const rn_sets *sets, const char *const *genes, size_t count,
                          rn_arena *arena, rn_buffer *text)
{
    rn_members members = {0};
    rn_error mismatch = {0};
    int status = rn_sets_match(sets, genes, count, 1, arena, &members, &mismatch);
    if (status && status != RN_ERROR_INPUT)
        return status;
    rn_buffer_format(text,
                     "  sets          %.1f%% of the ids are in a set (%zu of %zu); %.1f%% of the "
                     "sets' genes are measured (%zu of %zu)\n",
                     percent(members.covered_genes, count), members.covered_genes, count,
                     percent(members.found_genes, members.listed_genes), members.found_genes,
                     members.listed_genes);
    char why[sizeof mismatch];
    if (status)
        rn_buffer_format(text, "  problem       %s\n", rn_error_text(&mismatch, why, sizeof why));
    return RN_OK;
}

static int describe_pairs(const rn_names *named, const char *const *genes, size_t count,
                          rn_arena *arena, rn_buffer *text)
{
    const rn_gene_index *index = rn_gene_index_new(genes, count, arena);
    if (!index)
        return RN_ERROR_MEMORY;
    size_t found = 0;
    for (size_t i = 0; i < named->count; i++)
        found += rn_gene_find(index, named->items[i], NULL) != RN_NONE;
    rn_buffer_format(text, "  pairs         %.1f%% of their genes are measured (%zu of %zu)\n",
                     percent(found, named->count), found, named->count);
    return RN_OK;
}

/* Sorts the ids, and leaves each once. */
static size_t make_distinct(const char **genes, size_t count)
{
    qsort(genes, count, sizeof *genes, rn_compare_texts);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || strcmp(genes[kept - 1], genes[i]) != 0)
            genes[kept++] = genes[i];
    return kept;
}

static int describe(const rn_frame *layout, rn_inspect_wishes *wishes, rn_arena *arena,
                    rn_buffer *text, rn_error *error)
{
    const char *file = rn_frame_text(layout, "file");
    const char *format = rn_frame_text(layout, "format");
    const char *scale = rn_frame_text(layout, "scale");
    const char *problem = rn_frame_text(layout, "problem");
    const char **genes = rn_texts_of(rn_frame_get(layout, "genes"), arena);
    if (!file || !format || !scale || !genes)
        return rn_fail_key(error, arena, layout, genes ? "file, format or scale" : "genes");
    const rn_value *samples = rn_frame_get(layout, "samples");
    size_t rows = rn_value_count(rn_frame_get(layout, "genes"));
    size_t values = rows * rn_value_count(samples);
    double missing = rn_frame_number(layout, "missing");
    char ids[400];
    rn_genes_describe(genes, rows, ids, sizeof ids);
    size_t distinct = make_distinct(genes, rows);
    rn_buffer_format(text, "%s\n  format        %s\n  genes         %zu", file, format, distinct);
    if (distinct < rows)
        rn_buffer_format(text, " in %zu rows, which will be merged", rows);
    rn_buffer_format(text, ": %s\n  samples       %zu\n", ids, rn_value_count(samples));
    rn_buffer_format(text, "  scale         %s, %s\n", scale,
                     rn_frame_flag(layout, "declared") ? "as declared" : "judged from the values");
    rn_buffer_format(text, "  missing       %.0f of %zu values (%.2f%%)\n", missing, values,
                     values > 0 ? 100 * missing / (double)values : 0);
    int status = describe_series(samples, wishes, arena, text);
    if (problem)
        rn_buffer_format(text, "  problem       %s\n", problem);
    if (!status && wishes->sets.names)
        status = describe_match(&wishes->sets, genes, distinct, arena, text);
    if (!status && wishes->genes.count > 0)
        status = describe_pairs(&wishes->genes, genes, distinct, arena, text);
    return status;
}

int rn_inspect_describe(const rn_frame *layout, rn_inspect_wishes *wishes, rn_buffer *text,
                        rn_error *error)
{
    rn_arena arena = {0};
    int status = describe(layout, wishes, &arena, text, error);
    rn_arena_free(&arena);
    return status;
}
