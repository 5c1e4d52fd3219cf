/* Tables, series and the shelf. */
#include <string.h>

#include "study/series.h"
#include "study/shelf.h"
#include "study/table.h"
#include "tests/support/check.h"

static void rows_come_back_coded_or_plain(void **state)
{
    (void)state;
    const char *const types[] = {"table", "edges"};
    const char *const names[] = {"b", NULL, "a", "b"};
    for (size_t t = 0; t < 2; t++) {
        rn_rows *rows = rn_rows_begin("things", "name value");
        for (size_t row = 0; row < 4; row++) {
            rn_rows_text(rows, names[row]);
            rn_rows_number(rows, (double)row);
        }
        rn_frame *frame = rn_rows_end(rows, NULL, types[t]);
        assert_int_equal(rn_value_kind(rn_frame_get(frame, "name")), t == 0 ? RN_MAP : RN_LIST);
        rn_arena arena = {0};
        rn_table table;
        assert_int_equal(rn_table_read(frame, &arena, &table, NULL), RN_OK);
        assert_int_equal(table.row_count, 4);
        assert_null(rn_column_text(rn_table_column(&table, "name"), 1));
        assert_string_equal(rn_column_text(rn_table_column(&table, "name"), 3), "b");
        assert_close(rn_column_number(rn_table_column(&table, "value"), 2), 2, 0);
        rn_arena_free(&arena);
        rn_frame_release(frame);
    }
}

static void a_table_with_a_short_column_is_refused(void **state)
{
    (void)state;
    rn_packer *packer = rn_job_result(NULL, "table", "t");
    rn_pack_texts(packer, "columns", (const char *[]){"a", "b"}, 2);
    rn_pack_vector(packer, "a", (const double[]){1, 2}, 2);
    rn_pack_vector(packer, "b", (const double[]){1}, 1);
    rn_frame *frame = rn_pack_end(packer);
    rn_arena arena = {0};
    rn_error error;
    assert_int_equal(rn_table_read(frame, &arena, &(rn_table){0}, &error), RN_ERROR_INPUT);
    assert_non_null(strstr(error.message, "\"b\""));
    rn_arena_free(&arena);
    rn_frame_release(frame);
}

static void put_series(rn_shelf *shelf, const char *name, const char *first, const char *second)
{
    rn_packer *packer = rn_job_result(NULL, "series", name);
    rn_series_pack(packer, &(rn_series){.gene_count = 2,
                                        .sample_count = 1,
                                        .genes = (const char *[]){first, second},
                                        .ids = (const char *[]){"s"},
                                        .times = (const double[]){5},
                                        .values = (const double[]){1, 2}});
    rn_frame *frame = rn_pack_end(packer);
    assert_int_equal(rn_shelf_put(shelf, frame), RN_OK);
    rn_frame_release(frame);
}

static void a_study_has_the_newest_series_by_name_and_all_their_genes(void **state)
{
    (void)state;
    rn_shelf shelf = {0};
    put_series(&shelf, "y", "old", "older");
    put_series(&shelf, "x", "b", "d");
    put_series(&shelf, "y", "a", "d");
    rn_arena arena = {0};
    rn_study study;
    assert_int_equal(rn_study_read(&shelf, &arena, &study, NULL), RN_OK);
    assert_int_equal(study.series_count, 2);
    assert_string_equal(study.series[0].name, "x");
    assert_int_equal(study.gene_count, 3);
    assert_memory_equal(study.gene_numbers[0], ((size_t[]){1, 2}), 2 * sizeof(size_t));
    assert_memory_equal(study.gene_numbers[1], ((size_t[]){0, 2}), 2 * sizeof(size_t));
    assert_close(study.series[1].values[1], 2, 0);

    put_series(&shelf, "z", "unsorted", "genes");
    assert_int_equal(rn_study_read(&shelf, &arena, &study, NULL), RN_ERROR_INPUT);
    rn_arena_free(&arena);
    rn_shelf_free(&shelf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_come_back_coded_or_plain),
        cmocka_unit_test(a_table_with_a_short_column_is_refused),
        cmocka_unit_test(a_study_has_the_newest_series_by_name_and_all_their_genes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
