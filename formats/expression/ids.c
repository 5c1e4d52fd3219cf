/* Rows that are no genes, and ids that other programs have changed. */
#include <ctype.h>
#include <string.h>

#include "formats/expression/formats.h"
#include "study/genes.h"

static bool is_tally(const char *id, bool is_last)
{
    if (strncmp(id, "__", 2) == 0)
        return true;
    if (strchr(id, '_') || id[0] == 'a')
        if (rn_word_in(id, "nofeature ambiguous toolowaqual notaligned alignmentnotunique "
                           "nunmapped nmultimapping nnofeature nambiguous"))
            return true;
    return is_last && rn_word_in(id, "total totals sum grandtotal librarysize mean average");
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

int rn_tidy_ids(rn_matrix *matrix, bool is_stem)
{
    rn_examples tallies = {0};
    rn_examples dates = {0};
    size_t lists = 0;
    for (size_t gene = 0; gene < matrix->gene_count; gene++) {
        const char *id = matrix->genes[gene];
        char undone[RN_DATE_GENE_SIZE];
        size_t first = is_stem ? first_name_length(id) : 0;
        if (!id[0] || !strcmp(id, "NA") || !strcmp(id, "---") || (is_stem && !strcmp(id, "0"))) {
            matrix->genes[gene] = NULL;
        } else if (is_tally(id, gene + 1 == matrix->gene_count && gene > 0)) {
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
