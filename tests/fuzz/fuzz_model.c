/* A model file, and the same bytes as a model's body under a right checksum. A model that is
 * accepted is then applied to a sample. */
#include <stdlib.h>
#include <zlib.h>

#include "nodes/kalman/live/online.h"
#include "nodes/kalman/model.h"

static void apply(const rn_frame *model)
{
    const rn_value *genes = rn_frame_get(model, "genes");
    rn_packer *packer = rn_pack_begin("sample");
    rn_pack_text(packer, "series", "s");
    rn_pack_number(packer, "time", 1);
    rn_pack_value(packer, "genes", genes);
    double *values = rn_pack_reserve(packer, "values", rn_value_count(genes));
    for (size_t g = 0; values && g < rn_value_count(genes); g++)
        values[g] = (double)(g % 5) - 2;
    rn_frame *sample = rn_pack_end(packer);
    rn_kalman_online *online = rn_kalman_online_new(1, rn_frame_flag(model, "published"));
    if (!sample || !online)
        abort();
    rn_frame *answer;
    rn_kalman_online_use(online, model);
    rn_kalman_online_answer(NULL, online, sample, &answer, NULL);
    rn_frame_release(answer);
    rn_frame_release(sample);
    rn_kalman_online_free(online);
}

static void read_and_apply(const void *bytes, size_t size)
{
    rn_frame *model = NULL;
    rn_error error;
    if (rn_kalman_model_decode("model", bytes, size, &model, &error) == RN_OK)
        apply(model);
    rn_frame_release(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    read_and_apply(bytes, size);
    rn_packer *packer = rn_pack_begin("model");
    rn_pack_integer(packer, "version", 1);
    rn_pack_bytes(packer, "body", bytes, size);
    rn_pack_integer(packer, "checksum", (int64_t)crc32_z(0, bytes, size));
    rn_frame *file = rn_pack_end(packer);
    const void *sealed = rn_frame_bytes(file, &size);
    read_and_apply(sealed, size);
    rn_frame_release(file);
    return 0;
}
