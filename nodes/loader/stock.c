/* Finding the files, and reading them. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/expression/categories.h"
#include "nodes/loader/loader.h"

#define OTHER_EXTENSIONS \
    "json log h5 html md pdf png jpg jpeg tif tiff bam bai sam fastq fq fasta fa gtf gff summary " \
    "yaml yml gal gmt gaf obo sh py r rds rdata tmp part crdownload md5"

enum { DEEPEST_FOLDER = 4, MANY_FILES = 6 };

int rn_loader_add_file(rn_loader_stock *stock, const char *path, rn_purpose purpose, bool in_folder)
{
    /* Links to one file may stand for different samples, so only the folder is resolved. */
    char key[2 * PATH_MAX];
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    snprintf(key, sizeof key, "%.*s.", slash ? (int)(slash - path) + 1 : 0, path);
    bool resolved = realpath(key, folder);
    snprintf(key, sizeof key, "%d%s/%s", purpose, resolved ? folder : "",
             resolved && slash ? slash + 1 : path);
    size_t number = rn_names_find(&stock->paths, key);
    if (number != RN_NONE) {
        stock->files[number]->unread = true;
        return RN_OK;
    }
    rn_loader_file *file = calloc(1, sizeof *file);
    if (!file || !(file->path = strdup(path)) ||
        !rn_grow(&stock->files, &stock->capacity, stock->count + 1, sizeof(rn_loader_file *)) ||
        rn_names_add(&stock->paths, key) == RN_NONE) {
        free(file ? file->path : NULL);
        free(file);
        return RN_ERROR_MEMORY;
    }
    file->purpose = purpose;
    file->in_folder = in_folder;
    file->unread = true;
    stock->files[stock->count++] = file;
    return RN_OK;
}

static bool is_same_file(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    return other && stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool rn_loader_passes_over(const rn_loader_options *options, const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    char bare[NAME_MAX + 1];
    snprintf(bare, sizeof bare, "%s", name);
    char *extension = strrchr(bare, '.');
    if (extension && strcmp(extension, ".gz") == 0) {
        *extension = '\0';
        extension = strrchr(bare, '.');
    }
    if (name[0] == '.' || name[0] == '~' || strchr(name, '\0')[-1] == '~' ||
        (extension && rn_word_in(extension, OTHER_EXTENSIONS)) || strstr(path, "/aux_info/") ||
        strstr(path, "/libParams/") || strncmp(name, "bs_abundance_", 13) == 0 ||
        rn_word_in(bare, "readme readmetxt thumbsdb desktopini"))
        return true;
    /* salmon may write its counts twice: by transcript, and by gene. */
    char twin[PATH_MAX];
    snprintf(twin, sizeof twin, "%.*squant.sf", (int)(name - path), path);
    return (strcmp(name, "quant.genes.sf") == 0 && access(twin, F_OK) == 0) ||
           is_same_file(path, options->samples) || is_same_file(path, options->map);
}

static bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static bool holds_results(const char *folder)
{
    char record[PATH_MAX];
    snprintf(record, sizeof record, "%s/run.json", folder);
    return access(record, F_OK) == 0;
}

static int add_folder(rn_loader_stock *stock, const char *folder, rn_purpose purpose, int depth,
                      rn_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return rn_fail_system(error, folder, "list the folder", errno);
    int status = RN_OK;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s", folder, strchr(folder, '\0')[-1] == '/' ? "" : "/",
                 entries[i]->d_name);
        bool wanted = !status && entries[i]->d_name[0] != '.';
        if (wanted && is_folder(path))
            status = depth < DEEPEST_FOLDER && !holds_results(path)
                         ? add_folder(stock, path, purpose, depth + 1, error)
                         : RN_OK;
        else if (wanted && !rn_loader_passes_over(stock->options, path))
            status = rn_loader_add_file(stock, path, purpose, true);
        free(entries[i]);
    }
    free(entries);
    return status;
}

int rn_loader_add_path(rn_loader_stock *stock, const char *path, rn_purpose purpose,
                       rn_error *error)
{
    /* A pattern such as *.tsv takes in the sheet as well. */
    if (is_same_file(path, stock->options->samples))
        return RN_OK;
    if (!is_folder(path))
        return rn_loader_add_file(stock, path, purpose, false);
    size_t before = stock->count;
    int status = add_folder(stock, path, purpose, 1, error);
    if (!status && stock->count == before && before == 0)
        return rn_fail_at(error, path, 0, "the folder holds no tables");
    return status;
}

typedef struct reading_files {
    rn_job *job;
    const rn_loader_stock *stock;
    rn_loader_file **files;
    const rn_matrix *model; /* whose genes, not yet mapped, the files may borrow */
} reading_files;

/* Returns only the failures that are not the file's own. */
static int take_outcome(rn_loader_file *file, int status)
{
    file->unread = status == RN_ERROR_MEMORY || status == RN_ERROR_CANCELLED;
    file->refused = status != RN_OK;
    if (status)
        rn_matrix_shed(&file->matrix);
    return file->unread ? status : RN_OK;
}

static int read_unmapped(const reading_files *reading, rn_loader_file *file)
{
    const rn_loader_options *options = reading->stock->options;
    rn_matrix_free(&file->matrix);
    rn_hints hints = options->hints;
    if (options->samples && file->purpose == RN_FOR_SERIES)
        hints.sheet = &reading->stock->sheet;
    int status = rn_matrix_read(file->path, file->purpose, &hints, reading->job, &file->matrix,
                                &file->matrix.problem);
    if (!status && hints.sheet)
        status = rn_orient_by_sheet(&file->matrix, hints.sheet);
    return status;
}

static int map_ids(const rn_loader_stock *stock, rn_loader_file *file)
{
    return rn_id_map_apply(stock->options->map ? &stock->map : NULL, &file->matrix,
                           &file->matrix.problem);
}

static int read_file(void *context, size_t number)
{
    const reading_files *reading = context;
    rn_loader_file *file = reading->files[number];
    int status = read_unmapped(reading, file);
    if (!status && !(reading->model && rn_matrix_borrow_genes(&file->matrix, reading->model)))
        status = map_ids(reading->stock, file);
    return take_outcome(file, status);
}

/* Many files from one tool list the same ids, which are then kept and mapped only once. */
static int read_after_model(reading_files *reading, size_t count)
{
    rn_loader_file *first = reading->files[0];
    const rn_matrix *model = &first->matrix;
    int status = take_outcome(first, read_unmapped(reading, first));
    reading_files rest = *reading;
    rest.files++;
    rest.model = first->refused ? NULL : model;
    if (status || (status = rn_job_parallel(rest.job, count - 1, read_file, &rest)) || !rest.model)
        return status;
    const char **shared = model->genes;
    status = take_outcome(first, map_ids(reading->stock, first));
    for (size_t i = 1; !status && i < count; i++) {
        rn_matrix *matrix = &reading->files[i]->matrix;
        if (matrix->genes != shared)
            continue;
        matrix->gene_count = model->gene_count;
        matrix->has_transcripts = model->has_transcripts;
        matrix->lacks_ids = model->lacks_ids;
        /* Read alone, it gets the same refusal in its own name. */
        if (first->refused)
            status = read_file(reading, i);
    }
    return status;
}

int rn_loader_read(rn_job *job, rn_loader_stock *stock, rn_error *error)
{
    const rn_loader_options *options = stock->options;
    if (options->map && !stock->map.path) {
        int status = rn_id_map_read(options->map, &options->hints, job, &stock->map, error);
        if (status) {
            rn_id_map_free(&stock->map);
            return status;
        }
    }
    reading_files reading = {.job = job, .stock = stock};
    reading.files = calloc(stock->count + 1, sizeof(rn_loader_file *));
    if (!reading.files)
        return RN_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < stock->count; i++)
        if (stock->files[i]->unread)
            reading.files[count++] = stock->files[i];
    int status = count >= MANY_FILES ? read_after_model(&reading, count)
                                     : rn_job_parallel(job, count, read_file, &reading);
    free(reading.files);
    return status;
}

int rn_loader_design(rn_loader_stock *stock, bool complete, rn_error *error)
{
    rn_matrix **matrices = calloc(stock->count + 1, sizeof(rn_matrix *));
    if (!matrices)
        return RN_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < stock->count; i++)
        if (!stock->files[i]->refused)
            matrices[count++] = &stock->files[i]->matrix;
    const rn_loader_options *options = stock->options;
    int status = rn_design_files(matrices, count, options->samples ? &stock->sheet : NULL,
                                 &options->hints, complete, &stock->design);
    if (!status && complete)
        status = rn_code_categories(matrices, count, error);
    free(matrices);
    return status;
}

void rn_loader_stock_free(rn_loader_stock *stock)
{
    for (size_t i = 0; i < stock->count; i++) {
        rn_matrix_free(&stock->files[i]->matrix);
        free(stock->files[i]->path);
        free(stock->files[i]);
    }
    free(stock->files);
    rn_names_free(&stock->paths);
    rn_id_map_free(&stock->map);
    rn_sheet_free(&stock->sheet);
    rn_design_free(&stock->design);
    *stock = (rn_loader_stock){.options = stock->options};
}
