/* Samplers and searches against the sum, and the maximum, over all networks. */
#include "nodes/mcmc/acyclic/chain.h"
#include "nodes/mcmc/parents/walker.h"
#include "nodes/mcmc/score/discrete.h"
#include "tests/nodes/mcmc/small.h"

typedef struct problem {
    small study;
    rn_mcmc_settings settings;
    rn_mcmc_knowledge knowledge;
    double families[MOST_GENES][1 << MOST_GENES]; /* log posteriors */
    double chances[MOST_GENES][MOST_GENES], total, best;
} problem;

static problem new_problem(size_t genes, bool timed, bool categories)
{
    return (problem){.study = small_study(genes, timed, categories, 5),
                     .settings = {.score = categories ? RN_MCMC_BDEU : RN_MCMC_GAUSSIAN,
                                  .prior = RN_MCMC_UNIFORM,
                                  .ess = 4,
                                  .mix = NAN}};
}

static double family_posterior(const problem *self, size_t target, unsigned mask)
{
    const small *study = &self->study;
    double size = __builtin_popcount(mask), others = (double)study->genes - 1;
    if (self->settings.max_parents && size > (double)self->settings.max_parents)
        return -INFINITY;
    double score = study->categories ? plain_discrete(study, target, mask, self->settings.ess)
                                     : plain_bge(study, target, mask);
    if (self->settings.prior == RN_MCMC_SPARSE)
        score += lgamma(size + 1) + lgamma(others - size + 1);
    for (size_t i = 0; i < self->knowledge.pair_count; i++) {
        const rn_mcmc_pair *pair = &self->knowledge.pairs[i];
        bool present = mask >> (pair->regulator[0] - 'A') & 1;
        if (strcmp(pair->target, GENE_NAMES[target]) != 0)
            continue;
        if (pair->claim == RN_MCMC_LIKELY)
            score += log(present ? pair->probability : 1 - pair->probability);
        else if (present != (pair->claim == RN_MCMC_REQUIRED))
            return -INFINITY;
    }
    return score;
}

static bool is_acyclic(const unsigned *parents, size_t genes)
{
    unsigned placed = 0;
    for (size_t round = 0; round < genes; round++)
        for (size_t g = 0; g < genes; g++)
            placed |= (unsigned)!(parents[g] & ~placed) << g;
    return placed + 1 == 1U << genes;
}

static bool is_legal(const problem *self, const unsigned *parents)
{
    size_t genes = self->study.genes;
    for (size_t j = 0; self->settings.max_children && j < genes; j++) {
        long children = 0;
        for (size_t g = 0; g < genes; g++)
            children += parents[g] >> j & 1;
        if (children > self->settings.max_children)
            return false;
    }
    return self->study.timed || is_acyclic(parents, genes);
}

static void enumerate(problem *self, unsigned *parents, size_t target, double score)
{
    size_t genes = self->study.genes;
    for (unsigned mask = 0; target < genes && mask < 1U << genes; mask++)
        if (!(mask >> target & 1) && self->families[target][mask] > -INFINITY) {
            parents[target] = mask;
            enumerate(self, parents, target + 1, score + self->families[target][mask]);
        }
    if (target < genes || !is_legal(self, parents))
        return;
    double weight = exp(score);
    self->total += weight;
    self->best = fmax(self->best, score);
    for (size_t g = 0; g < genes; g++)
        for (unsigned left = parents[g]; left; left &= left - 1)
            self->chances[g][__builtin_ctz(left)] += weight;
}

static void solve_exactly(problem *self)
{
    unsigned parents[MOST_GENES];
    for (size_t g = 0; g < self->study.genes; g++)
        for (unsigned mask = 0; mask < 1U << self->study.genes; mask++)
            self->families[g][mask] = mask >> g & 1 ? NAN : family_posterior(self, g, mask);
    self->best = -INFINITY;
    enumerate(self, parents, 0, 0);
}

static const rn_mcmc_target *infer(problem *self, int method, rn_mcmc_inference *inference,
                                   const rn_mcmc_inference *last)
{
    rn_mcmc_plan plan = {.seed = 1,
                         .shard = {0, 1},
                         .chains = 4,
                         .tolerance = 0.04,
                         .effort = 1,
                         .burn_in = NAN,
                         .keep = NAN};
    *inference = (rn_mcmc_inference){0};
    self->settings.method = method;
    small_data(&self->study, &inference->arena, &inference->data);
    assert_int_equal(rn_mcmc_infer(inference, &self->settings, &self->knowledge, &plan, last, NULL),
                     RN_OK);
    return self->study.timed ? inference->dynamic.targets : inference->steady.targets;
}

static void check_chances(const problem *self, const rn_mcmc_target *targets)
{
    size_t doubtful = 0;
    for (size_t g = 0; g < self->study.genes; g++)
        for (size_t j = 0; j < self->study.genes; j++) {
            double exact = self->chances[g][j] / self->total;
            assert_close(targets[g].probability[j], exact, 0.02);
            doubtful += exact > 0.02 && exact < 0.98;
        }
    assert_true(doubtful > 0);
}

static void check_sampler(problem *self, int method)
{
    rn_mcmc_inference inference;
    check_chances(self, infer(self, method, &inference, NULL));
    rn_arena_free(&inference.arena);
}

static void probabilities_equal_the_sum_over_all_networks(void **state)
{
    (void)state;
    for (size_t kind = 0; kind < 8; kind++) {
        problem self = new_problem(4 + kind / 4, kind & 1, kind & 2);
        solve_exactly(&self);
        check_sampler(&self, RN_MCMC_AUTO_METHOD);
        check_sampler(&self, RN_MCMC_SINGLE_EDGES);
    }
}

/* Dynamic networks this small are summed, so their sampler is run by hand. */
static void walks_visit_parent_sets_by_their_posterior(void **state)
{
    (void)state;
    enum { STEPS = 100000 };
    static const rn_mcmc_pair required = {"E", "B", RN_MCMC_REQUIRED, 0};
    for (size_t categories = 0; categories < 2; categories++) {
        problem self = new_problem(5, true, categories);
        self.knowledge = (rn_mcmc_knowledge){.pairs = &required, .pair_count = 1};
        self.settings.max_parents = 3;
        self.settings.ess = 20;
        solve_exactly(&self);
        rn_arena arena = {0};
        rn_mcmc_data data;
        rn_mcmc_walker walker;
        rn_mcmc_model model = small_model(&self.study, &arena, &data);
        model.max_parents = 3;
        rn_mcmc_use_pairs(NULL, &model, &self.knowledge, 0.5, &arena, NULL);
        if (categories)
            rn_mcmc_use_discrete_score(&model, &data, self.settings.ess, &arena);
        else
            rn_mcmc_use_gaussian_score(NULL, &model, &data, &(rn_mcmc_form){0}, &arena);
        assert_true(rn_mcmc_walker_open(&walker, &model, 40, &arena));
        for (size_t g = 0; g < 5; g++) {
            rn_mcmc_walker_aim(&walker, g, model.score.family(model.score.data, g, &arena));
            rn_mcmc_set first = walker.prior.required, parents[] = {first, first, first};
            rn_random random = rn_random_stream(1, "walk", g);
            double sums[5] = {0};
            /* BDeu has distant modes on so few samples. */
            (categories ? rn_mcmc_walk_tempered : rn_mcmc_walk)(&walker, parents, &random, STEPS,
                                                                sums);
            for (size_t j = 0; j < 5; j++)
                assert_close(sums[j] / STEPS, self.chances[g][j] / self.total, 0.01);
        }
        rn_arena_free(&arena);
    }
}

/* Networks this small never need a ladder, so a chain is run by hand, on lists that lack most
 * parents. */
static void shortlists_do_not_bias_a_chain(void **state)
{
    (void)state;
    enum { GENES = 5, SWEEPS = 20000 };
    static const rn_mcmc_pair required = {"E", "B", RN_MCMC_REQUIRED, 0};
    problem self = new_problem(GENES, false, false);
    self.knowledge = (rn_mcmc_knowledge){.pairs = &required, .pair_count = 1};
    self.settings.max_parents = 3;
    solve_exactly(&self);
    rn_mcmc_chain chain = {0};
    rn_arena *arena = &chain.arena;
    rn_mcmc_data data;
    rn_mcmc_model model = small_model(&self.study, arena, &data);
    model.max_parents = 3;
    rn_mcmc_use_pairs(NULL, &model, &self.knowledge, 0.5, arena, NULL);
    rn_mcmc_use_gaussian_score(NULL, &model, &data, &(rn_mcmc_form){0}, arena);
    rn_mcmc_regulators regulators;
    rn_mcmc_set states[GENES];
    rn_mcmc_shortlists shortlists = {.size = 2};
    rn_mcmc_target *no_merits = rn_mcmc_targets_new(&model, (rn_shard){0, 1}, arena);
    assert_int_equal(rn_mcmc_regulators_open(NULL, &regulators, &model, arena), RN_OK);
    assert_int_equal(rn_mcmc_shortlists_fill(NULL, &shortlists, &regulators, no_merits, arena),
                     RN_OK);
    assert_true(rn_mcmc_chain_open(&chain, &regulators, &(rn_mcmc_plan){.states = states}, 0));
    double sums[GENES][GENES] = {{0}};
    rn_mcmc_doubts doubts = {0, (size_t[]){0, 1, 2, 3, 4}, (bool[GENES]){false}};
    for (size_t sweep = 0; sweep < SWEEPS; sweep++) {
        assert_int_equal(rn_mcmc_chain_sweep(&chain, &doubts, sums[0], GENES), RN_OK);
        assert_true(doubts.count || rn_mcmc_chain_mount(&chain, &shortlists));
        doubts.count = GENES;
    }
    for (size_t g = 0; g < GENES; g++)
        for (size_t j = 0; j < GENES; j++)
            assert_close(sums[g][j] / SWEEPS / RN_MCMC_STEPS_A_SWEEP,
                         self.chances[g][j] / self.total, 0.012);
    rn_arena_free(arena);
}

static void knowledge_and_limits_are_part_of_the_prior(void **state)
{
    (void)state;
    static const rn_mcmc_pair pairs[] = {{"D", "A", RN_MCMC_REQUIRED, 0},
                                         {"A", "B", RN_MCMC_FORBIDDEN, 0},
                                         {"A", "C", RN_MCMC_LIKELY, 0.9}};
    for (size_t kind = 0; kind < 6; kind++) {
        problem self = new_problem(4, kind % 2, false);
        bool sparse = kind / 2 == 1;
        self.knowledge = (rn_mcmc_knowledge){.pairs = pairs, .pair_count = sparse ? 2 : 3};
        self.settings.prior = sparse ? RN_MCMC_SPARSE : RN_MCMC_UNIFORM;
        self.settings.max_parents = 2;
        self.settings.max_children = kind / 2 == 2;
        solve_exactly(&self);
        check_sampler(&self, RN_MCMC_AUTO_METHOD);
    }
}

static void warm_chains_reach_the_same_answer(void **state)
{
    (void)state;
    for (size_t timed = 0; timed < 2; timed++) {
        problem earlier = new_problem(4, timed, false), self = earlier;
        earlier.study = small_study(4, timed, false, 6);
        rn_mcmc_inference cold, warm;
        infer(&earlier, RN_MCMC_AUTO_METHOD, &cold, NULL);
        solve_exactly(&self);
        check_chances(&self, infer(&self, RN_MCMC_AUTO_METHOD, &warm, &cold));
        rn_arena_free(&cold.arena);
        rn_arena_free(&warm.arena);
    }
}

static void check_local_best(const problem *self, unsigned *parents)
{
    for (size_t g = 0; g < self->study.genes; g++)
        for (size_t j = 0; j < self->study.genes; j++) {
            double score = self->families[g][parents[g]];
            parents[g] ^= 1U << j;
            assert_true(j == g || !is_legal(self, parents) ||
                        self->families[g][parents[g]] < score + 1e-3);
            parents[g] ^= 1U << j;
        }
}

static void searches_find_the_best_network(void **state)
{
    (void)state;
    for (size_t timed = 0; timed < 2; timed++) {
        problem self = new_problem(4, timed, false);
        self.settings.max_parents = 3;
        solve_exactly(&self);
        for (int method = timed ? RN_MCMC_EXHAUSTIVE : RN_MCMC_FIRST_SEARCH;
             method <= RN_MCMC_FIRST_SEARCH + RN_MCMC_ANNEALING; method++) {
            rn_mcmc_inference inference;
            const rn_mcmc_target *targets = infer(&self, method, &inference, NULL);
            unsigned parents[MOST_GENES] = {0};
            double score = 0;
            for (size_t g = 0; g < 4; g++) {
                for (size_t j = 0; j < 4; j++)
                    parents[g] |= (unsigned)targets[g].probability[j] << j;
                score += self.families[g][parents[g]];
            }
            assert_true(is_legal(&self, parents));
            if (!timed && method != RN_MCMC_FIRST_SEARCH + RN_MCMC_ANNEALING)
                check_local_best(&self, parents);
            else
                assert_close(score, self.best, 1e-6);
            rn_arena_free(&inference.arena);
        }
    }
}

/* Equivalent networks, and only those, have the same BGe score. */
static void reversible_edges_differ_between_equivalent_networks(void **state)
{
    (void)state;
    problem self = new_problem(4, false, false);
    solve_exactly(&self);
    unsigned networks[543][4];
    double scores[543] = {0};
    size_t count = 0;
    for (unsigned code = 0; code < 1 << 16; code++) {
        unsigned parents[] = {code & 15, code >> 4 & 15, code >> 8 & 15, code >> 12};
        if (!is_acyclic(parents, 4))
            continue;
        for (size_t g = 0; g < 4; g++)
            scores[count] += self.families[g][networks[count][g] = parents[g]];
        count++;
    }
    assert_int_equal(count, 543);
    rn_arena arena = {0};
    rn_mcmc_data data;
    rn_mcmc_model model = small_model(&self.study, &arena, &data);
    rn_mcmc_paths paths = rn_mcmc_paths_new(&model, &arena);
    for (size_t a = 0; a < count; a++) {
        rn_mcmc_set parents[4];
        float reversible[16] = {0};
        for (size_t g = 0; g < 4; g++)
            parents[g] = set_of(networks[a][g]);
        assert_true(rn_mcmc_paths_update(&paths, parents));
        rn_mcmc_paths_count_reversible(&paths, parents, reversible);
        for (size_t edge = 0; edge < 16; edge++) {
            bool differs = false;
            for (size_t b = 0; b < count; b++)
                differs |= fabs(scores[a] - scores[b]) < 1e-10 &&
                           (networks[a][edge / 4] & ~networks[b][edge / 4]) >> edge % 4 & 1;
            assert_int_equal(reversible[edge] > 0, differs);
        }
    }
    rn_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probabilities_equal_the_sum_over_all_networks),
        cmocka_unit_test(walks_visit_parent_sets_by_their_posterior),
        cmocka_unit_test(shortlists_do_not_bias_a_chain),
        cmocka_unit_test(knowledge_and_limits_are_part_of_the_prior),
        cmocka_unit_test(warm_chains_reach_the_same_answer),
        cmocka_unit_test(searches_find_the_best_network),
        cmocka_unit_test(reversible_edges_differ_between_equivalent_networks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
