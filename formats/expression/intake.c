/* Telling the formats apart, and the steps that they share. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "formats/expression/formats.h"
#include "formats/expression/paths.h"

int rn_intake_set_header(rn_intake *intake, const rn_row *row, size_t shift, size_t width)
{
    rn_arena *arena = &intake->matrix->arena;
    rn_row copy = rn_row_copy(row, arena);
    const char **cells = RN_NEW(arena, const char *, width);
    intake->roles = RN_NEW(arena, rn_role, width);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < width; i++)
        cells[i] = i < shift ? "" : rn_cell(&copy, i - shift);
    intake->header = (rn_row){.cells = cells, .count = width, .width = width, .line = row->line};
    intake->plan.roles = intake->roles;
    intake->plan.width = width;
    intake->matrix->header_line = row->line;
    return RN_OK;
}

int rn_intake_id_column(const rn_intake *intake, size_t usual, size_t *column)
{
    const char *wanted = intake->hints->id_column;
    *column = usual;
    if (!wanted)
        return RN_OK;
    rn_examples names = {0};
    for (*column = 0; *column < intake->header.count; ++*column) {
        if (strcasecmp(intake->header.cells[*column], wanted) == 0)
            return RN_OK;
        rn_examples_add(&names, intake->header.cells[*column]);
    }
    rn_fail_at(intake->error, intake->matrix->path, intake->header.line,
               "no column is named \"%s\"", wanted);
    return rn_remedy(intake->error, RN_ERROR_INPUT, "give --id-column one of %s", names.text);
}

size_t rn_intake_place(const rn_intake *intake, size_t column, rn_role role)
{
    if (column == RN_NONE)
        return RN_NONE;
    size_t place = 0;
    for (size_t i = 0; i < column; i++)
        place += intake->roles[i] == role;
    return place;
}

const char *rn_intake_label(const rn_intake *intake, size_t column, size_t row)
{
    const rn_grid *grid = &intake->matrix->grid;
    if (column == RN_NONE)
        return "";
    return grid->labels[row * grid->label_count + rn_intake_place(intake, column, RN_ROLE_LABEL)];
}

int rn_intake_read_body(rn_intake *intake, size_t id)
{
    if (id != RN_NONE)
        intake->roles[id] = RN_ROLE_LABEL;
    int status = rn_grid_read(intake->reader, &intake->plan, &intake->matrix->grid, intake->error);
    return status ? status : rn_intake_name_grid(intake, id);
}

int rn_intake_name_grid(rn_intake *intake, size_t id)
{
    rn_matrix *matrix = intake->matrix;
    const rn_grid *grid = &matrix->grid;
    int status = RN_OK;
    matrix->genes = RN_NEW(&matrix->gene_arena, const char *, grid->row_count);
    matrix->gene_places = RN_NEW(&matrix->gene_arena, size_t, grid->row_count);
    matrix->samples = RN_NEW(&matrix->arena, rn_sample, grid->number_count);
    if (matrix->arena.failed || matrix->gene_arena.failed)
        return RN_ERROR_MEMORY;
    size_t label = rn_intake_place(intake, id, RN_ROLE_LABEL);
    for (size_t i = 0; !status && i < intake->plan.width; i++) {
        if (intake->roles[i] != RN_ROLE_NUMBER)
            continue;
        const char *name = intake->header.cells[i];
        size_t place = matrix->sample_count++;
        matrix->samples[place] = (rn_sample){.id = name, .place = place, .time = NAN};
        status = rn_reader_check_name(intake->reader, intake->header.line, name, intake->error);
    }
    matrix->gene_count = grid->row_count;
    for (size_t row = 0; row < grid->row_count; row++) {
        matrix->genes[row] = id == RN_NONE ? rn_arena_format(&matrix->gene_arena, "%zu", row + 1)
                                           : grid->labels[row * grid->label_count + label];
        matrix->gene_places[row] = row;
    }
    return matrix->gene_arena.failed ? RN_ERROR_MEMORY : status;
}

void rn_intake_keep_sample(rn_intake *intake, size_t place)
{
    rn_matrix *matrix = intake->matrix;
    matrix->samples[0] = (rn_sample){
        .id = rn_path_sample(matrix->path, &matrix->arena), .place = place, .time = NAN};
    matrix->sample_count = 1;
    matrix->names_are_paths = true;
}

int rn_intake_refuse_other(rn_intake *intake, const char *reason, const char *remedy)
{
    intake->matrix->is_other_file = true;
    rn_fail_at(intake->error, intake->matrix->path, intake->header.line,
               "this is no expression table: %s", reason);
    return rn_remedy(intake->error, RN_ERROR_INPUT, "%s", remedy);
}

void rn_intake_note_annotation(rn_intake *intake, const rn_examples *columns)
{
    if (columns->count > 0)
        rn_matrix_note(intake->matrix, "%zu column%s of annotation left aside: %s", columns->count,
                       rn_plural(columns->count), columns->text);
}

static int refuse_ontology(rn_intake *intake)
{
    return rn_intake_refuse_other(intake, "it is a Gene Ontology file",
                                  "give it after --gaf or --obo");
}

static int read_by_first_line(rn_intake *intake)
{
    rn_reader *reader = intake->reader;
    int (*read)(rn_intake *) = rn_read_table;
    rn_row row;
    int status = RN_OK;
    rn_mark start = rn_reader_mark(reader);
    /* A title may have been put above any of them. */
    for (size_t rows = 0; read == rn_read_table && rows < 3; rows++) {
        if ((status = rn_reader_next(reader, &row, intake->error)) || row.count == 0)
            break;
        const char *first = row.cells[0];
        if (strncmp(first, "#1.2", 4) == 0 || strncmp(first, "#1.3", 4) == 0)
            read = rn_read_gct;
        else if (first[0] == '^' || strncasecmp(first, "!series_", 8) == 0 ||
                 strncasecmp(first, "!sample_", 8) == 0)
            read = rn_read_geo;
        else if (rows == 0 && row.width <= 2 && rn_word_in(first, "atf atf1 atf10"))
            read = rn_read_genepix;
        else if (strncmp(first, "!gaf-version", 12) == 0 ||
                 strncmp(first, "format-version:", 15) == 0)
            read = refuse_ontology;
    }
    rn_reader_return(reader, start);
    return status ? status : read(intake);
}

int rn_matrix_read(const char *path, rn_purpose purpose, const rn_hints *hints, rn_job *job,
                   rn_matrix *matrix, rn_error *error)
{
    matrix->purpose = purpose;
    matrix->path = rn_arena_text(&matrix->arena, path);
    matrix->stem = rn_path_stem(path, &matrix->arena);
    if (matrix->arena.failed)
        return RN_ERROR_MEMORY;
    rn_reading reading = rn_reading_of(&hints->text, job);
    reading.notes = &matrix->notes;
    rn_intake intake = {.hints = hints, .matrix = matrix, .error = error};
    int status = rn_reader_open(path, &reading, &intake.reader, error);
    if (!status) {
        matrix->decimal = rn_reader_settings(intake.reader)->decimal;
        status = read_by_first_line(&intake);
    }
    rn_reader_close(intake.reader);
    if (!status && matrix->gene_count == 0)
        return rn_fail_at(error, path, 0, "no row has a usable gene id");
    return matrix->arena.failed || matrix->notes.failed ? RN_ERROR_MEMORY : status;
}
