#include "formats/collection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/edge_layout.h"
#include "formats/edges.h"
#include "formats/gaf.h"

size_t rn_collection_add_set(rn_collection *collection, const char *name, const char *id)
{
    if (!RN_GROW(collection->ids, collection->id_capacity, collection->sets.count + 1))
        return RN_NONE;
    size_t set = rn_names_add(&collection->sets, name);
    if (set == RN_NONE)
        return RN_NONE;
    if (!collection->ids[set])
        collection->ids[set] = rn_arena_text(&collection->arena, id);
    return collection->ids[set] ? set : RN_NONE;
}

bool rn_collection_add_member(rn_collection *collection, size_t set, size_t gene, double weight)
{
    if (set == RN_NONE || gene == RN_NONE ||
        !RN_GROW(collection->members, collection->member_capacity, collection->member_count + 1))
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
    return rn_edge_sign(edges, i) < 0 ? -size : size;
}

static int read_network(rn_reader *reader, rn_collection *collection, rn_error *error)
{
    rn_edges edges = {0};
    int status = rn_edges_take(reader, &edges, error);
    size_t known = collection->member_count;
    rn_arena arena = {0};
    size_t *genes = RN_NEW(&arena, size_t, edges.names.count); /* each name's gene, plus one */
    const uint32_t *order = status ? NULL : rn_edges_order(&edges, &arena);
    status = status || (genes && order) ? status : RN_ERROR_MEMORY;
    size_t set = RN_NONE, regulator = RN_NONE;
    for (size_t n = 0; !status && n < edges.count; n++) {
        size_t i = order[n], target = edges.targets[i];
        if (!(edges.flags[i] & RN_EDGE_PRESENT) ||
            (edges.flags[i] & RN_EDGE_CONFLICTING) == RN_EDGE_CONFLICTING)
            continue;
        if (edges.regulators[i] != regulator)
            set = rn_collection_add_set(collection, edges.names.items[edges.regulators[i]], "");
        regulator = edges.regulators[i];
        if (!genes[target])
            genes[target] = rn_names_add(&collection->genes, edges.names.items[target]) + 1;
        if (!rn_collection_add_member(collection, set, genes[target] - 1, weight_of(&edges, i)))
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
    rn_arena_free(&arena);
    *network = layout.certain;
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

/* Links each set's memberships, in the order they were added, as places plus one. */
static void chain_members(const rn_collection *collection, size_t *first, size_t *next)
{
    for (size_t m = collection->member_count; m-- > 0;) {
        next[m] = first[collection->members[m].set];
        first[collection->members[m].set] = m + 1;
    }
}

int rn_collection_view(rn_collection *collection, rn_sets *sets)
{
    size_t *set = RN_NEW(&collection->arena, size_t, collection->member_count);
    size_t *gene = RN_NEW(&collection->arena, size_t, collection->member_count);
    double *weight = RN_NEW(&collection->arena, double, collection->member_count);
    size_t *first = RN_NEW(&collection->arena, size_t, collection->sets.count);
    size_t *next = RN_NEW(&collection->arena, size_t, collection->member_count);
    size_t *last_set = RN_NEW(&collection->arena, size_t, collection->genes.count);
    if (collection->arena.failed)
        return RN_ERROR_MEMORY;
    chain_members(collection, first, next);
    size_t count = 0;
    for (size_t s = 0; s < collection->sets.count; s++) {
        for (size_t link = first[s]; link; link = next[link - 1]) {
            const rn_membership *member = &collection->members[link - 1];
            if (last_set[member->gene] == s + 1)
                continue;
            last_set[member->gene] = s + 1;
            set[count] = s;
            gene[count] = member->gene;
            weight[count++] = member->weight;
        }
    }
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
