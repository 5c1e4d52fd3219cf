/* A running graph. One mutex, engine->lock, guards all of it; no callback runs under it.
 *
 * A frame's way: rn_emit puts it in each consumer's inbox (channel.c) and wakes the thread that
 * steps that consumer, the loop or the dispatcher (lifecycle.c). A step hands it to `receive`, and
 * starts work when that is due (step.c). Work runs on the node's own thread (job.c), helped by the
 * pool (pool.c).
 *
 * Settling is counted in marks. A source's mark goes up with each "end", and is RN_CLOSED at last.
 * A node passes a mark on once all its inputs have reached it, it has taken the frames sent before
 * that, and its final work is done. The nodes that feed `input` never hear of an "end", so their
 * other edges are waited for only at the last. */
#ifndef RN_RUNTIME_ENGINE_H
#define RN_RUNTIME_ENGINE_H

#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <uv.h>

#include "runtime/graph/plan.h"

#define RN_CLOSED UINT64_MAX

typedef struct rn_edge {
    rn_node *from, *to;
    size_t from_port, to_port;
    const rn_port *input;
    rn_place place;
    bool bypasses_input; /* it comes from a node that also feeds `input` */
} rn_edge;

typedef struct rn_item {
    rn_frame *frame;
    const rn_edge *edge; /* NULL from the host or the engine */
    uint64_t sender;
} rn_item;

typedef struct rn_inbox {
    rn_item *ring;
    size_t capacity;       /* a power of two */
    uint64_t added, taken; /* ever */
    size_t memory, provisionals;
    bool full; /* from the limit until it has fallen to half */
} rn_inbox;

typedef enum rn_job_phase { RN_JOB_IDLE, RN_JOB_DUE, RN_JOB_RUNNING, RN_JOB_ENDED } rn_job_phase;

struct rn_job {
    rn_node *node;
    rn_job_phase phase;
    bool final, has_thread;
    atomic_bool cancelled;
    uint64_t mark; /* that final work settles */
    uint64_t turn; /* of a refit, in the queue for the cores; else 0 */
    int64_t revision;
    _Atomic uint64_t next_report; /* of progress, in nanoseconds */
    rn_error error;
    pthread_t thread;
    pthread_cond_t due;
};

typedef struct rn_remark {
    char *text;
    bool from_work; /* dropped when the work is done again */
} rn_remark;

struct rn_node {
    rn_engine *engine;
    const rn_planned_node *planned;
    const rn_node_type *type;
    void *state;
    RN_LIST_OF(rn_edge *) inputs, outputs;
    rn_inbox inbox;
    rn_job job;
    RN_LIST_OF(rn_remark) notes;
    uint64_t own_sender, answering;
    uint64_t ends;         /* the times this node called rn_node_settle */
    uint64_t target;       /* the mark to settle next, */
    uint64_t settle_after; /* once this many frames are taken */
    uint64_t settled;
    uint64_t sent_at_start; /* the frames in its inbox when the run began */
    bool changed;           /* since the last final work */
    bool wants_work, held, paused, was_blocked, has_reply_input, refused_last;
    bool started, stepping, told_to_finish, closing;
    bool elsewhere; /* it runs in the other process of a cut graph */
};

typedef enum rn_stage { RN_PLANNING, RN_RUNNING, RN_CLOSING, RN_ENDED } rn_stage;

struct rn_engine {
    rn_config config;
    rn_plan plan;
    long seed, threads;
    const char *only, *without, *cuts; /* see cut.c */
    locale_t locale, host_locale;

    rn_arena arena;  /* of the wiring */
    rn_node **nodes; /* each after those that feed it */
    size_t node_count;
    rn_node *input, *output;
    rn_frame *options; /* as the run began */
    uint64_t last_sender;
    double notes_packed, notes_adopted; /* the last number of each; see rn_pack_notes */
    uint64_t last_input;                /* when `input` was last sent a frame, in nanoseconds */
    _Atomic uint64_t ends_asked;        /* the end frames that `input` has been sent */

    pthread_mutex_t lock;
    rn_stage stage;
    rn_error outcome;
    atomic_bool finish_asked, cancel_asked;
    pthread_cond_t room; /* an inbox is no longer full, or the wait is in vain */

    uv_loop_t own_loop, *loop;
    uv_async_t wake_up;
    atomic_bool can_wake; /* wake_up is open; `waking` counts the threads that are using it */
    atomic_int waking;
    bool loop_woken, loop_thread_runs, reports_done;
    pthread_t loop_thread;

    pthread_cond_t dispatch;
    bool dispatcher_woken, has_dispatcher;
    pthread_t dispatcher;

    pthread_cond_t cores; /* one is free, or there are blocks to share */
    long cores_busy;
    uint64_t turns;
    atomic_int jobs_waiting; /* for a core */
    struct rn_batch *batches;
    RN_LIST_OF(pthread_t) helpers;
};

extern const rn_node_type rn_input_node, rn_output_node, rn_hub_node;
extern const rn_node_type rn_socket_node, rn_folder_node, rn_inlet_node, rn_outlet_node;

/* engine.c. Gives an error that only has a status its message, and returns the status. */
int rn_explain(rn_error *error, int status);

/* channel.c. As rn_emit_for, with the lock taken once. */
int rn_emit_all(rn_node *node, size_t port, rn_frame **frames, size_t count, uint64_t sender);

/* node.c */
void rn_node_settle_to(rn_node *node, uint64_t mark);

/* notes.c. The two processes of a cut graph tell each other their notes, for the run's record.
 * The frames are numbered, as they may overtake each other on different edges. */
rn_frame *rn_pack_notes(rn_engine *engine);
int rn_adopt_notes(rn_engine *engine, const rn_frame *frame);

/* hubs.c */
void rn_call_host(const rn_engine *engine, const rn_frame *frame);

/* wiring.c. With `all`, makes the nodes that `when` leaves out too, and requires no option. */
int rn_make_nodes(rn_engine *engine, bool all, rn_error *error);
void rn_free_nodes(rn_engine *engine);
/* Appends to engine->nodes, which must have room. NULL without memory. */
rn_node *rn_add_node(rn_engine *engine, const rn_planned_node *planned, const rn_node_type *type);

/* cut.c */
int rn_cut(rn_engine *engine, rn_error *error);

/* edges.c */
int rn_connect_nodes(rn_engine *engine, rn_error *error);
int rn_sort_nodes(rn_engine *engine, rn_error *error);
rn_node *rn_node_named(const rn_engine *engine, const char *path);
bool rn_port_carries(const rn_port *port, const char *type);

/* lifecycle.c */
int rn_launch(rn_engine *engine, rn_error *error);
/* Needs no lock, and is safe in a signal handler. */
void rn_wake_loop(rn_engine *engine);
/* The thread starts with all signals blocked. An errno value. */
int rn_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* The rest are called with the lock held. */

void rn_wake(rn_node *node);
void rn_wake_all(rn_engine *engine);
/* Ends the run, unless it has failed already. `node` may be NULL. */
void rn_stop(rn_engine *engine, const rn_node *node, const rn_error *error);

/* channel.c. Takes over the frame. */
int rn_deliver(rn_node *node, rn_item item);
/* Takes over a frame of the engine's own, which may be NULL, for the host. */
int rn_tell_host(rn_engine *engine, rn_frame *frame, uint64_t sender);
rn_item rn_take(rn_node *node);
bool rn_outputs_full(const rn_node *node);

/* step.c. Drops the lock around callbacks. True if it did anything. */
bool rn_step(rn_node *node);
void rn_aim(rn_node *node);

/* job.c */
/* In a live run, lowers the calling thread's priority. Needs no lock. */
void rn_stand_back(const rn_engine *engine);
int rn_job_start(rn_job *job, rn_error *error);
bool rn_job_is_refit(const rn_job *job);
void rn_job_cancel(rn_job *job);

/* notes.c */
void rn_note_locked(rn_node *node, const char *text, bool from_work);
void rn_drop_notes(rn_node *node, bool from_work_only);

#endif
