#include <string.h>

#include "tests/support/check.h"
#include "tests/support/engine.h"

typedef struct probe {
    long size;
    int mode;
    rn_texts files;
} probe;

static int report_options(rn_job *job, void *state, rn_error *error)
{
    (void)state, (void)error;
    return rn_job_emit(job, 0, rn_node_run_record(rn_job_node(job)));
}

static const rn_node_type probe_node = {
    .name = "probe",
    .state_size = sizeof(probe),
    .inputs =
        (const rn_port[]){{.name = "in", .types = "run"}, {.name = "more", .types = "x"}, {0}},
    .outputs = (const rn_port[]){{.name = "out", .types = "run"}, {0}},
    .options =
        (const rn_option[]){
            {.name = "size",
             .type = RN_OPTION_INTEGER,
             .offset = offsetof(probe, size),
             .initial = "3",
             .max = 9},
            {.name = "mode",
             .type = RN_OPTION_CHOICE,
             .offset = offsetof(probe, mode),
             .choices = "fast exact"},
            {.name = "files", .type = RN_OPTION_LIST, .offset = offsetof(probe, files)},
            {0}},
    .work = report_options,
};

static int open_graph(rn_test_run *run, const char *yaml)
{
    rn_test_open(run, false);
    assert_int_equal(rn_engine_register(run->engine, &probe_node, NULL), RN_OK);
    return rn_engine_load_text(run->engine, "g.yaml", yaml, &run->error);
}

static void each_fault_names_its_line_and_remedy(void **state)
{
    (void)state;
    static const struct {
        const char *yaml;
        size_t line;
        const char *said;
    } faults[] = {
        {"nodes:\n  a: {node: prob}\n", 2, "did you mean \"probe\"?"},
        {"nodes:\n  probe:\n    sise: 1\n", 3, "did you mean \"size\"?"},
        {"nodes:\n  probe:\n    size: 10\n", 3, "from 0 to 9"},
        {"nodes:\n  probe:\n    size: 1x\n", 3, "a whole number"},
        {"nodes:\n  probe:\n    size: [1, 2]\n", 3, "one value"},
        {"nodes:\n  probe:\n    mode: slow\n", 3, "fast exact"},
        {"nodes:\n  probe:\n  probe:\n", 3, "twice"},
        {"nodes: {probe: }\nedges:\n  - probe -> nowhere\n", 3, "choose from input, output, probe"},
        {"nodes: {probe: }\nedges:\n  - probe.ot -> output\n", 3, "did you mean \"out\"?"},
        {"nodes: {probe: , b: {node: probe}}\nedges:\n  - probe -> b.more\n", 3, "wrong port type"},
        {"nodes: {probe: , hub: }\nedges:\n  - hub -> output\n  - probe -> hub -> probe\n", 4,
         "cycle"},
        {"about: x\noffers: [size]\n", 2, "no parameter \"size\""},
        {"edges: [input]\n", 1, "a -> b"},
        {"parameters:\n  size: probe.size\n", 2, "no node \"probe\""},
        {"about: x\nnode: {}\n", 2, "did you mean \"nodes\"?"},
        {"about: x\ninclude: no/such\n", 2, "neither"},
        {"nodes: &loop\n  a: *loop\n", 1, "single value"},
        {"about: x\nnodes: {a: [}\n", 2, "indentation"},
        {"about: x\nexample: \xff\n", 2, "UTF-8"},
        {"", 0, "empty"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        rn_test_run run;
        int status = open_graph(&run, faults[i].yaml);
        if (status == RN_OK)
            status = rn_engine_check(run.engine, &run.error);
        char text[sizeof run.error];
        rn_error_text(&run.error, text, sizeof text);
        if (status != RN_ERROR_GRAPH || run.error.line != faults[i].line ||
            strcmp(run.error.file, "g.yaml") != 0 || !strstr(text, faults[i].said))
            fail_msg("%s gave: %s", faults[i].yaml, text);
        rn_test_close(&run);
    }
}

static const char two_probes[] = "requires: [files | live]\n"
                                 "parameters:\n"
                                 "  files: probe.files\n"
                                 "  size: [probe.size, other.size]\n"
                                 "  mode: other.mode\n"
                                 "nodes:\n"
                                 "  probe: {mode: exact, files: [default]}\n"
                                 "  other: {node: probe, when: mode}\n"
                                 "edges: [other -> probe -> output]\n";

static void the_user_overrides_the_graph_and_the_graph_the_default(void **state)
{
    (void)state;
    rn_test_run run;
    assert_int_equal(open_graph(&run, two_probes), RN_OK);
    for (const char *file = "abcde"; *file; file++)
        assert_int_equal(rn_engine_set(run.engine, "files", file, NULL), RN_OK);
    assert_int_equal(rn_engine_start(run.engine, NULL), RN_OK);
    const rn_value *options = rn_frame_get(rn_test_await(&run, "run", 0), "options");
    assert_int_equal(rn_value_count(rn_value_get(options, "probe.files")), 5);
    assert_string_equal(rn_value_text(rn_value_at(rn_value_get(options, "probe.files"), 4)), "e");
    assert_string_equal(rn_value_text(rn_value_get(options, "probe.mode")), "exact");
    assert_close(rn_value_number(rn_value_get(options, "probe.size")), 3, 0);
    assert_null(rn_value_get(options, "other.size"));
    rn_test_close(&run);
}

static void a_parameter_reaches_all_its_targets_and_brings_its_node(void **state)
{
    (void)state;
    rn_test_run run;
    assert_int_equal(open_graph(&run, two_probes), RN_OK);
    assert_int_equal(rn_engine_start(run.engine, &run.error), RN_ERROR_USAGE);
    assert_non_null(strstr(run.error.message, "--files"));
    assert_int_equal(rn_engine_set(run.engine, "size", "12", NULL), RN_ERROR_USAGE);
    assert_int_equal(rn_engine_set(run.engine, "sizes", "1", NULL), RN_ERROR_USAGE);
    assert_int_equal(rn_engine_set(run.engine, "size", "5", NULL), RN_OK);
    assert_int_equal(rn_engine_set(run.engine, "mode", "fast", NULL), RN_OK);
    assert_int_equal(rn_engine_set(run.engine, "files", "a", NULL), RN_OK);
    assert_int_equal(rn_engine_start(run.engine, NULL), RN_OK);
    const rn_value *options = rn_frame_get(rn_test_await(&run, "run", 0), "options");
    assert_close(rn_value_number(rn_value_get(options, "probe.size")), 5, 0);
    assert_close(rn_value_number(rn_value_get(options, "other.size")), 5, 0);
    rn_test_close(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_names_its_line_and_remedy),
        cmocka_unit_test(the_user_overrides_the_graph_and_the_graph_the_default),
        cmocka_unit_test(a_parameter_reaches_all_its_targets_and_brings_its_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
