/* Finds the files under a folder that are whole, and new or changed. For one thread at a time. */
#ifndef RN_RUNTIME_WATCH_H
#define RN_RUNTIME_WATCH_H

#include "runnel_node.h"

typedef struct rn_watch rn_watch;

/* `sheet` is one more file to follow, inside the folder or not, or NULL. A file is whole when no
 * writer is known to have it open, and it was renamed into place or has not changed for `quiet`
 * seconds. The strings must outlive the watch. */
int rn_watch_new(const char *folder, const char *sheet, double quiet, rn_watch **watch,
                 rn_error *error);
void rn_watch_free(rn_watch *watch);

/* True if a scan may find something: there were file events, or a file is not yet whole. Events
 * get lost, so scan now and then without it. */
bool rn_watch_is_busy(const rn_watch *watch);
/* True if the last scan missed a file that had been reported. */
bool rn_watch_misses_files(const rn_watch *watch);
/* A descriptor that is readable while there are file events, or -1. */
int rn_watch_events(const rn_watch *watch);

typedef int (*rn_watch_found)(void *context, const char *path, bool is_sheet);
/* Reports the sheet first, then files by name. `now` is in seconds, on a steady clock. */
int rn_watch_scan(rn_watch *watch, double now, rn_watch_found found, void *context,
                  rn_error *error);

#endif
