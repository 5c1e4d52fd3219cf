#include "nodes/report/report.h"
#include "study/values.h"

#include <string.h>

enum { PAGE, SUMMARY };

typedef struct report_state {
    rn_shelves shelves;
    bool provisional;
} report_state;

static int start(rn_node *node, void *opaque, rn_error *error)
{
    (void)error;
    const report_state *state = opaque;
    if (state->provisional)
        rn_node_request_work(node);
    return RN_OK;
}

static int receive(rn_node *node, void *opaque, const rn_input *input, rn_error *error)
{
    (void)error;
    report_state *state = opaque;
    if (!rn_frame_has_table(input->frame) && !rn_frame_is(input->frame, "facts"))
        return RN_OK;
    if (state->provisional)
        rn_node_request_work(node);
    return rn_shelf_put(&state->shelves.received, input->frame);
}

static rn_frame *findings_frame(const rn_job *job, const rn_buffer *lines)
{
    rn_packer *packer = rn_job_result(job, "summary", "findings");
    rn_pack_open_list(packer, "lines");
    for (size_t at = 0; at < lines->size; at += strlen(lines->bytes + at) + 1)
        rn_pack_text(packer, NULL, lines->bytes + at);
    rn_pack_close(packer);
    return rn_pack_end(packer);
}

static int work(rn_job *job, void *opaque, rn_error *error)
{
    const report_state *state = opaque;
    bool final = rn_job_is_final(job);
    if (final && state->shelves.taken.count == 0)
        return RN_OK;
    rn_frame *record = rn_node_run_record(rn_job_node(job));
    if (!record)
        return RN_ERROR_MEMORY;
    rn_report report = {.job = job, .results = &state->shelves.taken, .record = record};
    rn_buffer page = {0};
    int status = rn_report_write(&report, !final, &page, error);
    if (status == RN_OK)
        status = rn_job_emit(job, PAGE, rn_file_frame(job, "report.html", page.bytes, page.size));
    if (status == RN_OK && final && report.lines.size > 0)
        status = rn_job_emit(job, SUMMARY, findings_frame(job, &report.lines));
    rn_buffer_free(&page);
    rn_report_free(&report);
    rn_frame_release(record);
    return status;
}

const rn_node_type rn_report_node = {
    .name = "report",
    .help = "Draws whatever results it is given as one page, and says what they show.",
    .state_size = sizeof(report_state),
    .inputs = (const rn_port[]){{.name = "results",
                                 .types = RN_TABLE_TYPES " facts",
                                 .help = "Tables, and facts about the run."},
                                {0}},
    .outputs =
        (const rn_port[]){
            [PAGE] = {.name = "page", .types = "file", .help = "report.html."},
            [SUMMARY] = {.name = "summary", .types = "summary", .help = "The findings in words."},
            {0}},
    .options = (const rn_option[]){{.name = "provisional",
                                    .help = "In a live run, draw the page again as results change.",
                                    .type = RN_OPTION_FLAG,
                                    .offset = offsetof(report_state, provisional),
                                    .unrecorded = true},
                                   {0}},
    .start = start,
    .receive = receive,
    .prepare = rn_shelves_prepare,
    .work = work,
    .destroy = rn_shelves_destroy,
};
