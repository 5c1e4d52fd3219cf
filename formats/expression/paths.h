/* What files' names say. Results live in the arena; test arena->failed. */
#ifndef RN_FORMATS_EXPRESSION_PATHS_H
#define RN_FORMATS_EXPRESSION_PATHS_H

#include "base/memory.h"

/* The name without folders and extensions: "heat" for data/heat.tsv.gz. */
const char *rn_path_stem(const char *path, rn_arena *arena);
/* The name of the folder so many levels up, however the path is spelled; "series" if none is. */
const char *rn_path_folder(const char *path, size_t levels, rn_arena *arena);
/* As the stem, but a name that a counting tool gives to all its files yields to the folder's. */
const char *rn_path_sample(const char *path, rn_arena *arena);
/* The same for a path that a sheet lists, which need not exist. */
const char *rn_path_listed(const char *path, rn_arena *arena);
bool rn_path_is_named_by_folder(const char *path);

#endif
