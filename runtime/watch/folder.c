/* The node `folder`. File events and a timer decide when to look, and the looking is its work. */
#include <math.h>

#include "runtime/engine/engine.h"
#include "runtime/watch/watch.h"

/* Between scans: while a file is not yet whole, and when nothing seems to happen. */
static const double waiting_rest = 0.1, idle_rest = 2;
/* A large folder is scanned less often, so that scans take at most this share of a core. */
static const double scan_share = 0.05;
/* A stop waits for the quiet time of files that have just come, and for two scans. */
static const double longest_farewell = 5, farewell_scans = 0.5;

typedef struct folder {
    const char *path, *sheet;
    double quiet;

    rn_node *node;
    rn_watch *watch;
    uv_timer_t timer;
    uv_poll_t events;
    bool has_events, scanning, lost, released;
    double began_at, scanned_at, scan_seconds; /* of the last scan */
    double stopped_at;                         /* 0 until the input must end */
} folder;

static double seconds(void)
{
    return (double)uv_hrtime() * 1e-9;
}

static void scan_now(uv_timer_t *timer)
{
    rn_node_request_work(((folder *)timer->data)->node);
}

static void scan_after(folder *self, double rest)
{
    double left = self->scanned_at + rest - seconds();
    uv_timer_start(&self->timer, scan_now, (uint64_t)ceil(1000 * fmax(left, 0)), 0);
}

static void on_event(uv_poll_t *events, int status, int kinds)
{
    (void)status, (void)kinds;
    folder *self = events->data;
    /* Until the scan has read them. */
    uv_poll_stop(events);
    if (!self->scanning && self->stopped_at == 0)
        scan_after(self, self->scan_seconds / scan_share);
}

static void take_last_files(folder *self)
{
    bool looked = self->began_at > self->stopped_at;
    bool busy = rn_watch_is_busy(self->watch);
    double patience = fmin(self->quiet, longest_farewell) + farewell_scans;
    if ((!looked || busy) && seconds() < self->stopped_at + patience) {
        scan_after(self, looked ? waiting_rest : 0);
        return;
    }
    if (busy)
        rn_note(self->node, "watched files that are not yet whole are left for the next start");
    self->released = true;
    rn_node_release(self->node);
}

static void plan_next_scan(folder *self)
{
    if (self->scanning || self->released)
        return;
    if (self->stopped_at > 0) {
        take_last_files(self);
        return;
    }
    double rest = rn_watch_is_busy(self->watch) ? waiting_rest : idle_rest;
    scan_after(self, fmax(rest, self->scan_seconds / scan_share));
    if (self->has_events)
        uv_poll_start(&self->events, UV_READABLE, on_event);
}

static int start(rn_node *node, void *state, rn_error *error)
{
    folder *self = state;
    self->node = node;
    uv_timer_init(rn_node_loop(node), &self->timer);
    self->timer.data = self;
    if (!rn_node_is_live(node))
        return rn_remedy(error,
                         rn_fail(error, RN_ERROR_GRAPH, "only a live graph watches a folder"),
                         "add `live: true`");
    int status = rn_watch_new(self->path, self->sheet, self->quiet, &self->watch, error);
    if (status != RN_OK)
        return status;
    rn_node_hold(node);
    self->has_events =
        uv_poll_init(rn_node_loop(node), &self->events, rn_watch_events(self->watch)) == 0;
    self->events.data = self;
    scan_after(self, 0);
    return RN_OK;
}

static int prepare(rn_node *node, void *state, bool final, rn_error *error)
{
    (void)node, (void) final, (void)error;
    folder *self = state;
    self->scanning = true;
    uv_timer_stop(&self->timer);
    return RN_OK;
}

typedef struct finder {
    rn_job *job;
    double waited; /* for room downstream, which is no cost of the scan */
} finder;

static int emit_path(void *context, const char *path, bool is_sheet)
{
    finder *to = context;
    rn_packer *packer = rn_pack_begin("path");
    rn_pack_text(packer, "path", path);
    if (is_sheet)
        rn_pack_flag(packer, "sheet", true);
    double began = seconds();
    int status = rn_job_emit(to->job, 0, rn_pack_end(packer));
    to->waited += seconds() - began;
    return status;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    folder *self = state;
    if (rn_job_is_final(job))
        return RN_OK;
    finder to = {.job = job};
    self->began_at = seconds();
    int status = rn_watch_scan(self->watch, self->began_at, emit_path, &to, error);
    if (rn_watch_misses_files(self->watch)) {
        rn_packer *packer = rn_pack_begin("path");
        rn_pack_text(packer, "path", self->path);
        rn_pack_flag(packer, "gone", true);
        status = rn_job_emit(job, 0, rn_pack_end(packer));
    }
    self->scanned_at = seconds();
    self->scan_seconds = self->scanned_at - self->began_at - to.waited;
    /* A share may be away for a while: say so once, and keep looking. */
    bool was_lost = self->lost;
    self->lost = status == RN_ERROR_INPUT;
    if (!self->lost)
        return status;
    if (!was_lost)
        rn_note(self->node, "%s: %s", error->file, error->message);
    return RN_OK;
}

static int collect(rn_node *node, void *state, int status, rn_error *error)
{
    (void)node, (void)status, (void)error;
    folder *self = state;
    self->scanning = false;
    plan_next_scan(self);
    return RN_OK;
}

static void finish(rn_node *node, void *state)
{
    (void)node;
    folder *self = state;
    self->stopped_at = seconds();
    plan_next_scan(self);
}

static void on_timer_closed(uv_handle_t *timer)
{
    rn_node_closed(((folder *)timer->data)->node);
}

static void on_events_closed(uv_handle_t *events)
{
    uv_close((uv_handle_t *)&((folder *)events->data)->timer, on_timer_closed);
}

static void close_folder(rn_node *node, void *state, const rn_error *outcome)
{
    (void)node, (void)outcome;
    folder *self = state;
    uv_timer_stop(&self->timer);
    if (self->has_events)
        uv_close((uv_handle_t *)&self->events, on_events_closed);
    else
        uv_close((uv_handle_t *)&self->timer, on_timer_closed);
}

static void destroy(void *state)
{
    rn_watch_free(((folder *)state)->watch);
}

static const rn_option options[] = {
    {.name = "watch",
     .help = "A folder whose files are taken as they become whole.",
     .type = RN_OPTION_TEXT,
     .offset = offsetof(folder, path),
     .placeholder = "DIR",
     .required = true,
     .unrecorded = true},
    {.name = "sheet",
     .help = "A table that describes the files, and may still grow.",
     .type = RN_OPTION_TEXT,
     .offset = offsetof(folder, sheet),
     .placeholder = "SHEET",
     .unrecorded = true},
    {.name = "quiet-time",
     .help = "How long a watched file must stay unchanged, unless it was renamed into place.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(folder, quiet),
     .initial = "2",
     .placeholder = "SECONDS",
     .max = 86400,
     .unrecorded = true},
    {0},
};

const rn_node_type rn_folder_node = {
    .name = "folder",
    .help = "Watches a folder, and names each file once it is whole.",
    .state_size = sizeof(folder),
    .outputs =
        (const rn_port[]){
            {.name = "paths", .types = "path", .help = "Files that are whole, and new or changed."},
            {0}},
    .options = options,
    .on_loop = true,
    .urgent = true,
    .start = start,
    .prepare = prepare,
    .work = work,
    .collect = collect,
    .finish = finish,
    .close = close_folder,
    .destroy = destroy,
};
