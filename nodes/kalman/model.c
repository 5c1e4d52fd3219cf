#include "nodes/kalman/model.h"

#include <math.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/file.h"
#include "study/values.h"

enum { VERSION = 1, LARGEST_FILE = 1 << 30 };
/* The pairs of sets that overlap can grow with the square of their number. */
enum { MOST_SETS = 50000 };

/* A model's weights, or else the listed ones. */
static int read_weights(const rn_frame *frame, const rn_sets *sets, rn_arena *arena,
                        const double **weights, rn_error *error)
{
    const rn_value *learned = rn_frame_get(frame, "learned");
    *weights = rn_value_kind(learned) == RN_NOTHING ? sets->weight : rn_numbers_of(learned, arena);
    bool sound =
        *weights == sets->weight || (*weights && rn_value_count(learned) == sets->member_count);
    for (size_t m = 0; sound && m < sets->member_count; m++)
        sound = isfinite((*weights)[m]);
    return sound ? RN_OK : rn_fail_key(error, arena, frame, "learned");
}

static int refuse_size(size_t count, rn_error *error)
{
    rn_fail(error, RN_ERROR_INPUT,
            "%zu sets have measured genes, and at most %d can be fitted together", count,
            MOST_SETS);
    return rn_remedy(error, RN_ERROR_INPUT,
                     "use one collection at a time, or drop small sets with --min-genes");
}

int rn_kalman_match(const rn_frame *frame, const char *const *genes, size_t gene_count,
                    size_t minimum, rn_arena *arena, rn_members *members,
                    rn_kalman_weights *weights, rn_error *error)
{
    rn_sets sets;
    const double *learned = NULL;
    int status = rn_sets_read(frame, arena, &sets, error);
    if (status == RN_OK)
        status = read_weights(frame, &sets, arena, &learned, error);
    if (status != RN_OK)
        return status;

    /* Matching carries one number for each link, and its place leads to both of its weights. */
    const double *listed = sets.weight;
    double *places = RN_NEW(arena, double, sets.member_count);
    rn_kalman_link *links = RN_NEW(arena, rn_kalman_link, sets.member_count);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    for (size_t m = 0; m < sets.member_count; m++)
        places[m] = (double)m;
    sets.weight = places;
    status = rn_sets_match(&sets, genes, gene_count, minimum, arena, members, error);
    if (status != RN_OK)
        return status;
    if (members->set_count > MOST_SETS)
        return refuse_size(members->set_count, error);

    *weights = (rn_kalman_weights){
        .set_count = members->set_count, .gene_count = gene_count, .links = links};
    for (size_t s = 0; s < members->set_count; s++) {
        for (size_t m = members->start[s]; m < members->start[s + 1]; m++) {
            size_t place = (size_t)members->weight[m];
            if (learned[place] != 0 || listed[place] != 0)
                links[weights->count++] =
                    (rn_kalman_link){s, members->gene[m], learned[place], listed[place]};
        }
    }
    return rn_kalman_weights_index(weights, arena);
}

static rn_frame *pack_body(const rn_members *members, const char *const *genes,
                           const rn_kalman_weights *weights, bool published, rn_arena *arena)
{
    const char **names = RN_NEW(arena, const char *, weights->gene_count);
    size_t *set = RN_NEW(arena, size_t, weights->count);
    size_t *gene = RN_NEW(arena, size_t, weights->count);
    double *listed = RN_NEW(arena, double, weights->count);
    double *learned = RN_NEW(arena, double, weights->count);
    if (arena->failed)
        return NULL;
    rn_sets sets = {.set_count = weights->set_count,
                    .names = members->names,
                    .ids = members->ids,
                    .genes = names,
                    .set = set,
                    .gene = gene,
                    .weight = listed};
    for (size_t g = 0; g < weights->gene_count; g++) {
        for (size_t i = 0; i < rn_kalman_sets_of(weights, g); i++) {
            const rn_kalman_link *link = rn_kalman_link_of(weights, g, i);
            size_t m = sets.member_count++;
            set[m] = link->set;
            gene[m] = sets.gene_count;
            listed[m] = link->listed;
            learned[m] = link->weight;
        }
        if (rn_kalman_sets_of(weights, g) > 0)
            names[sets.gene_count++] = genes[g];
    }
    rn_packer *packer = rn_pack_begin("sets");
    rn_sets_pack(packer, &sets);
    rn_pack_vector(packer, "learned", learned, weights->count);
    rn_pack_flag(packer, "published", published);
    return rn_pack_end(packer);
}

rn_frame *rn_kalman_model_pack(const rn_members *members, const char *const *genes,
                               const rn_kalman_weights *weights, bool published)
{
    rn_arena arena = {0};
    rn_frame *body = pack_body(members, genes, weights, published, &arena);
    rn_arena_free(&arena);
    if (!body)
        return NULL;
    size_t size;
    const void *bytes = rn_frame_bytes(body, &size);
    rn_packer *packer = rn_pack_begin("model");
    rn_pack_integer(packer, "version", VERSION);
    rn_pack_integer(packer, "checksum", (int64_t)crc32_z(0, bytes, size));
    rn_pack_bytes(packer, "body", bytes, size);
    rn_frame_release(body);
    return rn_pack_end(packer);
}

static int refuse(const char *name, const char *reason, rn_error *error)
{
    rn_fail_at(error, name, 0, "%s", reason);
    return rn_remedy(error, RN_ERROR_INPUT,
                     "give the file named model from the output folder of an earlier run");
}

static int open_body(const char *name, const rn_frame *file, rn_frame **body, rn_error *error)
{
    double version = rn_frame_number(file, "version");
    if (!rn_frame_is(file, "model") || isnan(version))
        return refuse(name, "this is not a model", error);
    if (version != VERSION)
        return rn_fail_at(error, name, 0,
                          "the model has format version %g, and this program reads %d", version,
                          VERSION);
    size_t size = 0;
    const void *bytes = rn_value_bytes(rn_frame_get(file, "body"), &size);
    if (!bytes || (double)crc32_z(0, bytes, size) != rn_frame_number(file, "checksum"))
        return refuse(name, "the model is damaged: its checksum does not match", error);

    rn_arena arena = {0};
    rn_sets sets;
    const double *weights;
    int status = rn_frame_decode(bytes, size, body, error);
    if (status == RN_OK)
        status = rn_sets_read(*body, &arena, &sets, error);
    if (status == RN_OK)
        status = read_weights(*body, &sets, &arena, &weights, error);
    rn_arena_free(&arena);
    return status == RN_ERROR_INPUT ? refuse(name, "the model's sets are malformed", error)
                                    : status;
}

int rn_kalman_model_decode(const char *name, const void *bytes, size_t size, rn_frame **body,
                           rn_error *error)
{
    rn_frame *file = NULL;
    *body = NULL;
    int status = size > 0 ? rn_frame_decode(bytes, size, &file, error) : RN_ERROR_INPUT;
    if (status == RN_ERROR_INPUT)
        return refuse(name, size ? "this is not a model, or it is cut short" : "the file is empty",
                      error);
    if (status == RN_OK)
        status = open_body(name, file, body, error);
    rn_frame_release(file);
    if (status != RN_OK) {
        rn_frame_release(*body);
        *body = NULL;
    }
    return status;
}

static int load_file(const char *path, rn_frame **body, rn_error *error)
{
    struct stat file;
    if (stat(path, &file) == 0 && file.st_size > LARGEST_FILE)
        return refuse(path, "this is larger than any model", error);
    rn_buffer content = {0};
    int failure = rn_buffer_file(&content, path);
    int status = failure ? rn_fail_system(error, path, "read", failure)
                         : rn_kalman_model_decode(path, content.bytes, content.size, body, error);
    rn_buffer_free(&content);
    return status;
}

int rn_kalman_model_load(const char *path, rn_frame **body, rn_error *error)
{
    struct stat file;
    rn_arena arena = {0};
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
        path = rn_arena_format(&arena, "%s/model", path);
    int status = path ? load_file(path, body, error) : RN_ERROR_MEMORY;
    rn_arena_free(&arena);
    return status;
}
