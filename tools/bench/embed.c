/* Usage: embed GRAPH [NAME VALUE]... < FRAMES
 * Pushes frames through the C API and waits for the final results. Each frame on standard input
 * follows its size, as a uint64 in the machine's byte order. */
#include <stdio.h>
#include <stdlib.h>

#include <runnel.h>

static int push_all(rn_engine *engine, rn_error *error)
{
    int status = RN_OK;
    for (uint64_t size = 0; status == RN_OK && fread(&size, sizeof size, 1, stdin) == 1;) {
        char *bytes = malloc(size);
        rn_frame *frame = NULL;
        status = rn_frame_decode(bytes, bytes ? fread(bytes, 1, size, stdin) : 0, &frame, error);
        free(bytes);
        if (status == RN_OK)
            status = rn_engine_push(engine, frame, error);
    }
    return status;
}

int main(int count, char **arguments)
{
    if (count < 2)
        return 2;
    rn_engine *engine = NULL;
    rn_error error;
    rn_use_one_blas_thread();
    bool failed = rn_engine_create(&(rn_config){.live = true}, &engine, &error) ||
                  rn_engine_load(engine, arguments[1], &error);
    for (int i = 2; !failed && i + 1 < count; i += 2)
        failed = rn_engine_set(engine, arguments[i], arguments[i + 1], &error);
    failed = failed || rn_engine_start(engine, &error) || push_all(engine, &error);
    if (!failed) {
        rn_engine_finish(engine);
        failed = rn_engine_wait(engine, &error);
    }
    rn_engine_free(engine);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    return failed;
}
