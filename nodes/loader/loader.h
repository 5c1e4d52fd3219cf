/* What the loader's files share. */
#ifndef RN_NODES_LOADER_LOADER_H
#define RN_NODES_LOADER_LOADER_H

#include "formats/expression/design.h"
#include "formats/expression/id_map.h"

enum {
    RN_LOADER_SAMPLES,
    RN_LOADER_RESULTS,
    RN_LOADER_ERRORS,
    RN_LOADER_MENDED,
    RN_LOADER_LAYOUTS
};

typedef struct rn_loader_options {
    rn_texts files, statics, knockouts;
    const char *samples, *map;
    int scale; /* 0 leaves it to the format, or to the scaling node; else 1 + an rn_scale */
    enum { RN_LOADER_JUDGE_LEVELS, RN_LOADER_ABSOLUTE, RN_LOADER_RATIOS } levels;
    bool partial, inspect;
    rn_hints hints;
} rn_loader_options;

typedef struct rn_loader_file {
    char *path;
    rn_purpose purpose;
    bool in_folder; /* found there, rather than named by the user */
    bool unread;
    bool refused; /* it could not be read, and the matrix's problem says why */
    rn_matrix matrix;
    size_t missing; /* values, among the samples sent */
} rn_loader_file;

/* The files, and all that is known of them. Only work touches it. Starts as {0}. */
typedef struct rn_loader_stock {
    const rn_loader_options *options;
    rn_names paths; /* resolved; numbered like the files */
    rn_loader_file **files;
    size_t count, capacity;
    rn_id_map map;
    rn_sheet sheet;
    rn_design design;
} rn_loader_stock;

/* Lists a file to be read, again if it is known. */
int rn_loader_add_file(rn_loader_stock *stock, const char *path, rn_purpose purpose,
                       bool in_folder);
/* Lists a file, or the files in and below a folder. */
int rn_loader_add_path(rn_loader_stock *stock, const char *path, rn_purpose purpose,
                       rn_error *error);
/* True for what tools leave beside their tables, and for the sheet and the map. */
bool rn_loader_passes_over(const rn_loader_options *options, const char *path);
/* Reads the map if that is still to do, and the unread files in parallel. Bad files are refused.
 * Files that are read together may share a list of genes, so none may be shed or read again
 * without the others. */
int rn_loader_read(rn_job *job, rn_loader_stock *stock, rn_error *error);
/* Places the samples of all files that were read. The list is complete if no file will be added. */
int rn_loader_design(rn_loader_stock *stock, bool complete, rn_error *error);
void rn_loader_stock_free(rn_loader_stock *stock);

/* The frame of one sample, or NULL without memory. Adds to the file's count of missing values.
 * A watched sample has origins, and replaces the one sent before. */
rn_frame *rn_loader_sample_frame(const rn_loader_options *options, rn_loader_file *file,
                                 const rn_sample *sample, bool with_genes,
                                 const char *const *origins, size_t origin_count);
/* The table "inputs", and the fact of that name. They begin with the rows of another loader's
 * table, unless that is NULL. They are never provisional, since no "end" reaches a watched folder.
 */
int rn_loader_report(rn_job *job, const rn_loader_stock *stock, const rn_frame *earlier,
                     rn_error *error);
int rn_loader_tell_notes(rn_job *job, const rn_loader_stock *stock);
/* A "layout" frame for each file, in place of its samples. */
int rn_loader_emit_layouts(rn_job *job, const rn_loader_stock *stock);

/* Reads the files of the options, and sends their samples. */
int rn_loader_run_batch(rn_job *job, rn_loader_stock *stock, rn_error *error);

/* What a watched folder's loader remembers besides its stock. Starts as {0}. */
typedef struct rn_loader_watch {
    bool sheet_is_current, sheet_is_refused;
    bool files_left;                  /* the folder, since the last turn */
    const rn_frame *named_files;      /* their table "inputs", or NULL */
    struct rn_loader_watched *states; /* numbered like the files */
    rn_names keys;                    /* series and id of each sample sent */
    struct rn_loader_sent *sent;      /* numbered like the keys */
    rn_names origins;                 /* of the samples sent */
    size_t *origin_keys;
    size_t state_capacity, sent_capacity, origin_capacity;
} rn_loader_watch;

/* Reads what has arrived, and sends the samples that are new or have changed. */
int rn_loader_run_watch(rn_job *job, rn_loader_stock *stock, rn_loader_watch *watch,
                        rn_error *error);
void rn_loader_watch_free(rn_loader_watch *watch);

#endif
