#include "formats/expression/paths.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "formats/cells.h"

#define EXTENSIONS \
    "gz bgz tsv csv txt tab dat pcl cdt gct soft gpr spot sf bam sam cram fastq fq counts count " \
    "htseq out results genes isoforms readspergene sorted sortedbycoord aligned markdup"

static const char *base_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\')
            name = path + 1;
    return name;
}

const char *rn_path_stem(const char *path, rn_arena *arena)
{
    char *stem = rn_arena_text(arena, strcmp(path, "-") == 0 ? "stdin" : base_name(path));
    if (!stem)
        return "";
    /* The last extension may be any word, but not the end of 0.5h. */
    bool is_last = true;
    for (char *dot = strrchr(stem, '.'); dot && dot > stem; dot = strrchr(stem, '.')) {
        if (!rn_word_in(dot + 1, EXTENSIONS) && !(is_last && isalpha((unsigned char)dot[1])))
            break;
        is_last = is_last && rn_word_in(dot + 1, "gz bgz");
        *dot = '\0';
    }
    return stem;
}

const char *rn_path_folder(const char *path, size_t levels, rn_arena *arena)
{
    /* The file itself may be a link to somewhere else, so only its folder is resolved. */
    const char *slash = strrchr(path, '/');
    const char *folder = rn_arena_format(arena, "%.*s.", slash ? (int)(slash - path) + 1 : 0, path);
    char whole[PATH_MAX];
    if (!folder || !realpath(folder, whole))
        return "series";
    for (char *last = strrchr(whole, '/'); levels > 1 && last; last = strrchr(whole, '/'), levels--)
        *last = '\0';
    const char *name = rn_arena_text(arena, base_name(whole));
    return name && *name ? name : "series";
}

bool rn_path_is_named_by_folder(const char *path)
{
    return rn_word_in(base_name(path), "quantsf quantsfgz quantgenessf quantgenessfgz abundancetsv "
                                       "abundancetsvgz readspergeneouttab readspergeneouttabgz");
}

const char *rn_path_sample(const char *path, rn_arena *arena)
{
    return rn_path_is_named_by_folder(path) ? rn_path_folder(path, 1, arena)
                                            : rn_path_stem(path, arena);
}

const char *rn_path_listed(const char *path, rn_arena *arena)
{
    size_t folder_end = (size_t)(base_name(path) - path);
    if (folder_end == 0 || !rn_path_is_named_by_folder(path))
        return rn_path_stem(path, arena);
    const char *folder = rn_arena_format(arena, "%.*s", (int)folder_end - 1, path);
    return folder ? base_name(folder) : "";
}
