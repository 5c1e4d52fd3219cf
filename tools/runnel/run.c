/* Runs one graph, from arguments to exit status. */
#include <signal.h>
#include <sys/time.h>

#include "page.h"
#include "program.h"

/* Nodes that are linked into the program only. */
static const rn_node_type *const own_nodes[] = {&page_node, NULL};

/* For the signal handlers, which run on the main thread alone: the engine's block all signals. */
static rn_engine *running;
static volatile sig_atomic_t finishes_on_signal;
static volatile sig_atomic_t cancelled_by;

static void die_of_signal(int unused)
{
    (void)unused;
    signal(cancelled_by, SIG_DFL);
    raise(cancelled_by);
}

/* A live run finishes its tables on the first signal. Any other run is cancelled, and is not
 * waited for long: it may be stuck reading a pipe. */
static void on_stop_signal(int number)
{
    if (finishes_on_signal) {
        finishes_on_signal = false;
        rn_engine_finish(running);
    } else if (!cancelled_by) {
        cancelled_by = number;
        rn_engine_cancel(running);
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 700000}, NULL);
    }
}

static void handle_stop_signals(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static int run_to_end(run *current, bool live)
{
    tune_heap(live);
    running = current->engine;
    finishes_on_signal = live;
    signal(SIGALRM, die_of_signal);
    handle_stop_signals(on_stop_signal);
    int status = rn_engine_start(current->engine, &current->error);
    if (status == RN_OK)
        status = rn_engine_wait(current->engine, &current->error);
    handle_stop_signals(SIG_DFL);
    clear_progress(&current->screen);
    if (cancelled_by)
        die_of_signal(0);
    return status;
}

int open_run(run *current, const char *command_name)
{
    *current = (run){.command = command_name};
    rn_config config = {.on_frame = show_frame, .user = &current->screen};
    int status = rn_engine_create(&config, &current->engine, &current->error);
    for (size_t i = 0; status == RN_OK && own_nodes[i]; i++)
        status = rn_engine_register(current->engine, own_nodes[i], &current->error);
    return status;
}

int perform_run(run *current, char **arguments)
{
    rn_frame *graph = rn_engine_describe(current->engine);
    int status = graph ? RN_OK : rn_fail(&current->error, RN_ERROR_MEMORY, "out of memory");
    if (graph && asks_for_help(arguments)) {
        print_graph_help(current->command, graph);
    } else if (graph) {
        status = take_arguments(current, graph, arguments);
        if (status == RN_OK)
            status = run_to_end(current, rn_frame_flag(graph, "live"));
    }
    rn_frame_release(graph);
    return status;
}

int close_run(run *current, int status)
{
    rn_engine_free(current->engine);
    return status == RN_OK ? 0 : report_error(&current->error, current->command);
}

int run_graph(const char *command_name, const char *graph, char **arguments)
{
    run current;
    int status = open_run(&current, command_name);
    if (status == RN_OK)
        status = rn_engine_load(current.engine, graph, &current.error);
    if (status == RN_OK)
        status = perform_run(&current, arguments);
    return close_run(&current, status);
}
