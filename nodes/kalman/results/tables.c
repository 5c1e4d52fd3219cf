#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "nodes/kalman/live/surprise.h"
#include "nodes/kalman/results/eliminate.h"
#include "nodes/kalman/results/findings.h"
#include "nodes/kalman/results/results.h"
#include "study/table.h"

enum { NAMED_DRIVERS = 5, RANKS_WITH_DRIVERS = 25 };
/* Elimination costs the cube of the processes that it starts from, which are the best ranked. */
enum { MOST_ELIMINATED = 400 };

typedef struct series_report {
    rn_arena arena;
    rn_kalman_finding *findings;
    rn_kalman_verdict *verdicts;
    size_t *kept, kept_count;
    double *errors;
} series_report;

typedef struct reporting {
    const rn_kalman_analysis *analysis;
    series_report *reports; /* for each series of the study; the control arm has verdicts only */
} reporting;

/* The next sample has borne out flagged sample s. If it began a time, the change was real. If it
 * was the second replicate, the first is the odd one. A later one stays flagged. */
static void bear_out(const double *times, size_t s, rn_kalman_verdict *verdicts)
{
    size_t first = s;
    while (first > 0 && times[first - 1] == times[s])
        first--;
    if (first + 1 == s && times[s + 1] == times[s])
        verdicts[first] = verdicts[s];
    else if (first < s)
        return;
    verdicts[s].flagged = false;
}

/* As if the samples had arrived in order of time, but with hindsight. */
static rn_kalman_verdict *judge_samples(const rn_kalman_analysis *a, size_t place, rn_arena *arena)
{
    const rn_series *series = &a->study.series[place];
    rn_kalman_verdict *verdicts = RN_NEW(arena, rn_kalman_verdict, series->sample_count);
    rn_kalman_watch watch = rn_kalman_watch_new(&a->listed, arena);
    double *values = RN_NEW(arena, double, a->study.gene_count);
    if (arena->failed)
        return NULL;
    for (size_t g = 0; g < a->study.gene_count; g++)
        values[g] = NAN;
    for (size_t s = 0; s < series->sample_count; s++) {
        for (size_t g = 0; g < series->gene_count; g++)
            values[a->study.gene_numbers[place][g]] = series->values[s * series->gene_count + g];
        verdicts[s] = rn_kalman_judge(&watch, series->times[s], values);
        if (s > 0 && verdicts[s].confirms)
            bear_out(series->times, s - 1, verdicts);
    }
    return verdicts;
}

static int eliminate(const rn_kalman_analysis *a, size_t d, series_report *report)
{
    size_t count = rn_min(a->weights.set_count, MOST_ELIMINATED);
    report->kept = RN_NEW(&report->arena, size_t, count);
    report->errors = RN_NEW(&report->arena, double, count + 1);
    if (report->arena.failed)
        return RN_ERROR_MEMORY;
    report->kept_count = count;
    for (size_t rank = 0; rank < count; rank++)
        report->kept[rank] = report->findings[rank].set;
    return rn_kalman_eliminate(&a->courses[d], &a->weights, &a->fits[d], report->kept, count,
                               report->errors);
}

static bool eliminates(const rn_kalman_analysis *a)
{
    return rn_job_is_final(a->job) && a->method != RN_KALMAN_AVERAGING;
}

static int report_series(void *context, size_t place)
{
    const reporting *r = context;
    const rn_kalman_analysis *a = r->analysis;
    series_report *report = &r->reports[place];
    size_t d = 0;
    while (d < a->count && a->places[d] != place)
        d++;
    report->verdicts = judge_samples(a, place, &report->arena);
    if (d < a->count)
        report->findings = rn_kalman_findings(a, d, &report->arena);
    if (report->arena.failed)
        return RN_ERROR_MEMORY;
    return d < a->count && eliminates(a) ? eliminate(a, d, report) : RN_OK;
}

static void add_process(rn_rows *rows, const rn_kalman_analysis *a, size_t d, size_t rank,
                        const rn_kalman_finding *finding, rn_buffer *drivers)
{
    const rn_kalman_course *course = &a->courses[d];
    size_t n = a->weights.set_count;
    double peak = a->fits[d].posterior.activity[finding->peak * n + finding->set];
    drivers->size = 0;
    for (size_t i = 0; i < rn_min(finding->driver_count, NAMED_DRIVERS); i++) {
        rn_buffer_text(drivers, i > 0 ? "," : "");
        rn_buffer_text(drivers, a->study.genes[finding->drivers[i]]);
    }
    rn_rows_text(rows, course->name);
    rn_rows_text(rows, a->members.names[finding->set]);
    rn_rows_number(rows, (double)rank + 1);
    rn_rows_number(rows, a->q[d * n + finding->set]);
    rn_rows_number(rows, a->p[d * n + finding->set]);
    rn_rows_text(rows, peak > 0 ? "up" : peak < 0 ? "down" : NULL);
    rn_rows_number(rows, finding->onset == RN_NONE ? NAN : course->times[finding->onset]);
    rn_rows_number(rows, course->times[finding->peak]);
    rn_rows_number(rows, peak);
    rn_rows_number(rows, (double)finding->genes);
    rn_rows_text(rows, drivers->size > 0 && !drivers->failed ? drivers->bytes : NULL);
}

static rn_frame *processes_table(const reporting *r)
{
    const rn_kalman_analysis *a = r->analysis;
    rn_buffer drivers = {0};
    rn_rows *rows = rn_rows_begin(
        "processes", "series process rank q p direction onset peak_time peak genes drivers");
    for (size_t d = 0; d < a->count; d++)
        for (size_t rank = 0; rank < a->weights.set_count; rank++)
            add_process(rows, a, d, rank, &r->reports[a->places[d]].findings[rank], &drivers);
    rn_frame *frame = rn_rows_end(rows, a->job, "table");
    if (drivers.failed) {
        rn_frame_release(frame);
        frame = NULL;
    }
    rn_buffer_free(&drivers);
    return frame;
}

static rn_frame *drivers_table(const reporting *r)
{
    const rn_kalman_analysis *a = r->analysis;
    rn_rows *rows = rn_rows_begin("drivers", "series process gene change");
    for (size_t d = 0; d < a->count; d++) {
        const rn_kalman_course *course = &a->courses[d];
        for (size_t rank = 0; rank < rn_min(a->weights.set_count, RANKS_WITH_DRIVERS); rank++) {
            const rn_kalman_finding *finding = &r->reports[a->places[d]].findings[rank];
            for (size_t i = 0; i < finding->driver_count; i++) {
                size_t gene = finding->drivers[i];
                rn_rows_text(rows, course->name);
                rn_rows_text(rows, a->members.names[finding->set]);
                rn_rows_text(rows, a->study.genes[gene]);
                rn_rows_number(rows, course->values[finding->peak * course->gene_count + gene]);
            }
        }
    }
    return rn_rows_end(rows, a->job, "table");
}

static rn_frame *samples_table(const reporting *r)
{
    const rn_kalman_analysis *a = r->analysis;
    rn_rows *rows = rn_rows_begin("samples", "series id time surprise flagged");
    for (size_t place = 0; place < a->study.series_count; place++) {
        const rn_series *series = &a->study.series[place];
        for (size_t s = 0; s < series->sample_count; s++) {
            rn_kalman_verdict verdict = r->reports[place].verdicts[s];
            rn_rows_text(rows, series->name);
            rn_rows_text(rows, series->ids[s]);
            rn_rows_number(rows, series->times[s]);
            rn_rows_number(rows, verdict.surprise);
            rn_rows_number(rows, verdict.flagged);
        }
    }
    return rn_rows_end(rows, a->job, "table");
}

static rn_frame *elimination_table(const reporting *r)
{
    const rn_kalman_analysis *a = r->analysis;
    rn_rows *rows = rn_rows_begin("elimination", "series processes_kept dropped error");
    for (size_t d = 0; d < a->count; d++) {
        const series_report *report = &r->reports[a->places[d]];
        for (size_t kept = report->kept_count + 1; kept-- > 0;) {
            rn_rows_text(rows, a->courses[d].name);
            rn_rows_number(rows, (double)kept);
            rn_rows_text(rows,
                         kept < report->kept_count ? a->members.names[report->kept[kept]] : NULL);
            rn_rows_number(rows, report->errors[kept]);
        }
    }
    return rn_rows_end(rows, a->job, "table");
}

int rn_kalman_emit_findings(const rn_kalman_analysis *a)
{
    rn_arena arena = {0};
    size_t count = a->study.series_count;
    reporting r = {a, RN_NEW(&arena, series_report, count)};
    int status = r.reports ? rn_job_parallel(a->job, count, report_series, &r) : RN_ERROR_MEMORY;
    if (status == RN_OK)
        status = rn_kalman_emit(a, processes_table(&r));
    if (status == RN_OK)
        status = rn_kalman_emit(a, drivers_table(&r));
    if (status == RN_OK)
        status = rn_kalman_emit(a, samples_table(&r));
    if (status == RN_OK && eliminates(a))
        status = rn_kalman_emit(a, elimination_table(&r));
    for (size_t s = 0; r.reports && s < count; s++)
        rn_arena_free(&r.reports[s].arena);
    rn_arena_free(&arena);
    return status;
}
