#include "formats/expression/id_map.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/expression/formats.h"
#include "study/genes.h"

#define SOURCE_WORDS \
    "probe probeid probesetid probeset transcript transcriptid transcriptstableid " \
    "transcriptstableidversion ensembltranscriptid tx txname txid targetid idref id"
#define GENE_WORDS \
    "genesymbol symbol hgncsymbol mgisymbol externalgenename orf gene genename geneid " \
    "genestableid ensemblgeneid name"

enum { LONGEST_ID = 255, IDS_TRIED = 2000 };

static bool add_pair(rn_id_lookup *lookup, const char *key, const char *gene)
{
    size_t known = lookup->keys.count;
    if (!RN_GROW(lookup->genes, lookup->capacity, known + 1))
        return false;
    size_t number = rn_names_add(&lookup->keys, key);
    if (number != RN_NONE)
        lookup->genes[number] = number == known || lookup->genes[number] == gene ? gene : NULL;
    return number != RN_NONE;
}

/* The id without a version, for Ensembl and RefSeq, or without what GENCODE appends. */
static const char *bare_id(const char *id, char *room)
{
    size_t length = rn_min(strcspn(id, "|"), LONGEST_ID);
    *(char *)mempcpy(room, id, length) = '\0';
    bool is_refseq = length > 3 && room[2] == '_' && strchr("NX", room[0]);
    room[is_refseq ? strcspn(room, ".") : rn_gene_stem(room)] = '\0';
    return room;
}

static const char *keep_name(rn_id_map *map, const char *name)
{
    size_t number = rn_names_add(&map->names, name);
    return number == RN_NONE ? NULL : map->names.items[number];
}

static int add_row(rn_id_map *map, const char *source, const char *gene)
{
    if (!source[0] || rn_is_missing(gene) || strcmp(gene, "---") == 0)
        return RN_OK;
    char room[LONGEST_ID + 1];
    bool several = strstr(gene, "///");
    source = keep_name(map, source);
    gene = keep_name(map, gene);
    return source && gene &&
                   add_pair(&map->forward, bare_id(source, room), several ? NULL : gene) &&
                   add_pair(&map->backward, bare_id(gene, room), source)
               ? RN_OK
               : RN_ERROR_MEMORY;
}

/* Without telling names, the first column maps to the second. */
static int choose_columns(const rn_id_map *map, const rn_row *header, const char *wanted,
                          size_t *source, size_t *gene, rn_error *error)
{
    *source = rn_row_find(header, SOURCE_WORDS);
    if (*source == RN_NONE)
        *source = header->width > 2 && !header->cells[0][0] && rn_is_gene_heading(header->cells[1]);
    rn_row rest = *header;
    const char *source_heading = rest.cells[*source];
    rest.cells[*source] = "";
    *gene = rn_is_gene_heading(rn_cell(header, *source + 1)) && header->width <= 3
                ? *source + 1
                : rn_row_find(&rest, GENE_WORDS);
    rest.cells[*source] = source_heading;
    if (*gene == RN_NONE)
        *gene = *source + 1 < header->width ? *source + 1 : 0;
    for (size_t i = 0; wanted && i <= header->width; i++) {
        if (i == header->width)
            return rn_fail_at(error, map->path, header->line, "no column is named \"%s\"", wanted);
        if (strcasecmp(header->cells[i], wanted) == 0) {
            *gene = i;
            break;
        }
    }
    if (*gene != *source)
        return RN_OK;
    return rn_fail_at(error, map->path, header->line,
                      "a map needs two columns: the table's ids, and their genes");
}

/* GEO's platform files begin with lines of ^ and !. */
static int read_map_header(rn_reader *reader, rn_row *row, rn_error *error)
{
    for (;;) {
        int status = rn_reader_peek(reader, row, error);
        bool is_preamble =
            !status && row->count > 0 && row->cells[0][0] && strchr("^!", row->cells[0][0]);
        if (!is_preamble)
            return status ? status : rn_reader_header(reader, row, error);
        if ((status = rn_reader_skip_to(reader, row->line + 1, error)))
            return status;
    }
}

int rn_id_map_read(const char *path, const rn_hints *hints, rn_job *job, rn_id_map *map,
                   rn_error *error)
{
    map->path = path;
    rn_reading reading = {
        .encoding = hints->text.encoding, .decimal = RN_DECIMAL_POINT, .job = job};
    rn_reader *reader = NULL;
    rn_row row = {0};
    size_t source = 0;
    size_t gene = 0;
    int status = rn_reader_open(path, &reading, &reader, error);
    if (!status && !(status = read_map_header(reader, &row, error)))
        status = choose_columns(map, &row, hints->map_column, &source, &gene, error);
    /* The first row may be data. If it is a header, no id will match it. */
    while (!status && row.count > 0) {
        if (!(status = rn_reader_check_name(reader, row.line, rn_cell(&row, gene), error)) &&
            !(status = add_row(map, rn_cell(&row, source), rn_cell(&row, gene))))
            status = rn_reader_next(reader, &row, error);
    }
    rn_reader_close(reader);
    return status;
}

static void free_lookup(rn_id_lookup *lookup)
{
    rn_names_free(&lookup->keys);
    free(lookup->genes);
}

void rn_id_map_free(rn_id_map *map)
{
    free_lookup(&map->forward);
    free_lookup(&map->backward);
    rn_names_free(&map->names);
    *map = (rn_id_map){0};
}

/* The gene in GENCODE's ENST...|ENSG...|..., or NULL. */
static const char *gencode_gene(const char *id)
{
    const char *bar = strncmp(id, "ENS", 3) == 0 ? strchr(id, '|') : NULL;
    return bar && strncmp(bar + 1, "ENS", 3) == 0 ? bar + 1 : NULL;
}

static size_t find_id(const rn_id_lookup *lookup, const char *id)
{
    char room[LONGEST_ID + 1];
    size_t number = rn_names_find(&lookup->keys, bare_id(id, room));
    if (number == RN_NONE && gencode_gene(id))
        number = rn_names_find(&lookup->keys, bare_id(gencode_gene(id), room));
    return number;
}

/* The share of the ids that are found, judged by a spread of them. */
static double share_found(const rn_id_lookup *lookup, const rn_matrix *matrix)
{
    size_t found = 0;
    size_t tried = 0;
    for (size_t i = 0; i < matrix->gene_count; i += 1 + matrix->gene_count / IDS_TRIED, tried++)
        found += find_id(lookup, matrix->genes[i]) != RN_NONE;
    return (double)found / (double)tried;
}

static bool finds_any(const rn_id_lookup *lookup, const rn_matrix *matrix)
{
    for (size_t i = 0; i < matrix->gene_count; i++)
        if (find_id(lookup, matrix->genes[i]) != RN_NONE)
            return true;
    return false;
}

static int apply_no_map(rn_matrix *matrix)
{
    size_t renamed = 0;
    for (size_t i = 0; i < matrix->gene_count; i++) {
        const char *gene = gencode_gene(matrix->genes[i]);
        if (gene)
            matrix->genes[i] =
                rn_arena_format(&matrix->gene_arena, "%.*s", (int)strcspn(gene, "|"), gene);
        renamed += gene != NULL;
    }
    if (renamed > 0)
        rn_matrix_note(matrix, "%zu transcripts go by the gene that their ids name", renamed);
    matrix->has_transcripts = matrix->has_transcripts && renamed == 0;
    return matrix->gene_arena.failed ? RN_ERROR_MEMORY : RN_OK;
}

static int fail_unmatched(const rn_id_map *map, const rn_matrix *matrix, rn_error *error)
{
    char ours[300];
    char theirs[300];
    const rn_names *keys = &map->forward.keys;
    rn_fail_at(error, matrix->path, 0, "none of its ids is in the map: it has %s, and %s has %s",
               rn_genes_describe(matrix->genes, matrix->gene_count, ours, sizeof ours), map->path,
               rn_genes_describe(keys->items, keys->count, theirs, sizeof theirs));
    return rn_remedy(error, RN_ERROR_INPUT,
                     "give --map a table with these ids in its first column");
}

int rn_id_map_apply(const rn_id_map *map, rn_matrix *matrix, rn_error *error)
{
    if (!map)
        return apply_no_map(matrix);
    const rn_id_lookup *lookup = &map->forward;
    double found = share_found(lookup, matrix);
    /* The columns may be the other way round; or the table has genes already, which are fewer. */
    if (found < 0.5 && share_found(&map->backward, matrix) > found) {
        if (map->backward.keys.count < map->forward.keys.count) {
            rn_matrix_note(matrix, "its ids are already the genes of %s", map->path);
            return RN_OK;
        }
        lookup = &map->backward;
    } else if (!finds_any(lookup, matrix)) {
        return fail_unmatched(map, matrix, error);
    }
    size_t total = matrix->gene_count;
    size_t ambiguous = 0;
    for (size_t i = 0; i < total; i++) {
        size_t number = find_id(lookup, matrix->genes[i]);
        matrix->genes[i] = number == RN_NONE ? NULL : lookup->genes[number];
        ambiguous += number != RN_NONE && !matrix->genes[i];
    }
    size_t absent = rn_matrix_drop_unnamed(matrix) - ambiguous;
    matrix->has_transcripts = matrix->lacks_ids = false;
    if (matrix->gene_count == 0)
        return rn_fail_at(error, matrix->path, 0, "%s gives none of its ids a single gene",
                          map->path);
    rn_matrix_note(matrix,
                   "mapped %zu of %zu ids to genes; left out %zu that the map lacks and %zu that "
                   "stand for several",
                   matrix->gene_count, total, absent, ambiguous);
    return RN_OK;
}
