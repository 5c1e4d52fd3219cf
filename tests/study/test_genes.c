#include "study/genes.h"

#include <string.h>

#include "study/sets.h"
#include "study/units.h"
#include "tests/support/check.h"

static void test_only_ensembl_ids_are_cut(void **state)
{
    (void)state;
    const char *cut[] = {"ENSG00000141510.18", "ENSG00000182378.14_PAR_Y", "ENSG00000182378_PAR_Y",
                         "ENSG00000223972.5_2", "ensg00000141510.1"};
    const char *whole[] = {"AC069544.1", "SPAC1002.01", "ENSA", "ENSG00000141510.x", "ENS1.2", ""};
    for (size_t i = 0; i < RN_COUNT(cut); i++)
        assert_int_equal(rn_gene_stem(cut[i]), 15);
    for (size_t i = 0; i < RN_COUNT(whole); i++)
        assert_int_equal(rn_gene_stem(whole[i]), strlen(whole[i]));
    assert_int_equal(rn_gene_stem("ENSMUSG00000026104.14"), 18);
}

static void test_the_closest_spelling_wins(void **state)
{
    (void)state;
    const char *ids[] = {"Stat1",           "Dl",    "dl",    "ENSG00000141510.18",
                         "ENSG00000171862", "SEPT2", "MARCH1"};
    const struct {
        const char *name;
        size_t place;
        rn_gene_match how;
    } cases[] = {
        {"STAT1", 0, RN_GENE_BY_CASE},
        {"dl", 2, RN_GENE_EXACT},
        {"2-Sep", 5, RN_GENE_EXACT},
        {"1-Mar", RN_NONE, RN_GENE_ABSENT},
        {"DL", RN_NONE, RN_GENE_ABSENT},
        {"Stat", RN_NONE, RN_GENE_ABSENT},
        {"ENSG00000141510", 3, RN_GENE_BY_STEM},
        {"ENSG00000171862.3", 4, RN_GENE_BY_STEM},
    };
    rn_arena arena = {0};
    const rn_gene_index *index = rn_gene_index_new(ids, RN_COUNT(ids), &arena);
    for (size_t i = 0; i < RN_COUNT(cases); i++) {
        rn_gene_match how;
        assert_int_equal(rn_gene_find(index, cases[i].name, &how), cases[i].place);
        assert_int_equal(how, cases[i].how);
    }
    rn_arena_free(&arena);
}

/* CDC1's first synonym is the symbol of a gene in no set; CDC2 and CDC3 both claim "OLD". */
static rn_frame *yeast_sets(void)
{
    const char *first[] = {"S1", "RAD9", "YDR182W"}, *second[] = {"S2", "OLD"};
    const char *third[] = {"S3", "OLD"}, *fourth[] = {"S4"};
    const rn_texts aliases[] = {{first, 3}, {second, 2}, {third, 2}, {fourth, 1}, {0}, {0}};
    rn_sets sets = {
        .set_count = 3,
        .gene_count = 6,
        .member_count = 7,
        .names = (const char *[]){"small", "b", "a"},
        .genes = (const char *[]){"CDC1", "CDC2", "CDC3", "RAD9", "ACT1", "act1"},
        .aliases = aliases,
        .set = (size_t[]){0, 0, 1, 1, 1, 2, 2},
        .gene = (size_t[]){1, 2, 0, 4, 5, 0, 1},
        .weight = (double[]){1, 1, -2, 1, 1, 3, 1},
    };
    rn_packer *packer = rn_pack_begin("sets");
    rn_sets_pack(packer, &sets);
    return rn_pack_end(packer);
}

static void test_a_symbol_outranks_a_synonym(void **state)
{
    (void)state;
    rn_frame *frame = yeast_sets();
    rn_arena arena = {0};
    rn_sets sets;
    rn_members members;
    const char *genes[] = {"Act1", "OLD", "RAD9", "YDR182W"};
    assert_int_equal(rn_sets_read(frame, &arena, &sets, NULL), RN_OK);
    assert_int_equal(rn_sets_match(&sets, genes, 4, 1, &arena, &members, NULL), RN_OK);

    assert_int_equal(members.set_count, 2);
    assert_int_equal(members.dropped_count, 1);
    assert_string_equal(members.names[0], "a");
    assert_string_equal(members.names[2], "small");
    assert_memory_equal(members.start, ((size_t[]){0, 1, 3, 3}), 4 * sizeof(size_t));
    assert_memory_equal(members.gene, ((size_t[]){3, 0, 3}), 3 * sizeof(size_t));
    assert_memory_equal(members.weight, ((double[]){3, 1, -2}), 3 * sizeof(double));
    assert_int_equal(members.found_by_case, 2);
    assert_int_equal(members.found_by_alias, 1);
    rn_arena_free(&arena);
    rn_frame_release(frame);
}

static void test_no_match_shows_both_kinds_of_id(void **state)
{
    (void)state;
    rn_frame *frame = yeast_sets();
    rn_arena arena = {0};
    rn_sets sets;
    rn_members members;
    rn_error error;
    const char *genes[] = {"1007_s_at", "1053_at", "ACT1"};
    assert_int_equal(rn_sets_read(frame, &arena, &sets, NULL), RN_OK);
    assert_int_equal(rn_sets_match(&sets, genes, 2, 1, &arena, &members, &error), RN_ERROR_INPUT);
    assert_non_null(strstr(error.message, "1053_at (likely probe ids)"));
    assert_non_null(strstr(error.message, "(likely gene symbols)"));
    assert_non_null(strstr(error.remedy, "--id-column, or give --map"));
    assert_int_equal(rn_sets_match(&sets, genes, 3, 5, &arena, &members, &error), RN_ERROR_INPUT);
    assert_non_null(
        strstr(error.message, "needs 5 measured genes, and the best of the 3 sets has 1"));
    rn_arena_free(&arena);
    rn_frame_release(frame);
}

static void test_a_membership_out_of_range_is_refused(void **state)
{
    (void)state;
    const char *names[] = {"a"};
    rn_sets sets = {.set_count = 1,
                    .gene_count = 1,
                    .member_count = 1,
                    .names = names,
                    .genes = names,
                    .set = (size_t[]){0},
                    .gene = (size_t[]){1}};
    rn_packer *packer = rn_pack_begin("sets");
    rn_sets_pack(packer, &sets);
    rn_frame *frame = rn_pack_end(packer);
    rn_arena arena = {0};
    assert_int_equal(rn_sets_read(frame, &arena, &sets, NULL), RN_ERROR_INPUT);
    rn_arena_free(&arena);
    rn_frame_release(frame);
}

static void test_units(void **state)
{
    (void)state;
    assert_int_equal(rn_unit_parse("Hrs_rep1", 3), RN_UNIT_HOUR);
    assert_int_equal(rn_unit_parse("mi", 2), RN_UNIT_NONE);
    for (rn_unit unit = RN_UNIT_SECOND; unit <= RN_UNIT_YEAR; unit++)
        assert_int_equal(rn_unit_parse(rn_unit_name(unit), strlen(rn_unit_name(unit))), unit);
    assert_close(rn_unit_convert(4.1, RN_UNIT_HOUR, RN_UNIT_MINUTE), 246, 0);
    assert_close(rn_unit_convert(2, RN_UNIT_WEEK, RN_UNIT_DAY), 14, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_ensembl_ids_are_cut),
        cmocka_unit_test(test_the_closest_spelling_wins),
        cmocka_unit_test(test_a_symbol_outranks_a_synonym),
        cmocka_unit_test(test_no_match_shows_both_kinds_of_id),
        cmocka_unit_test(test_a_membership_out_of_range_is_refused),
        cmocka_unit_test(test_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
