/* The nodes that only pass frames on: a graph's input and output, and plain hubs. */
#include "runtime/engine/engine.h"

static const rn_port takes_all[] = {{.name = "in", .types = "*", .help = "Any frame."}, {0}};
static const rn_port gives_all[] = {{.name = "out", .types = "*", .help = "The same frames."}, {0}};

static int pass_on(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    (void)state, (void)error;
    return rn_emit(node, 0, rn_frame_retain(input->frame));
}

typedef struct hub {
    const char *except;
} hub;

static int sift(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    const rn_port kept_back = {.types = ((const hub *)state)->except};
    return kept_back.types && rn_port_carries(&kept_back, rn_frame_type(input->frame))
               ? RN_OK
               : pass_on(node, state, input, error);
}

const rn_node_type rn_hub_node = {
    .name = "hub",
    .help = "Passes on all that it gets, so that many nodes can feed many.",
    .state_size = sizeof(hub),
    .inputs = takes_all,
    .outputs = gives_all,
    .options = (const rn_option[]){{.name = "except",
                                    .help = "Frame types to drop, parted by spaces.",
                                    .type = RN_OPTION_TEXT,
                                    .placeholder = "TYPES"},
                                   {0}},
    .receive = sift,
};

static int open_to_host(rn_node *node, void *state, rn_error *error)
{
    (void)state, (void)error;
    if (node->engine->config.live)
        rn_node_hold(node);
    return RN_OK;
}

static bool is_taken(const rn_node *node, const rn_frame *frame)
{
    for (size_t i = 0; i < node->outputs.count; i++)
        if (rn_port_carries(node->outputs.items[i]->input, rn_frame_type(frame)))
            return true;
    return false;
}

/* A server says that it is ready by way of `input`, which waits until the graph's files are read.
 */
static int tell_user(rn_node *node, const rn_input *input)
{
    pthread_mutex_lock(&node->engine->lock);
    int status = rn_tell_host(node->engine, rn_frame_retain(input->frame), input->sender);
    node->refused_last = true;
    pthread_mutex_unlock(&node->engine->lock);
    return status;
}

static int take_input(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    const rn_frame *frame = input->frame;
    if (rn_frame_is(frame, "end")) {
        rn_node_settle(node);
        return RN_OK;
    }
    if (is_taken(node, frame) || rn_frame_is(frame, "leave"))
        return pass_on(node, state, input, error);
    if (rn_frame_is(frame, "summary"))
        return tell_user(node, input);
    return rn_fail(error, RN_ERROR_INPUT, "this graph takes no frames of the type \"%.100s\"",
                   rn_frame_type(frame));
}

static void close_to_host(rn_node *node, void *state)
{
    (void)state;
    rn_node_release(node);
}

const rn_node_type rn_input_node = {
    .name = "input",
    .help = "Where the frames of a host or of clients enter. An end frame settles the graph.",
    .inputs = takes_all,
    .outputs = gives_all,
    .start = open_to_host,
    .receive = take_input,
    .finish = close_to_host,
};

void rn_call_host(const rn_engine *engine, const rn_frame *frame)
{
    if (!engine->config.on_frame)
        return;
    locale_t ours = uselocale(engine->host_locale);
    engine->config.on_frame(engine->config.user, frame);
    uselocale(ours);
}

static int give_output(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    rn_call_host(node->engine, input->frame);
    return rn_frame_is(input->frame, "progress") ? RN_OK : pass_on(node, state, input, error);
}

static int announce_end(rn_node *node, void *state, bool final, rn_error *error)
{
    (void) final;
    rn_packer *packer = rn_pack_begin("end");
    if (node->job.mark != RN_CLOSED)
        rn_pack_integer(packer, "count", (int64_t)node->job.mark);
    rn_frame *end = rn_pack_end(packer);
    int status = end ? give_output(node, state, &(rn_input){.frame = end}, error) : RN_ERROR_MEMORY;
    rn_frame_release(end);
    return status;
}

const rn_node_type rn_output_node = {
    .name = "output",
    .help = "Gives frames to the host and passes them on, with notes, errors, and an end frame "
            "whenever its input settles.",
    .inputs = takes_all,
    .outputs = gives_all,
    .on_loop = true,
    .receive = give_output,
    .prepare = announce_end,
};
