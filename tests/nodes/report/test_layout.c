#include "nodes/report/layout.h"
#include "numerics/random.h"
#include "tests/support/check.h"

static rn_layout empty_layout(size_t nodes, size_t columns)
{
    return (rn_layout){.node_count = nodes, .box = {60, 24}, .step = {104, 72}, .columns = columns};
}

static void boxes_stay_apart_and_inside(void **unused)
{
    (void)unused;
    rn_random random = rn_random_stream(1, "networks", 0);
    for (size_t round = 0; round < 10; round++) {
        size_t count = round % 2 ? RN_LAYOUT_NODES : 2 + round;
        rn_layout layout = empty_layout(count, 3 + round);
        for (; layout.link_count < count; layout.link_count++) {
            size_t from = layout.link_count, ahead = 1 + rn_random_below(&random, count - 1);
            layout.links[from] = (rn_link){from, (from + ahead) % count};
        }
        rn_report_lay_out(&layout);
        assert_true(layout.extent.x < (double)layout.columns * layout.step.x);
        for (size_t a = 0; a < count; a++) {
            rn_point at = layout.places[a];
            assert_true(at.x >= 0 && at.x <= layout.extent.x);
            assert_true(at.y >= 0 && at.y <= layout.extent.y);
            for (size_t b = 0; b < a; b++)
                assert_true(fabs(at.x - layout.places[b].x) > layout.box.x ||
                            fabs(at.y - layout.places[b].y) > layout.box.y);
        }
    }
}

static void a_shuffled_chain_gets_short_links(void **unused)
{
    (void)unused;
    enum { NODES = 20 };
    size_t order[NODES];
    rn_random random = rn_random_stream(1, "chain", 0);
    rn_random_order(&random, order, NODES);
    rn_layout layout = empty_layout(NODES, 8);
    for (size_t i = 1; i < NODES; i++)
        layout.links[layout.link_count++] = (rn_link){order[i - 1], order[i]};
    rn_report_lay_out(&layout);
    double cells = 0;
    for (size_t i = 1; i < NODES; i++) {
        rn_point a = layout.places[order[i - 1]], b = layout.places[order[i]];
        cells += hypot((a.x - b.x) / layout.step.x, (a.y - b.y) / layout.step.y);
    }
    assert_true(cells / (NODES - 1) < 1.3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_stay_apart_and_inside),
        cmocka_unit_test(a_shuffled_chain_gets_short_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
