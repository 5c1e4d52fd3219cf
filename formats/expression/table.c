/* A table without a preamble of its own: its header and first rows tell which reader takes it. */
#include <ctype.h>
#include <string.h>

#include "formats/expression/formats.h"
#include "formats/expression/times.h"

typedef struct first_rows {
    rn_column_look *looks;
    size_t rows;
    size_t one_longer;  /* rows with one cell more than the header has names */
    size_t overhanging; /* those of them whose last cell is filled */
    size_t like_corner; /* rows whose first cell is shaped like the header's */
} first_rows;

static int kind_of(char letter)
{
    unsigned char byte = (unsigned char)letter;
    return isdigit(byte) ? '0' : isupper(byte) ? 'A' : islower(byte) ? 'a' : byte;
}

/* The same runs of capitals, small letters and digits: YAL001C and YBR20W. */
static bool have_one_shape(const char *a, const char *b)
{
    while (*a && kind_of(*a) == kind_of(*b)) {
        int kind = kind_of(*a);
        while (kind_of(*a) == kind)
            a++;
        while (kind_of(*b) == kind)
            b++;
    }
    return !*a && !*b;
}

static int look_at_rows(rn_intake *intake, const rn_row *header, first_rows *seen)
{
    seen->looks = RN_NEW(&intake->matrix->arena, rn_column_look, header->count + 1);
    if (!seen->looks)
        return RN_ERROR_MEMORY;
    rn_reader *reader = intake->reader;
    rn_row row;
    int status = RN_OK;
    rn_mark start = rn_reader_mark(reader);
    while (rn_reader_is_near(reader, start) &&
           !(status = rn_reader_next(reader, &row, intake->error)) && row.count > 0) {
        seen->rows++;
        seen->like_corner += have_one_shape(header->cells[0], row.cells[0]);
        seen->one_longer += row.count > header->width;
        seen->overhanging += row.width == header->width + 1;
        for (size_t i = 0; i < rn_min(row.width, header->count + 1); i++) {
            const char *cell = row.cells[i];
            bool is_digits = cell[0] && !cell[strspn(cell, "0123456789.")];
            bool is_number = is_digits || rn_is_number(cell);
            seen->looks[i].numbers += is_number;
            seen->looks[i].fractions += is_number && strpbrk(cell, ".,");
            seen->looks[i].texts += !is_number && !rn_is_missing(cell);
        }
    }
    rn_reader_return(reader, start);
    return status;
}

static bool has_digit(const char *text)
{
    return strpbrk(text, "0123456789");
}

/* R's write.table gives the column of row names no heading. If the last sample begins with gaps,
 * its cells look like separators that trail, and only the first name tells. */
static bool is_one_short(const rn_row *header, const first_rows *seen)
{
    const char *first = header->cells[0];
    if (!first[0] || rn_word_in(first, "gene geneid id"))
        return false;
    if (2 * seen->overhanging > seen->rows)
        return true;
    return seen->one_longer == seen->rows && header->count == header->width &&
           !rn_is_gene_heading(first) && (seen->overhanging > 0 || has_digit(first));
}

/* Times in a header give themselves away by rising from 0, or by being whole above fractions. */
static bool may_be_values(const rn_row *header, const first_rows *seen)
{
    bool rises_from_zero = true;
    bool is_whole = true;
    double last = 0;
    for (size_t i = 1; i < header->width; i++) {
        if (!rn_is_number(header->cells[i]))
            return false;
        double value = rn_time_find(header->cells[i]).value;
        rises_from_zero = rises_from_zero && (i == 1 ? value == 0 : value > last);
        is_whole = is_whole && !strpbrk(header->cells[i], ".,");
        last = value;
    }
    const rn_column_look *below = &seen->looks[header->width - 1];
    return !rises_from_zero && !(is_whole && 2 * below->fractions > below->numbers);
}

/* Whether the header could as well be a gene's row: one whose values happen to rise as times do, or
 * whose only value is spoilt. Two plain words are a header. */
static bool may_be_gene(const rn_intake *intake, const rn_row *header, const first_rows *seen)
{
    const char *corner = header->cells[0];
    const char *second = rn_cell(header, 1);
    if (header->width < 2 || seen->like_corner == 0 || seen->looks[0].fractions > 0 ||
        seen->looks[1].numbers == 0 || intake->hints->id_column ||
        intake->matrix->purpose != RN_FOR_SERIES || !corner[0] || rn_is_gene_heading(corner) ||
        rn_is_sample_heading(corner) || rn_is_time_heading(corner, &(rn_unit){0}))
        return false;
    if (header->width > 2 || rn_is_number(second))
        return may_be_values(header, seen);
    if (rn_word_in(second, RN_VALUE_WORDS) || strstr(second, intake->matrix->stem) ||
        rn_time_find(second).sign == RN_TIME_UNIT)
        return false;
    return !isalpha((unsigned char)second[0]) ||
           (has_digit(corner) && !have_one_shape(corner, second));
}

static int refuse_doubtful_header(const rn_intake *intake, const rn_row *header)
{
    rn_fail_at(intake->error, intake->matrix->path, header->line,
               "this row may be a header, or the gene %.60s with the value \"%.60s\"",
               header->cells[0], header->cells[1]);
    return rn_remedy(intake->error, RN_ERROR_INPUT,
                     "for a header give --id-column \"%.60s\"; else add a header that begins with "
                     "\"gene\", and write NA for a missing value",
                     header->cells[0]);
}

/* CT is also circadian time, and Ct_4 may be. */
static bool names_cycles(const char *heading)
{
    size_t length = 0;
    for (size_t at = rn_name_word(heading, 0, &length); length > 0;
         at = rn_name_word(heading, at + length, &length))
        if (rn_span_in(heading + at, length, "cq") ||
            (length == 2 && strncmp(heading + at, "Ct", 2) == 0))
            return heading[0] != '-' && rn_time_find(heading).sign != RN_TIME_MARKED;
    return false;
}

/* A machine's export, or a table all of whose measurements are cycles: Ct beside KO is a control.
 */
static bool holds_cycles(const rn_row *header, const rn_column_look *looks)
{
    if (rn_row_find(header, "targetname target") != RN_NONE &&
        rn_row_find(header, "ct cq") != RN_NONE)
        return true;
    size_t measured = 0;
    for (size_t i = 1; i < header->count; i++) {
        bool is_cycles = names_cycles(header->cells[i]);
        if (looks[i].fractions > 0 && !is_cycles &&
            !rn_is_time_heading(header->cells[i], &(rn_unit){0}))
            return false;
        measured += looks[i].fractions > 0 && is_cycles;
    }
    return measured > 0;
}

/* Other inputs and results lie in the same folders, and slip into the same lists. */
static int refuse_other_kinds(rn_intake *intake, const rn_column_look *looks)
{
    const rn_row *header = &intake->header;
    size_t from = rn_row_find(header, "regulator source tf gene1");
    size_t to = rn_row_find(header, "target targetgene gene2");
    if (intake->matrix->purpose != RN_FOR_SERIES)
        return RN_OK;
    if (holds_cycles(header, looks))
        return rn_intake_refuse_other(intake,
                                      "it holds qPCR cycles, which fall as expression rises",
                                      "give the reference gene's cycle less each gene's, under "
                                      "headings without Ct or Cq");
    if (rn_time_find(header->cells[header->count - 1]).sign > RN_TIME_LOOSE)
        return RN_OK;
    if (from < 2 && to < 3 && looks[from].texts > 0 && looks[to].texts > 0 &&
        (from == 0 || to == 0 || !rn_is_gene_heading(header->cells[0])))
        return rn_intake_refuse_other(
            intake, "it lists pairs",
            "pairs go after --known or --pairs, and a network after --sets");
    if (rn_word_in(header->cells[0], "status") && strstr(intake->matrix->path, ".summary"))
        return rn_intake_refuse_other(intake, "it is featureCounts' summary",
                                      "give the file without .summary");
    if (header->count == 1 && strpbrk(header->cells[0], ",;\t"))
        return rn_intake_refuse_other(
            intake, "each row is one cell, in quotes",
            "in a spreadsheet, use Data > Text to Columns, and save it again");
    return RN_OK;
}

int rn_read_table(rn_intake *intake)
{
    rn_matrix *matrix = intake->matrix;
    rn_row header;
    bool is_data = false;
    first_rows seen = {0};
    int status = rn_intake_read_header(intake, &header, &is_data);
    if (!status && !is_data)
        status = rn_intake_read_subheadings(intake, &header);
    if (status || (status = look_at_rows(intake, &header, &seen)))
        return status;
    bool shifted = is_one_short(&header, &seen);
    if (is_data && !shifted)
        return rn_read_bare_counts(intake, header.width);
    if (!shifted && may_be_gene(intake, &header, &seen))
        return refuse_doubtful_header(intake, &header);
    if ((status = rn_reader_skip_to(intake->reader, header.line + 1, intake->error)) ||
        (status = rn_intake_set_header(intake, &header, shifted, header.width + shifted)))
        return status;
    if (shifted)
        rn_matrix_note(matrix, "the header is one name short, so the first column is the ids");
    if ((status = refuse_other_kinds(intake, seen.looks)))
        return status;
    if ((status = rn_read_quantification(intake)) || matrix->format ||
        (status = rn_read_spot(intake)) || matrix->format)
        return status;
    if (matrix->purpose == RN_FOR_SERIES &&
        ((status = rn_read_timed_rows(intake, seen.looks)) || matrix->format))
        return status;
    status = rn_read_static_rows(intake, seen.looks);
    return status || matrix->format ? status : rn_read_gene_rows(intake, seen.looks);
}
