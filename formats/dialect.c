#include "formats/dialect.h"

#include <string.h>
#include <strings.h>

/* In order of preference. */
static const char separators[] = "\t;,| ";
enum { TAB, SEMICOLON, COMMA, BAR, SPACE, SEPARATOR_COUNT };
enum { TELLING_CELLS = 30, MOST_COLUMNS_SEEN = 256 };

/* Counts the line for each separator that it has outside quotes. */
static void count_separators(const char *line, size_t *lines_with)
{
    bool seen[SEPARATOR_COUNT] = {0};
    while (line) {
        const char *opening = strchrnul(line, '"');
        for (size_t i = 0; i < SEPARATOR_COUNT; i++)
            seen[i] = seen[i] || memchr(line, separators[i], (size_t)(opening - line));
        const char *closing = *opening ? strchr(opening + 1, '"') : NULL;
        line = closing ? closing + 1 : *opening ? opening + 1 : NULL;
    }
    for (size_t i = 0; i < SEPARATOR_COUNT; i++)
        lines_with[i] += seen[i];
}

/* Commas, semicolons and spaces are common inside cells; tabs are not. */
static char choose_separator(const size_t *lines_with, size_t lines)
{
    size_t best = lines_with[SEMICOLON] >= lines_with[COMMA] ? SEMICOLON : COMMA;
    if (lines == 0 || (lines_with[TAB] > 0 && 2 * lines_with[TAB] >= lines_with[best]))
        return '\t';
    if (2 * lines_with[best] >= lines)
        return separators[best];
    if (lines > 1 && lines_with[BAR] == lines)
        return '|';
    if (2 * lines_with[SPACE] > lines)
        return ' ';
    return separators[lines_with[best] > 0 ? best : TAB];
}

static int find_separator(rn_reader *reader, rn_error *error)
{
    rn_reading *settings = rn_reader_settings(reader);
    rn_reading given = *settings;
    settings->separator = '\n';
    settings->keep_comments = true;
    size_t lines_with[SEPARATOR_COUNT] = {0};
    size_t lines = 0;
    size_t comments = 0;
    bool declared = false;
    rn_row row;
    int status = RN_OK;
    rn_mark start = rn_reader_mark(reader);
    while (rn_reader_is_near(reader, start) && !(status = rn_reader_next(reader, &row, error)) &&
           row.count > 0) {
        const char *line = row.cells[0];
        if (row.line == 1 && strncasecmp(line, "sep=", 4) == 0 && strlen(line) <= 5) {
            declared = true; /* Excel's hint, which the lines themselves bear out */
        } else if (line[0] == '#' || line[0] == '!' || line[0] == '`') {
            comments++;
        } else {
            count_separators(line, lines_with);
            lines++;
        }
    }
    rn_reader_return(reader, start);
    if (!status && declared)
        status = rn_reader_next(reader, &row, error);
    *settings = given;
    if (!given.separator)
        settings->separator = choose_separator(lines_with, lines);
    if (!status && lines + comments == 0 && rn_reader_is_near(reader, start))
        return rn_fail_at(error, rn_reader_path(reader), 0, "the file is empty");
    return status;
}

typedef struct decimal_signs {
    size_t points, commas;           /* cells that can be read in one way only */
    size_t open_points, open_commas; /* 1.234 and 1,234 */
    size_t padded_points;            /* the open ones that end in 0, as free decimals never do */
    size_t first_open_line;
    struct {
        bool has_open;
        size_t wholes; /* 1 to 999 */
    } columns[MOST_COLUMNS_SEEN];
} decimal_signs;

static void weigh_cell(const rn_row *row, size_t column, bool in_body, decimal_signs *signs)
{
    const char *cell = row->cells[column];
    const char *point = strrchr(cell, '.');
    const char *comma = strrchr(cell, ',');
    if (!point && !comma) {
        size_t digits = strspn(cell, "0123456789");
        signs->columns[column].wholes += in_body && *cell > '0' && digits <= 3 && !cell[digits];
        return;
    }
    double by_point = 0;
    double by_comma = 0;
    if (rn_number_parse(cell, RN_DECIMAL_POINT, &by_point) != RN_SPELLS_NUMBER)
        return;
    rn_number_parse(cell, RN_DECIMAL_COMMA, &by_comma);
    if (by_point != by_comma) {
        ++*(comma ? &signs->open_commas : &signs->open_points);
        signs->padded_points += !comma && strchr(cell, '\0')[-1] == '0';
        signs->columns[column].has_open = true;
        signs->first_open_line = signs->first_open_line ? signs->first_open_line : row->line;
    } else {
        bool ends_in_comma = comma && (!point || comma > point);
        const char *last = ends_in_comma ? comma : point;
        bool repeated = strchr(cell, *last) != last;
        ++*(ends_in_comma != repeated ? &signs->commas : &signs->points);
    }
}

/* Where every mark is followed by three digits: a fixed three decimals would leave no whole numbers
 * in the column, and free decimals would not all be three. So whole numbers mean thousands. */
static int choose_decimal(rn_reader *reader, const decimal_signs *signs, rn_error *error)
{
    rn_reading *settings = rn_reader_settings(reader);
    size_t wholes = 0;
    for (size_t i = 0; i < MOST_COLUMNS_SEEN; i++)
        wholes += signs->columns[i].has_open ? signs->columns[i].wholes : 0;
    if (signs->points + signs->commas > 0) {
        settings->decimal = signs->commas > signs->points ? RN_DECIMAL_COMMA : RN_DECIMAL_POINT;
    } else if (settings->separator == ',') {
        settings->decimal = RN_DECIMAL_POINT;
    } else if (signs->open_commas >= TELLING_CELLS) {
        settings->decimal = wholes > 0 ? RN_DECIMAL_POINT : RN_DECIMAL_COMMA;
    } else if (signs->open_points >= TELLING_CELLS && wholes >= TELLING_CELLS) {
        settings->decimal = RN_DECIMAL_COMMA;
    } else if (signs->open_points > 0 && wholes > 0 &&
               (settings->separator == ';' || signs->padded_points > 0)) {
        rn_fail_at(error, rn_reader_path(reader), signs->first_open_line,
                   "a point before three digits may be a decimal mark or a mark between thousands");
        return rn_remedy(error, RN_ERROR_INPUT, "give --decimal comma or --decimal point");
    }
    if (settings->decimal == RN_DECIMAL_COMMA)
        rn_reader_note(reader, "%s",
                       signs->commas + signs->open_commas > 0
                           ? "numbers are read with a decimal comma"
                           : "points in numbers are read as marks between thousands");
    return RN_OK;
}

static int find_decimal(rn_reader *reader, rn_error *error)
{
    decimal_signs signs = {0};
    rn_row row;
    int status = RN_OK;
    rn_mark start = rn_reader_mark(reader);
    for (bool in_body = false;
         signs.points + signs.commas < TELLING_CELLS && rn_reader_is_near(reader, start) &&
         !(status = rn_reader_next(reader, &row, error)) && row.count > 0;
         in_body = true)
        for (size_t i = 1; i < rn_min(row.width, MOST_COLUMNS_SEEN); i++)
            weigh_cell(&row, i, in_body, &signs);
    rn_reader_return(reader, start);
    /* A bad row is reported when its turn comes. */
    return status && status != RN_ERROR_INPUT ? status : choose_decimal(reader, &signs, error);
}

int rn_dialect_find(rn_reader *reader, rn_error *error)
{
    const rn_reading *settings = rn_reader_settings(reader);
    int status = find_separator(reader, error);
    if (status || settings->decimal != RN_DECIMAL_AUTO || settings->separator == '\n')
        return status;
    return find_decimal(reader, error);
}

/* The number of filled cells that at least half of the first rows reach. */
static int find_usual_filling(rn_reader *reader, size_t *usual, rn_error *error)
{
    size_t filled[64];
    size_t count = 0;
    rn_row row;
    int status = RN_OK;
    rn_mark start = rn_reader_mark(reader);
    while (count < RN_COUNT(filled) && rn_reader_is_near(reader, start) &&
           !(status = rn_reader_next(reader, &row, error)) && row.count > 0) {
        size_t cells = rn_row_filled(&row);
        size_t place = count++;
        for (; place > 0 && filled[place - 1] > cells; place--)
            filled[place] = filled[place - 1];
        filled[place] = cells;
    }
    rn_reader_return(reader, start);
    *usual = count > 0 ? filled[count / 2] : 0;
    return status == RN_ERROR_INPUT ? RN_OK : status;
}

static bool has_number(const rn_row *row)
{
    for (size_t i = 1; i < row->width; i++)
        if (rn_is_number(row->cells[i]))
            return true;
    return false;
}

/* Rows above the table, counted as the reader gives them with comments kept. */
typedef struct preamble {
    size_t rows, titles;
} preamble;

static int measure_preamble(rn_reader *reader, size_t usual, preamble *above, rn_error *error)
{
    size_t comment_width = 0; /* of the row just before, if that could be a header behind a # */
    rn_row row;
    int status = RN_OK;
    for (; !(status = rn_reader_next(reader, &row, error)) && row.count > 0; above->rows++) {
        const char *first = row.cells[0];
        size_t filled = rn_row_filled(&row);
        bool hashed = first[0] == '#' && (first[1] < '0' || first[1] > '9');
        /* Above one column of values, R and pandas write a header of one name. */
        bool names_one_column = usual == 2 && row.width == 2;
        bool is_key = first[0] && strchr(first, '\0')[-1] == ':';
        if (hashed || first[0] == '`') {
            comment_width = filled == row.width && (filled > 2 || first[1] != ' ') ? filled : 0;
        } else if ((filled == 1 && usual > 1 && !names_one_column) || 2 * filled < usual ||
                   (filled < usual && is_key)) {
            comment_width = 0;
            above->titles++;
        } else {
            above->rows -= comment_width > 1 && comment_width == row.count && has_number(&row);
            break;
        }
    }
    return status;
}

int rn_reader_header(rn_reader *reader, rn_row *row, rn_error *error)
{
    size_t usual = 0;
    int status = find_usual_filling(reader, &usual, error);
    if (status)
        return status;
    rn_reading *settings = rn_reader_settings(reader);
    bool keep_comments = settings->keep_comments;
    settings->keep_comments = true;
    preamble above = {0};
    rn_mark start = rn_reader_mark(reader);
    status = measure_preamble(reader, usual, &above, error);
    rn_reader_return(reader, start);
    for (size_t i = 0; !status && i <= above.rows; i++)
        status = rn_reader_next(reader, row, error);
    settings->keep_comments = keep_comments;
    if (status)
        return status;
    if (row->count == 0)
        return rn_fail_at(error, rn_reader_path(reader), 0, "the file holds no table");
    if (row->cells[0][0] == '#')
        row->cells[0] += strspn(row->cells[0], "# ");
    if (above.titles > 0)
        rn_reader_note(reader, "skipped %zu title row%s above the table", above.titles,
                       above.titles == 1 ? "" : "s");
    return RN_OK;
}
