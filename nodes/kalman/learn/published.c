#include "nodes/kalman/learn/published.h"

#include <math.h>
#include <string.h>

#include "nodes/kalman/learn/refine.h"
#include "numerics/linear.h"

enum { MOST = RN_KALMAN_MOST_PROCESSES, GENES_PER_BLOCK = 128 };

/* A gene's processes. Its cost is minus its share of the score, apart from a constant. */
typedef struct choice {
    size_t count, sets[MOST];
    double weights[MOST], cost;
} choice;

typedef struct m_step {
    rn_kalman_data data;
    const rn_kalman_fit *fits;
    const rn_kalman_weights *listed;
    rn_kalman_penalties penalties;
    double *gram;         /* X'X / alpha^2, over all series */
    double **filled;      /* for each series */
    double **scaled;      /* for each series, X / alpha^2, and 0 at times not measured */
    double *alpha, *beta; /* for each series, the variances of genes in a process and in none */
    choice *choices;
} m_step;

/* One gene's least squares. A repressing link is searched with its process's sign turned. */
typedef struct problem {
    const m_step *m;
    size_t gene;
    const double *products; /* X'y / alpha^2 */
    double *listed, *diagonal;
    double *rows; /* of the Gram matrix, for the processes chosen so far */
} problem;

static double sign_of(const problem *p, size_t set)
{
    return p->listed[set] < 0 ? -1 : 1;
}

/* Without the series that lack the gene: row `set` of the Gram matrix, or its diagonal. */
static void gram_without_absent(const problem *p, size_t set, bool diagonal, double *row)
{
    const m_step *m = p->m;
    size_t n = m->listed->set_count;
    for (size_t k = 0; k < n; k++)
        row[k] = m->gram[(diagonal ? k : set) * n + k];
    for (size_t d = 0; d < m->data.count; d++) {
        const rn_kalman_course *course = &m->data.courses[d];
        for (size_t t = 0; !course->present[p->gene] && t < course->time_count; t++) {
            const double *x = m->fits[d].posterior.state + t * n, *scaled = m->scaled[d] + t * n;
            for (size_t k = 0; k < n; k++)
                row[k] -= x[diagonal ? k : set] * scaled[k];
        }
    }
}

/* Solves a few equations in place; each row ends with its right side. False if they are singular.
 */
static bool solve_small(double system[MOST][MOST + 1], size_t count, const double *diagonal)
{
    for (size_t i = 0; i < count; i++) {
        if (!(system[i][i] > 1e-9 * diagonal[i]))
            return false;
        for (size_t j = 0; j < count; j++) {
            double factor = j == i ? 0 : system[j][i] / system[i][i];
            for (size_t k = i; k <= count; k++)
                system[j][k] -= factor * system[i][k];
        }
    }
    for (size_t i = 0; i < count; i++)
        system[i][count] /= system[i][i];
    return true;
}

/* Non-negative least squares: a process whose weight comes out negative is left out, and the rest
 * are solved again. All but the last of the trial's processes have their rows. */
static void solve(const problem *p, choice *trial)
{
    const rn_kalman_penalties *penalties = &p->m->penalties;
    size_t n = p->m->listed->set_count, used[MOST], count = trial->count;
    for (size_t i = 0; i < count; i++)
        used[i] = i;
    trial->cost = INFINITY;
    while (count > 0) {
        double system[MOST][MOST + 1], right[MOST], diagonal[MOST];
        for (size_t i = 0; i < count; i++) {
            size_t a = trial->sets[used[i]];
            system[i][i] = diagonal[i] = p->diagonal[a];
            system[i][count] = right[i] = sign_of(p, a) * p->products[a] - penalties->weight;
            for (size_t j = 0; j < i; j++)
                system[i][j] = system[j][i] =
                    p->rows[used[j] * n + a] * sign_of(p, a) * sign_of(p, trial->sets[used[j]]);
        }
        if (!solve_small(system, count, diagonal))
            return;
        size_t worst = 0;
        for (size_t i = 1; i < count; i++)
            worst = system[i][count] < system[worst][count] ? i : worst;
        if (system[worst][count] <= 0) {
            count--;
            memmove(used + worst, used + worst + 1, (count - worst) * sizeof *used);
            continue;
        }
        memset(trial->weights, 0, sizeof trial->weights);
        trial->cost = 0;
        for (size_t i = 0; i < count; i++) {
            size_t set = trial->sets[used[i]];
            trial->weights[used[i]] = sign_of(p, set) * system[i][count];
            trial->cost += (p->listed[set] != 0 ? penalties->listed : penalties->unlisted) -
                           system[i][count] * right[i] / 2;
        }
        return;
    }
}

static double cost_of_noise(const m_step *m, size_t gene, const double *variances)
{
    double cost = 0;
    for (size_t d = 0; d < m->data.count; d++) {
        const rn_kalman_course *course = &m->data.courses[d];
        double squares = 0, count = 0;
        for (size_t t = 0; course->present[gene] && t < course->time_count; t++) {
            double value = m->filled[d][t * course->gene_count + gene];
            squares += value * value;
            count += course->measured[t];
        }
        cost += (squares / variances[d] + count * log(variances[d])) / 2;
    }
    return cost;
}

static choice choose(const problem *p)
{
    const m_step *m = p->m;
    size_t n = m->listed->set_count;
    choice best = {.cost = INFINITY};
    gram_without_absent(p, 0, true, p->diagonal);
    for (size_t size = 0; size == best.count && size < m->penalties.most_processes; size++) {
        const choice base = best;
        if (size > 0)
            gram_without_absent(p, base.sets[size - 1], false, p->rows + (size - 1) * n);
        for (size_t j = 0; j < n; j++) {
            double slope = p->products[j];
            for (size_t i = 0; i < size; i++)
                slope -= base.weights[i] * p->rows[i * n + j];
            if (sign_of(p, j) * slope <= m->penalties.weight)
                continue;
            choice trial = base;
            trial.sets[trial.count++] = j;
            solve(p, &trial);
            if (trial.cost < best.cost && trial.weights[size] != 0)
                best = trial;
        }
    }
    /* Only now, as one process alone may explain a gene of two worse than none does. */
    choice none = {.cost = cost_of_noise(m, p->gene, m->beta)};
    best.cost += cost_of_noise(m, p->gene, m->alpha);
    return best.cost < none.cost ? best : none;
}

static int choose_block(void *context, size_t block)
{
    const m_step *m = context;
    size_t n = m->listed->set_count, genes = m->listed->gene_count;
    size_t first = block * GENES_PER_BLOCK, count = rn_min(GENES_PER_BLOCK, genes - first);
    rn_arena scratch = {0};
    double *products = RN_NEW(&scratch, double, count *n);
    problem p = {.m = m,
                 .listed = RN_NEW(&scratch, double, n),
                 .diagonal = RN_NEW(&scratch, double, n),
                 .rows = RN_NEW(&scratch, double, MOST *n)};
    int status = scratch.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t d = 0; status == RN_OK && d < m->data.count; d++)
        rn_multiply(RN_AtB, count, n, m->data.courses[d].time_count, 1, m->filled[d] + first, genes,
                    m->scaled[d], n, 1, products, n);
    for (size_t i = 0; status == RN_OK && i < count; i++) {
        p.gene = first + i;
        p.products = products + i * n;
        memset(p.listed, 0, n * sizeof *p.listed);
        for (size_t l = 0; l < rn_kalman_sets_of(m->listed, p.gene); l++) {
            const rn_kalman_link *link = rn_kalman_link_of(m->listed, p.gene, l);
            p.listed[link->set] = link->listed;
        }
        m->choices[p.gene] = choose(&p);
    }
    rn_arena_free(&scratch);
    return status;
}

/* The variance of the genes in no process, or of all genes if there are none. */
static double unassigned_variance(const rn_kalman_course *course, const rn_kalman_weights *weights)
{
    double squares[2] = {0, 0}, counts[2] = {0, 0};
    for (size_t g = 0; g < course->gene_count; g++) {
        bool assigned = false;
        for (size_t i = 0; i < rn_kalman_sets_of(weights, g); i++)
            assigned |= rn_kalman_link_of(weights, g, i)->weight != 0;
        for (size_t t = 0; t < course->time_count; t++) {
            double value = course->values[t * course->gene_count + g];
            if (course->measured[t] && !isnan(value)) {
                squares[assigned] += value * value;
                counts[assigned]++;
            }
        }
    }
    return squares[0] > 0 ? squares[0] / counts[0] : squares[1] / counts[1];
}

static void summarize_series(m_step *m, size_t d, const rn_kalman_weights *before)
{
    const rn_kalman_course *course = &m->data.courses[d];
    const rn_kalman_fit *fit = &m->fits[d];
    size_t n = m->listed->set_count;
    m->beta[d] = unassigned_variance(course, before);
    for (size_t t = 0; t < course->time_count; t++) {
        if (!course->measured[t])
            continue;
        m->alpha[d] = fit->steps[t].noise;
        rn_add_scaled(m->scaled[d] + t * n, 1 / m->alpha[d], fit->posterior.state + t * n, n);
    }
    rn_multiply(RN_AtB, n, n, course->time_count, 1, fit->posterior.state, n, m->scaled[d], n, 1,
                m->gram, n);
}

static int collect_links(const m_step *m, rn_arena *arena, rn_kalman_weights *weights)
{
    const rn_kalman_weights *listed = m->listed;
    size_t room = listed->count + listed->gene_count * m->penalties.most_processes;
    *weights = (rn_kalman_weights){.set_count = listed->set_count,
                                   .gene_count = listed->gene_count,
                                   .links = RN_NEW(arena, rn_kalman_link, room)};
    for (size_t g = 0; weights->links && g < listed->gene_count; g++) {
        size_t first = weights->count;
        for (size_t i = 0; i < rn_kalman_sets_of(listed, g); i++) {
            weights->links[weights->count] = *rn_kalman_link_of(listed, g, i);
            weights->links[weights->count++].weight = 0;
        }
        const choice *chosen = &m->choices[g];
        for (size_t i = 0; i < chosen->count; i++) {
            size_t at = first;
            while (at < weights->count && weights->links[at].set != chosen->sets[i])
                at++;
            if (at == weights->count && chosen->weights[i] != 0)
                weights->links[weights->count++] = (rn_kalman_link){chosen->sets[i], g, 0, 0};
            if (at < weights->count)
                weights->links[at].weight += chosen->weights[i];
        }
    }
    return rn_kalman_weights_index(weights, arena);
}

static int assign_genes(rn_job *job, rn_kalman_data data, const rn_kalman_fit *fits,
                        const rn_kalman_weights *listed, const rn_kalman_weights *before,
                        rn_kalman_penalties penalties, rn_arena *arena, rn_kalman_weights *weights,
                        double *score)
{
    size_t n = listed->set_count, genes = listed->gene_count;
    rn_arena scratch = {0};
    m_step m = {.data = data,
                .fits = fits,
                .listed = listed,
                .penalties = penalties,
                .gram = RN_NEW(&scratch, double, n *n),
                .filled = RN_NEW(&scratch, double *, data.count),
                .scaled = RN_NEW(&scratch, double *, data.count),
                .alpha = RN_NEW(&scratch, double, data.count),
                .beta = RN_NEW(&scratch, double, data.count),
                .choices = RN_NEW(&scratch, choice, genes)};
    for (size_t d = 0; !scratch.failed && d < data.count; d++) {
        m.scaled[d] = RN_NEW(&scratch, double, data.courses[d].time_count *n);
        m.filled[d] = rn_kalman_fit_filled(&fits[d], &data.courses[d], &scratch);
        if (!scratch.failed)
            summarize_series(&m, d, before);
    }
    int status = scratch.failed
                     ? RN_ERROR_MEMORY
                     : rn_job_parallel(job, rn_blocks(genes, GENES_PER_BLOCK), choose_block, &m);
    *score = 0;
    for (size_t g = 0; status == RN_OK && g < genes; g++)
        *score -= m.choices[g].cost;
    if (status == RN_OK)
        status = collect_links(&m, arena, weights);
    rn_arena_free(&scratch);
    return status;
}

int rn_kalman_learn_published(rn_job *job, rn_kalman_data data, const rn_kalman_weights *listed,
                              rn_kalman_penalties penalties, size_t iterations, rn_arena *arena,
                              rn_kalman_weights *weights, double *scores)
{
    rn_arena scratch = {0};
    rn_kalman_fit *fits = RN_NEW(&scratch, rn_kalman_fit, data.count);
    int status = fits ? RN_OK : RN_ERROR_MEMORY;
    *weights = *listed;
    for (size_t i = 0; status == RN_OK && i < iterations; i++) {
        rn_kalman_weights before = *weights;
        status = rn_kalman_fit_all(job, data, &before, true, RN_KALMAN_ROUGH, fits);
        if (status == RN_OK)
            status = assign_genes(job, data, fits, listed, &before, penalties,
                                  i + 1 < iterations ? &scratch : arena, weights, &scores[i]);
        for (size_t j = 0; status == RN_OK && j < listed->set_count; j++)
            rn_kalman_fix_scale(weights, j);
    }
    rn_kalman_fits_free(fits, data.count);
    rn_arena_free(&scratch);
    return status;
}
