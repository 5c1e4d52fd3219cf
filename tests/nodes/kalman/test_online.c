#include "nodes/kalman/live/online.h"
#include "nodes/kalman/live/tracker.h"
#include "study/sets.h"
#include "study/values.h"
#include "tests/nodes/kalman/study.h"

enum { SETS = 10, GENES = 600, TIMES = 24 };

typedef struct fixture {
    rn_arena arena;
    rn_random random;
    rn_kalman_weights weights;
    rn_kalman_course course;
    double truth[TIMES * SETS];
    const char *genes[GENES];
    rn_frame *sets;
    rn_kalman_online *online;
    /* The next sample's labels, and the last answer. */
    const char *series, *flag;
    bool absolute;
    size_t gene_count;
    rn_frame *answer;
    const double *activity, *sd;
} fixture;

static int set_up(void **state)
{
    static fixture f;
    f = (fixture){.random = rn_random_stream(1, "online", 0), .series = "a", .gene_count = GENES};
    f.weights = random_weights(SETS, GENES, 0.1, false, &f.random, &f.arena);
    f.course = random_course(&f.weights, TIMES, 0.4, 0, f.truth, &f.random, &f.arena);
    const char *names[SETS];
    size_t *set = RN_NEW(&f.arena, size_t, f.weights.count);
    size_t *gene = RN_NEW(&f.arena, size_t, f.weights.count);
    for (size_t j = 0; j < SETS; j++)
        names[j] = rn_arena_format(&f.arena, "set%zu", j);
    for (size_t g = 0; g < GENES; g++)
        f.genes[g] = rn_arena_format(&f.arena, "gene%zu", g);
    for (size_t m = 0; m < f.weights.count; m++) {
        set[m] = f.weights.links[m].set;
        gene[m] = f.weights.links[m].gene;
    }
    rn_packer *packer = rn_pack_begin("sets");
    rn_sets_pack(packer, &(rn_sets){SETS, GENES, f.weights.count, names, .genes = f.genes,
                                    .set = set, .gene = gene});
    f.sets = rn_pack_end(packer);
    f.online = rn_kalman_online_new(3, false);
    rn_kalman_online_use(f.online, f.sets);
    *state = &f;
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    rn_kalman_online_free(f->online);
    rn_frame_release(f->answer);
    rn_frame_release(f->sets);
    rn_arena_free(&f->arena);
    return 0;
}

static double *row(fixture *f, size_t t)
{
    return values_of(&f->course) + t * GENES;
}

/* True if the sample was flagged. */
static bool send(fixture *f, size_t t, const double *values)
{
    rn_packer *packer = rn_pack_begin("sample");
    rn_pack_text(packer, "series", f->series);
    rn_pack_number(packer, "time", f->course.times[t]);
    rn_pack_flag(packer, "absolute", f->absolute);
    if (f->flag)
        rn_pack_flag(packer, f->flag, true);
    rn_pack_texts(packer, "genes", f->genes, f->gene_count);
    rn_pack_vector(packer, "values", values, f->gene_count);
    rn_frame *sample = rn_pack_end(packer);
    rn_frame_release(f->answer);
    assert_int_equal(rn_kalman_online_answer(NULL, f->online, sample, &f->answer, NULL), RN_OK);
    rn_frame_release(sample);
    f->activity = rn_numbers_of(rn_frame_get(f->answer, "activity"), &f->arena);
    f->sd = rn_numbers_of(rn_frame_get(f->answer, "sd"), &f->arena);
    return rn_frame_flag(f->answer, "flagged");
}

/* The last answer is the truth at time t less that at `zero`, which may be TIMES for none. */
static void expect(const fixture *f, size_t t, size_t zero)
{
    assert_non_null(f->activity);
    for (size_t j = 0; j < SETS; j++) {
        double from = zero < TIMES ? f->truth[zero * SETS + j] : 0;
        assert_close(f->activity[j], f->truth[t * SETS + j] - from, 0.45);
        assert_true(f->sd[j] > 0 && f->sd[j] < 0.4);
    }
}

static void intervals_hold_and_names_come_once(void **state)
{
    fixture *f = *state;
    size_t covered = 0;
    for (size_t t = 0; t < TIMES; t++) {
        assert_false(send(f, t, row(f, t)));
        assert_int_equal(rn_value_count(rn_frame_get(f->answer, "processes")), t == 0 ? SETS : 0);
        expect(f, t, TIMES);
        for (size_t j = 0; j < SETS; j++)
            covered += fabs(f->activity[j] - f->truth[t * SETS + j]) < 1.96 * f->sd[j];
    }
    assert_in_range(covered, 0.9 * TIMES * SETS, 0.99 * TIMES * SETS);
}

static void shuffled_samples_get_their_own_times_estimates(void **state)
{
    fixture *f = *state;
    size_t order[TIMES];
    rn_random_order(&f->random, order, TIMES);
    for (size_t i = 0; i < TIMES; i++) {
        send(f, order[i], row(f, order[i]));
        expect(f, order[i], TIMES);
    }
}

static void a_replicate_narrows_the_interval(void **state)
{
    fixture *f = *state;
    double replicate[GENES];
    send(f, 0, row(f, 0));
    double single = f->sd[0];
    for (size_t g = 0; g < GENES; g++)
        replicate[g] = 0.4 * rn_random_normal(&f->random);
    rn_kalman_expand(&f->weights, f->truth, 1, replicate);
    assert_false(send(f, 0, replicate));
    assert_close(f->sd[0] / single, sqrt(0.5), 0.06);
}

static void ratios_that_prove_to_be_levels_keep_their_first_time(void **state)
{
    fixture *f = *state;
    send(f, 0, row(f, 0));
    send(f, 1, row(f, 1));
    f->absolute = true;
    send(f, 2, row(f, 2));
    send(f, 3, row(f, 3));
    expect(f, 3, 0);
}

static void levels_are_measured_from_the_first_time_the_baseline_or_the_control(void **state)
{
    fixture *f = *state;
    f->absolute = true;
    for (size_t c = 0; c < (size_t)TIMES * GENES; c++)
        row(f, 0)[c] += (double)(c % GENES % 13);
    send(f, 2, row(f, 2));
    assert_close(f->activity[0], 0, 0);
    send(f, 3, row(f, 3));
    expect(f, 3, 2);
    send(f, 1, row(f, 1));
    send(f, 4, row(f, 4));
    expect(f, 4, 1);

    f->series = "start", f->flag = "baseline";
    send(f, 0, row(f, 0));
    assert_close(f->activity[0], 0, 0);
    f->series = "untreated", f->flag = "control";
    send(f, 5, row(f, 9));
    expect(f, 9, 0);
    f->series = "b", f->flag = NULL;
    send(f, 5, row(f, 5));
    expect(f, 5, 9);
    assert_string_equal(rn_frame_text(f->answer, "zero"), "control");
}

static void failed_and_swapped_samples_are_flagged_and_forgotten(void **state)
{
    fixture *f = *state;
    rn_kalman_course other = random_course(&f->weights, TIMES, 0.4, 0, NULL, &f->random, &f->arena);
    double noisy[GENES], scrambled[GENES], empty[GENES];
    for (size_t g = 0; g < GENES; g++) {
        noisy[g] = row(f, 5)[g] + 3 * rn_random_normal(&f->random);
        scrambled[g] = row(f, 9)[(g * 7 + 1) % GENES];
        empty[g] = NAN;
    }
    const double *bad[TIMES] = {
        [5] = noisy, [9] = scrambled, [13] = empty, [17] = other.values + (size_t)17 * GENES};
    for (size_t t = 0; t < TIMES; t++) {
        assert_int_equal(send(f, t, bad[t] ? bad[t] : row(f, t)), bad[t] != NULL);
        if (!bad[t])
            expect(f, t, TIMES);
        for (size_t j = 0; bad[t] == empty && j < SETS; j++) {
            assert_close(f->activity[j], f->truth[(t - 1) * SETS + j], 0.45);
            assert_true(f->sd[j] > 0.3);
        }
    }
}

static void gaps_and_a_growing_gene_list_are_taken(void **state)
{
    fixture *f = *state;
    f->gene_count = GENES - 100;
    send(f, 0, row(f, 0));
    expect(f, 0, TIMES);
    f->gene_count = GENES;
    for (size_t t = 1; t < 5; t++) {
        for (size_t g = t; g < GENES; g += 20)
            row(f, t)[g] = NAN;
        send(f, t, row(f, t));
        expect(f, t, TIMES);
    }
}

static void genes_that_only_another_series_has_shift_nothing(void **state)
{
    fixture *f = *state;
    for (size_t g = 0; g < GENES; g++) {
        double *value = &row(f, 0)[g];
        size_t sets = rn_kalman_sets_of(&f->weights, g);
        *value = sets > 0 ? *value + 2 * (double)sets : NAN;
    }
    for (size_t j = 0; j < SETS; j++)
        f->truth[j] += 2;
    send(f, 0, row(f, 0));
    expect(f, 0, TIMES);
}

static void a_sample_before_the_sets_is_kept_as_the_zero_but_not_answered(void **state)
{
    fixture *f = *state;
    rn_kalman_online_free(f->online);
    f->online = rn_kalman_online_new(3, false);
    f->absolute = true;
    send(f, 0, row(f, 0));
    assert_null(f->answer);
    rn_kalman_online_use(f->online, f->sets);
    send(f, 1, row(f, 1));
    expect(f, 1, 0);
}

static void a_large_collection_is_tracked_without_eigenvectors(void **state)
{
    fixture *f = *state;
    enum { MANY = RN_KALMAN_MOST_ROTATED + 1, FEW_TIMES = 8 };
    double truth[FEW_TIMES * MANY], activity[MANY], sd[MANY], covered = 0, error = 0;
    rn_kalman_weights weights = random_weights(MANY, 3000, 0.01, false, &f->random, &f->arena);
    rn_kalman_course course =
        random_course(&weights, FEW_TIMES, 0.5, 0.03, truth, &f->random, &f->arena);
    rn_kalman_lens lens;
    assert_int_equal(rn_kalman_lens_new(NULL, &weights, false, &f->arena, &lens), RN_OK);
    rn_kalman_moment moments[] = {rn_kalman_moment_new(&lens, &f->arena),
                                  rn_kalman_moment_new(&lens, &f->arena)};
    for (size_t t = 0; t < FEW_TIMES; t++) {
        bool moved;
        rn_kalman_moment *after = &moments[1 - t % 2];
        assert_int_equal(rn_kalman_track(&lens, &moments[t % 2],
                                         course.values + t * course.gene_count, after, &moved),
                         RN_OK);
        rn_kalman_moment_read(&lens, after, activity, sd);
        for (size_t j = 0; j < MANY; j++) {
            covered += fabs(activity[j] - truth[t * MANY + j]) < 1.96 * sd[j];
            error += pow(activity[j] - truth[t * MANY + j], 2);
        }
    }
    assert_close(covered / (FEW_TIMES * MANY), 0.945, 0.045);
    assert_true(error / (FEW_TIMES * MANY) < 0.03);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(intervals_hold_and_names_come_once),
        TEST(shuffled_samples_get_their_own_times_estimates),
        TEST(a_replicate_narrows_the_interval),
        TEST(ratios_that_prove_to_be_levels_keep_their_first_time),
        TEST(levels_are_measured_from_the_first_time_the_baseline_or_the_control),
        TEST(failed_and_swapped_samples_are_flagged_and_forgotten),
        TEST(gaps_and_a_growing_gene_list_are_taken),
        TEST(genes_that_only_another_series_has_shift_nothing),
        TEST(a_large_collection_is_tracked_without_eigenvectors),
        TEST(a_sample_before_the_sets_is_kept_as_the_zero_but_not_answered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
