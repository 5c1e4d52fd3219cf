/* A stream of frames, as a client may send it, into a live ledger and scaling. */
#include <stdlib.h>

#include "runtime/frames/frame.h"

static const char graph[] = "nodes: {ledger: {}, scaling: {}}\n"
                            "edges: [input -> ledger -> scaling -> output]\n";

/* NULL if the stream cannot be followed further. */
static const uint8_t *push_next(rn_engine *engine, const uint8_t *bytes, size_t size)
{
    /* In two steps, as bytes come from a socket. */
    rn_scan scan = {0};
    if (rn_frame_scan(&scan, bytes, size / 2, 1 << 20, NULL) != RN_OK ||
        rn_frame_scan(&scan, bytes, size, 1 << 20, NULL) != RN_OK || !scan.whole)
        return NULL;
    rn_frame *frame;
    int status = rn_frame_from_scan(&scan, bytes, &frame, NULL);
    /* That would mean that the scanner and msgpack-c disagree. */
    if (status == RN_ERROR_MEMORY || (frame && rn_engine_push(engine, frame, NULL) != RN_OK))
        abort();
    return bytes + scan.size;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    rn_engine *engine;
    if (rn_engine_create(&(rn_config){.live = true}, &engine, NULL) ||
        rn_engine_load_text(engine, "fuzz", graph, NULL) ||
        rn_engine_set(engine, "threads", "1", NULL) || rn_engine_start(engine, NULL))
        abort();
    for (const uint8_t *next = bytes; next;)
        next = push_next(engine, next, size - (size_t)(next - bytes));
    rn_engine_finish(engine);
    int status = rn_engine_wait(engine, NULL);
    if (status != RN_OK && status != RN_ERROR_INPUT)
        abort();
    rn_engine_free(engine);
    return 0;
}
