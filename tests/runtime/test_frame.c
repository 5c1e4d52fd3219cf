#include <string.h>

#include "runtime/frames/frame.h"
#include "tests/support/check.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static rn_frame *mixed_frame(void)
{
    rn_packer *packer = rn_pack_begin("mixed");
    rn_pack_flag(packer, "flag", true);
    rn_pack_integer(packer, "integer", -70000);
    rn_pack_text(packer, "absent", NULL);
    rn_pack_texts(packer, "texts", (const char *[]){"a", NULL, ""}, 3);
    rn_pack_open_map(packer, "map");
    rn_pack_vector(packer, "vector", (const double[]){1.5, NAN}, 2);
    rn_pack_close(packer);
    rn_pack_number(packer, "number", 0.1);
    return rn_pack_end(packer);
}

static void what_is_packed_is_read_back(void **state)
{
    (void)state;
    rn_frame *packed = mixed_frame();
    size_t size = 0;
    const void *bytes = rn_frame_bytes(packed, &size);
    rn_frame *frame = NULL;
    assert_int_equal(rn_frame_decode(bytes, size, &frame, NULL), RN_OK);
    rn_frame_release(packed);

    assert_true(rn_frame_is(frame, "mixed"));
    assert_true(rn_frame_flag(frame, "flag"));
    assert_close(rn_frame_number(frame, "integer"), -70000, 0);
    assert_close(rn_frame_number(frame, "number"), 0.1, 0);
    assert_null(rn_frame_get(frame, "absent"));
    const rn_value *texts = rn_frame_get(frame, "texts");
    assert_string_equal(rn_value_text(rn_value_at(texts, 0)), "a");
    assert_null(rn_value_text(rn_value_at(texts, 1)));
    assert_string_equal(rn_value_text(rn_value_at(texts, 2)), "");
    assert_null(rn_value_at(texts, 3));
    double numbers[3];
    assert_false(rn_value_copy_vector(texts, numbers));
    assert_true(rn_value_copy_vector(rn_value_get(rn_frame_get(frame, "map"), "vector"), numbers));
    assert_true(numbers[0] == 1.5 && isnan(numbers[1]));
    rn_frame_release(frame);
}

static void a_list_of_numbers_and_nils_is_a_vector(void **state)
{
    (void)state;
    rn_frame *frame = NULL;
    assert_int_equal(
        rn_frame_decode(BYTES("\x82\xa4type\xa1x\xa1v\x93\x03\xc0\xca\x3f\xc0\0\0"), &frame, NULL),
        RN_OK);
    double numbers[3];
    assert_true(rn_value_copy_vector(rn_frame_get(frame, "v"), numbers));
    assert_true(numbers[0] == 3 && isnan(numbers[1]) && numbers[2] == 1.5);
    rn_frame_release(frame);
}

static void reserved_vectors_are_aligned_at_every_offset(void **state)
{
    (void)state;
    for (size_t length = 0; length < 16; length++) {
        rn_packer *packer = rn_pack_begin(&"0123456789abcdef"[length]);
        *rn_pack_reserve(packer, "values", 1) = 7;
        rn_frame *frame = rn_pack_end(packer);
        size_t size = 0;
        const double *values = rn_value_bytes(rn_frame_get(frame, "values"), &size);
        assert_int_equal((uintptr_t)values % sizeof(double), 0);
        assert_close(*values, 7, 0);
        rn_frame_release(frame);
    }
}

static void a_scan_resumes_at_any_byte(void **state)
{
    (void)state;
    rn_frame *frame = mixed_frame();
    size_t size = 0;
    const void *bytes = rn_frame_bytes(frame, &size);
    rn_scan scan = {0};
    for (size_t come = 0; come <= size; come++) {
        assert_int_equal(rn_frame_scan(&scan, bytes, come, size, NULL), RN_OK);
        assert_int_equal(scan.whole, come == size);
    }
    assert_int_equal(scan.size, size);
    rn_frame_release(frame);
}

static void assert_refused(const void *bytes, size_t size, const char *cause)
{
    rn_frame *frame = NULL;
    rn_error error;
    assert_int_equal(rn_frame_decode(bytes, size, &frame, &error), RN_ERROR_INPUT);
    assert_null(frame);
    assert_non_null(strstr(error.message, cause));
}

static void bad_frames_are_refused_with_their_cause(void **state)
{
    (void)state;
    assert_refused(BYTES("\xdd\xff\xff\xff\xff"), "cut short");
    assert_refused(BYTES("\xc1"), "not MessagePack");
    assert_refused(BYTES("\x81\xa4type\x01"), "string \"type\"");
    assert_refused(BYTES("\x81\xa4type\xa2x\0"), "NUL");
    assert_refused(BYTES("\x81\xa4type\xa1x\x01"), "bytes follow");
    unsigned char nested[64];
    memset(nested, 0x91, sizeof nested);
    assert_refused(nested, sizeof nested, "nested");
    assert_int_equal(rn_frame_scan(&(rn_scan){0}, BYTES("\xc6\x01\0\0\0"), 1000, NULL),
                     RN_ERROR_INPUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_packed_is_read_back),
        cmocka_unit_test(a_list_of_numbers_and_nils_is_a_vector),
        cmocka_unit_test(reserved_vectors_are_aligned_at_every_offset),
        cmocka_unit_test(a_scan_resumes_at_any_byte),
        cmocka_unit_test(bad_frames_are_refused_with_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
