/* A graph file, through loading, describing and checking. */
#include <stdlib.h>
#include <string.h>

#include "runnel.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    rn_engine *engine;
    rn_error error;
    if (!text || rn_engine_create(NULL, &engine, &error) != RN_OK)
        abort();
    /* No folder has this name, so an include finds no file beside it. */
    if (rn_engine_load_text(engine, "/dev/null/fuzz.yaml", text, &error) == RN_OK) {
        rn_frame_release(rn_engine_describe(engine));
        rn_engine_check(engine, &error);
    }
    rn_engine_free(engine);
    free(text);
    return 0;
}
