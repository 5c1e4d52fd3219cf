/* Rows that are no genes, and ids that other programs have changed. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "formats/expression/formats.h"
#include "study/genes.h"

#define TALLY_WORDS \
    "nofeature ambiguous toolowaqual notaligned alignmentnotunique nunmapped nmultimapping " \
    "nnofeature nambiguous"

enum { MOST_SUMMARY_ROWS = 8 };

/* What counting tools add, and a header that came along when files were joined. */
static bool is_tally(const char *id, const char *heading)
{
    bool may_be_tools = id[0] == 'a' || strchr(id, '_');
    if (may_be_tools && (strncmp(id, "__", 2) == 0 || rn_word_in(id, TALLY_WORDS)))
        return true;
    return id[0] == heading[0] && strcmp(id, heading) == 0;
}

static bool is_footnote(const rn_matrix *matrix, size_t gene)
{
    bool is_words = !matrix->sample_rows && strchr(matrix->genes[gene], ' ');
    for (size_t i = 0; is_words && i < matrix->grid.number_count; i++)
        is_words = isnan(matrix->grid.numbers[i][matrix->gene_places[gene]]);
    return is_words;
}

/* Where the rows that a spreadsheet's user puts below the genes begin. MAX alone is a gene. */
static size_t find_summary(const rn_matrix *matrix)
{
    size_t first = matrix->gene_count;
    for (size_t row = first; row-- > 1 && matrix->gene_count - row <= MOST_SUMMARY_ROWS;) {
        if (rn_word_in(matrix->genes[row], RN_TOTAL_WORDS) || is_footnote(matrix, row))
            first = row;
        else if (!rn_word_in(matrix->genes[row], "median sd stdev sem min max n count"))
            break;
    }
    return first;
}

/* Where a list of names ends its first. ARG5,6 is one gene, and "sp|P04637" is one id. */
static size_t first_name_length(const char *id)
{
    size_t length = strcspn(id, "|,;");
    bool is_list = id[length] && length > 0 && strspn(id, "abcdefghijklmnopqrstuvwxyz") < length &&
                   strncmp(id, "ENS", 3) != 0 &&
                   (id[length] != ',' || !isdigit((unsigned char)id[length + 1]));
    return is_list ? length : 0;
}

/* ="SEPT2" keeps Excel from making a date of it, and pandas writes the Entrez id 2353 as 2353.0. */
static const char *bare_id(const char *id, rn_arena *arena)
{
    size_t length = 0;
    if (id[0] == '=' && id[1] == '"' && (length = strcspn(id + 2, "\"")) > 0)
        id += 2;
    else if (isdigit((unsigned char)id[0]) && strcmp(id + strspn(id, "0123456789"), ".0") == 0)
        length = strlen(id) - 2;
    const char *bare = length > 0 ? rn_arena_format(arena, "%.*s", (int)length, id) : NULL;
    return bare ? bare : id;
}

int rn_tidy_ids(rn_intake *intake, bool is_stem)
{
    rn_matrix *matrix = intake->matrix;
    rn_examples tallies = {0};
    rn_examples dates = {0};
    size_t lists = 0;
    size_t summary = find_summary(matrix);
    const char *corner = rn_cell(&intake->header, 0);
    const char *heading = rn_is_gene_heading(corner) ? corner : "";
    for (size_t gene = 0; gene < matrix->gene_count; gene++) {
        const char *id = matrix->genes[gene] = bare_id(matrix->genes[gene], &matrix->gene_arena);
        char undone[RN_DATE_GENE_SIZE];
        size_t first = is_stem ? first_name_length(id) : 0;
        if (!id[0] || !strcmp(id, "NA") || !strcmp(id, "---") || (is_stem && !strcmp(id, "0"))) {
            matrix->genes[gene] = NULL;
        } else if (gene >= summary || is_tally(id, heading)) {
            rn_examples_add(&tallies, id);
            matrix->genes[gene] = NULL;
        } else if (rn_gene_undo_date(id, undone)) {
            rn_examples_add(&dates, undone);
            matrix->genes[gene] = rn_arena_text(&matrix->gene_arena, undone);
        } else if (first > 0) {
            matrix->genes[gene] = rn_arena_format(&matrix->gene_arena, "%.*s", (int)first, id);
            lists++;
        }
    }
    size_t unnamed = rn_matrix_drop_unnamed(matrix) - tallies.count;
    if (unnamed > 0)
        rn_matrix_note(matrix, "left out %zu row%s without an id", unnamed, rn_plural(unnamed));
    if (tallies.count > 0)
        rn_matrix_note(matrix, "left out %zu summary row%s: %s", tallies.count,
                       rn_plural(tallies.count), tallies.text);
    if (dates.count > 0)
        rn_matrix_note(matrix, "restored %zu gene name%s that a spreadsheet made into dates: %s",
                       dates.count, rn_plural(dates.count), dates.text);
    if (lists > 0)
        rn_matrix_note(matrix, "took the first of several names in %zu row%s", lists,
                       rn_plural(lists));
    return matrix->gene_arena.failed ? RN_ERROR_MEMORY : RN_OK;
}
