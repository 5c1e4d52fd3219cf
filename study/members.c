/* Matches gene sets to the genes of a matrix. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "numerics/order.h"
#include "study/genes.h"
#include "study/sets.h"
#include "study/table.h"

/* Fewer matches than this share of either side's genes are chance, or ids of two kinds. */
#define FEW_MATCHES 0.05

/* Where one of the sets' genes is in the matrix. Lower ranks are better. */
typedef struct claim {
    size_t place, rank;
    rn_gene_match how;
    bool by_alias;
} claim;

/* Symbols and ids rank by how well they match. Synonyms follow, in their order. */
enum { SYNONYM_RANK = RN_GENE_ABSENT };

static size_t name_count(const rn_sets *sets, size_t g)
{
    return 1 + (sets->aliases ? sets->aliases[g].count : 0);
}

static claim claim_by_name(const rn_sets *sets, size_t g, size_t n, const rn_gene_index *index)
{
    claim found = {.by_alias = n > 0};
    const char *name = n == 0 ? sets->genes[g] : sets->aliases[g].items[n - 1];
    found.place = rn_gene_find(index, name, &found.how);
    found.rank = (n < 2 ? 0 : (n - 1) * SYNONYM_RANK) + found.how;
    return found;
}

/* A row of the matrix belongs to the best claim on it, or to none if two synonyms tie for it.
 * Each gene then takes the best row that is its own. */
static claim *place_genes(const rn_sets *sets, const rn_gene_index *index, size_t gene_count,
                          rn_arena *arena)
{
    claim *claims = RN_NEW(arena, claim, sets->gene_count);
    size_t *best = RN_NEW(arena, size_t, gene_count), *owner = RN_NEW(arena, size_t, gene_count);
    if (arena->failed)
        return NULL;
    for (size_t place = 0; place < gene_count; place++)
        best[place] = RN_NONE;
    for (size_t g = 0; sets->aliases && g < sets->gene_count; g++) {
        for (size_t n = 0; n < name_count(sets, g); n++) {
            claim found = claim_by_name(sets, g, n, index);
            if (found.place == RN_NONE || found.rank > best[found.place])
                continue;
            owner[found.place] = found.rank < best[found.place] ? g : RN_NONE;
            best[found.place] = found.rank;
        }
    }
    for (size_t g = 0; g < sets->gene_count; g++) {
        claims[g] = (claim){.place = RN_NONE, .rank = RN_NONE};
        for (size_t n = 0; n < name_count(sets, g); n++) {
            claim found = claim_by_name(sets, g, n, index);
            if (found.place == RN_NONE || found.rank >= claims[g].rank)
                continue;
            if (found.rank < SYNONYM_RANK ? found.rank <= best[found.place]
                                          : owner[found.place] == g)
                claims[g] = found;
        }
    }
    return claims;
}

static void count_matches(const rn_sets *sets, const claim *claims, rn_arena *arena,
                          rn_members *members)
{
    bool *listed = RN_NEW(arena, bool, sets->gene_count);
    bool *covered = RN_NEW(arena, bool, members->matrix_genes);
    for (size_t m = 0; !arena->failed && m < sets->member_count; m++) {
        const claim *found = &claims[sets->gene[m]];
        if (listed[sets->gene[m]])
            continue;
        listed[sets->gene[m]] = true;
        members->listed_genes++;
        if (found->place == RN_NONE)
            continue;
        members->found_genes++;
        members->found_by_stem += found->how == RN_GENE_BY_STEM;
        members->found_by_case += found->how == RN_GENE_BY_CASE;
        members->found_by_alias += found->by_alias;
        members->covered_genes += !covered[found->place];
        covered[found->place] = true;
    }
}

typedef struct member {
    size_t place;
    double weight;
} member;

typedef struct matched_set {
    const char *name, *id;
    member *members;
    size_t listed, found;
    bool dropped;
} matched_set;

static int compare_sets(const void *first, const void *second)
{
    const matched_set *a = first, *b = second;
    return a->dropped != b->dropped ? a->dropped - b->dropped : strcmp(a->name, b->name);
}

/* Members come by rising place. Two spellings of one gene count once. */
static void add_member(matched_set *set, member added)
{
    if (set->found > 0 && set->members[set->found - 1].place == added.place) {
        member *last = &set->members[set->found - 1];
        last->weight = added.weight > last->weight ? added.weight : last->weight;
        set->listed--;
    } else {
        set->members[set->found++] = added;
    }
}

static matched_set *gather_sets(const rn_sets *sets, const claim *claims, const rn_members *members,
                                rn_arena *arena)
{
    matched_set *matched = RN_NEW(arena, matched_set, sets->set_count);
    member *room = RN_NEW(arena, member, sets->member_count);
    size_t absent = members->matrix_genes; /* the place of the genes that have none */
    uint32_t *places = RN_NEW(arena, uint32_t, sets->member_count);
    uint32_t *by_place = RN_NEW(arena, uint32_t, sets->member_count);
    uint32_t *starts = RN_NEW(arena, uint32_t, absent + 2);
    if (arena->failed)
        return NULL;
    for (size_t m = 0; m < sets->member_count; m++) {
        matched[sets->set[m]].listed++;
        places[m] = (uint32_t)rn_min(claims[sets->gene[m]].place, absent);
    }
    for (size_t s = 0; s < sets->set_count; s++) {
        matched[s].name = sets->names[s];
        matched[s].id = sets->ids ? sets->ids[s] : "";
        matched[s].members = room;
        room += matched[s].listed;
    }
    rn_group(places, sets->member_count, absent + 1, starts, by_place);
    for (size_t i = 0; i < starts[absent]; i++) {
        size_t m = by_place[i];
        add_member(&matched[sets->set[m]], (member){places[m], sets->weight ? sets->weight[m] : 1});
    }
    for (size_t s = 0; s < sets->set_count; s++)
        matched[s].dropped = matched[s].found < members->minimum;
    qsort(matched, sets->set_count, sizeof *matched, compare_sets);
    return matched;
}

static void lay_out(const matched_set *matched, const rn_sets *sets, rn_arena *arena,
                    rn_members *members)
{
    members->names = RN_NEW(arena, const char *, sets->set_count);
    members->ids = RN_NEW(arena, const char *, sets->set_count);
    members->listed = RN_NEW(arena, size_t, sets->set_count);
    members->start = RN_NEW(arena, size_t, sets->set_count + 1);
    members->gene = RN_NEW(arena, size_t, sets->member_count);
    members->weight = RN_NEW(arena, double, sets->member_count);
    for (size_t s = 0, m = 0; !arena->failed && s < sets->set_count; s++) {
        members->names[s] = matched[s].name;
        members->ids[s] = matched[s].id;
        members->listed[s] = matched[s].listed;
        for (size_t i = 0; i < matched[s].found; i++, m++) {
            members->gene[m] = matched[s].members[i].place;
            members->weight[m] = matched[s].members[i].weight;
        }
        members->start[s + 1] = m;
        members->set_count += !matched[s].dropped;
        members->dropped_count += matched[s].dropped;
    }
}

static bool is_gene(const rn_gene_index *index, const char *name)
{
    return !isdigit((unsigned char)name[0]) && rn_gene_find(index, name, NULL) != RN_NONE;
}

/* A GMT that was typed without descriptions has genes in their place. One that was typed with a set
 * in each column has genes for names too, in all rows but the first. A regulator's set may well be
 * named and described after it. */
static int check_layout(const rn_sets *sets, const rn_gene_index *index, rn_members *members,
                        rn_error *error)
{
    size_t described = 0, named = 0;
    for (size_t s = 0; sets->ids && s < sets->set_count; s++) {
        if (is_gene(index, sets->ids[s]) && !strcasestr(sets->names[s], sets->ids[s])) {
            described++;
            named += is_gene(index, sets->names[s]);
        }
    }
    members->gene_descriptions = 2 * described > sets->set_count ? described : 0;
    if (2 * named <= sets->set_count || is_gene(index, sets->names[0]) ||
        is_gene(index, sets->ids[0]))
        return RN_OK;
    rn_fail(
        error, RN_ERROR_INPUT,
        "the sets seem to stand in columns: %zu of the %zu rows start with two genes of the data",
        named, sets->set_count);
    return rn_remedy(error, RN_ERROR_INPUT, "give each set a row: name, description and genes");
}

static int check_matches(const rn_sets *sets, const char *const *genes, const rn_members *members,
                         rn_error *error)
{
    size_t possible = rn_min(members->listed_genes, members->matrix_genes);
    bool few =
        members->found_genes == 0 || (double)members->found_genes < FEW_MATCHES * (double)possible;
    if (few) {
        char theirs[256], ours[256];
        rn_fail(error, RN_ERROR_INPUT,
                "%zu of the sets' %zu genes match the %zu genes of the data: the data has %s, and "
                "the sets have %s",
                members->found_genes, members->listed_genes, members->matrix_genes,
                rn_genes_describe(genes, members->matrix_genes, ours, sizeof ours),
                rn_genes_describe(sets->genes, sets->gene_count, theirs, sizeof theirs));
        return rn_remedy(error, RN_ERROR_INPUT,
                         "use sets of this species and kind of id, name the table's column of such "
                         "ids with --id-column, or give --map FILE with two columns: the data's id "
                         "and the sets' id");
    }
    if (members->set_count > 0)
        return RN_OK;
    size_t most = 0;
    for (size_t s = 0; s < members->dropped_count; s++)
        most = rn_max(most, members->start[s + 1] - members->start[s]);
    rn_fail(error, RN_ERROR_INPUT,
            "a set needs %zu measured genes, and the best of the %zu sets has %zu; %zu of the "
            "sets' %zu genes match the data",
            members->minimum, members->dropped_count, most, members->found_genes,
            members->listed_genes);
    return rn_remedy(
        error, RN_ERROR_INPUT, "%s",
        members->gene_descriptions > 0
            ? "a GMT's second column is a description, but holds genes here: add an empty one"
            : "use larger sets, or --map FILE if the data's ids are of another kind");
}

int rn_sets_match(const rn_sets *sets, const char *const *genes, size_t gene_count, size_t minimum,
                  rn_arena *arena, rn_members *members, rn_error *error)
{
    *members = (rn_members){.matrix_genes = gene_count, .minimum = rn_max(minimum, 1)};
    rn_arena scratch = {0};
    const rn_gene_index *index = rn_gene_index_new(genes, gene_count, &scratch);
    const claim *claims = place_genes(sets, index, gene_count, &scratch);
    if (claims)
        count_matches(sets, claims, &scratch, members);
    const matched_set *matched = claims ? gather_sets(sets, claims, members, &scratch) : NULL;
    if (matched)
        lay_out(matched, sets, arena, members);
    int status = matched ? check_layout(sets, index, members, error) : RN_OK;
    rn_arena_free(&scratch);
    if (!matched || arena->failed)
        return rn_fail(error, RN_ERROR_MEMORY, "out of memory while matching the gene sets");
    return status != RN_OK ? status : check_matches(sets, genes, members, error);
}

void rn_members_note(const rn_members *members, rn_job *job)
{
    rn_job_note(job, "%zu of the sets' %zu genes (%.0f%%) are among the %zu genes measured",
                members->found_genes, members->listed_genes,
                100.0 * (double)members->found_genes / (double)rn_max(members->listed_genes, 1),
                members->matrix_genes);
    if (members->found_by_stem > 0)
        rn_job_note(job, "%zu of the sets' genes were matched without their Ensembl version",
                    members->found_by_stem);
    if (members->found_by_alias > 0)
        rn_job_note(job, "%zu of the sets' genes were matched by their database id or a synonym",
                    members->found_by_alias);
    if (members->found_by_case > 0)
        rn_job_note(job,
                    "%zu of the sets' genes were matched ignoring case; between species, this is "
                    "not orthology",
                    members->found_by_case);
    if (members->gene_descriptions > 0)
        rn_job_note(
            job,
            "%zu sets have a gene of the data as their description, which is never a member; "
            "if it is meant as one, add an empty second column to the GMT",
            members->gene_descriptions);
    if (members->dropped_count > 0)
        rn_job_note(job,
                    "%zu of %zu sets were dropped for having fewer than %zu measured genes, "
                    "such as \"%s\"; set_coverage.tsv lists them",
                    members->dropped_count, members->set_count + members->dropped_count,
                    members->minimum, members->names[members->set_count]);
}

rn_frame *rn_members_table(const rn_members *members, const rn_job *job)
{
    rn_rows *rows = rn_rows_begin("set_coverage", "process id listed found used");
    for (size_t s = 0; s < members->set_count + members->dropped_count; s++) {
        rn_rows_text(rows, members->names[s]);
        rn_rows_text(rows, members->ids[s][0] ? members->ids[s] : NULL);
        rn_rows_number(rows, (double)members->listed[s]);
        rn_rows_number(rows, (double)(members->start[s + 1] - members->start[s]));
        rn_rows_number(rows, s < members->set_count);
    }
    return rn_rows_end(rows, job, "table");
}
