/* The parts of the runnel program. Commands return its exit status. */
#ifndef RUNNEL_PROGRAM_H
#define RUNNEL_PROGRAM_H

#include <stdio.h>

#include "runnel_node.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum { EXIT_FAILED = 1, EXIT_USAGE = 2 };

/* A command that is not a graph. Its arguments begin after its name, and end with NULL. */
typedef struct command {
    const char *name, *usage, *about, *example;
    int (*run)(char **arguments);
} command;

/* commands.c. The list ends with an entry that has no name. */
extern const command commands[];
/* Shipped graphs outside the sub-folders are commands too. NULL past the last. */
const char *graph_command(size_t index);

/* terminal.c */
typedef struct terminal {
    bool quiet;
    bool showing_progress;
} terminal;

void show_frame(void *user, const rn_frame *frame);
void clear_progress(terminal *screen);
/* Prints text that may hold a user's, with control characters made harmless. */
void print_plain(FILE *stream, const char *text);
/* Prints the error, with where to find help on this command, and returns the exit status. */
int report_error(const rn_error *error, const char *command_name);

/* run.c */
typedef struct run {
    const char *command; /* as the user would type it, for help */
    rn_engine *engine;
    terminal screen;
    rn_error error;
} run;

/* An engine that knows the program's own nodes too. Close the run even if this fails. */
int open_run(run *current, const char *command_name);
/* Takes the loaded graph's flags from the arguments, and runs it to its end or shows its help. */
int perform_run(run *current, char **arguments);
/* Takes an rn_status, and returns the exit status. */
int close_run(run *current, int status);
int run_graph(const char *command_name, const char *graph, char **arguments);

/* arguments.c */
bool asks_for_help(char **arguments);
int take_arguments(run *current, const rn_frame *graph, char **arguments);

/* help.c */
typedef struct flag {
    const char *name, *placeholder, *help, *choices, *initial;
    rn_option_type type;
    bool positional;
    size_t requirement; /* one of the flags with the same number must be given; 0 if optional */
} flag;

/* A described graph's parameters, then the flags that every graph has. False past the last. */
bool flag_at(const rn_frame *graph, size_t index, flag *found);
void format_flag(const flag *shown, char *text, size_t size);
/* The "graph" frame of a shipped graph, or NULL. */
rn_frame *describe_graph(const char *name);
void print_overview(FILE *stream);
void print_graph_help(const char *command_name, const rn_frame *graph);
void print_command_help(const command *shown);
/* A term, and its explanation wrapped in a column beside it. */
void print_entry(FILE *stream, const char *term, const char *explanation);
void print_flag(const flag *shown, const char *term);

/* nodes.c */
int find_node_type(run *current, const char *name, const rn_node_type **type);
int nodes_command(char **arguments);

/* cat.c, filter.c and serve.c */
int cat_command(char **arguments);
int node_command(char **arguments);
int serve_command(char **arguments);

/* heap.c */
void tune_heap(bool live);

/* blas.c */
void restore_affinity(void);

#endif
