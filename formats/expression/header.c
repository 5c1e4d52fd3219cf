/* The top of a table: what its headings mean, and headers of several rows. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "formats/expression/formats.h"
#include "formats/expression/sheet.h"
#include "formats/expression/times.h"

enum { LONGEST_HEADING = 63, MOST_DESIGN_ROWS = 16, MOST_HEADER_ROWS = 5 };

/* "Ensembl gene ID" is made of these words alone. GeneA is not. */
bool rn_is_gene_heading(const char *heading)
{
    static const char *const parts[] = {
        "identifier", "systematic", "transcript", "accession", "external", "standard", "tracking",
        "ensembl",    "feature",    "protein",    "version",   "entrez",   "stable",   "symbol",
        "target",     "clone",      "locus",      "probe",     "clid",     "gene",     "gen",
        "hgnc",       "name",       "spot",       "uniq",      "yorf",     "mgi",      "orf",
        "ref",        "row",        "set",        "tag",       "uid",      "id",
    };
    char bare[LONGEST_HEADING + 1];
    size_t length = 0;
    for (; *heading && length < LONGEST_HEADING; heading++)
        if (isalnum((unsigned char)*heading))
            bare[length++] = (char)tolower((unsigned char)*heading);
    bare[length] = '\0';
    const char *rest = bare;
    for (size_t i = 0; i < RN_COUNT(parts);) {
        bool found = strncmp(rest, parts[i], strlen(parts[i])) == 0;
        rest += found ? strlen(parts[i]) : 0;
        i = found ? 0 : i + 1;
    }
    /* SET and TAG are genes. */
    return rest > bare && (!*rest || strcmp(rest, "s") == 0) && !rn_word_in(bare, "set tag ref");
}

bool rn_is_sample_heading(const char *heading)
{
    return rn_word_in(heading, "sample samples sampleid samplename cell cellid barcode strain "
                               "mutant knockout ko deleted deletion experiment run library");
}

bool rn_holds_text(const rn_column_look *look)
{
    /* With more numbers than this, it is the words that are out of place. */
    return look->texts > 4 * look->numbers;
}

static bool is_heading(const char *corner)
{
    return rn_is_gene_heading(corner) || rn_is_time_heading(corner, &(rn_unit){0});
}

/* Times in a header rise, or start again for the next replicate; a gene's values seldom do. */
static bool is_data_row(const rn_row *row)
{
    if (row->width < 2 || !row->cells[0][0] || is_heading(row->cells[0]))
        return false;
    double first = NAN;
    double last = -INFINITY;
    bool in_order = true;
    for (size_t i = 1; i < row->width; i++) {
        double value = 0;
        if (rn_number_parse(row->cells[i], RN_DECIMAL_POINT, &value) == RN_SPELLS_TEXT)
            return false;
        first = i == 1 ? value : first;
        in_order = in_order && (value >= last || value == first);
        last = value;
    }
    return !in_order || last == first || strncmp(row->cells[0], "N_", 2) == 0;
}

static bool has_cell(const rn_row *row, size_t first, rn_spelling spelling)
{
    for (size_t i = first; i < row->width; i++)
        if (rn_number_parse(row->cells[i], RN_DECIMAL_POINT, &(double){0}) == spelling)
            return true;
    return false;
}

/* A lasting copy of the next row, which stays unread. */
static int peek(rn_intake *intake, rn_row *row)
{
    int status = rn_reader_peek(intake->reader, row, intake->error);
    *row = rn_row_copy(row, &intake->matrix->arena);
    return intake->matrix->arena.failed ? RN_ERROR_MEMORY : status;
}

static int skip(rn_intake *intake, const rn_row *row)
{
    return rn_reader_skip_to(intake->reader, row->line + 1, intake->error);
}

/* Where the lower names repeat, the upper ones tell them apart: each stands over the columns up to
 * the next, as in a spreadsheet's merged cells. */
static int join_rows(rn_intake *intake, const rn_row *upper, rn_row *lower)
{
    rn_arena *arena = &intake->matrix->arena;
    rn_names names = {0};
    size_t named = 0;
    bool has_zero = false; /* then its numbers are times, and do not count replicates */
    for (size_t i = 1; i < lower->width; i++) {
        has_zero = has_zero || strcmp(lower->cells[i], "0") == 0;
        named += lower->cells[i][0] != '\0';
        arena->failed |= lower->cells[i][0] && rn_names_add(&names, lower->cells[i]) == RN_NONE;
    }
    bool repeats = names.count < named;
    rn_names_free(&names);
    const char *group = "";
    for (size_t i = 1; repeats && !arena->failed && i < lower->width; i++) {
        group = rn_cell(upper, i)[0] ? upper->cells[i] : group;
        if (group[0] && lower->cells[i][0])
            lower->cells[i] = rn_arena_format(arena, "%s_%s%s", group,
                                              has_zero && rn_is_number(lower->cells[i]) ? "t" : "",
                                              lower->cells[i]);
    }
    if (repeats && group[0])
        rn_matrix_note(intake->matrix, "joined line %zu to the header below it", upper->line);
    return arena->failed ? RN_ERROR_MEMORY : RN_OK;
}

static bool continues_header(const rn_row *upper, const rn_row *row)
{
    if (row->width < 2 || row->width < upper->width)
        return false;
    if (!row->cells[0][0])
        return has_cell(row, 1, RN_SPELLS_NUMBER)
                   ? rn_row_filled(upper) + 1 < row->width &&
                         rn_time_find(rn_cell(upper, 1)).sign <= RN_TIME_LOOSE
                   : has_cell(row, 1, RN_SPELLS_TEXT);
    return rn_word_in(row->cells[0], "gene genes geneid genename probe probeid id sample") &&
           !rn_word_in(upper->cells[0], "gene genes geneid genename probe probeid id");
}

/* Leaves the reader at the header, and gives the title row just above it, if there is one. */
static int find_header(rn_intake *intake, rn_row *header, rn_row *above)
{
    rn_reader *reader = intake->reader;
    size_t notes = intake->matrix->notes.size;
    rn_mark start = rn_reader_mark(reader);
    int status = rn_reader_header(reader, header, intake->error);
    if (!status)
        *header = rn_row_copy(header, &intake->matrix->arena);
    rn_reader_return(reader, start);
    if (status || header->count == 0)
        return status ? status : RN_ERROR_MEMORY;
    if ((status = rn_reader_skip_to(reader, header->line - 1, intake->error)) ||
        (status = peek(intake, above)))
        return status;
    if (above->line + 1 != header->line || (above->width == 2 && above->cells[0][0]))
        *above = (rn_row){0};
    /* Merged cells leave a header so empty that it passes for a title. */
    if (rn_row_filled(above) > 2 && is_heading(rn_cell(above, 0)) && header->cells[0][0] &&
        !is_heading(header->cells[0]) && has_cell(header, 1, RN_SPELLS_NUMBER)) {
        *header = *above;
        *above = (rn_row){0};
        intake->matrix->notes.size = notes; /* of a title that is none */
        rn_buffer_text(&intake->matrix->notes, "");
    }
    return rn_reader_skip_to(reader, header->line, intake->error);
}

/* Merged cells leave gaps after each name, above further columns of numbers. */
static int spread_names(rn_intake *intake, rn_row *header, const rn_row *below)
{
    size_t spanning = 0;
    for (size_t i = 2; i < below->width; i++)
        spanning +=
            !rn_cell(header, i)[0] && rn_cell(header, i - 1)[0] && rn_is_number(below->cells[i]);
    if (spanning < 2)
        return RN_OK;
    size_t width = rn_max(header->width, below->width);
    const char **cells = RN_NEW(&intake->matrix->arena, const char *, width);
    if (!cells)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < width; i++)
        cells[i] = i < 2 || rn_cell(header, i)[0] ? rn_cell(header, i) : cells[i - 1];
    *header = (rn_row){.cells = cells, .count = width, .width = width, .line = header->line};
    rn_matrix_note(intake->matrix, "columns without a name are replicates of the one before");
    return RN_OK;
}

int rn_intake_read_header(rn_intake *intake, rn_row *header, bool *is_data)
{
    rn_row uppers[MOST_HEADER_ROWS] = {0};
    size_t upper_count = 1;
    rn_row below = {0};
    int status = find_header(intake, header, &uppers[0]);
    if (status || (*is_data = is_data_row(header)))
        return status;
    while (!(status = skip(intake, header)) && !(status = peek(intake, &below)) &&
           upper_count < MOST_HEADER_ROWS && continues_header(header, &below)) {
        below.cells[0] = below.cells[0][0] ? below.cells[0] : header->cells[0];
        uppers[upper_count++] = *header;
        *header = below;
    }
    if (!status)
        status = spread_names(intake, header, &below);
    while (!status && upper_count > 0)
        status = join_rows(intake, &uppers[--upper_count], header);
    return status;
}

static bool is_row_of_units(const rn_row *row)
{
    const char *first = row->cells[0] + strspn(row->cells[0], "([");
    bool names_unit = rn_is_missing(first) || rn_word_in(first, "unit units") ||
                      rn_unit_parse(first, strcspn(first, ")]"));
    return names_unit && !has_cell(row, 0, RN_SPELLS_NUMBER) &&
           (!rn_is_missing(first) || !has_cell(row, 0, RN_SPELLS_TEXT) || first[0] == '-');
}

int rn_intake_read_subheadings(rn_intake *intake, const rn_row *header)
{
    rn_matrix *matrix = intake->matrix;
    if (!(intake->design_rows = RN_NEW(&matrix->arena, rn_row, MOST_DESIGN_ROWS + 1)))
        return RN_ERROR_MEMORY;
    bool has_genes = !header->cells[0][0] || rn_is_gene_heading(header->cells[0]) ||
                     rn_is_sample_heading(header->cells[0]);
    for (size_t rows = 0; rows < MOST_DESIGN_ROWS; rows++) {
        rn_row row;
        int status = peek(intake, &row);
        if (status || row.count == 0)
            return status;
        const char *first = row.cells[0];
        /* pandas writes a row for each level of the columns, and begins it with the level's name.
         */
        if (rows == 0 && matrix->purpose == RN_FOR_SERIES && rn_sheet_knows(header->cells[0]) &&
            rn_sheet_knows(first)) {
            intake->design_rows[intake->design_row_count++] = *header;
            has_genes = true;
        }
        /* AID is also a gene. */
        if (rn_word_in(first, "eweight eorder") ||
            (rn_word_in(first, "aid") && !has_cell(&row, 1, RN_SPELLS_NUMBER)))
            intake->plan.short_rows = true;
        else if (has_genes && rn_sheet_knows(first) && matrix->purpose == RN_FOR_SERIES &&
                 (strcasestr(first, "time") || intake->design_row_count > 0 ||
                  !has_cell(&row, 1, RN_SPELLS_NUMBER)))
            intake->design_rows[intake->design_row_count++] = row;
        else if (is_row_of_units(&row) || (row.width == 1 && rn_is_gene_heading(first)))
            rn_matrix_note(matrix, "skipped line %zu, which holds no values", row.line);
        else
            return RN_OK;
        if ((status = skip(intake, &row)))
            return status;
    }
    return RN_OK;
}

int rn_intake_take_design_rows(rn_intake *intake)
{
    rn_matrix *matrix = intake->matrix;
    size_t *columns = RN_NEW(&matrix->arena, size_t, matrix->grid.number_count);
    for (size_t i = 0, place = 0; columns && i < intake->header.count; i++)
        if (intake->roles[i] == RN_ROLE_NUMBER)
            columns[place++] = i;
    for (size_t r = 0; r < intake->design_row_count; r++) {
        rn_row *row = &intake->design_rows[r];
        const char **cells = RN_NEW(&matrix->arena, const char *, matrix->sample_count + 1);
        if (matrix->arena.failed)
            return RN_ERROR_MEMORY;
        cells[0] = row->cells[0];
        for (size_t i = 0; i < matrix->sample_count; i++)
            cells[i + 1] = rn_cell(row, columns[matrix->samples[i].place]);
        *row = (rn_row){.cells = cells, .count = matrix->sample_count + 1};
    }
    return rn_sheet_annotate(matrix, intake->design_rows, intake->design_row_count, 1,
                             matrix->sample_count, intake->hints, intake->error);
}
