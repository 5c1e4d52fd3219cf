#include "formats/gaf.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/source.h"

enum {
    ID = 1,
    SYMBOL,
    RELATION,
    TERM = RN_GAF_TERM,
    EVIDENCE = 6,
    ASPECT = RN_GAF_ASPECT,
    SYNONYMS = 10
};

#define EXPERIMENTAL_CODES "imp ida igi ipi iep exp htp hda hmp hgi hep"

static bool is_negated(const char *relation)
{
    for (; *relation; relation += strspn(relation, "| ")) {
        size_t length = strcspn(relation, "| ");
        if (length == 3 && strncasecmp(relation, "NOT", 3) == 0)
            return true;
        relation += length;
    }
    return false;
}

/* The texts follow their pointers in one block. */
static bool set_aliases(rn_annotations *annotations, size_t gene, const rn_row *row)
{
    const char *id = row->cells[ID], *synonyms = rn_cell(row, SYNONYMS);
    size_t most = 2, count = 1;
    for (const char *letter = synonyms; *letter; letter++)
        most += *letter == '|';
    size_t text_size = strlen(id) + strlen(synonyms) + 2;
    const char **aliases =
        RN_NEW(&annotations->arena, const char *, most + rn_blocks(text_size, sizeof(char *)));
    if (!aliases)
        return false;
    aliases[0] = (char *)(aliases + most);
    char *text = stpcpy((char *)(aliases + most), id) + 1;
    memcpy(text, synonyms, strlen(synonyms) + 1);
    for (const char *alias = NULL; (alias = strsep(&text, "|"));)
        if (alias[0] && rn_is_utf8(alias))
            aliases[count++] = alias;
    annotations->aliases[gene] = (rn_texts){aliases, count};
    return true;
}

/* Products that share a symbol are one gene, and the first id by bytes gives its aliases. */
static int take_gene(const rn_reader *reader, const rn_row *row, rn_annotations *annotations,
                     size_t *gene, rn_error *error)
{
    const char *symbol = row->cells[SYMBOL][0] ? row->cells[SYMBOL] : row->cells[ID];
    *gene = RN_NAME_ITEM(&annotations->genes, symbol, annotations->aliases,
                         annotations->alias_capacity);
    if (*gene == RN_NONE)
        return RN_ERROR_MEMORY;
    const rn_texts *known = &annotations->aliases[*gene];
    int order = known->count > 0 ? strcmp(row->cells[ID], known->items[0]) : -1;
    if (order > 0 || (order == 0 && (known->count > 1 || !rn_cell(row, SYNONYMS)[0])))
        return RN_OK;
    int status = rn_reader_check_name(reader, row->line, symbol, error);
    if (!status)
        status = rn_reader_check_name(reader, row->line, row->cells[ID], error);
    return status || set_aliases(annotations, *gene, row) ? status : RN_ERROR_MEMORY;
}

static int take_row(const rn_reader *reader, const rn_row *row, rn_annotations *annotations,
                    rn_error *error)
{
    const char *aspect = rn_cell(row, ASPECT);
    if (!aspect[0] || aspect[1] || !strchr("PFCpfc", aspect[0]) || !row->cells[TERM][0] ||
        (!row->cells[ID][0] && !row->cells[SYMBOL][0])) {
        rn_fail_at(error, rn_reader_path(reader), row->line,
                   "a GAF row has a gene in field 2, a term in field 5 and P, F or C in field 9; "
                   "this one of %zu fields does not",
                   row->count);
        return rn_remedy(error, RN_ERROR_INPUT, "--gaf takes a whole GO annotation file");
    }
    size_t gene = 0;
    int status = take_gene(reader, row, annotations, &gene, error);
    if (status || !strchr("Pp", aspect[0]))
        return status;
    bool negated = is_negated(row->cells[RELATION]);
    bool no_data = strcasecmp(row->cells[EVIDENCE], "ND") == 0;
    annotations->negated += negated;
    annotations->no_data += no_data && !negated;
    if (negated || no_data)
        return RN_OK;
    size_t term = rn_names_add(&annotations->terms, row->cells[TERM]);
    if (term == RN_NONE ||
        !RN_GROW(annotations->items, annotations->capacity, annotations->count + 1))
        return RN_ERROR_MEMORY;
    annotations->items[annotations->count++] = (rn_annotation){
        (uint32_t)gene, (uint32_t)term, rn_word_in(row->cells[EVIDENCE], EXPERIMENTAL_CODES)};
    return RN_OK;
}

int rn_gaf_read(const char *path, const rn_reading *reading, rn_annotations *annotations,
                rn_error *error)
{
    rn_reading settings = *reading;
    settings.decimal = RN_DECIMAL_POINT;
    rn_reader *reader = NULL;
    rn_row row;
    int status = rn_reader_open(path, &settings, &reader, error);
    while (!status && !(status = rn_reader_next(reader, &row, error)) && row.count > 0) {
        bool heading = annotations->genes.count == 0 && rn_word_in(rn_cell(&row, ASPECT), "aspect");
        if (row.cells[0][0] != '!' && !heading)
            status = take_row(reader, &row, annotations, error);
    }
    rn_reader_close(reader);
    if (!status && annotations->count == 0)
        return rn_fail_at(error, path, 0, "the file annotates no gene with a process (aspect P)");
    return status;
}

void rn_annotations_free(rn_annotations *annotations)
{
    rn_names_free(&annotations->genes);
    rn_names_free(&annotations->terms);
    free(annotations->aliases);
    free(annotations->items);
    rn_arena_free(&annotations->arena);
    *annotations = (rn_annotations){0};
}
