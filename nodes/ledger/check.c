#include "nodes/ledger/check.h"

#include <stdio.h>

#include "base/memory.h"
#include "nodes/ledger/digest.h"
#include "numerics/vectorize.h"
#include "study/sample.h"

typedef struct field {
    const char *key;
    rn_kind kind;
    bool required;
    bool content; /* a difference here makes a conflict */
} field;

static const field sample_fields[] = {
    {.key = "id", .kind = RN_TEXT, .required = true},
    {.key = "series", .kind = RN_TEXT, .required = true},
    {.key = "time", .kind = RN_NUMBER, .content = true},
    {.key = "replicate", .kind = RN_TEXT, .content = true},
    {.key = "unit", .kind = RN_TEXT, .content = true},
    {.key = "scale", .kind = RN_TEXT, .content = true},
    {.key = "knockout", .kind = RN_TEXT, .content = true},
    {.key = "paired", .kind = RN_FLAG, .content = true},
    {.key = "baseline", .kind = RN_FLAG, .content = true},
    {.key = "static", .kind = RN_FLAG, .content = true},
    {.key = "replace", .kind = RN_FLAG},
    {0},
};

static const field pair_fields[] = {
    {.key = "regulator", .kind = RN_TEXT, .required = true},
    {.key = "target", .kind = RN_TEXT, .required = true},
    {.key = "sign", .kind = RN_NUMBER},
    {.key = "known", .kind = RN_FLAG},
    {.key = "replace", .kind = RN_FLAG},
    {0},
};

/* A pair's id is only handed back, so it stays as it came. */
static bool is_numeric_label(const rn_frame *frame, const char *key, const rn_value *value)
{
    return rn_value_kind(value) == RN_NUMBER && isfinite(rn_value_number(value)) &&
           rn_frame_is(frame, "sample") &&
           (!strcmp(key, "id") || !strcmp(key, "series") || !strcmp(key, "replicate"));
}

/* 0 for any other entry. */
static int sign_in_text(const char *key, const rn_value *value)
{
    const char *text = rn_value_text(value);
    if (!text || strcmp(key, "sign"))
        return 0;
    return !strcmp(text, "+") - !strcmp(text, "-");
}

static bool is_plain(const rn_frame *frame)
{
    const rn_value *root = rn_frame_root(frame);
    for (size_t i = 0; i < rn_value_count(root); i++) {
        const char *key = rn_value_key(root, i);
        const rn_value *value = rn_value_at(root, i);
        if (key && (is_numeric_label(frame, key, value) || sign_in_text(key, value)))
            return false;
    }
    return true;
}

rn_frame *rn_ledger_plain_frame(const rn_frame *frame, const rn_value *genes)
{
    if (is_plain(frame) && (!genes || genes == rn_frame_get(frame, "genes")))
        return rn_frame_retain(frame);
    const rn_value *root = rn_frame_root(frame);
    rn_packer *packer = rn_pack_begin(rn_frame_type(frame));
    rn_pack_value(packer, "genes", genes);
    for (size_t i = 0; i < rn_value_count(root); i++) {
        const char *key = rn_value_key(root, i);
        const rn_value *value = rn_value_at(root, i);
        if (!key || !key[0] || !strcmp(key, "type") || (genes && !strcmp(key, "genes")))
            continue;
        if (is_numeric_label(frame, key, value)) {
            char label[32];
            snprintf(label, sizeof label, "%.16g", rn_value_number(value));
            rn_pack_text(packer, key, label);
        } else if (sign_in_text(key, value)) {
            rn_pack_integer(packer, key, sign_in_text(key, value));
        } else {
            rn_pack_value(packer, key, value);
        }
    }
    return rn_pack_end(packer);
}

static int check_fields(const rn_frame *frame, const field *fields, uint64_t *digest,
                        rn_error *error)
{
    static const char *const kinds[] = {
        [RN_FLAG] = "true or false", [RN_NUMBER] = "a number", [RN_TEXT] = "a string"};
    *digest = 0;
    for (const field *f = fields; f->key; f++) {
        const rn_value *value = rn_frame_get(frame, f->key);
        const char *text = rn_value_text(value);
        rn_kind kind = rn_value_kind(value);
        if (kind != RN_NOTHING && kind != f->kind)
            return rn_fail(error, RN_ERROR_INPUT, "a %s's `%s` must be %s", rn_frame_type(frame),
                           f->key, kinds[f->kind]);
        if (f->required && (!text || !text[0]))
            return rn_fail(error, RN_ERROR_INPUT, "the %s has no `%s`", rn_frame_type(frame),
                           f->key);
        if (text && strlen(text) > RN_LEDGER_LONGEST_LABEL)
            return rn_fail(error, RN_ERROR_INPUT, "`%s` is longer than the limit of %d bytes",
                           f->key, RN_LEDGER_LONGEST_LABEL);
        if (!f->content)
            continue;
        *digest = rn_ledger_digest_text(*digest, text);
        *digest = rn_ledger_digest_number(*digest, rn_value_number(value));
        *digest = rn_ledger_digest(*digest, rn_value_flag(value));
    }
    return RN_OK;
}

RN_VECTORIZED static uint64_t digest_values(const double *values, const uint64_t *genes,
                                            size_t count)
{
    uint64_t sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t g = 0; g < count; g++)
        sum += rn_ledger_digest_number(genes[g], values[g]);
    return sum;
}

static int check_values(const rn_sample *sample, const rn_ledger_genes *genes, rn_scale scale,
                        rn_error *error)
{
    bool restricted = scale == RN_SCALE_COUNTS || scale == RN_SCALE_CATEGORIES;
    for (size_t g = 0; restricted && g < genes->count; g++) {
        double value = sample->values[g];
        if ((value < 0 || (scale == RN_SCALE_CATEGORIES && value != floor(value))) &&
            isfinite(value))
            return rn_remedy(error,
                             rn_fail(error, RN_ERROR_INPUT,
                                     "sample %s of %s is said to hold %s, but %s is %g", sample->id,
                                     sample->series, rn_scale_names[scale],
                                     rn_value_text(rn_value_at(genes->names, g)), value),
                             "give the right --scale, or none");
    }
    return RN_OK;
}

int rn_ledger_check_sample(const rn_frame *frame, const rn_ledger_genes *genes, rn_scale *scale,
                           uint64_t *digest, rn_error *error)
{
    rn_arena arena = {0};
    rn_sample sample;
    int status = check_fields(frame, sample_fields, digest, error);
    if (status == RN_OK)
        status = rn_sample_read(frame, genes->count, &arena, &sample, error);
    if (status == RN_OK && sample.declared)
        *scale = sample.scale;
    if (status == RN_OK)
        status = check_values(&sample, genes, *scale, error);
    if (status == RN_OK)
        *digest =
            rn_ledger_digest(*digest, digest_values(sample.values, genes->digests, genes->count));
    rn_arena_free(&arena);
    return status;
}

int rn_ledger_check_pair(const rn_frame *pair, uint64_t *digest, rn_error *error)
{
    int status = check_fields(pair, pair_fields, digest, error);
    double sign = rn_frame_number(pair, "sign");
    *digest = sign > 0 ? 1 : sign < 0 ? 2 : 0;
    return status;
}
