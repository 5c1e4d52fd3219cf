/* A graph as its files and its user describe it, before any node exists. */
#ifndef RN_RUNTIME_PLAN_H
#define RN_RUNTIME_PLAN_H

#include "base/memory.h"
#include "base/names.h"
#include "runnel_node.h"

typedef struct rn_place {
    const char *file; /* NULL for what the user set */
    size_t line;
} rn_place;

typedef struct rn_planned_node {
    const char *name, *type, *when;
    bool optional;
    rn_place place;
} rn_planned_node;

typedef struct rn_planned_edge {
    const char *from, *to; /* node or node.port */
    rn_place place;
} rn_planned_edge;

/* One target of a parameter. A parameter with several has several entries. */
typedef struct rn_parameter {
    const char *name, *target, *help, *placeholder;
    bool positional;
    rn_place place;
} rn_parameter;

typedef struct rn_setting {
    const char *name; /* node.option, or from the user a parameter */
    const char *value;
    bool continues; /* adds to a list, rather than beginning it anew */
    rn_place place;
} rn_setting;

#define RN_LIST_OF(type) \
    struct { \
        type *items; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count, capacity; \
    }

/* The new last item, zeroed, or NULL. */
#define RN_APPEND(list) \
    (RN_GROW((list).items, (list).capacity, (list).count + 1) ? &(list).items[(list).count++] \
                                                              : NULL)

typedef struct rn_plan {
    rn_arena arena;
    const char *name, *about, *example;
    bool live;
    rn_names included;
    rn_names required;
    RN_LIST_OF(rn_planned_node) nodes;
    RN_LIST_OF(rn_planned_edge) edges;
    RN_LIST_OF(rn_parameter) parameters;
    RN_LIST_OF(rn_setting) settings;
    RN_LIST_OF(const rn_node_type *) types;
} rn_plan;

/* plan.c */
int rn_plan_init(rn_plan *plan);
void rn_plan_free(rn_plan *plan);
/* The node of a "node" or "node.part". */
rn_planned_node *rn_plan_node(const rn_plan *plan, const char *path);
const rn_parameter *rn_plan_parameter(const rn_plan *plan, const char *name);
/* Each fails at `place`, with the names that there are. */
int rn_plan_find_node(const rn_plan *plan, const char *path, rn_place place,
                      const rn_planned_node **node, rn_error *error);
int rn_plan_find_option(const rn_plan *plan, const char *path, rn_place place,
                        const rn_option **option, rn_error *error);
/* RN_ERROR_GRAPH in a file, RN_ERROR_USAGE otherwise. */
int rn_plan_fail(rn_error *error, rn_place place, const char *format, ...) RN_PRINTF(3, 4);

/* registry.c */
int rn_plan_add_shipped_types(rn_plan *plan);
const rn_node_type *rn_plan_type(const rn_plan *plan, const char *name);
int rn_plan_find_type(const rn_plan *plan, const rn_planned_node *node, const rn_node_type **type,
                      rn_error *error);

/* file.c */
int rn_plan_load(rn_plan *plan, const char *graph, rn_error *error);
int rn_plan_load_text(rn_plan *plan, const char *name, const char *yaml, rn_error *error);

/* parameters.c */
int rn_plan_set(rn_plan *plan, const char *name, const char *value, rn_error *error);
/* Whether any parameter of "a | b" was given. */
bool rn_plan_any_given(const rn_plan *plan, const char *choices);
int rn_plan_check_required(const rn_plan *plan, rn_error *error);
int rn_plan_check_parameters(const rn_plan *plan, rn_error *error);
rn_frame *rn_plan_describe(const rn_plan *plan);

/* options.c. `state` may be NULL to check the value alone. */
int rn_option_set(const rn_option *option, const rn_setting *setting, rn_arena *arena, void *state,
                  rn_error *error);
int rn_options_reset(const rn_option *options, rn_arena *arena, void *state, rn_error *error);
bool rn_option_is_set(const rn_option *option, const void *state);
void rn_option_pack(rn_packer *packer, const char *key, const rn_option *option, const void *state);

/* words.c */
/* The place of a word among words parted by spaces or bars, or RN_NONE. */
size_t rn_word_place(const char *words, const char *word, size_t length);
bool rn_has_word(const char *words, const char *word);
/* Moves *words to the next word, and gives its length: 0 at the end. */
size_t rn_next_word(const char **words);
/* Adds "did you mean" and the list as the remedy. The names are `stride` bytes apart. */
int rn_offer_names(rn_error *error, int code, const char *word, const char *const *first,
                   size_t stride, size_t count);

#endif
