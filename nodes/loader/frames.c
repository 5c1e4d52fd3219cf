/* What the loader says: samples, and how each file was read. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "nodes/loader/loader.h"
#include "numerics/vectorize.h"
#include "study/evidence.h"
#include "study/table.h"

/* Files of one sample come by the hundred, with the same notes. */
enum { MOST_FILES_WITH_NOTES = 12, SURVEY_BLOCKS = 8 };

/* NULL unless the user or the format tells. */
static const char *declared_scale(const rn_loader_options *options, const rn_matrix *matrix)
{
    if (options->scale > 0 && matrix->words.count == 0)
        return rn_scale_names[options->scale - 1];
    return matrix->scale;
}

RN_VECTORIZED
static size_t count_missing_values(const double *values, size_t count)
{
    size_t missing = 0;
    for (size_t i = 0; i < count; i++)
        missing += values[i] != values[i];
    return missing;
}

static void pack_flag_if(rn_packer *packer, const char *key, bool flag)
{
    if (flag)
        rn_pack_flag(packer, key, true);
}

rn_frame *rn_loader_sample_frame(const rn_loader_options *options, rn_loader_file *file,
                                 const rn_sample *sample, bool with_genes,
                                 const char *const *origins, size_t origin_count)
{
    const rn_matrix *matrix = &file->matrix;
    rn_packer *packer = rn_pack_begin("sample");
    rn_pack_text(packer, "id", sample->key);
    rn_pack_text(packer, "series", sample->series);
    if (matrix->purpose == RN_FOR_SERIES)
        rn_pack_number(packer, "time", sample->time);
    rn_pack_text(packer, "unit", rn_unit_name(sample->unit));
    rn_pack_text(packer, "replicate", sample->replicate);
    rn_pack_text(packer, "knockout", sample->knockout);
    rn_pack_text(packer, "scale", declared_scale(options, matrix));
    pack_flag_if(packer, "static", matrix->purpose != RN_FOR_SERIES);
    pack_flag_if(packer, "paired", matrix->paired && sample->replicate);
    pack_flag_if(packer, "baseline", sample->baseline);
    pack_flag_if(packer, "replace", origin_count > 0);
    if (origin_count > 0)
        rn_pack_texts(packer, "origins", origins, origin_count);
    if (with_genes)
        rn_pack_texts(packer, "genes", matrix->genes, matrix->gene_count);
    double *values = rn_pack_reserve(packer, "values", matrix->gene_count);
    if (values) {
        rn_matrix_copy_sample(matrix, sample, values);
        file->missing += count_missing_values(values, matrix->gene_count);
    }
    return rn_pack_end(packer);
}

static void tell_lines(rn_job *job, const rn_buffer *notes)
{
    for (const char *line = notes->bytes; line && *line;) {
        size_t length = strcspn(line, "\n");
        rn_job_note(job, "%.*s", (int)length, line);
        line += length + (line[length] != '\0');
    }
}

static int compare_files(const void *a, const void *b)
{
    return strcmp((*(rn_loader_file *const *)a)->path, (*(rn_loader_file *const *)b)->path);
}

/* By path, whatever order they came in. Test arena->failed. */
static rn_loader_file **sorted_files(const rn_loader_stock *stock, rn_arena *arena)
{
    rn_loader_file **files = RN_COPY(arena, rn_loader_file *, stock->files, stock->count);
    if (files)
        qsort(files, stock->count, sizeof(rn_loader_file *), compare_files);
    return files;
}

int rn_loader_tell_notes(rn_job *job, const rn_loader_stock *stock)
{
    rn_arena arena = {0};
    rn_loader_file **files = sorted_files(stock, &arena);
    if (!files)
        return RN_ERROR_MEMORY;
    size_t with_notes = 0;
    size_t with_transcripts = 0;
    for (size_t i = 0; i < stock->count; i++) {
        const rn_matrix *matrix = &files[i]->matrix;
        if (files[i]->refused)
            continue;
        with_transcripts += matrix->has_transcripts;
        if (matrix->notes.size > 0 &&
            (matrix->sample_count > 1 || with_notes++ < MOST_FILES_WITH_NOTES))
            tell_lines(job, &matrix->notes);
    }
    if (with_notes > MOST_FILES_WITH_NOTES)
        rn_job_note(job, "%zu more files of one sample have notes, which runnel inspect FILE shows",
                    with_notes - MOST_FILES_WITH_NOTES);
    if (with_transcripts > 0)
        rn_job_note(job, "the rows of %zu file%s are transcripts; --map adds them up by gene",
                    with_transcripts, rn_plural(with_transcripts));
    tell_lines(job, &stock->sheet.notes);
    tell_lines(job, &stock->design.notes);
    rn_arena_free(&arena);
    return RN_OK;
}

/* A row of the table "inputs". */
typedef struct input_row {
    const char *file, *format, *series;
    double samples, genes, missing;
    const char *unit, *scale;
} input_row;

typedef struct inventory {
    rn_rows *rows;
    rn_packer *facts;
} inventory;

static void add_row(const inventory *list, input_row row)
{
    rn_rows_text(list->rows, row.file);
    rn_rows_text(list->rows, row.format);
    rn_rows_text(list->rows, row.series);
    rn_rows_number(list->rows, row.samples);
    rn_rows_number(list->rows, row.genes);
    rn_rows_number(list->rows, row.missing);
    rn_rows_text(list->rows, row.unit);
    rn_rows_text(list->rows, row.scale);
    rn_pack_open_map(list->facts, NULL);
    rn_pack_text(list->facts, "file", row.file);
    rn_pack_text(list->facts, "format", row.format);
    rn_pack_integer(list->facts, "samples", llround(row.samples));
    rn_pack_integer(list->facts, "genes", llround(row.genes));
    rn_pack_close(list->facts);
}

static int add_table(const inventory *list, const rn_frame *frame, rn_arena *arena, rn_error *error)
{
    rn_table table = {0};
    int status = rn_table_read(frame, arena, &table, error);
    for (size_t i = 0; !status && i < table.row_count; i++)
        add_row(list, (input_row){
                          rn_column_text(rn_table_column(&table, "file"), i),
                          rn_column_text(rn_table_column(&table, "format"), i),
                          rn_column_text(rn_table_column(&table, "series"), i),
                          rn_column_number(rn_table_column(&table, "samples"), i),
                          rn_column_number(rn_table_column(&table, "genes"), i),
                          rn_column_number(rn_table_column(&table, "missing"), i),
                          rn_column_text(rn_table_column(&table, "unit"), i),
                          rn_column_text(rn_table_column(&table, "scale"), i),
                      });
    return status;
}

static int add_file(const inventory *list, const rn_loader_options *options,
                    const rn_loader_file *file)
{
    const rn_matrix *matrix = &file->matrix;
    rn_names series = {0};
    rn_examples names = {0};
    size_t samples = 0;
    rn_unit unit = RN_UNIT_NONE;
    bool failed = false;
    for (size_t i = 0; i < matrix->sample_count; i++) {
        const rn_sample *sample = &matrix->samples[i];
        if (!sample->series)
            continue;
        size_t number = rn_names_add(&series, sample->series);
        failed = failed || number == RN_NONE;
        if (number == names.count)
            rn_examples_add(&names, sample->series);
        unit = !unit || sample->unit < unit ? sample->unit : unit;
        samples++;
    }
    rn_names_free(&series);
    if (samples > 0)
        add_row(list, (input_row){file->path, matrix->format, names.text, (double)samples,
                                  (double)matrix->gene_count,
                                  (double)file->missing / (double)(samples * matrix->gene_count),
                                  rn_unit_name(unit), declared_scale(options, matrix)});
    return failed ? RN_ERROR_MEMORY : RN_OK;
}

int rn_loader_report(rn_job *job, const rn_loader_stock *stock, const rn_frame *earlier,
                     rn_error *error)
{
    rn_arena arena = {0};
    rn_loader_file **files = sorted_files(stock, &arena);
    inventory list = {
        rn_rows_begin("inputs", "file format series samples genes missing unit scale"),
        rn_job_result(NULL, "facts", "inputs"),
    };
    rn_pack_open_map(list.facts, "facts");
    rn_pack_open_list(list.facts, "inputs");
    int status = !files    ? RN_ERROR_MEMORY
                 : earlier ? add_table(&list, earlier, &arena, error)
                           : RN_OK;
    for (size_t i = 0; !status && i < stock->count; i++)
        status = files[i]->refused ? RN_OK : add_file(&list, stock->options, files[i]);
    rn_pack_close(list.facts);
    rn_pack_close(list.facts);
    int table_status = rn_job_emit(job, RN_LOADER_RESULTS, rn_rows_end(list.rows, NULL, "table"));
    int facts_status = rn_job_emit(job, RN_LOADER_RESULTS, rn_pack_end(list.facts));
    rn_arena_free(&arena);
    return status ? status : table_status ? table_status : facts_status;
}

/* The values of one file, tallied in blocks of samples. */
typedef struct survey {
    const rn_matrix *matrix;
    rn_evidence evidence[SURVEY_BLOCKS];
} survey;

static int survey_block(void *context, size_t block)
{
    survey *tally = context;
    const rn_matrix *matrix = tally->matrix;
    double *values = malloc(matrix->gene_count * sizeof *values);
    if (!values)
        return RN_ERROR_MEMORY;
    for (size_t i = block; i < matrix->sample_count; i += SURVEY_BLOCKS) {
        rn_matrix_copy_sample(matrix, &matrix->samples[i], values);
        rn_evidence_add(&tally->evidence[block], values, matrix->gene_count);
    }
    free(values);
    return RN_OK;
}

static int pack_values(rn_job *job, const rn_loader_options *options, const rn_matrix *matrix,
                       rn_packer *packer)
{
    survey tally = {.matrix = matrix};
    int status = rn_job_parallel(job, SURVEY_BLOCKS, survey_block, &tally);
    rn_evidence *all = &tally.evidence[0];
    for (size_t block = 1; block < SURVEY_BLOCKS; block++)
        rn_evidence_join(all, &tally.evidence[block]);
    const char *declared = declared_scale(options, matrix);
    rn_scale scale = rn_evidence_scale(all, matrix->purpose == RN_FOR_SERIES);
    if (declared)
        rn_scale_parse(declared, &scale);
    bool absolute = options->levels == RN_LOADER_JUDGE_LEVELS || scale == RN_SCALE_COUNTS
                        ? rn_evidence_is_absolute(all, scale)
                        : options->levels == RN_LOADER_ABSOLUTE;
    rn_pack_text(packer, "scale", rn_scale_phrase(scale, absolute));
    rn_pack_flag(packer, "declared", declared);
    size_t observed = all->negative + all->zero + all->positive;
    rn_pack_integer(packer, "missing",
                    (int64_t)(matrix->sample_count * matrix->gene_count - observed));
    return status;
}

static void pack_samples(const rn_matrix *matrix, rn_packer *packer)
{
    rn_pack_open_list(packer, "samples");
    for (size_t i = 0; i < matrix->sample_count; i++) {
        const rn_sample *sample = &matrix->samples[i];
        rn_pack_open_map(packer, NULL);
        rn_pack_text(packer, "id", sample->id);
        rn_pack_text(packer, "series", sample->series);
        rn_pack_number(packer, "time", sample->time);
        rn_pack_text(packer, "unit", rn_unit_name(sample->unit));
        rn_pack_text(packer, "replicate", sample->replicate);
        rn_pack_text(packer, "knockout", sample->knockout);
        pack_flag_if(packer, "baseline", sample->baseline);
        pack_flag_if(packer, "paired", matrix->paired);
        rn_pack_close(packer);
    }
    rn_pack_close(packer);
}

int rn_loader_emit_layouts(rn_job *job, const rn_loader_stock *stock)
{
    int status = RN_OK;
    for (size_t i = 0; !status && i < stock->count; i++) {
        const rn_matrix *matrix = &stock->files[i]->matrix;
        if (stock->files[i]->refused)
            continue;
        rn_packer *packer = rn_pack_begin("layout");
        rn_pack_text(packer, "file", matrix->path);
        rn_pack_text(packer, "format", matrix->format);
        rn_pack_texts(packer, "genes", matrix->genes, matrix->gene_count);
        pack_samples(matrix, packer);
        if (matrix->problem.code) {
            rn_error problem = matrix->problem;
            char text[sizeof problem];
            if (strcmp(problem.file, matrix->path) == 0) {
                problem.line = 0;
                problem.file[0] = '\0';
            }
            rn_pack_text(packer, "problem", rn_error_text(&problem, text, sizeof text));
        }
        int surveyed = pack_values(job, stock->options, matrix, packer);
        status = rn_job_emit(job, RN_LOADER_LAYOUTS, rn_pack_end(packer));
        status = surveyed ? surveyed : status;
    }
    return status;
}
