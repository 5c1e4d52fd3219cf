#include "formats/collection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/edge_layout.h"
#include "formats/edges.h"
#include "formats/gaf.h"
#include "numerics/order.h"

size_t rn_collection_add_set(rn_collection *collection, const char *name, const char *id)
{
    size_t set = RN_NAME_ITEM(&collection->sets, name, collection->ids, collection->id_capacity);
    if (set == RN_NONE)
        return RN_NONE;
    if (!collection->ids[set])
        collection->ids[set] = rn_arena_text(&collection->arena, id);
    return collection->ids[set] ? set : RN_NONE;
}

bool rn_collection_add_member(rn_collection *collection, size_t set, size_t gene, double weight)
{
    size_t count = collection->member_count;
    if (set == RN_NONE || gene == RN_NONE ||
        (count == collection->member_capacity &&
         !RN_GROW(collection->members, collection->member_capacity, count + 1)))
        return false;
    collection->members[collection->member_count++] =
        (rn_membership){(uint32_t)set, (uint32_t)gene, weight};
    return true;
}

/* Enrichr's libraries write "GENE,1.0". */
static int add_gene(rn_reader *reader, const rn_row *row, size_t column, size_t set,
                    rn_collection *collection, rn_error *error)
{
    const char *name = row->cells[column], *comma = strchr(name, ',');
    char bare[256];
    if (comma && comma > name && comma < name + sizeof bare && rn_is_number(comma + 1)) {
        *(char *)mempcpy(bare, name, (size_t)(comma - name)) = '\0';
        name = bare;
    }
    size_t known = collection->genes.count, gene = rn_names_add(&collection->genes, name);
    if (!rn_collection_add_member(collection, set, gene, 1))
        return RN_ERROR_MEMORY;
    return gene < known ? RN_OK : rn_reader_check_name(reader, row->line, name, error);
}

/* R pads short rows with NA. */
static bool is_gene(const char *cell)
{
    return cell[0] && strcmp(cell, "NA") != 0;
}

static bool has_genes(const rn_row *row)
{
    for (size_t i = 2; i < row->width; i++)
        if (is_gene(row->cells[i]))
            return true;
    return false;
}

static int read_gmt_row(rn_reader *reader, const rn_row *row, rn_collection *collection,
                        rn_error *error)
{
    if (!row->cells[0][0])
        return rn_fail_at(error, rn_reader_path(reader), row->line, "the set has no name");
    int status = rn_reader_check_name(reader, row->line, row->cells[0], error);
    /* An odd byte in a description costs only the description. */
    bool described = rn_reader_check_name(reader, row->line, row->cells[1], NULL) == RN_OK;
    size_t set = rn_collection_add_set(collection, row->cells[0], described ? row->cells[1] : "");
    for (size_t i = 2; !status && i < row->width; i++)
        if (is_gene(row->cells[i]))
            status = add_gene(reader, row, i, set, collection, error);
    return set == RN_NONE ? RN_ERROR_MEMORY : status;
}

static int read_gmt(rn_reader *reader, rn_collection *collection, rn_error *error)
{
    size_t rows = 0, empty = 0, known = collection->sets.count;
    rn_row row;
    int status = RN_OK;
    while (!status && !(status = rn_reader_next(reader, &row, error)) && row.count > 0) {
        if (rows == 0 && rn_word_in(rn_cell(&row, 2), "genes gene1 members genesymbols"))
            if (rn_word_in(row.cells[0], "name setname id " RN_REGULATOR_WORDS))
                continue;
        if (!has_genes(&row)) {
            empty++;
            continue;
        }
        rows++;
        status = read_gmt_row(reader, &row, collection, error);
    }
    if (status)
        return status;
    if (rows == 0) {
        rn_fail_at(error, rn_reader_path(reader), 0, "the file holds no gene set");
        return rn_remedy(error, RN_ERROR_INPUT,
                         "a GMT has a row for each set: name, description and genes, with tabs "
                         "between them");
    }
    if (rn_reader_settings(reader)->separator == ' ')
        rn_reader_note(reader, "has no tabs, so each row's first two words are taken as the set's "
                               "name and description");
    if (empty > 0)
        rn_reader_note(reader, "skipped %zu rows without genes", empty);
    if (rows > collection->sets.count - known)
        rn_reader_note(reader, "%zu rows repeat a set's name, and were joined with that set",
                       rows - (collection->sets.count - known));
    return RN_OK;
}

static double weight_of(const rn_edges *edges, size_t i)
{
    double size = isnan(edges->scores[i]) || edges->scores[i] == 0 ? 1 : fabs(edges->scores[i]);
    return copysign(size, rn_edge_sign(edges, i));
}

static int read_network(rn_reader *reader, rn_collection *collection, rn_error *error)
{
    rn_edges edges = {0};
    int status = rn_edges_take(reader, &edges, error);
    size_t known = collection->member_count;
    rn_arena arena = {0};
    /* Each name's set and gene, plus one. */
    size_t *sets = RN_NEW(&arena, size_t, edges.names.count);
    size_t *genes = RN_NEW(&arena, size_t, edges.names.count);
    if (!status && (arena.failed || !RN_GROW(collection->members, collection->member_capacity,
                                             known + edges.count)))
        status = RN_ERROR_MEMORY;
    for (size_t i = 0; !status && i < edges.count; i++) {
        size_t regulator = edges.regulators[i], target = edges.targets[i];
        if (!(edges.flags[i] & RN_EDGE_PRESENT) ||
            (edges.flags[i] & RN_EDGE_CONFLICTING) == RN_EDGE_CONFLICTING)
            continue;
        if (!sets[regulator])
            sets[regulator] =
                rn_collection_add_set(collection, edges.names.items[regulator], "") + 1;
        if (!genes[target])
            genes[target] = rn_names_add(&collection->genes, edges.names.items[target]) + 1;
        if (!rn_collection_add_member(collection, sets[regulator] - 1, genes[target] - 1,
                                      weight_of(&edges, i)))
            status = RN_ERROR_MEMORY;
    }
    rn_arena_free(&arena);
    rn_edges_free(&edges);
    if (!status && collection->member_count == known)
        return rn_fail_at(error, rn_reader_path(reader), 0, "the network has no edge");
    return status;
}

static bool is_go(const rn_row *row)
{
    const char *first = rn_cell(row, 0), *aspect = rn_cell(row, RN_GAF_ASPECT);
    return strstr(first, "gaf-version:") || strstr(first, "format-version:") == first ||
           (strstr(rn_cell(row, RN_GAF_TERM), "GO:") && strlen(aspect) == 1 &&
            strchr("PFC", *aspect));
}

static int refuse_other_formats(rn_reader *reader, rn_error *error)
{
    rn_row row;
    rn_mark start = rn_reader_mark(reader);
    int status = rn_reader_next(reader, &row, error);
    while (!status && rn_cell(&row, 0)[0] == '!' && !is_go(&row) &&
           rn_reader_is_near(reader, start))
        status = rn_reader_next(reader, &row, error);
    if (!status && is_go(&row)) {
        rn_fail_at(error, rn_reader_path(reader), row.line, "this is a Gene Ontology file");
        status = rn_remedy(error, RN_ERROR_INPUT, "give it as --gaf ANNOTATIONS --obo ONTOLOGY");
    }
    if (!status)
        status = rn_reader_next(reader, &row, error);
    if (!status && row.width > 1 && rn_word_in(row.cells[0], "na") &&
        rn_word_in(row.cells[1], "na")) {
        rn_fail_at(error, rn_reader_path(reader), row.line,
                   "this is a GMX, with a set in each column");
        status = rn_remedy(error, RN_ERROR_INPUT, "transpose it, which gives a GMT");
    }
    rn_reader_return(reader, start);
    return status;
}

/* Gene1 and Gene2 head a network's columns, but they are also what made-up genes are called. */
static bool lists_numbered_genes(const rn_row *row)
{
    size_t first = rn_row_find(row, "gene1"), third = rn_row_find(row, "gene3");
    return first != RN_NONE && row->cells[0][0] && (first >= 2 || (first == 1 && third != RN_NONE));
}

static int is_network(rn_reader *reader, bool *network, rn_error *error)
{
    /* What the look ahead has to say is said again by the reading, or is beside the point. */
    rn_reading *settings = rn_reader_settings(reader);
    rn_buffer *notes = settings->notes, unwanted = {0};
    settings->notes = &unwanted;
    rn_arena arena = {0};
    rn_row first;
    rn_edge_layout layout;
    rn_mark start = rn_reader_mark(reader);
    int status = rn_edge_layout_find(reader, &arena, &first, &layout, error);
    rn_reader_return(reader, start);
    settings->notes = notes;
    rn_buffer_free(&unwanted);
    *network = !status && layout.certain && !lists_numbered_genes(&first);
    rn_arena_free(&arena);
    return status;
}

int rn_collection_read(const char *path, const rn_reading *reading, rn_collection *collection,
                       rn_error *error)
{
    rn_reader *reader = NULL;
    bool network = false;
    int status = rn_reader_open(path, reading, &reader, error);
    if (!status)
        status = refuse_other_formats(reader, error);
    if (!status)
        status = is_network(reader, &network, error);
    if (!status)
        status = (network ? read_network : read_gmt)(reader, collection, error);
    rn_reader_close(reader);
    return status;
}

/* Gives the repeats of a gene in a set the gene UINT32_MAX. */
static bool mark_repeats(rn_collection *collection, rn_arena *arena)
{
    size_t count = collection->member_count;
    uint32_t *keys = RN_NEW(arena, uint32_t, count), *by_set = RN_NEW(arena, uint32_t, count);
    uint32_t *starts = RN_NEW(arena, uint32_t, collection->sets.count + 1);
    uint32_t *last_set = RN_NEW(arena, uint32_t, collection->genes.count); /* plus one */
    if (arena->failed)
        return false;
    for (size_t m = 0; m < count; m++)
        keys[m] = collection->members[m].set;
    rn_group(keys, count, collection->sets.count, starts, by_set);
    for (size_t m = 0; m < count; m++)
        keys[m] = collection->members[m].gene;
    for (uint32_t set = 0; set < collection->sets.count; set++) {
        for (size_t i = starts[set]; i < starts[set + 1]; i++) {
            uint32_t gene = keys[by_set[i]];
            if (last_set[gene] == set + 1)
                collection->members[by_set[i]].gene = UINT32_MAX;
            last_set[gene] = set + 1;
        }
    }
    return true;
}

int rn_collection_view(rn_collection *collection, rn_sets *sets)
{
    rn_arena scratch = {0};
    bool marked = mark_repeats(collection, &scratch);
    rn_arena_free(&scratch);
    size_t *set = RN_NEW(&collection->arena, size_t, collection->member_count);
    size_t *gene = RN_NEW(&collection->arena, size_t, collection->member_count);
    double *weight = RN_NEW(&collection->arena, double, collection->member_count);
    if (!marked || collection->arena.failed)
        return RN_ERROR_MEMORY;
    size_t count = 0;
    for (size_t m = 0; m < collection->member_count; m++) {
        rn_membership member = collection->members[m];
        set[count] = member.set;
        gene[count] = member.gene;
        weight[count] = member.weight;
        count += member.gene != UINT32_MAX;
    }
    free(collection->members);
    collection->members = NULL;
    collection->member_count = collection->member_capacity = 0;
    *sets = (rn_sets){
        .set_count = collection->sets.count,
        .gene_count = collection->genes.count,
        .member_count = count,
        .names = collection->sets.items,
        .ids = collection->ids,
        .genes = collection->genes.items,
        .aliases = collection->aliases,
        .set = set,
        .gene = gene,
        .weight = weight,
    };
    return RN_OK;
}

void rn_collection_free(rn_collection *collection)
{
    rn_names_free(&collection->sets);
    rn_names_free(&collection->genes);
    free(collection->ids);
    free(collection->aliases);
    rn_arena_free(&collection->alias_texts);
    free(collection->members);
    rn_arena_free(&collection->arena);
    *collection = (rn_collection){0};
}
