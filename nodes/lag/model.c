#include "nodes/lag/model.h"

#include <stdlib.h>

#include "nodes/lag/gibbs.h"
#include "nodes/lag/learn.h"
#include "nodes/lag/screen.h"
#include "numerics/statistics.h"

enum { FEWEST_KNOWN = 20, MOST_LEARNED = 2048, FOUND_PER_SCOUT = 4, FEWEST_WITHOUT_CROWD = 100 };

/* A timescale counts as determined if its interval's ends are within this ratio. */
#define WIDEST_INTERVAL 2.5

#define ASKED_PRIOR 0.05
/* Added to a regulator's known targets, so that one with none may have some too. */
#define FURTHER_TARGETS 2.0
/* With nothing to go by: so many targets, but no more than this share of a small panel. */
#define USUAL_TARGETS 10.0
#define USUAL_SHARE_OF_PANEL 0.05
/* A census counts about this share of the true pairs, less its share of false ones, or the least.
 */
#define MOST_COUNTED 0.8
#define LEAST_COUNTED 0.3
#define MOST_HIDDEN_SHARE 0.1
/* A census is too coarse to show that a group of regulators has no target at all. */
#define LEAST_CREDIT 0.1

double rn_lag_asked_prior(const rn_lag_settings *settings)
{
    return isnan(settings->prior) ? ASKED_PRIOR : settings->prior;
}

double rn_lag_hidden_share(const rn_lag_model *model, size_t known_targets)
{
    double candidates = (double)(model->shapes.gene_count - 1 - known_targets);
    double hidden = ((double)known_targets + FURTHER_TARGETS) *
                    rn_lag_standing_of(model, known_targets).hidden_per_known;
    return fmin(hidden / candidates, MOST_HIDDEN_SHARE);
}

double rn_lag_probability(double prior, double evidence)
{
    return rn_logistic(evidence + log(prior / (1 - prior)));
}

int rn_lag_model_begin(rn_job *job, const rn_lag_settings *settings, const rn_curves *curves,
                       size_t count, rn_arena *arena, rn_lag_model *model)
{
    *model = (rn_lag_model){
        .settings = *settings,
        .shapes = {.published = settings->method == RN_LAG_PUBLISHED,
                   .reach = settings->longest_lag},
    };
    return rn_lag_shapes_build(job, curves, count, arena, &model->shapes);
}

/* Screens with every lag equally likely, so that the choice of pairs favours no timescale. */
static int find_pairs(rn_job *job, const rn_lag_brief *brief, rn_lag_model *model,
                      rn_lag_pair *found)
{
    size_t scouts[RN_LAG_SCOUTS];
    size_t scout_count = rn_lag_choose_scouts(brief->regulators, brief->regulator_count, scouts);
    double jitter = model->timing.jitter;
    model->timing.jitter = 10.0 * RN_LAGS;
    rn_lag_timing_refresh(&model->timing);
    model->odds = rn_lag_odds_guess(false);
    model->odds.joined = model->odds.curves;
    int status =
        rn_lag_screen(job, model, scouts, scout_count, FOUND_PER_SCOUT, found, &model->found_count);
    model->timing.jitter = jitter;
    rn_lag_timing_refresh(&model->timing);
    return status;
}

static bool rates_are_fixed(const rn_lag_settings *settings)
{
    return settings->fixed_factor || settings->longest_lag == 0;
}

static int learn_timing(rn_job *job, const rn_lag_pair *pairs, size_t count, rn_lag_model *model)
{
    const rn_lag_settings *settings = &model->settings;
    bool fixed = rates_are_fixed(settings);
    int status = settings->method == RN_LAG_PUBLISHED
                     ? rn_lag_gibbs_learn(job, pairs, count, fixed, settings->seed, &model->timing)
                     : rn_lag_learn(job, pairs, count, fixed, &model->timing);
    if (status == RN_OK && !fixed)
        status = rn_lag_find_intervals(job, pairs, count, settings->seed, &model->timing);
    return status;
}

static int choose_and_learn(rn_job *job, const rn_lag_brief *brief, rn_lag_model *model)
{
    const rn_lag_targets *targets = &model->targets;
    rn_lag_pair *pairs = model->learned;
    size_t count = rn_min(targets->known_count, MOST_LEARNED);
    for (size_t p = 0; p < count; p++)
        pairs[p] = targets->known[p * targets->known_count / count];
    int status = RN_OK;
    if (count < FEWEST_KNOWN) {
        status = find_pairs(job, brief, model, pairs + count);
        count += model->found_count;
        qsort(pairs, count, sizeof *pairs, rn_lag_compare_pairs);
    }
    model->learned_count = count;
    return status == RN_OK && count > 0 ? learn_timing(job, pairs, count, model) : status;
}

/* Rates are shares of a series' length. Factors are in real time, with a geometric mean of 1 over
 * the determined series, or over all if there is none. */
static void find_timescales(rn_lag_model *model)
{
    const rn_lag_shapes *shapes = &model->shapes;
    double sums[2] = {0}, counts[2] = {0};
    for (size_t s = 0; s < shapes->series_count; s++) {
        const rn_lag_clock *clock = &model->timing.clocks[s];
        bool determined = clock->high <= WIDEST_INTERVAL * clock->low;
        model->timescales[s].determined = determined;
        sums[determined] += log(clock->rate * shapes->series[s].duration);
        counts[determined]++;
    }
    size_t kind = counts[1] > 0;
    double typical = exp(sums[kind] / counts[kind]);
    model->step = typical * shapes->reach;
    for (size_t s = 0; s < shapes->series_count; s++) {
        const rn_lag_clock *clock = &model->timing.clocks[s];
        double scale = shapes->series[s].duration / typical;
        /* A factor is a ratio: one series alone has no other to be compared with. */
        model->timescales[s].determined &= counts[1] > 1;
        model->timescales[s].factor = clock->rate * scale;
        model->timescales[s].low = clock->low * scale;
        model->timescales[s].high = clock->high * scale;
    }
}

/* From the signs that the list gives, but never so sure that the curves cannot overrule it. */
static double activating_share(const rn_lag_pair *known, size_t count)
{
    double signs = 10, sum = 0;
    for (size_t p = 0; p < count; p++) {
        signs += known[p].sign != 0;
        sum += known[p].sign;
    }
    return 0.5 + fmax(-0.3, fmin(sum / signs / 2, 0.3));
}

/* A long list is taken to hold half of the truth. A short one says little of how many targets there
 * are; the census does, as far as it is clear. */
static double hidden_per_known(const rn_lag_model *model, size_t regulator_count)
{
    const rn_lag_crowd *crowd = &model->crowd;
    double excess = fmax(crowd->census.following - crowd->census.leading, 0);
    double genes = (double)model->shapes.gene_count;
    double usual = fmin(USUAL_TARGETS, USUAL_SHARE_OF_PANEL * genes);
    double doubt = rn_lag_false_share(crowd->census);
    double all = excess * genes / fmax(MOST_COUNTED - doubt, LEAST_COUNTED) + usual * doubt * doubt;
    double known = (double)model->targets.known_count / (double)regulator_count;
    return fmax((all - known) / (known + FURTHER_TARGETS), 1);
}

/* Those that were learned from, and those of a screen. `regulators` has a zero for every gene. */
static size_t list_regulators(const rn_lag_brief *brief, const rn_lag_model *model,
                              size_t *regulators)
{
    size_t *marks = regulators, count = 0; /* the list is written over marks already read */
    for (size_t p = 0; p < model->learned_count; p++)
        marks[model->learned[p].regulator] = true;
    for (size_t r = 0; brief->screen && r < brief->regulator_count; r++)
        marks[brief->regulators[r]] = true;
    for (size_t g = 0; g < model->shapes.gene_count; g++)
        if (marks[g])
            regulators[count++] = g;
    return count;
}

/* Known pairs vouch only for their own regulators. Another may be a bystander of some cause, so
 * these have a census of their own. If none is listed, any gene may be asked about. */
static int judge_unproven(rn_job *job, size_t *regulators, size_t count, rn_lag_model *model)
{
    size_t unproven = 0;
    for (size_t r = 0; r < count; r++)
        if (!rn_lag_has_targets(&model->targets, regulators[r]))
            regulators[unproven++] = regulators[r];
    rn_lag_census census = model->crowd.census;
    int status = RN_OK;
    if (model->crowd.count == 0 || unproven < count) {
        if (unproven == 0)
            for (; unproven < model->shapes.gene_count; unproven++)
                regulators[unproven] = unproven;
        size_t scouts[RN_LAG_SCOUTS];
        size_t scout_count = rn_lag_choose_scouts(regulators, unproven, scouts);
        status = rn_lag_census_take(job, &model->timing, scouts, scout_count, &census);
    }
    if (status != RN_OK)
        return status;
    /* They count for less as far as fewer of their followers are true than of all regulators'. */
    double own = 1 - rn_lag_false_share(census);
    double all = model->crowd.count > 0 ? 1 - rn_lag_false_share(model->crowd.census) : 1;
    double credit = own < all ? fmax(own / all, LEAST_CREDIT) : 1;
    model->unproven.rivals = census.leading / (census.leading + credit * (1 - census.leading));
    model->unproven.hidden_per_known = fmax(credit * model->proven.hidden_per_known, 1);
    return RN_OK;
}

static int measure_false_matches(rn_job *job, const rn_lag_brief *brief, rn_arena *arena,
                                 rn_lag_model *model)
{
    size_t *regulators = RN_NEW(arena, size_t, model->shapes.gene_count);
    if (!regulators)
        return RN_ERROR_MEMORY;
    size_t count = list_regulators(brief, model, regulators);
    if (count > 0 && brief->known_count < FEWEST_WITHOUT_CROWD) {
        int status =
            rn_lag_crowd_gather(job, &model->timing, regulators, count, arena, &model->crowd);
        if (status != RN_OK)
            return status;
        model->proven =
            (rn_lag_standing){model->crowd.census.leading, hidden_per_known(model, count)};
    }
    return judge_unproven(job, regulators, count, model);
}

int rn_lag_model_fit(rn_job *job, const rn_lag_brief *brief, rn_arena *arena, rn_lag_model *model)
{
    model->learned = RN_NEW(arena, rn_lag_pair, MOST_LEARNED);
    model->timescales = RN_NEW(arena, rn_lag_timescale, model->shapes.series_count);
    model->proven = model->unproven = (rn_lag_standing){.hidden_per_known = 1};
    int status =
        rn_lag_timing_start(job, &model->shapes, activating_share(brief->known, brief->known_count),
                            model->settings.seed, arena, &model->timing);
    if (status == RN_OK)
        status = rn_lag_targets_build(job, &model->shapes, brief->known, brief->known_count, arena,
                                      &model->targets);
    if (status == RN_OK)
        status = choose_and_learn(job, brief, model);
    if (status == RN_OK)
        status = measure_false_matches(job, brief, arena, model);
    if (status != RN_OK)
        return status;
    find_timescales(model);
    return rn_lag_calibrate(job, arena, model);
}
