#include "nodes/mcmc/score/discrete.h"

#include "numerics/bins.h"
#include "numerics/statistics.h"

#include <string.h>

enum { BINS = 3, TABLE_SLOTS = 101, TABLE_SIZE = 256 };

/* The rows in which a parent is not at its commonest level. The others need no counting: they are
 * what is left. */
typedef struct uncommon {
    uint32_t *rows;
    size_t count, common_level;
} uncommon;

typedef struct discrete {
    const rn_mcmc_data *data;
    const size_t *regulators;
    size_t regulator_count, row_count;
    size_t *causes, *effects; /* the samples that a row reads parents and targets from */
    uint8_t *codes;           /* genes x samples */
    uint8_t *parent_codes;    /* regulators x rows */
    uncommon *uncommon;       /* for each regulator */
    size_t *levels;           /* of each gene as a parent */
    size_t most_levels, most_groups, most_parents;
    double ess;
    bool with_own_past;
} discrete;

/* The rows, grouped by the configuration of some parents. Only groups that occur are numbered. */
typedef struct grouping {
    uint32_t *groups;
    size_t count;
    double configurations; /* that could occur */
} grouping;

typedef struct family {
    const discrete *score;
    uint8_t *outcomes; /* a row that says nothing has the outcome `levels` */
    size_t levels;
    double rows;
    grouping alone;
} family;

/* A term of the score for each small count, at one size of the contingency table. */
typedef struct term_table {
    double cells;
    double terms[TABLE_SIZE];
} term_table;

typedef struct scratch {
    const family *family;
    rn_mcmc_set parents;
    grouping after[RN_MCMC_SET_SIZE];
    const grouping *counted; /* the one that `cells` and `totals` are of, or NULL */
    uint32_t *cells, *totals, *counts;
    term_table *tables;
} scratch;

static double term(double ess, double cells, uint32_t count)
{
    if (ess == 0)
        return count ? count * log(count) : 0;
    return rn_log_gamma(ess / cells + count) - rn_log_gamma(ess / cells);
}

static const double *terms_for(scratch *work, double ess, double cells, size_t half)
{
    size_t slot = (size_t)fmin(cells, 1e15) % TABLE_SLOTS * 2 + half;
    term_table *table = &work->tables[slot];
    if (table->cells != cells) {
        table->cells = cells;
        for (uint32_t n = 1; n < TABLE_SIZE; n++)
            table->terms[n] =
                ess == 0 ? term(0, cells, n) : table->terms[n - 1] + log(ess / cells + (n - 1));
    }
    return table->terms;
}

/* The score of work->counts, which has a line of outcomes for each group. Leaves it zeroed. */
static double score_counts(const family *self, scratch *work, size_t groups, double configurations)
{
    double ess = self->score->ess, cells = configurations * (double)self->levels, sum = 0;
    const double *by_cell = terms_for(work, ess, cells, 0);
    const double *by_group = terms_for(work, ess, configurations, 1);
    for (size_t g = 0; g < groups; g++) {
        const uint32_t *line = work->counts + g * (self->levels + 1);
        uint32_t total = 0;
        for (size_t y = 0; y < self->levels; y++) {
            total += line[y];
            sum += line[y] < TABLE_SIZE ? by_cell[line[y]] : term(ess, cells, line[y]);
        }
        sum -= total < TABLE_SIZE ? by_group[total] : term(ess, configurations, total);
    }
    memset(work->counts, 0, groups * (self->levels + 1) * sizeof(uint32_t));
    return ess == 0 ? sum - log(fmax(self->rows, 2)) / 2 * (cells - configurations) : sum;
}

static size_t levels_of(const discrete *score, size_t candidate)
{
    return score->levels[score->regulators[candidate]];
}

static const grouping *grouping_of(const family *self, scratch *work, const rn_mcmc_set *parents)
{
    const discrete *score = self->score;
    size_t kept = work->family == self ? rn_mcmc_set_prefix(&work->parents, parents) : 0;
    if (kept < parents->count) {
        work->family = self;
        work->parents = *parents;
        work->counted = NULL;
    }
    for (size_t d = kept; d < parents->count; d++) {
        const grouping *from = d ? &work->after[d - 1] : &self->alone;
        const uint8_t *codes = score->parent_codes + parents->items[d] * score->row_count;
        size_t levels = levels_of(score, parents->items[d]);
        uint32_t *numbers = work->counts, *groups = work->after[d].groups, count = 0;
        for (size_t r = 0; r < score->row_count; r++) {
            uint32_t *number = &numbers[from->groups[r] * levels + codes[r]];
            if (!*number)
                *number = ++count;
            groups[r] = *number - 1;
        }
        memset(numbers, 0, from->count * levels * sizeof(uint32_t));
        work->after[d].count = count;
        work->after[d].configurations = from->configurations * (double)levels;
    }
    return parents->count ? &work->after[parents->count - 1] : &self->alone;
}

static const grouping *count_cells(const family *self, scratch *work, const rn_mcmc_set *parents)
{
    const grouping *rows = grouping_of(self, work, parents);
    if (work->counted == rows)
        return rows;
    work->counted = rows;
    uint32_t line = (uint32_t)self->levels + 1;
    memset(work->totals, 0, rows->count * line * sizeof(uint32_t));
    for (size_t r = 0; r < self->score->row_count; r++)
        work->totals[work->cells[r] = rows->groups[r] * line + self->outcomes[r]]++;
    return rows;
}

/* The score with one more parent, once the cells of the others are counted. */
static double score_with(const family *self, scratch *work, const grouping *rows, size_t candidate)
{
    const discrete *score = self->score;
    const uncommon *rare = &score->uncommon[candidate];
    const uint8_t *codes = score->parent_codes + candidate * score->row_count;
    size_t levels = levels_of(score, candidate), size = rows->count * (self->levels + 1);
    const uint32_t *cells = work->cells;
    uint32_t *counts = work->counts, *common = counts + rare->common_level * size;
    for (const uint32_t *r = rare->rows; r < rare->rows + rare->count; r++)
        counts[codes[*r] * size + cells[*r]]++;
    memcpy(common, work->totals, size * sizeof(uint32_t));
    for (size_t level = 0; level < levels; level++)
        for (size_t c = 0; level != rare->common_level && c < size; c++)
            common[c] -= counts[level * size + c];
    return score_counts(self, work, rows->count * levels, rows->configurations * (double)levels);
}

static double evaluate(const void *opened, void *room, const rn_mcmc_set *parents, float *gains)
{
    const family *self = opened;
    scratch *work = room;
    if (!gains && parents->count) {
        rn_mcmc_set others = *parents;
        others.count--;
        return score_with(self, work, count_cells(self, work, &others),
                          parents->items[others.count]);
    }
    const grouping *rows = count_cells(self, work, parents);
    memcpy(work->counts, work->totals, rows->count * (self->levels + 1) * sizeof(uint32_t));
    double score = score_counts(self, work, rows->count, rows->configurations);
    for (size_t j = 0; gains && j < self->score->regulator_count; j++)
        gains[j] = (float)(score_with(self, work, rows, j) - score);
    return score;
}

static const void *open_family(const void *shared, size_t target, rn_arena *arena)
{
    const discrete *score = shared;
    const rn_mcmc_data *data = score->data;
    family *self = RN_NEW(arena, family, 1);
    uint8_t *outcomes = RN_NEW(arena, uint8_t, score->row_count);
    uint32_t *groups = RN_NEW(arena, uint32_t, score->row_count);
    if (arena->failed)
        return NULL;
    const uint8_t *codes = score->codes + target * data->sample_count;
    *self = (family){.score = score, .outcomes = outcomes, .levels = 1, .alone = {groups, 1, 1}};
    for (size_t i = 0; i < data->sample_count; i++)
        if (!data->missing[target * data->sample_count + i])
            self->levels = rn_max(self->levels, codes[i] + 1U);
    if (score->with_own_past)
        self->alone = (grouping){groups, score->levels[target], (double)score->levels[target]};
    for (size_t r = 0; r < score->row_count; r++) {
        bool observed = rn_mcmc_is_observed(data, target, score->effects[r]);
        outcomes[r] = observed ? codes[score->effects[r]] : (uint8_t)self->levels;
        groups[r] = score->with_own_past ? codes[score->causes[r]] : 0;
        self->rows += observed;
    }
    return self;
}

static void *open_scratch(const void *shared, rn_arena *arena)
{
    const discrete *score = shared;
    scratch *self = RN_NEW(arena, scratch, 1);
    if (!self)
        return NULL;
    for (size_t d = 0; d < score->most_parents; d++)
        self->after[d].groups = RN_NEW(arena, uint32_t, score->row_count);
    self->cells = RN_NEW(arena, uint32_t, score->row_count);
    self->counts =
        RN_NEW(arena, uint32_t, score->most_groups * score->most_levels * (score->most_levels + 1));
    self->totals = RN_NEW(arena, uint32_t, score->most_groups * (score->most_levels + 1));
    self->tables = RN_NEW(arena, term_table, (size_t)2 * TABLE_SLOTS);
    return arena->failed ? NULL : self;
}

static void find_rows(discrete *self, bool acyclic)
{
    const rn_mcmc_data *data = self->data;
    for (size_t i = data->timed_count; acyclic && i < data->sample_count; i++) {
        self->causes[self->row_count] = i;
        self->effects[self->row_count++] = i;
    }
    for (size_t t = 0; !acyclic && t < data->track_count; t++)
        for (size_t i = 1; i < data->tracks[t].count; i++) {
            self->causes[self->row_count] = data->tracks[t].first + i - 1;
            self->effects[self->row_count++] = data->tracks[t].first + i;
        }
}

/* Time series and static samples are binned apart. */
static void code_gene(discrete *self, size_t gene, double *row, double *sorted)
{
    const rn_mcmc_data *data = self->data;
    memcpy(row, data->values + gene * data->sample_count, data->sample_count * sizeof(double));
    if (!data->categories) {
        rn_bin_equally(row, data->timed_count, BINS, sorted);
        rn_bin_equally(row + data->timed_count, rn_mcmc_static_count(data), BINS, sorted);
    }
    for (size_t i = 0; i < data->sample_count; i++) {
        self->codes[gene * data->sample_count + i] = (uint8_t)row[i];
        self->levels[gene] = rn_max(self->levels[gene], (size_t)row[i] + 1);
    }
    self->most_levels = rn_max(self->most_levels, self->levels[gene]);
}

static void code_regulator(discrete *self, size_t j, uint32_t *rows)
{
    const uint8_t *all = self->codes + self->regulators[j] * self->data->sample_count;
    uint8_t *codes = self->parent_codes + j * self->row_count;
    size_t counts[UINT8_MAX + 1] = {0};
    uncommon rare = {.rows = rows};
    for (size_t r = 0; r < self->row_count; r++) {
        codes[r] = all[self->causes[r]];
        if (++counts[codes[r]] > counts[rare.common_level])
            rare.common_level = codes[r];
    }
    for (size_t r = 0; r < self->row_count; r++)
        if (codes[r] != rare.common_level)
            rows[rare.count++] = (uint32_t)r;
    self->uncommon[j] = rare;
}

int rn_mcmc_use_discrete_score(rn_mcmc_model *model, const rn_mcmc_data *data, double ess,
                               rn_arena *arena)
{
    size_t samples = data->sample_count;
    discrete *self = RN_NEW(arena, discrete, 1);
    double *row = RN_NEW(arena, double, 2 * samples);
    uint32_t *rare_rows = RN_NEW(arena, uint32_t, model->regulator_count * samples);
    discrete score = {.data = data,
                      .regulators = model->regulators,
                      .regulator_count = model->regulator_count,
                      .causes = RN_NEW(arena, size_t, samples),
                      .effects = RN_NEW(arena, size_t, samples),
                      .codes = RN_NEW(arena, uint8_t, data->gene_count * samples),
                      .parent_codes = RN_NEW(arena, uint8_t, model->regulator_count * samples),
                      .uncommon = RN_NEW(arena, uncommon, model->regulator_count),
                      .levels = RN_NEW(arena, size_t, data->gene_count),
                      .most_parents = model->max_parents,
                      .ess = ess,
                      .with_own_past = !model->acyclic && !model->self_is_candidate};
    if (arena->failed)
        return RN_ERROR_MEMORY;
    *self = score;
    find_rows(self, model->acyclic);
    for (size_t g = 0; g < data->gene_count; g++)
        code_gene(self, g, row, row + samples);
    for (size_t j = 0; j < model->regulator_count; j++)
        code_regulator(self, j, rare_rows + j * self->row_count);
    double configurations = pow((double)self->most_levels, (double)model->max_parents + 1);
    self->most_groups =
        (size_t)fmin(configurations, (double)rn_max(self->row_count, self->most_levels));
    model->score =
        (rn_mcmc_score){self,        model->regulator_count, 5 + (double)self->row_count / 16,
                        open_family, open_scratch,           evaluate};
    return RN_OK;
}
