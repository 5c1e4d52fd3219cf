#include "formats/edge_layout.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define TARGET_WORDS \
    "targetgenesymbol target gene2 to child targets targetgene targetname targetid targetsymbol " \
    "targetnode regulatedgene regulated tg tgt node2 geneb downstream " RN_GENE_WORDS
#define SIGN_WORDS "sign mor modeofregulation mode regulation effect type interaction relation"
#define LABEL_WORDS "label truth gold goldstandard isedge edge"
#define VALUE_WORDS "weight edgeweight input value coefficient"
#define SCORE_WORDS "score importance confidence strength likelihood"
#define PROBABILITY_WORDS "probability prob prior posterior"

#define ACTIVATING_WORDS \
    "activation activates activate activator activating activated ac act positive pos up " \
    "upregulates upregulation induces induction stimulates stimulation promotes"
#define REPRESSING_WORDS \
    "repression represses repress repressor repressing repressed re rep negative neg down " \
    "downregulates downregulation inhibits inhibition inhibitor inhibit suppresses"
#define UNSIGNED_WORDS \
    "pp pd pr gi du dual unknown both regulates regulation binds binding interacts interactswith " \
    "controls controlsexpressionof targets"

int rn_sign_of(const char *cell, rn_decimal decimal)
{
    double value = 0;
    /* Only the sign counts, so 1,234 may be read either way. */
    if (rn_number_parse(cell, decimal ? decimal : RN_DECIMAL_POINT, &value) == RN_SPELLS_NUMBER)
        return (value > 0) - (value < 0);
    if (!strcmp(cell, "+") || !strcmp(cell, "->") || rn_word_in(cell, ACTIVATING_WORDS))
        return 1;
    bool dash = !strcmp(cell, "-") || !strcmp(cell, "\u2212") || !strcmp(cell, "\u2013");
    return dash || !strcmp(cell, "-|") || rn_word_in(cell, REPRESSING_WORDS) ? -1 : 0;
}

int rn_truth_of(const char *cell)
{
    if (rn_word_in(cell, "true yes wahr vrai"))
        return 1;
    return rn_word_in(cell, "false no falsch faux") ? 0 : -1;
}

static bool is_relation(const char *cell)
{
    if (rn_is_number(cell))
        return false;
    return rn_sign_of(cell, RN_DECIMAL_POINT) != 0 || rn_word_in(cell, UNSIGNED_WORDS);
}

static bool is_value(const char *cell)
{
    return rn_is_number(cell) || rn_truth_of(cell) >= 0;
}

enum { TALLIED_COLUMNS = 64 };

/* What the rows after the first hold. */
typedef struct body {
    size_t rows, widest, longer; /* longer: rows with one cell more than the first */
    size_t values[TALLIED_COLUMNS], relations[TALLIED_COLUMNS], words[TALLIED_COLUMNS];
    size_t numeric_rows, named_rows; /* only values after the first cell; no value in it */
    size_t unit_rows, heading_rows;  /* only 0, 1 and -1 after the first cell; is_heading of it */
    size_t second_fractions, second_units, second_lower;
    rn_names firsts, seconds;
} body;

static bool is_lower_case(const char *text)
{
    return text[0] && text[strspn(text, "abcdefghijklmnopqrstuvwxyz-_ ")] == '\0';
}

/* A word, as genes' names seldom are. */
static bool is_heading(const char *cell)
{
    size_t letters = 0;
    while (islower((unsigned char)cell[letters + (cell[0] != '\0')]))
        letters++;
    return (letters >= 4 || strchr(cell, ' ')) && !strpbrk(cell, "0123456789");
}

static bool has_only_units(const rn_row *row)
{
    for (size_t i = 1; i < rn_min(row->width, TALLIED_COLUMNS); i++) {
        double value = NAN;
        rn_number_parse(row->cells[i], RN_DECIMAL_POINT, &value);
        if (value != 0 && fabs(value) != 1)
            return false;
    }
    return true;
}

static int tally_row(body *seen, const rn_row *row, const rn_row *first)
{
    bool numeric = true;
    for (size_t i = 0; i < rn_min(row->width, TALLIED_COLUMNS); i++) {
        const char *cell = row->cells[i];
        bool value = is_value(cell), relation = i < 8 && !value && is_relation(cell);
        bool word = !value && !relation && !rn_is_missing(cell);
        seen->values[i] += value;
        seen->relations[i] += relation;
        seen->words[i] += word;
        numeric &= i == 0 || !(word || relation);
    }
    double second = NAN;
    rn_number_parse(rn_cell(row, 1), RN_DECIMAL_POINT, &second);
    seen->second_fractions += second != floor(second) && !isnan(second);
    seen->second_units += fabs(second) == 1;
    seen->second_lower += is_lower_case(rn_cell(row, 1));
    seen->unit_rows += has_only_units(row);
    seen->heading_rows += is_heading(row->cells[0]) || is_heading(rn_cell(row, 1));
    seen->rows++;
    seen->widest = rn_max(seen->widest, row->width);
    seen->longer += row->width == first->count + 1;
    seen->numeric_rows += numeric;
    seen->named_rows += !is_value(row->cells[0]);
    bool added = rn_names_add(&seen->firsts, row->cells[0]) != RN_NONE &&
                 rn_names_add(&seen->seconds, rn_cell(row, 1)) != RN_NONE;
    return added ? RN_OK : RN_ERROR_MEMORY;
}

static int look_ahead(rn_reader *reader, const rn_row *first, body *seen, rn_error *error)
{
    rn_row row;
    int status = RN_OK;
    rn_mark start = rn_reader_mark(reader);
    while (!status && rn_reader_is_near(reader, start) &&
           !(status = rn_reader_next(reader, &row, error)) && row.count > 0)
        status = tally_row(seen, &row, first);
    rn_reader_return(reader, start);
    return status;
}

static bool holds_values(const body *seen, size_t column)
{
    return column < TALLIED_COLUMNS && seen->values[column] > seen->words[column];
}

static size_t find_column(const rn_row *header, const char *words, size_t shift)
{
    size_t column = rn_row_find(header, words);
    return column == RN_NONE ? RN_NONE : column + shift;
}

/* DoRothEA's `confidence` is a letter. */
static size_t find_numbers(const rn_row *header, const char *words, size_t shift, const body *seen)
{
    size_t column = find_column(header, words, shift);
    bool text = column < TALLIED_COLUMNS && seen->values[column] == 0 &&
                seen->words[column] + seen->relations[column] > 0;
    return text ? RN_NONE : column;
}

static void name_further_columns(const rn_row *header, const body *seen, rn_edge_layout *layout)
{
    size_t shift = layout->shift;
    layout->sign = find_column(header, SIGN_WORDS, shift);
    layout->stimulation = find_column(header, "consensusstimulation isstimulation", shift);
    layout->inhibition = find_column(header, "consensusinhibition isinhibition", shift);
    layout->label = find_numbers(header, LABEL_WORDS, shift, seen);
    layout->value = find_numbers(header, VALUE_WORDS, shift, seen);
    layout->score = find_numbers(header, SCORE_WORDS, shift, seen);
    layout->probability = find_numbers(header, PROBABILITY_WORDS, shift, seen);
    layout->lag = find_numbers(header, "lag delay", shift, seen);
    for (size_t i = shift; layout->sign == RN_NONE && i < TALLIED_COLUMNS; i++)
        if (i != layout->regulator && i != layout->target && seen->relations[i] > seen->words[i])
            layout->sign = i;
}

/* TF, TG, SET and SRC are genes too. */
static bool may_be_gene(const char *cell)
{
    return strlen(cell) <= 3 && isupper((unsigned char)cell[0]) &&
           rn_word_in(cell, "tf tg set src");
}

static bool find_named_rows(const rn_row *header, const body *seen, rn_edge_layout *layout)
{
    size_t regulator = rn_row_find(header, RN_REGULATOR_WORDS);
    size_t target = rn_row_find(header, TARGET_WORDS);
    if (regulator == RN_NONE && rn_row_find(header, RN_GENE_WORDS) != target)
        regulator = rn_row_find(header, RN_GENE_WORDS);
    size_t known = rn_min(regulator, target), other = known == 0 ? 1 : 0;
    if ((regulator == RN_NONE) != (target == RN_NONE) && known < 2 &&
        is_heading(rn_cell(header, other)) && !holds_values(seen, other))
        *(regulator == RN_NONE ? &regulator : &target) = other;
    if (regulator == RN_NONE || target == RN_NONE)
        return false;
    if (may_be_gene(rn_cell(header, regulator)) && may_be_gene(rn_cell(header, target)) &&
        (!rn_word_in(header->cells[regulator], "tf") || rn_max(regulator, target) > 2))
        return false;
    layout->regulator = regulator + layout->shift;
    layout->target = target + layout->shift;
    layout->has_header = layout->certain = true;
    name_further_columns(header, seen, layout);
    return true;
}

static bool find_grid(const rn_row *header, const body *seen, rn_edge_layout *layout)
{
    if (seen->rows == 0 || seen->numeric_rows < seen->rows || header->width < 2)
        return false;
    /* Entrez ids are numbers too, but no grid's cells are all large and whole. */
    bool small_cells = seen->second_fractions > 0 || seen->second_units > 0 ||
                       rn_names_find(&seen->seconds, "0") != RN_NONE ||
                       rn_names_find(&seen->seconds, "0.0") != RN_NONE ||
                       seen->values[1] < seen->rows || rn_truth_of(seen->seconds.items[0]) >= 0;
    bool corner = !header->cells[0][0] ||
                  rn_word_in(header->cells[0], "id " RN_GENE_WORDS " " RN_REGULATOR_WORDS);
    bool numbered = seen->unit_rows == seen->rows && !has_only_units(header) && header->width > 2;
    bool named = !is_value(header->cells[1]) && !rn_is_missing(header->cells[1]);
    if (!small_cells || !(named || numbered || (corner && seen->second_fractions == 0)))
        return false;
    layout->form = RN_EDGE_GRID;
    layout->has_header = layout->certain = true;
    layout->row_names = layout->shift || seen->named_rows > 0 || corner;
    return true;
}

static bool is_sif(const rn_row *first, const body *seen)
{
    const char *relation = rn_cell(first, 1), *third = rn_cell(first, 2);
    size_t rows = seen->values[1] + seen->relations[1] + seen->words[1];
    if (first->width < 3)
        return false;
    if (is_relation(relation) && 2 * seen->relations[1] >= rows)
        return true;
    if (is_value(third) || is_relation(third) || seen->values[2] + seen->relations[2] > 0)
        return false;
    if (is_value(relation))
        return seen->second_units == rows;
    return is_lower_case(relation) && seen->second_lower == rows && 2 * seen->seconds.count < rows;
}

/* An unknown header shows by being R's or pandas' default, or by words above other cells. */
static bool is_unknown_header(const rn_row *first, const body *seen)
{
    const char *second = rn_cell(first, 1), *third = rn_cell(first, 2);
    if (!first->cells[0][0] ||
        (rn_word_in(first->cells[0], "v1 column1") && rn_word_in(second, "v2 column2") &&
         rn_names_find(&seen->firsts, "V3") == RN_NONE &&
         rn_names_find(&seen->seconds, "V3") == RN_NONE))
        return true;
    if (!strcmp(first->cells[0], "0") && !strcmp(second, "1"))
        return seen->rows > 0 && seen->values[0] == 0;
    if (is_heading(first->cells[0]) && is_heading(second) && seen->rows > 1 &&
        seen->heading_rows == 0)
        return true;
    return seen->values[2] + seen->relations[2] > 0 && seen->words[2] == 0 && !is_value(third) &&
           !is_relation(third) && !rn_is_missing(third);
}

static void find_plain_rows(const rn_row *first, const body *seen, rn_edge_layout *layout)
{
    size_t start = first->cells[0][0] ? layout->shift : 1, third = start + 2;
    layout->has_header = layout->shift || is_unknown_header(first, seen);
    layout->regulator = start;
    layout->target = start + 1;
    if (layout->has_header)
        name_further_columns(first, seen, layout);
    const char *cell = layout->has_header ? "" : rn_cell(first, third);
    bool named = third == layout->sign || third == layout->label || third == layout->score ||
                 third == layout->probability || third == layout->lag;
    if (!named && (holds_values(seen, third) || is_value(cell)))
        layout->value = third;
    else if (!named && (seen->relations[third] > 0 || is_relation(cell)))
        layout->sign = third;
    size_t widest = rn_max(seen->widest, first->width);
    bool repeats = 2 * seen->firsts.count < seen->rows;
    layout->certain = widest == 2 || repeats || layout->sign != RN_NONE ||
                      (layout->value != RN_NONE && widest == third + 1);
}

int rn_edge_layout_find(rn_reader *reader, rn_arena *arena, rn_row *first, rn_edge_layout *layout,
                        rn_error *error)
{
    *layout = (rn_edge_layout){
        .sign = RN_NONE, .stimulation = RN_NONE, .inhibition = RN_NONE, .label = RN_NONE};
    layout->value = layout->score = layout->probability = layout->lag = RN_NONE;
    int status = rn_reader_header(reader, first, error);
    if (status)
        return status;
    *first = rn_row_copy(first, arena);
    body seen = {0};
    status = arena->failed ? RN_ERROR_MEMORY : look_ahead(reader, first, &seen, error);
    /* R's row names make every row one longer than the header. */
    layout->shift = seen.rows > 0 && seen.longer == seen.rows && seen.firsts.count == seen.rows &&
                    (seen.rows > 1 || seen.named_rows == 0);
    if (status || find_named_rows(first, &seen, layout) || find_grid(first, &seen, layout)) {
        /* Settled. */
    } else if (is_sif(first, &seen)) {
        layout->form = RN_EDGE_SIF;
        layout->certain = seen.widest <= 3 && first->width == 3;
    } else if (seen.second_fractions > 0 && seen.numeric_rows == seen.rows) {
        status = rn_fail_at(error, rn_reader_path(reader), first->line,
                            "this looks like a table of measurements, not a list of pairs: its "
                            "second column holds numbers");
    } else if (rn_word_in(first->cells[0], "tf regulator") &&
               rn_word_in(rn_cell(first, 1), "name symbol id")) {
        status = rn_fail_at(error, rn_reader_path(reader), first->line,
                            "the header names a regulator but no target");
    } else {
        find_plain_rows(first, &seen, layout);
        if (layout->has_header)
            rn_reader_note(
                reader,
                "line %zu is taken for a header, with the regulator first and the target second",
                first->line);
    }
    rn_names_free(&seen.firsts);
    rn_names_free(&seen.seconds);
    return status;
}
