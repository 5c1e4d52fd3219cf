/* Files named in advance: all are read and placed before the first sample is sent. */
#include "nodes/loader/loader.h"

static int list_files(rn_loader_stock *stock, rn_error *error)
{
    const rn_loader_options *options = stock->options;
    const rn_texts lists[] = {[RN_FOR_SERIES] = options->files,
                              [RN_FOR_STATIC] = options->statics,
                              [RN_FOR_KNOCKOUTS] = options->knockouts};
    int status = RN_OK;
    for (size_t purpose = 0; purpose < RN_COUNT(lists); purpose++)
        for (size_t i = 0; !status && i < lists[purpose].count; i++)
            status = rn_loader_add_path(stock, lists[purpose].items[i], (rn_purpose)purpose, error);
    if (!status && stock->count == 0)
        return rn_fail_at(error, options->samples, 0, "only the sample sheet was given as a table");
    return status;
}

static int pass_on(const rn_error *cause, rn_error *error)
{
    *error = *cause;
    return error->code;
}

/* A folder may hold other files beside the tables. */
static int check_refusals(rn_job *job, const rn_loader_stock *stock, rn_error *error)
{
    rn_examples others = {0};
    for (size_t i = 0; i < stock->count; i++) {
        const rn_loader_file *file = stock->files[i];
        if (file->refused && !(file->in_folder && file->matrix.is_other_file))
            return pass_on(&file->matrix.problem, error);
        if (file->refused)
            rn_examples_add(&others, file->path);
    }
    if (others.count == stock->count)
        return pass_on(&stock->files[0]->matrix.problem, error);
    if (others.count > 0)
        rn_job_note(job, "passed over %zu file%s without expression values: %s", others.count,
                    rn_plural(others.count), others.text);
    return RN_OK;
}

/* A sheet may choose among files of one sample, as it does among columns. */
static int check_problems(rn_job *job, const rn_loader_stock *stock, rn_error *error)
{
    rn_examples unlisted = {0};
    const rn_error *first = NULL;
    size_t placed = 0;
    for (size_t i = 0; i < stock->count; i++) {
        const rn_matrix *matrix = &stock->files[i]->matrix;
        if (stock->files[i]->refused)
            continue;
        if (matrix->problem.code && !(matrix->unlisted && matrix->sample_count == 1))
            return pass_on(&matrix->problem, error);
        if (matrix->problem.code) {
            first = first ? first : &matrix->problem;
            rn_examples_add(&unlisted, matrix->samples[0].id);
        }
        placed += !matrix->problem.code;
    }
    if (first && placed == 0)
        return pass_on(first, error);
    if (first)
        rn_job_note(job, "left out %zu sample%s that %s lacks: %s", unlisted.count,
                    rn_plural(unlisted.count), stock->options->samples, unlisted.text);
    return RN_OK;
}

/* Finds files that are sound, but together hold only one time. */
static void check_for_course(rn_loader_stock *stock)
{
    const rn_sample *first = NULL;
    for (size_t f = 0; f < stock->count; f++) {
        const rn_matrix *matrix = &stock->files[f]->matrix;
        for (size_t i = 0; !stock->files[f]->refused && i < matrix->sample_count; i++) {
            const rn_sample *sample = &matrix->samples[i];
            first = first || !sample->series ? first : sample;
            if (sample->series && (sample->time != first->time || sample->unit != first->unit))
                return;
        }
    }
    for (size_t f = 0; first && f < stock->count; f++) {
        rn_matrix *matrix = &stock->files[f]->matrix;
        if (matrix->problem.code)
            continue;
        rn_fail_at(&matrix->problem, matrix->path, 0,
                   "no time course: there is only 1 time, %g%s%s, and a course needs at least 2",
                   first->time, first->unit ? " " : "",
                   first->unit ? rn_unit_name(first->unit) : "");
        rn_remedy(&matrix->problem, RN_ERROR_INPUT, "add the files of the other times");
    }
}

/* Each sample's memory is given back as its frame leaves, so the matrix is never held twice. */
static int send_samples(rn_job *job, rn_loader_stock *stock)
{
    const rn_matrix *last = NULL;
    int status = RN_OK;
    for (size_t f = 0; f < stock->count; f++) {
        rn_loader_file *file = stock->files[f];
        rn_matrix *matrix = &file->matrix;
        for (size_t i = 0; !status && !file->refused && i < matrix->sample_count; i++) {
            const rn_sample *sample = &matrix->samples[i];
            if (!sample->series)
                continue;
            rn_frame *frame =
                rn_loader_sample_frame(stock->options, file, sample,
                                       !last || !rn_matrix_has_same_genes(last, matrix), NULL, 0);
            if (!matrix->sample_rows)
                rn_grid_release(&matrix->grid, sample->place + 1);
            last = matrix;
            status = rn_job_emit(job, RN_LOADER_SAMPLES, frame);
        }
    }
    return status;
}

int rn_loader_run_batch(rn_job *job, rn_loader_stock *stock, rn_error *error)
{
    const rn_loader_options *options = stock->options;
    int status = list_files(stock, error);
    if (!status && options->samples)
        status = rn_sheet_read(options->samples, &options->hints, job, &stock->sheet, error);
    if (status || (status = rn_loader_read(job, stock, error)) ||
        (status = check_refusals(job, stock, error)) ||
        (status = rn_loader_design(stock, true, error)))
        return status;
    if (!options->partial && !rn_node_is_live(rn_job_node(job)))
        check_for_course(stock);
    if (!options->inspect)
        status = check_problems(job, stock, error);
    if (status || (status = rn_loader_tell_notes(job, stock)))
        return status;
    if (options->inspect)
        return rn_loader_emit_layouts(job, stock);
    status = send_samples(job, stock);
    return status ? status : rn_loader_report(job, stock, NULL, error);
}
