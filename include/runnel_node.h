/* Writing a node. A node is one constant descriptor; the engine owns its threads, queues and
 * options.
 *
 * A node's callbacks never overlap, except for `work`, which runs on a thread of its own while
 * `receive` goes on. So `prepare` sets aside what `work` will read (retained frames, mostly), and
 * `collect` adopts what it made. All callbacks run in the C locale.
 *
 * Work is final when the input has settled: it closed, or an "end" frame came. Final work must
 * depend only on the newest frames and the seed. In a live run, input may go on after that, and
 * a node may ask for provisional work in between. */
#ifndef RUNNEL_NODE_H
#define RUNNEL_NODE_H

#include "runnel.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RN_PRINTF(text, first) __attribute__((format(printf, text, first)))

typedef struct rn_node rn_node;
typedef struct rn_job rn_job;

/* The descriptor */

typedef struct rn_port {
    const char *name;
    const char *types; /* the frame types it carries, parted by spaces; "*" is any */
    const char *help;
    const char *naming_keys; /* besides "id", those of a refused frame that its error repeats */
    bool reply; /* an input that may close a cycle, and that the node's end does not wait for */
} rn_port;

typedef struct rn_texts {
    const char *const *items;
    size_t count;
} rn_texts;

typedef enum rn_option_type {
    RN_OPTION_FLAG,    /* bool */
    RN_OPTION_INTEGER, /* long */
    RN_OPTION_NUMBER,  /* double; NaN when unset */
    RN_OPTION_CHOICE,  /* int: the place of the word in `choices` */
    RN_OPTION_TEXT,    /* const char *; NULL when unset */
    RN_OPTION_LIST,    /* rn_texts */
} rn_option_type;

typedef struct rn_option {
    const char *name;
    const char *help;
    size_t offset;           /* of the field in the node's state */
    const char *initial;     /* the default, as a user would type it */
    const char *choices;     /* words parted by spaces */
    const char *placeholder; /* what help calls the value: "FILE" */
    double min, max;         /* not checked when both are 0 */
    rn_option_type type;
    bool required;
    bool unrecorded; /* has no bearing on results, so it is left out of the run's record */
} rn_option;

typedef struct rn_input {
    const rn_frame *frame; /* retain it to keep it */
    size_t port;
    uint64_t sender; /* the client or node that the frame, or its cause, came from */
    bool from_files; /* straight from a node that reads its files again in every run */
} rn_input;

/* Ports and options end with an entry that has no name. Every callback is optional. A callback
 * that fails ends the run, except with RN_ERROR_INPUT in a live run that is still open: a refused
 * frame is answered with an "error" frame, and failed work waits for more input. */
typedef struct rn_node_type {
    const char *name;
    const char *help;
    size_t state_size; /* zeroed, then the options are filled in */
    const rn_port *inputs;
    const rn_port *outputs;
    const rn_option *options;

    int (*start)(rn_node *node, void *state, rn_error *error);
    /* Costs no more than the one frame calls for: other nodes wait meanwhile. */
    int (*receive)(rn_node *node, void *state, const rn_input *input, rn_error *error);
    int (*prepare)(rn_node *node, void *state, bool final, rn_error *error);
    int (*work)(rn_job *job, void *state, rn_error *error);
    /* Follows every prepare that succeeded, with the status of the work. */
    int (*collect)(rn_node *node, void *state, int status, rn_error *error);
    /* Called even if start failed or never ran. */
    void (*destroy)(void *state);
    /* In a live run, work yields the cores to frames, unless it is short and an answer waits. */
    bool urgent;

    /* For nodes that own libuv handles. Their callbacks, but for work, run on the loop. */
    bool on_loop;
    /* After a run of receives, and when a blocked output has room again. */
    int (*flush)(rn_node *node, void *state, rn_error *error);
    /* The input must end now: stop reading, then rn_node_release. */
    void (*finish)(rn_node *node, void *state);
    /* The run is over, with this outcome. Close the handles, then rn_node_closed. Follows every
     * start, even a failed one. */
    void (*close)(rn_node *node, void *state, const rn_error *outcome);
} rn_node_type;

/* The descriptor must outlive the engine. */
RN_API int rn_engine_register(rn_engine *engine, const rn_node_type *type, rn_error *error);
/* NULL past the last. */
RN_API const rn_node_type *rn_engine_node_type(const rn_engine *engine, size_t index);

/* Errors. Each returns the error's code, and accepts NULL. */

RN_API int rn_fail(rn_error *error, int code, const char *format, ...) RN_PRINTF(3, 4);
/* RN_ERROR_INPUT at a place; line 0 is the file as a whole. */
RN_API int rn_fail_at(rn_error *error, const char *file, size_t line, const char *format, ...)
    RN_PRINTF(4, 5);
/* "file: cannot <action>: <reason>", as RN_ERROR_SYSTEM or RN_ERROR_MEMORY. */
RN_API int rn_fail_system(rn_error *error, const char *file, const char *action, int errno_value);
/* Adds what the user can do: return rn_remedy(error, rn_fail(error, ...), "..."). */
RN_API int rn_remedy(rn_error *error, int code, const char *format, ...) RN_PRINTF(3, 4);

/* From any callback */

RN_API const char *rn_node_name(const rn_node *node);
RN_API uint64_t rn_node_seed(const rn_node *node);
RN_API bool rn_node_is_live(const rn_node *node);
/* Tells the user, once, and goes into the run's record. */
RN_API void rn_note(rn_node *node, const char *format, ...) RN_PRINTF(2, 3);
/* A "run" frame: version, graph, seed, options and the notes so far. NULL without memory. */
RN_API rn_frame *rn_node_run_record(rn_node *node);

/* From callbacks other than work */

/* Takes over the frame; NULL gives RN_ERROR_MEMORY. Never waits: the node gets no more input
 * while an output is full. During receive, the frame is an answer to that frame's sender. */
RN_API int rn_emit(rn_node *node, size_t port, rn_frame *frame);
RN_API int rn_emit_for(rn_node *node, size_t port, rn_frame *frame, uint64_t sender);
/* Asks for provisional work on the newest state, once the node is idle. Ignored unless live. */
RN_API void rn_node_request_work(rn_node *node);

/* From work. The mathematics takes a job for these first three; NULL is one thread, no stop. */

/* Calls body for each block from 0 to count - 1, over the engine's threads, and returns the
 * failure of the lowest block that had one, or RN_ERROR_CANCELLED. Calls may nest. */
RN_API int rn_job_parallel(rn_job *job, size_t count, int (*body)(void *context, size_t block),
                           void *context);
/* Cheap. Ask at least every 100 ms, and then return RN_ERROR_CANCELLED. */
RN_API bool rn_job_cancelled(const rn_job *job);
/* Cheap, and safe from blocks. `what` is a string constant. */
RN_API void rn_job_progress(rn_job *job, const char *what, size_t done, size_t total);

RN_API rn_node *rn_job_node(const rn_job *job);
RN_API bool rn_job_is_final(const rn_job *job);
/* The input has closed, so no work will follow: this work may free the input as it goes. */
RN_API bool rn_job_is_last(const rn_job *job);
/* As rn_note, but silent in provisional work and for a NULL job. */
RN_API void rn_job_note(rn_job *job, const char *format, ...) RN_PRINTF(2, 3);
/* Begins a derived result: a frame with `key`, `revision` and `provisional`. It may take the
 * place of a queued provisional frame of this node that has the same type and key. */
RN_API rn_packer *rn_job_result(const rn_job *job, const char *type, const char *key);
/* As rn_emit, but waits while the output is full. */
RN_API int rn_job_emit(rn_job *job, size_t port, rn_frame *frame);
RN_API int rn_job_emit_for(rn_job *job, size_t port, rn_frame *frame, uint64_t sender);

/* For nodes on the loop, also from their handles' callbacks */

RN_API struct uv_loop_s *rn_node_loop(const rn_node *node);
/* A source holds its outputs open, from start, until it releases them. */
RN_API void rn_node_hold(rn_node *node);
RN_API void rn_node_release(rn_node *node);
/* Tells the nodes downstream that this source's input has settled for now. */
RN_API void rn_node_settle(rn_node *node);
/* True when an output is full: stop reading until flush finds room. */
RN_API bool rn_node_is_blocked(rn_node *node);
/* A paused node gets no input, which in time pauses its sources. */
RN_API void rn_node_pause(rn_node *node, bool paused);
RN_API uint64_t rn_node_new_sender(rn_node *node);
/* Ends the run from a handle's callback. */
RN_API void rn_node_abort(rn_node *node, const rn_error *error);
RN_API void rn_node_closed(rn_node *node);

/* A journal keeps frames through crashes, in a folder that one process at a time may use. */

typedef struct rn_journal rn_journal;

typedef struct rn_replay {
    int (*take)(void *context, const rn_frame *frame, rn_error *error);
    void *context;
    rn_node *node; /* that notes a torn tail, or NULL */
} rn_replay;

/* Makes the journal, or checks it and replays its frames in order. A torn tail is cut. Damage, or
 * a frame that `take` refuses, is an error and changes nothing. */
RN_API int rn_journal_open(const char *folder, const rn_replay *to, rn_journal **journal,
                           rn_error *error);
/* Adds the whole frame or nothing, and can be tried again. */
RN_API int rn_journal_append(rn_journal *journal, const rn_frame *frame, rn_error *error);
/* Waits until all that was appended before is on disk. Safe beside append, so call it from work.
 * After a failure the system may have dropped those frames: do not go on. */
RN_API int rn_journal_sync(const rn_journal *journal, rn_error *error);
RN_API void rn_journal_close(rn_journal *journal);

#ifdef __cplusplus
}
#endif
#endif
