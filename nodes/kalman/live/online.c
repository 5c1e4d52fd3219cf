#include "nodes/kalman/live/online.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "nodes/kalman/live/surprise.h"
#include "nodes/kalman/live/tracker.h"
#include "nodes/kalman/live/zeros.h"
#include "nodes/kalman/model.h"
#include "study/units.h"
#include "study/values.h"

/* One series. Its filter and its watch begin again whenever the lens changes. */
typedef struct track {
    rn_kalman_level first, newest;
    size_t lens_number;
    rn_arena arena;
    rn_kalman_watch watch;
    rn_kalman_moment before, now; /* before the newest time, and after it */
} track;

struct rn_kalman_online {
    size_t min_genes;
    bool plain;
    rn_frame *sets;

    rn_names genes; /* all that have come, so that a longer list keeps the numbers */
    size_t *places; /* of the sender's list; in order, if `in_order` */
    size_t place_count, place_capacity;
    bool in_order;

    /* For these sets and the first `lens_genes` genes. */
    rn_arena arena;
    size_t lens_number, lens_genes;
    rn_error failure;
    rn_members members;
    rn_kalman_weights weights;
    bool lens_due; /* the sets are matched, but the rest is still to be made */
    rn_kalman_lens lens;
    rn_kalman_moment aside; /* for a sample that must not move its series' filter */
    double *values, *relative, *activity, *sd;
    bool names_sent;

    rn_names series;
    track *tracks;
    size_t track_capacity;
    rn_kalman_level baseline;
    rn_kalman_controls controls;
};

typedef struct sample {
    const rn_frame *frame;
    const double *values; /* for all genes */
    double time;          /* in seconds, if its unit is known */
    bool absolute, baseline, control;
    bool awaits_control; /* its zero is the control of another time */
} sample;

rn_kalman_online *rn_kalman_online_new(size_t min_genes, bool plain)
{
    rn_kalman_online *online = calloc(1, sizeof *online);
    if (online) {
        online->min_genes = min_genes;
        online->plain = plain;
    }
    return online;
}

void rn_kalman_online_free(rn_kalman_online *online)
{
    if (!online)
        return;
    for (size_t s = 0; s < online->series.count; s++) {
        rn_kalman_level_free(&online->tracks[s].first);
        rn_kalman_level_free(&online->tracks[s].newest);
        rn_arena_free(&online->tracks[s].arena);
    }
    rn_kalman_level_free(&online->baseline);
    rn_kalman_controls_free(&online->controls);
    rn_names_free(&online->series);
    rn_names_free(&online->genes);
    rn_arena_free(&online->arena);
    rn_frame_release(online->sets);
    free(online->tracks);
    free(online->places);
    free(online);
}

void rn_kalman_online_use(rn_kalman_online *online, const rn_frame *sets)
{
    rn_frame_release(online->sets);
    online->sets = rn_frame_retain(sets);
    online->lens_genes = 0;
}

static int take_gene_list(rn_kalman_online *online, const rn_frame *frame, rn_error *error)
{
    const rn_value *list = rn_frame_get(frame, "genes");
    if (rn_value_kind(list) == RN_NOTHING)
        return RN_OK;
    size_t count = rn_value_count(list);
    online->place_count = 0;
    online->in_order = true;
    if (!RN_GROW(online->places, online->place_capacity, count))
        return RN_ERROR_MEMORY;
    for (size_t g = 0; g < count; g++) {
        const char *name = rn_value_text(rn_value_at(list, g));
        if (!name)
            return rn_fail(error, RN_ERROR_INPUT, "a sample's genes must be a list of names");
        bool same = g < online->genes.count && strcmp(online->genes.items[g], name) == 0;
        online->places[g] = same ? g : rn_names_add(&online->genes, name);
        if (online->places[g] == RN_NONE)
            return RN_ERROR_MEMORY;
        online->in_order &= online->places[g] == g;
    }
    online->place_count = count;
    return RN_OK;
}

static int match_sets(rn_kalman_online *online, rn_error *error)
{
    rn_arena *arena = &online->arena;
    size_t genes = online->genes.count;
    online->values = RN_NEW(arena, double, genes);
    online->relative = RN_NEW(arena, double, genes);
    if (arena->failed || !online->sets)
        return arena->failed ? RN_ERROR_MEMORY : RN_OK;
    return rn_kalman_match(online->sets, online->genes.items, genes, online->min_genes, arena,
                           &online->members, &online->weights, error);
}

static int build_lens(rn_job *job, rn_kalman_online *online, rn_error *error)
{
    rn_arena *arena = &online->arena;
    int status = rn_kalman_lens_new(job, &online->weights, online->plain, arena, &online->lens);
    if (status != RN_OK)
        return status == RN_ERROR_INPUT ? rn_fail(error, status, "the weights are too large to fit")
                                        : status;
    online->aside = rn_kalman_moment_new(&online->lens, arena);
    online->activity = RN_NEW(arena, double, online->weights.set_count);
    online->sd = RN_NEW(arena, double, online->weights.set_count);
    return arena->failed ? RN_ERROR_MEMORY : RN_OK;
}

/* Sets that do not match are refused again for each sample, without matching them again. */
static void update_match(rn_kalman_online *online)
{
    int last = online->failure.code;
    if (online->lens_genes == online->genes.count && (last == RN_OK || last == RN_ERROR_INPUT))
        return;
    rn_arena_free(&online->arena);
    online->lens_number++;
    online->lens_genes = online->genes.count;
    online->names_sent = false;
    online->failure.code = match_sets(online, &online->failure);
    online->lens_due = online->sets && online->failure.code == RN_OK;
}

static int update_lens(rn_job *job, rn_kalman_online *online, rn_error *error)
{
    update_match(online);
    if (online->lens_due)
        online->failure.code = build_lens(job, online, &online->failure);
    online->lens_due = false;
    if (online->failure.code == RN_ERROR_INPUT && error)
        *error = online->failure;
    return online->failure.code;
}

/* The answer meets any failure again, and reports it. */
bool rn_kalman_online_is_slow(rn_kalman_online *online, const rn_frame *frame)
{
    if (take_gene_list(online, frame, NULL) != RN_OK || online->place_count == 0)
        return false;
    update_match(online);
    return online->lens_due && online->weights.set_count > RN_KALMAN_MOST_ROTATED;
}

static track *find_track(rn_kalman_online *online, const char *name)
{
    size_t number = RN_NAME_ITEM(&online->series, name, online->tracks, online->track_capacity);
    if (number == RN_NONE)
        return NULL;
    track *t = &online->tracks[number];
    if (t->lens_number == online->lens_number || !online->sets)
        return t;
    rn_arena_free(&t->arena);
    t->watch = rn_kalman_watch_new(&online->lens.weights, &t->arena);
    t->before = rn_kalman_moment_new(&online->lens, &t->arena);
    t->now = rn_kalman_moment_new(&online->lens, &t->arena);
    t->lens_number = t->arena.failed ? 0 : online->lens_number;
    return t->arena.failed ? NULL : t;
}

static const double *place_values(rn_kalman_online *online, const double *values)
{
    if (online->in_order && online->place_count == online->genes.count)
        return values;
    for (size_t g = 0; g < online->genes.count; g++)
        online->values[g] = NAN;
    for (size_t g = 0; g < online->place_count; g++)
        online->values[online->places[g]] = values[g];
    return online->values;
}

static bool remember_zero(rn_kalman_online *online, track *t, const sample *s)
{
    size_t genes = online->genes.count;
    if (s->control && !rn_kalman_controls_add(&online->controls, s->time, s->values, genes))
        return false;
    if (s->baseline)
        return rn_kalman_level_add(&online->baseline, 0, s->values, genes);
    if (t->first.samples > 0 && s->time > t->first.time)
        return true;
    /* What the filter knew was relative to a time that is no longer the first. Ratios need no first
     * time, but keep it in case later samples show them to be levels. */
    if (s->absolute)
        t->before.begun = t->now.begun = false;
    return rn_kalman_level_add(&t->first, s->time, s->values, genes);
}

/* NULL for log ratios, which have their own. */
static const rn_kalman_level *choose_zero(const rn_kalman_online *online, const track *t, sample *s,
                                          const char **name)
{
    const rn_kalman_level *control = rn_kalman_nearest_control(&online->controls, s->time);
    if (control && !s->control && !s->baseline) {
        s->awaits_control = control->time != s->time;
        *name = s->awaits_control ? "control at another time" : "control";
        return control;
    }
    *name = s->absolute ? "first time" : "own";
    if (!s->absolute)
        return NULL;
    return online->baseline.samples > 0 ? &online->baseline : &t->first;
}

/* Before anything is measured, a gene is taken to be uncertain by one log unit. */
static void answer_zero(const rn_kalman_online *online, const track *t)
{
    if (t->now.begun)
        rn_kalman_moment_read(&online->lens, &t->now, online->activity, online->sd);
    for (size_t j = 0; j < online->lens.basis.count; j++) {
        online->activity[j] = 0;
        online->sd[j] =
            t->now.begun ? online->sd[j] : 1 / sqrt(fmax(online->lens.basis.sizes[j], 1));
    }
}

/* By one more of the series' steps, for what has not been measured. */
static void widen(const rn_kalman_online *online, const rn_kalman_moment *moment)
{
    for (size_t j = 0; j < online->lens.basis.count; j++)
        online->sd[j] = sqrt(online->sd[j] * online->sd[j] + moment->drift);
}

/* A replicate takes the newest step again, with the mean of its time. A late or flagged sample
 * takes a step from the newest time, which is then forgotten. */
static int estimate(rn_kalman_online *online, track *t, const sample *s, bool flagged,
                    const rn_kalman_level *zero)
{
    size_t genes = online->genes.count;
    bool aside = flagged || (t->newest.samples > 0 && s->time < t->newest.time);
    const double *values = s->values;
    if (!aside) {
        if (!rn_kalman_level_add(&t->newest, s->time, values, genes))
            return RN_ERROR_MEMORY;
        values = t->newest.values;
    }
    if (zero) {
        rn_kalman_level_subtract(zero, values, genes, online->relative);
        values = online->relative;
    }
    if (!aside && t->newest.samples == 1) {
        rn_kalman_moment spare = t->before;
        t->before = t->now;
        t->now = spare;
        t->now.begun = false;
    }
    bool is_zero = zero == &t->first ? s->time == zero->time : zero && s->baseline;
    rn_kalman_moment *after = aside ? &online->aside : &t->now;
    const rn_kalman_moment *from = aside ? &t->now : &t->before;
    bool moved = false;
    int status = is_zero ? RN_OK : rn_kalman_track(&online->lens, from, values, after, &moved);
    if (status != RN_OK)
        return status;
    if (moved) {
        rn_kalman_moment_read(&online->lens, after, online->activity, online->sd);
        if (s->awaits_control)
            widen(online, after);
    } else if (from->begun && rn_kalman_spread_of(values, genes).count == 0) {
        rn_kalman_moment_read(&online->lens, from, online->activity, online->sd);
        widen(online, from);
    } else {
        answer_zero(online, t);
    }
    return RN_OK;
}

static rn_frame *pack_answer(rn_kalman_online *online, const rn_frame *frame,
                             rn_kalman_verdict verdict, const char *zero)
{
    size_t n = online->members.set_count;
    rn_packer *packer = rn_pack_begin("activity");
    rn_pack_value(packer, "series", rn_frame_get(frame, "series"));
    rn_pack_value(packer, "id", rn_frame_get(frame, "id"));
    rn_pack_value(packer, "time", rn_frame_get(frame, "time"));
    rn_pack_text(packer, "unit", rn_frame_text(frame, "unit"));
    rn_pack_text(packer, "estimate", "online");
    rn_pack_text(packer, "zero", zero);
    if (!isnan(verdict.surprise))
        rn_pack_number(packer, "surprise", verdict.surprise);
    rn_pack_flag(packer, "flagged", verdict.flagged);
    if (!online->names_sent)
        rn_pack_texts(packer, "processes", online->members.names, n);
    rn_pack_vector(packer, "activity", online->activity, n);
    rn_pack_vector(packer, "sd", online->sd, n);
    rn_frame *answer = rn_pack_end(packer);
    online->names_sent = answer != NULL;
    return answer;
}

static int answer_sample(rn_kalman_online *online, sample *s, rn_frame **answer)
{
    track *t = find_track(online, rn_frame_text(s->frame, "series"));
    if (!t)
        return RN_ERROR_MEMORY;
    rn_kalman_verdict verdict = {.surprise = NAN};
    if (online->sets)
        verdict = rn_kalman_judge(&t->watch, s->time, s->values);
    if (!remember_zero(online, t, s))
        return RN_ERROR_MEMORY;
    if (!online->sets)
        return RN_OK;
    const char *zero_name;
    int status = estimate(online, t, s, verdict.flagged, choose_zero(online, t, s, &zero_name));
    if (status == RN_OK)
        *answer = pack_answer(online, s->frame, verdict, zero_name);
    return *answer ? RN_OK : RN_ERROR_MEMORY;
}

/* The unit of a run's times shrinks when a sample with a smaller one arrives. */
static double time_of(const rn_frame *frame)
{
    const char *word = rn_frame_text(frame, "unit");
    rn_unit unit = word ? rn_unit_parse(word, strlen(word)) : RN_UNIT_NONE;
    return rn_unit_convert(rn_frame_number(frame, "time"), unit, RN_UNIT_SECOND);
}

int rn_kalman_online_answer(rn_job *job, rn_kalman_online *online, const rn_frame *frame,
                            rn_frame **answer, rn_error *error)
{
    *answer = NULL;
    int status = take_gene_list(online, frame, error);
    const char *scale = rn_frame_text(frame, "scale");
    sample s = {.frame = frame,
                .time = time_of(frame),
                .absolute = rn_frame_flag(frame, "absolute"),
                .baseline = rn_frame_flag(frame, "baseline"),
                .control = rn_frame_flag(frame, "control")};
    if (status != RN_OK || !isfinite(s.time) || (scale && strcmp(scale, "categories") == 0))
        return status;
    const rn_value *vector = rn_frame_get(frame, "values");
    if (!rn_frame_text(frame, "series") || online->place_count == 0 ||
        rn_value_count(vector) != online->place_count)
        return rn_fail(error, RN_ERROR_INPUT, "a sample needs a series, and a value for each gene");

    rn_arena scratch = {0};
    const double *values = rn_numbers_of(vector, &scratch);
    status =
        values ? update_lens(job, online, error) : rn_fail_key(error, &scratch, frame, "values");
    if (values && status == RN_OK) {
        s.values = place_values(online, values);
        status = answer_sample(online, &s, answer);
    }
    rn_arena_free(&scratch);
    return status;
}
