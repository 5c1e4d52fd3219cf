#include "formats/edge_layout.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define TARGET_WORDS \
    "targetgenesymbol target gene2 to child targets targetgene targetname targetid targetsymbol " \
    "targetnode regulatedgene regulated tg tgt node2 geneb downstream " RN_GENE_WORDS
#define SIGN_WORDS "sign mor modeofregulation mode regulation effect type interaction relation"
#define LABEL_WORDS "label truth gold goldstandard isedge edge"
#define VALUE_WORDS "weight edgeweight input value coefficient mor"
#define SCORE_WORDS "score importance confidence strength likelihood"
#define PROBABILITY_WORDS "probability prob prior posterior"
#define FALLING_WORDS "p pval pvalue padj adjpval adjustedpvalue q qval qvalue fdr rank"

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

/* GI and PR are genes. */
static bool is_relation(const char *cell)
{
    if (rn_is_number(cell) ||
        (strlen(cell) <= 3 && isupper((unsigned char)cell[0]) && !rn_word_in(cell, "up")))
        return false;
    return rn_sign_of(cell, RN_DECIMAL_POINT) != 0 || rn_word_in(cell, UNSIGNED_WORDS);
}

/* NaN unless the cell is a number, true or false. */
static double value_of(const char *cell)
{
    double value = NAN;
    rn_number_parse(cell, RN_DECIMAL_POINT, &value);
    return isnan(value) && rn_truth_of(cell) >= 0 ? rn_truth_of(cell) : value;
}

static bool is_value(const char *cell)
{
    return !isnan(value_of(cell));
}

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

/* How many of a column's cells are of each kind. */
typedef struct tally {
    size_t values, units, fractions; /* units: 0, 1 and -1 */
    size_t relations;
    size_t words, headings, lower_case;
} tally;

/* What the rows after the first hold. */
typedef struct body {
    size_t rows, widest, longer; /* longer: rows with one cell more than the first */
    tally columns[RN_EDGE_COLUMNS];
    rn_names firsts, seconds;
} body;

static void tally_cell(tally *column, const char *cell)
{
    double value = value_of(cell);
    if (!isnan(value)) {
        column->values++;
        column->units += value == 0 || fabs(value) == 1;
        column->fractions += value != floor(value);
    } else if (is_relation(cell)) {
        column->relations++;
    } else if (!rn_is_missing(cell)) {
        column->words++;
        column->headings += is_heading(cell);
        column->lower_case += is_lower_case(cell);
    }
}

static int look_ahead(rn_reader *reader, const rn_row *first, body *seen, rn_error *error)
{
    rn_row row;
    int status = RN_OK;
    rn_mark start = rn_reader_mark(reader);
    while (!status && rn_reader_is_near(reader, start) &&
           !(status = rn_reader_next(reader, &row, error)) && row.count > 0) {
        for (size_t i = 0; i < rn_min(row.width, RN_EDGE_COLUMNS); i++)
            tally_cell(&seen->columns[i], row.cells[i]);
        seen->rows++;
        seen->widest = rn_max(seen->widest, row.width);
        seen->longer += row.width == first->count + 1;
        if (rn_names_add(&seen->firsts, row.cells[0]) == RN_NONE ||
            rn_names_add(&seen->seconds, rn_cell(&row, 1)) == RN_NONE)
            status = RN_ERROR_MEMORY;
    }
    rn_reader_return(reader, start);
    return status;
}

static tally tally_of(const body *seen, size_t column)
{
    return column < RN_EDGE_COLUMNS ? seen->columns[column] : (tally){0};
}

static bool holds_text(tally column)
{
    return column.words + column.relations > column.values;
}

static bool holds_relations(tally column)
{
    return column.relations > column.words + column.values;
}

/* Numbers that are no Entrez ids. */
static bool holds_weights(tally column)
{
    return !holds_text(column) && 2 * (column.units + column.fractions) > column.values;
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
    tally cells = tally_of(seen, column);
    return holds_text(cells) && cells.values == 0 ? RN_NONE : column;
}

static size_t find_signs(const rn_row *header, const body *seen, const rn_edge_layout *layout)
{
    size_t named = find_column(header, SIGN_WORDS, layout->shift);
    tally cells = tally_of(seen, named);
    for (size_t i = 0; cells.relations + cells.values == 0 && i < RN_EDGE_COLUMNS; i++)
        if (i != layout->regulator && i != layout->target && holds_relations(seen->columns[i]))
            return i;
    return named;
}

/* The first column of fractions, or else of p-values or ranks. */
static size_t find_measure(const rn_row *header, const body *seen, const rn_edge_layout *layout)
{
    for (size_t i = layout->shift; i < rn_min(header->width + layout->shift, RN_EDGE_COLUMNS); i++)
        if (seen->columns[i].fractions > 0 && !holds_text(seen->columns[i]) && i != layout->lag &&
            i != layout->regulator && i != layout->target &&
            !rn_word_in(header->cells[i - layout->shift], FALLING_WORDS))
            return i;
    return find_numbers(header, FALLING_WORDS, layout->shift, seen);
}

/* A weight's sign is the pair's; BEELINE ranks by what is left. */
static void take_as_weight(rn_edge_layout *layout, size_t column)
{
    if (layout->score_flags == RN_EDGE_PROBABILITY || column == RN_NONE)
        return;
    layout->score = column;
    layout->score_flags = layout->has_header ? RN_EDGE_WEIGHT : 0;
}

static void name_further_columns(const rn_row *header, const body *seen, rn_edge_layout *layout)
{
    size_t shift = layout->shift;
    layout->sign = find_signs(header, seen, layout);
    layout->stimulation = find_column(header, "consensusstimulation isstimulation", shift);
    layout->inhibition = find_column(header, "consensusinhibition isinhibition", shift);
    layout->label = find_numbers(header, LABEL_WORDS, shift, seen);
    layout->lag = find_numbers(header, "lag delay", shift, seen);
    layout->measure = find_measure(header, seen, layout);
    layout->score = find_numbers(header, PROBABILITY_WORDS, shift, seen);
    if (layout->score != RN_NONE)
        layout->score_flags = RN_EDGE_PROBABILITY;
    else
        layout->score = find_numbers(header, SCORE_WORDS, shift, seen);
    take_as_weight(layout, find_numbers(header, VALUE_WORDS, shift, seen));

    /* A lone third column of 0 and 1 is a gold standard's, whatever it is called. */
    size_t start = shift + !header->cells[0][0];
    size_t third = 3 * start + 3 - layout->regulator - layout->target;
    if (header->width + shift != start + 3 || third < start || third >= start + 3 ||
        rn_word_in(rn_cell(header, third - shift), "sign mor lag delay " SCORE_WORDS))
        return;
    tally cells = tally_of(seen, third);
    if (cells.units > 0 && cells.units == cells.values && !holds_text(cells)) {
        take_as_weight(layout, third);
        layout->sign = RN_NONE;
    }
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
    if (regulator == RN_NONE && rn_row_find(header, RN_GENE_WORDS) != target && header->width <= 4)
        regulator = rn_row_find(header, RN_GENE_WORDS);
    size_t known = rn_min(regulator, target), other = known == 0 ? 1 : 0;
    if ((regulator == RN_NONE) != (target == RN_NONE) && known < 2 && header->width <= 4 &&
        is_heading(rn_cell(header, other)) && !holds_weights(tally_of(seen, other + layout->shift)))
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
    bool corner = !header->cells[0][0] ||
                  rn_word_in(header->cells[0], "id " RN_GENE_WORDS " " RN_REGULATOR_WORDS);
    size_t weights = 0, texts = 0, numbered = 0, fractions = 0;
    uint64_t text_columns = 0;
    size_t width = rn_min(header->width + layout->shift, RN_EDGE_COLUMNS);
    for (size_t i = 1; i < width; i++) {
        tally column = seen->columns[i];
        double name = value_of(header->cells[i - layout->shift]);
        if (holds_weights(column) && (name == 0 || fabs(name) == 1) && !corner && width <= 3)
            return false;
        weights += holds_weights(column);
        numbered += isnan(name) ? 0 : 1;
        fractions += column.fractions;
        texts += holds_text(column);
        text_columns |= (uint64_t)holds_text(column) << i;
    }
    /* Numbers above fractions are times, and below a name they are a first row of pairs. */
    if (weights == 0 || (numbered > 0 && (fractions > 0 || (!corner && weights + 1 < width))))
        return false;
    if (texts > 0 && !(corner && weights >= 2 && weights >= texts && header->cells[0][0]))
        return false;
    if (texts == 0 && !holds_weights(seen->columns[1]) && seen->columns[1].values > 0)
        return false;
    layout->form = RN_EDGE_GRID;
    layout->has_header = layout->certain = true;
    layout->row_names = layout->shift || holds_text(seen->columns[0]) || corner;
    layout->text_columns = text_columns;
    return true;
}

static bool is_sif(const rn_row *first, const body *seen)
{
    const char *relation = rn_cell(first, 1), *third = rn_cell(first, 2);
    tally middle = seen->columns[1], last = seen->columns[2];
    size_t rows = middle.values + middle.relations + middle.words;
    if (first->width < 3)
        return false;
    if (is_relation(relation) && 2 * middle.relations >= rows)
        return true;
    if (is_value(third) || is_relation(third) || last.values + last.relations > 0)
        return false;
    if (is_value(relation))
        return middle.units == rows;
    return is_lower_case(relation) && middle.lower_case + middle.relations == rows &&
           2 * seen->seconds.count < rows;
}

static bool recurs(const body *seen, const char *name)
{
    return rn_names_find(&seen->firsts, name) != RN_NONE ||
           rn_names_find(&seen->seconds, name) != RN_NONE;
}

/* An unknown header shows by being R's or pandas' default, or by words above other cells. */
static bool is_unknown_header(const rn_row *first, const body *seen)
{
    const char *left = first->cells[0], *right = rn_cell(first, 1), *third = rn_cell(first, 2);
    const tally *columns = seen->columns;
    if (!left[0])
        return true;
    if (recurs(seen, left) != recurs(seen, right) || seen->rows == 0)
        return false;
    if (rn_word_in(left, "v1 column1") && rn_word_in(right, "v2 column2"))
        return !recurs(seen, "V3");
    if (!strcmp(left, "0") && !strcmp(right, "1"))
        return columns[0].values == 0;
    if (is_heading(left) && is_heading(right) && seen->rows > 1 &&
        columns[0].headings + columns[1].headings == 0)
        return true;
    return columns[2].values + columns[2].relations > 0 && columns[2].words == 0 &&
           !recurs(seen, left) && !is_value(third) && !is_relation(third) && !rn_is_missing(third);
}

static void find_plain_rows(const rn_row *first, const body *seen, rn_edge_layout *layout)
{
    size_t start = first->cells[0][0] ? layout->shift : 1, third = start + 2;
    layout->has_header = layout->shift || is_unknown_header(first, seen);
    layout->regulator = start;
    layout->target = start + 1;
    tally cells = seen->columns[third];
    if (layout->has_header)
        name_further_columns(first, seen, layout);
    else
        tally_cell(&cells, rn_cell(first, third));
    bool named =
        third == layout->sign || third == layout->label || third == layout->score ||
        third == layout->lag ||
        (layout->has_header && rn_word_in(rn_cell(first, third - layout->shift), FALLING_WORDS));
    bool numbers = cells.values > 0 && !holds_text(cells);
    if (!named && numbers)
        take_as_weight(layout, third);
    else if (!named && holds_relations(cells))
        layout->sign = third;
    size_t widest = rn_max(seen->widest, first->width);
    bool repeats = 2 * seen->firsts.count < seen->rows;
    layout->certain =
        widest == 2 || repeats || layout->sign != RN_NONE || (numbers && widest == third + 1);
}

static int choose_layout(rn_reader *reader, const rn_row *first, const body *seen,
                         rn_edge_layout *layout, rn_error *error)
{
    const char *path = rn_reader_path(reader);
    /* R's row names make every row one longer than the header. */
    layout->shift = seen->rows > 0 && seen->longer == seen->rows &&
                    seen->firsts.count == seen->rows &&
                    (seen->rows > 1 || seen->columns[0].values > 0);
    if (find_named_rows(first, seen, layout))
        return RN_OK;
    if (rn_word_in(first->cells[0], "tf regulator source") &&
        rn_word_in(rn_cell(first, 1), "name symbol id sign weight score probability"))
        return rn_fail_at(error, path, first->line, "the header names a regulator but no target");
    if (find_grid(first, seen, layout))
        return RN_OK;
    if (is_sif(first, seen)) {
        layout->form = RN_EDGE_SIF;
        layout->certain = seen->widest <= 3 && first->width == 3;
        return RN_OK;
    }
    if (seen->columns[1].fractions > 0 && holds_weights(seen->columns[1]) &&
        !holds_text(seen->columns[2]))
        return rn_fail_at(error, path, first->line,
                          "this looks like a table of measurements, not a list of pairs: its "
                          "second column holds numbers");
    find_plain_rows(first, seen, layout);
    if (layout->has_header)
        rn_reader_note(
            reader,
            "line %zu is taken for a header, with the regulator first and the target second",
            first->line);
    return RN_OK;
}

int rn_edge_layout_find(rn_reader *reader, rn_arena *arena, rn_row *first, rn_edge_layout *layout,
                        rn_error *error)
{
    *layout = (rn_edge_layout){0};
    layout->sign = layout->stimulation = layout->inhibition = layout->label = RN_NONE;
    layout->score = layout->measure = layout->lag = RN_NONE;
    int status = rn_reader_header(reader, first, error);
    if (status)
        return status;
    *first = rn_row_copy(first, arena);
    body seen = {0};
    status = arena->failed ? RN_ERROR_MEMORY : look_ahead(reader, first, &seen, error);
    if (!status)
        status = choose_layout(reader, first, &seen, layout, error);
    rn_names_free(&seen.firsts);
    rn_names_free(&seen.seconds);
    return status;
}

void rn_edge_layout_rank(rn_reader *reader, const rn_row *first, rn_edge_layout *layout)
{
    if (layout->form == RN_EDGE_GRID || layout->score != RN_NONE)
        return;
    if (layout->measure == RN_NONE) {
        rn_reader_note(reader, "no column holds scores, so the pairs listed all tie");
        return;
    }
    const char *name = rn_cell(first, layout->measure - layout->shift);
    bool falling = rn_word_in(name, FALLING_WORDS);
    layout->score = layout->measure;
    layout->score_flags = falling ? RN_EDGE_FALLING : RN_EDGE_WEIGHT;
    rn_reader_note(reader, "ranked by the column \"%.60s\", %s first", name,
                   falling ? "lowest" : "largest in size");
}
