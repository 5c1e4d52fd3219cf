#include "tests/nodes/lag/planted.h"

#include "nodes/lag/gibbs.h"

typedef struct one_pair {
    rn_lag_match *matches;
    float confidences[SERIES], lags[SERIES];
    rn_lag_finding finding;
} one_pair;

static rn_lag_desk match(planted *study, size_t regulator, size_t target)
{
    rn_lag_desk desk = rn_lag_desk_new(&study->model.shapes, &study->arena);
    rn_lag_match_pair(&study->model.shapes, &(rn_lag_pair){regulator, target, 0}, 1, 0, &desk);
    return desk;
}

static void explain(planted *study, size_t regulator, size_t target, one_pair *pair)
{
    rn_lag_desk desk = match(study, regulator, target);
    pair->matches = desk.matches;
    pair->finding = (rn_lag_finding){.confidences = pair->confidences, .lags = pair->lags};
    rn_lag_explain(&study->model.timing, desk.view, desk.tile, 1, &pair->finding);
}

static void the_fast_exponential_is_close(void **state)
{
    (void)state;
    for (int step = -2900; step <= 4000; step++) {
        float x = (float)step / 100;
        assert_close(rn_lag_exp(x) / exp((double)x), 1, 1e-5);
    }
    assert_close(log2f(rn_lag_exp(-9e5f)), RN_LAG_LEAST_POWER, 1);
    assert_close(log2f(rn_lag_exp(9e5f)), RN_LAG_MOST_POWER, 1);
}

static void the_fast_logarithm_is_close(void **state)
{
    (void)state;
    for (int step = -6000; step <= 6000; step++) {
        float x = expf((float)step / 100);
        assert_close(rn_lag_log(x), log((double)x), 1e-5);
    }
    assert_close(rn_lag_log(1), 0, 0);
}

enum { POINTS = 400 };

/* Returns the variance. */
static double centred_stretch(const rn_curves *curves, size_t gene, double start, double length,
                              double *levels)
{
    double mean = 0, variance = 0, duration = curves->times[TIMES - 1];
    for (size_t p = 0; p < POINTS; p++) {
        rn_curves_at(curves, duration * (start + length * ((double)p + 0.5) / POINTS), gene, 1,
                     &levels[p]);
        mean += levels[p] / POINTS;
    }
    for (size_t p = 0; p < POINTS; p++) {
        levels[p] -= mean;
        variance += levels[p] * levels[p] / POINTS;
    }
    return variance;
}

static double with_noise(const rn_curves *curves, size_t gene, double variance)
{
    double whole[POINTS];
    return variance +
           curves->noise * (0.1 + 0.9 * variance / centred_stretch(curves, gene, 0, 1, whole));
}

static void products_are_the_curves_correlations(void **state)
{
    (void)state;
    planted study;
    plant(&study, RN_LAG_EXACT);
    const rn_lag_shapes *shapes = &study.model.shapes;
    for (size_t p = 0; p < 8; p++) {
        const rn_lag_match *matches = match(&study, p / 4, PAIRS + p).matches;
        const rn_curves *curves = &study.curves[p % SERIES];
        for (size_t l = 0; l < RN_LAGS; l++) {
            double lag = shapes->reach * shapes->places[l], early[POINTS], late[POINTS],
                   product = 0;
            double first =
                with_noise(curves, p / 4, centred_stretch(curves, p / 4, 0, 1 - lag, early));
            double second = with_noise(curves, PAIRS + p,
                                       centred_stretch(curves, PAIRS + p, lag, 1 - lag, late));
            for (size_t i = 0; i < POINTS; i++)
                product += early[i] * late[i] / POINTS;
            assert_close(matches[p % SERIES].product[l], product / sqrt(first * second), 0.03);
        }
    }
    rn_arena_free(&study.arena);
}

/* The likelihood ratio of acting in one series, in double and with no bands. */
static double plain_ratio(const rn_lag_clock *clock, const rn_lag_match *match, int sign, size_t d)
{
    const rn_lag_response *response = &clock->response;
    double ratio = clock->delays.beyond[d], logs[RN_LAGS], top = -INFINITY;
    for (size_t l = 0; l < RN_LAGS; l++) {
        logs[l] = response->offset - (double)response->penalty * match->energy[l] +
                  sign * (double)response->slope * match->product[l];
        top = fmax(top, logs[l]);
    }
    double r = fmin(fmax((top - response->offset) / response->slope, 0), 1);
    double focus = 1 + response->focus * r / (1 + RN_LAG_LEAST_RESIDUE - r * r);
    for (size_t l = 0; l < RN_LAGS; l++)
        ratio += clock->delays.cells[l][d] * pow(focus, RN_LAG_LIFT) *
                 exp(top + focus * (logs[l] - top));
    return match->present ? ratio : 1;
}

/* Goes through every choice of the series in which the pair acts. */
static double enumerate(const rn_lag_timing *timing, const rn_lag_match *matches,
                        double *confidences)
{
    double total = 0;
    for (int sign = -1; sign <= 1; sign += 2)
        for (size_t d = 0; d < RN_LAGS; d++)
            for (unsigned acting = 0; acting < 1U << SERIES; acting++) {
                double weight = timing->prior[sign < 0][d];
                for (size_t s = 0; s < SERIES; s++) {
                    const rn_lag_clock *clock = &timing->clocks[s];
                    weight *= acting >> s & 1
                                  ? clock->share * plain_ratio(clock, &matches[s], sign, d)
                                  : 1 - clock->share;
                }
                total += weight;
                for (size_t s = 0; s < SERIES; s++)
                    confidences[s] += acting >> s & 1 ? weight : 0;
            }
    for (size_t s = 0; s < SERIES; s++)
        confidences[s] /= total;
    return log(total);
}

static void sums_equal_an_enumeration(void **state)
{
    (void)state;
    const size_t targets[] = {PAIRS, PAIRS + 1, PAIRS + 50, GENES - 1};
    for (int method = RN_LAG_EXACT; method <= RN_LAG_PUBLISHED; method++) {
        planted study;
        plant(&study, (rn_lag_method)method);
        learn_planted(&study, 40);
        for (size_t t = 0; t < RN_COUNT(targets); t++) {
            one_pair pair;
            double confidences[SERIES] = {0};
            explain(&study, 0, targets[t], &pair);
            assert_close(pair.finding.log_bayes_factor,
                         enumerate(&study.model.timing, pair.matches, confidences), 1e-3);
            for (size_t s = 0; s < SERIES; s++)
                if (targets[t] == GENES - 1 && s == 0)
                    assert_true(isnan(pair.confidences[s]));
                else
                    assert_close(pair.confidences[s], confidences[s], 1e-4);
        }
        rn_arena_free(&study.arena);
    }
}

static void the_sampler_finds_what_the_sums_do(void **state)
{
    (void)state;
    planted study;
    plant(&study, RN_LAG_PUBLISHED);
    learn_planted(&study, 60);
    const rn_lag_timing *timing = &study.model.timing;
    rn_random random = rn_random_stream(1, "test", 0);
    double gap = 0, lag_gap = 0;
    for (size_t p = 60; p < PAIRS; p++) {
        one_pair exact, sampled;
        rn_lag_draws draws[SERIES];
        explain(&study, p / 4, PAIRS + p, &exact);
        /* With the sign and the canonical lag given, the two agree but for the sampler's noise. */
        size_t s = p % SERIES, d = (size_t)exact.finding.steps;
        const rn_lag_clock *clock = &timing->clocks[s];
        double odds = clock->share / (1 - clock->share) *
                      plain_ratio(clock, &exact.matches[s], exact.finding.sign, d);
        draws[s] = rn_lag_gibbs_draw(timing, s, &exact.matches[s], exact.finding.sign,
                                     clock->rate * (double)d, 40000, &random);
        assert_close(draws[s].acting, odds / (1 + odds), 0.03);

        sampled.finding =
            (rn_lag_finding){.confidences = sampled.confidences, .lags = sampled.lags};
        rn_lag_gibbs_explain(timing, exact.matches, &random, draws, &sampled.finding);
        lag_gap += fabs(sampled.finding.steps - exact.finding.steps) > 1;
        for (s = 0; s < SERIES; s++)
            gap += fabsf(sampled.confidences[s] - exact.confidences[s]) / (60 * SERIES);
    }
    assert_close(gap, 0, 0.08);
    assert_close(lag_gap, 0, 6);
    rn_arena_free(&study.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fast_exponential_is_close),
        cmocka_unit_test(the_fast_logarithm_is_close),
        cmocka_unit_test(products_are_the_curves_correlations),
        cmocka_unit_test(sums_equal_an_enumeration),
        cmocka_unit_test(the_sampler_finds_what_the_sums_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
