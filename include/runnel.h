/* Embedding runnel: create an engine, load a graph, set its parameters, start it, push frames
 * and take results by callback. Functions that can fail return an rn_status and, where they take
 * an rn_error, fill it; that argument may be NULL. */
#ifndef RUNNEL_H
#define RUNNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RN_VERSION "0.1.0"
#define RN_API __attribute__((visibility("default")))

/* Errors */

typedef enum rn_status {
    RN_OK = 0,
    RN_ERROR_MEMORY = -1,
    RN_ERROR_INPUT = -2,  /* a file or frame is bad, or there is too little or too much of it */
    RN_ERROR_USAGE = -3,  /* a parameter or a call is wrong */
    RN_ERROR_GRAPH = -4,  /* a graph file is wrong */
    RN_ERROR_SYSTEM = -5, /* the operating system refused */
    RN_ERROR_CANCELLED = -6,
    RN_ERROR_FULL = -7, /* the engine has no room now: push again later */
} rn_status;

/* Parts that do not apply are empty, or 0. */
typedef struct rn_error {
    int code;
    size_t line;
    char node[64];
    char file[512];
    char message[1024];
    char remedy[1024];
} rn_error;

RN_API const char *rn_status_text(int status);
/* Writes "file:line: message; remedy" into text, and returns text. */
RN_API const char *rn_error_text(const rn_error *error, char *text, size_t size);

/* Reading frames
 *
 * A frame is one MessagePack map with a string "type". It is immutable and counted, so any thread
 * may read it. Values and their strings live as long as the frame. Every reader accepts NULL and
 * a value of the wrong kind, and then gives NULL, 0, false or NaN. */

typedef struct rn_frame rn_frame;
typedef struct rn_value rn_value;

typedef enum rn_kind {
    RN_NOTHING, /* absent, nil, or an extension type */
    RN_FLAG,
    RN_NUMBER,
    RN_TEXT,
    RN_BYTES,
    RN_LIST,
    RN_MAP,
} rn_kind;

/* Copies and checks one whole encoded frame. */
RN_API int rn_frame_decode(const void *bytes, size_t size, rn_frame **frame, rn_error *error);
RN_API rn_frame *rn_frame_retain(const rn_frame *frame);
RN_API void rn_frame_release(rn_frame *frame);
RN_API const void *rn_frame_bytes(const rn_frame *frame, size_t *size);
RN_API const char *rn_frame_type(const rn_frame *frame);
RN_API bool rn_frame_is(const rn_frame *frame, const char *type);
RN_API const rn_value *rn_frame_root(const rn_frame *frame);
RN_API const rn_value *rn_frame_get(const rn_frame *frame, const char *key);
RN_API const char *rn_frame_text(const rn_frame *frame, const char *key);
RN_API double rn_frame_number(const rn_frame *frame, const char *key);
RN_API bool rn_frame_flag(const rn_frame *frame, const char *key);
/* One line of JSON, for the caller to free. Vectors become arrays, with null for missing. */
RN_API char *rn_frame_json(const rn_frame *frame);

RN_API rn_kind rn_value_kind(const rn_value *value);
RN_API bool rn_value_flag(const rn_value *value);
RN_API double rn_value_number(const rn_value *value);
RN_API const char *rn_value_text(const rn_value *value);
RN_API const void *rn_value_bytes(const rn_value *value, size_t *size);
/* The items of a list, the entries of a map, or the float64 numbers in bytes. */
RN_API size_t rn_value_count(const rn_value *value);
RN_API const rn_value *rn_value_at(const rn_value *list_or_map, size_t index);
RN_API const char *rn_value_key(const rn_value *map, size_t index);
RN_API const rn_value *rn_value_get(const rn_value *map, const char *key);
/* Copies a vector, in either of its encodings, into room for rn_value_count numbers.
 * Missing is NaN. False if the value is not a vector. */
RN_API bool rn_value_copy_vector(const rn_value *value, double *numbers);

/* Writing frames
 *
 * A packer remembers failure, and every call accepts a NULL packer, so only the result of
 * rn_pack_end needs checking. Inside a list the key is ignored. */

typedef struct rn_packer rn_packer;

RN_API rn_packer *rn_pack_begin(const char *type);
RN_API void rn_pack_flag(rn_packer *packer, const char *key, bool flag);
RN_API void rn_pack_integer(rn_packer *packer, const char *key, int64_t integer);
RN_API void rn_pack_number(rn_packer *packer, const char *key, double number);
/* NULL text is nil in a list, and left out of a map. */
RN_API void rn_pack_text(rn_packer *packer, const char *key, const char *text);
RN_API void rn_pack_texts(rn_packer *packer, const char *key, const char *const *texts,
                          size_t count);
RN_API void rn_pack_bytes(rn_packer *packer, const char *key, const void *bytes, size_t size);
RN_API void rn_pack_vector(rn_packer *packer, const char *key, const double *numbers, size_t count);
/* Adds a vector to a map, aligned so that readers can use it in place, and returns it for the
 * caller to fill before the next call on this packer. NULL after a failure. */
RN_API double *rn_pack_reserve(rn_packer *packer, const char *key, size_t count);
/* Copies a value of another frame. NULL is treated like NULL text. */
RN_API void rn_pack_value(rn_packer *packer, const char *key, const rn_value *value);
RN_API void rn_pack_open_list(rn_packer *packer, const char *key);
RN_API void rn_pack_open_map(rn_packer *packer, const char *key);
RN_API void rn_pack_close(rn_packer *packer);
/* Frees the packer. NULL if memory ran out at any point. */
RN_API rn_frame *rn_pack_end(rn_packer *packer);

/* The engine */

typedef struct rn_engine rn_engine;
struct uv_loop_s;

typedef struct rn_config {
    /* The host's loop, on whose thread all calls but finish and cancel must then be made.
     * NULL runs a loop on a thread of the engine's own. */
    struct uv_loop_s *loop;
    /* The host will push frames: the input stays open until rn_engine_finish, samples get online
     * answers, and provisional results follow. */
    bool live;
    /* Results, notes and progress, on the loop's thread. Retain a frame to keep it. */
    void (*on_frame)(void *user, const rn_frame *frame);
    /* The last call of a started run, on the loop's thread. error->code is RN_OK on success.
     * On the host's loop, the engine may be freed here. */
    void (*on_done)(void *user, const rn_error *error);
    void *user;
} rn_config;

RN_API int rn_engine_create(const rn_config *config, rn_engine **engine, rn_error *error);
/* Cancels a run on the engine's own loop, and waits for it. On the host's loop, a started engine
 * must have reached on_done. */
RN_API void rn_engine_free(rn_engine *engine);

/* Loads a shipped graph by name, or else a graph file. Further loads add to the graph. */
RN_API int rn_engine_load(rn_engine *engine, const char *graph, rn_error *error);
/* The name stands for the file in messages. */
RN_API int rn_engine_load_text(rn_engine *engine, const char *name, const char *yaml,
                               rn_error *error);
/* Sets a parameter of the graph, "seed", "threads", or "node.option". A list grows by one. */
RN_API int rn_engine_set(rn_engine *engine, const char *name, const char *value, rn_error *error);
/* Checks the graph's nodes, options and edges without running it. */
RN_API int rn_engine_check(rn_engine *engine, rn_error *error);
/* A "graph" frame with the name, about, example, nodes and parameters. NULL without memory. */
RN_API rn_frame *rn_engine_describe(const rn_engine *engine);

/* An engine runs once. on_done follows if, and only if, this returns RN_OK. */
RN_API int rn_engine_start(rn_engine *engine, rn_error *error);
/* Takes over the frame, whatever the result; NULL gives RN_ERROR_MEMORY. Waits while the engine
 * is full, but on the loop's thread returns RN_ERROR_FULL instead. A frame that a node refuses
 * is answered with an "error" frame. */
RN_API int rn_engine_push(rn_engine *engine, rn_frame *frame, rn_error *error);
/* Finish ends the input, so that final results follow; cancel abandons the run. Both are safe
 * from any thread and from a signal handler, until the engine is freed. */
RN_API void rn_engine_finish(rn_engine *engine);
RN_API void rn_engine_cancel(rn_engine *engine);
/* Waits for the end of a run on the engine's own loop. */
RN_API int rn_engine_wait(rn_engine *engine, rn_error *error);

/* The names of the shipped graphs; NULL past the last. */
RN_API const char *rn_graph_name(size_t index);
/* The name most like a mistyped word, or NULL if none is close. */
RN_API const char *rn_closest_name(const char *word, const char *const *names, size_t count);
/* The engine spreads work over its own threads. OpenBLAS's thread count belongs to the process,
 * so it is the host's to set: one is fastest, and makes results repeat bit for bit. */
RN_API void rn_use_one_blas_thread(void);

#ifdef __cplusplus
}
#endif
#endif
