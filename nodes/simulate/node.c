#include "nodes/simulate/emit.h"

typedef struct simulate {
    rn_simulate_settings settings;
    bool files;
} simulate;

static int start(rn_node *node, void *state, rn_error *error)
{
    (void)node;
    simulate *self = state;
    return rn_simulate_complete(&self->settings, error);
}

static int work(rn_job *job, void *state, rn_error *error)
{
    (void)error;
    const simulate *self = state;
    rn_simulation simulation = {
        .settings = self->settings,
        .seed = rn_node_seed(rn_job_node(job)),
        .job = job,
    };
    int status = rn_simulate_run(&simulation);
    if (!status)
        status = self->files ? rn_simulate_emit_files(&simulation)
                             : rn_simulate_emit_frames(&simulation);
    if (!status)
        status = rn_simulate_emit_truth(&simulation, self->files);
    rn_simulate_free(&simulation);
    return status;
}

static const rn_port outputs[] = {
    [RN_SIMULATE_SAMPLES] = {.name = "samples", .types = "sample", .help = "The measurements."},
    [RN_SIMULATE_SETS] = {.name = "sets", .types = "sets", .help = "The genes of each process."},
    [RN_SIMULATE_PAIRS] = {.name = "pairs", .types = "pair", .help = "Known and asked pairs."},
    [RN_SIMULATE_TRUTH] = {.name = "truth", .types = "truth", .help = "The known answers."},
    [RN_SIMULATE_FILES] = {.name = "files", .types = "table file", .help = "All that as files."},
    {0},
};

static const rn_option options[] = {
    {.name = "model",
     .help = "What to simulate; study is all three together.",
     .type = RN_OPTION_CHOICE,
     .offset = offsetof(simulate, settings.model),
     .initial = "study",
     .choices = "study activity lags network",
     .placeholder = "MODEL"},
    {.name = "genes",
     .help = "Genes. This and the other sizes have a default for each model.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.genes),
     .placeholder = "N",
     .min = 2,
     .max = 1e6},
    {.name = "series",
     .help = "Time courses.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.series),
     .placeholder = "N",
     .min = 0,
     .max = 1e4},
    {.name = "times",
     .help = "Times in each series.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.times),
     .placeholder = "N",
     .min = 2,
     .max = 1e5},
    {.name = "replicates",
     .help = "Samples at each time.",
     .type = RN_OPTION_INTEGER,
     .offset = offsetof(simulate, settings.replicates),
     .initial = "1",
     .min = 1,
     .max = 100},
    {.name = "jitter",
     .help = "The share by which a gap between times may be longer or shorter.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.jitter),
     .min = 0,
     .max = 1},
    {.name = "noise",
     .help = "The standard deviation of a measurement.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.noise),
     .min = 0,
     .max = 100},
    {.name = "missing",
     .help = "The share of values that are missing.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.missing),
     .initial = "0",
     .min = 0,
     .max = 0.9},
    {.name = "processes",
     .help = "Processes, each with its set of genes.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.processes),
     .placeholder = "N",
     .min = 2,
     .max = 1e5},
    {.name = "memberships",
     .help = "The mean number of processes that a gene is in.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.memberships),
     .min = 0.01,
     .max = 100},
    {.name = "hidden",
     .help = "The share of memberships that the sets do not list.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.hidden),
     .initial = "0",
     .min = 0,
     .max = 0.9},
    {.name = "regulators",
     .help = "Genes that regulate others.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.regulators),
     .placeholder = "N",
     .min = 1,
     .max = 1e6},
    {.name = "pairs",
     .help = "True lagged pairs, of which half are known and half asked.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.pairs),
     .placeholder = "N",
     .min = 2,
     .max = 1e6},
    {.name = "decoys",
     .help = "False pairs asked for each true one.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.decoys),
     .placeholder = "N",
     .min = 0,
     .max = 1000},
    {.name = "dynamics",
     .help = "How a network moves.",
     .type = RN_OPTION_CHOICE,
     .offset = offsetof(simulate, settings.dynamics),
     .initial = "linear",
     .choices = "linear hill walk"},
    {.name = "parents",
     .help = "About how many regulators each node of a network has.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.parents),
     .initial = "1.5",
     .min = 0.5,
     .max = 6},
    {.name = "feedback",
     .help = "The share of edges that may close a loop.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.feedback),
     .initial = "0.15",
     .min = 0,
     .max = 1},
    {.name = "static",
     .help = "Static samples of the model network.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(simulate, settings.statics),
     .placeholder = "N",
     .min = 0,
     .max = 1e6},
    {.name = "files",
     .help = "Make files for the writer, instead of frames.",
     .type = RN_OPTION_FLAG,
     .offset = offsetof(simulate, files)},
    {0},
};

const rn_node_type rn_simulate_node = {
    .name = "simulate",
    .help = "Makes a study with known answers.",
    .state_size = sizeof(simulate),
    .outputs = outputs,
    .options = options,
    .start = start,
    .work = work,
};
