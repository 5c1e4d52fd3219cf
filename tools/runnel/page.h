/* The live page: a node that serves the provisional report and the latest news on loopback. */
#ifndef RUNNEL_PAGE_H
#define RUNNEL_PAGE_H

#include <time.h>
#include <uv.h>

#include "program.h"

extern const rn_node_type page_node;

/* page_news.c */
enum { KEPT_ITEMS = 50 };

/* The latest frames of one kind, newest first. */
typedef struct news_list {
    struct news_item {
        rn_frame *frame;
        time_t arrived;
    } items[KEPT_ITEMS];
    size_t kept, total;
} news_list;

/* All that a browser is shown. Starts as {0}. */
typedef struct news {
    rn_frame *report;
    size_t report_count;
    news_list samples, flagged, refused;
} news;

void add_news(news *latest, const rn_frame *frame);
/* One server-sent event that tells everything, to be freed. NULL without memory. */
char *write_news(const news *latest, bool last, size_t *size);
void free_news(news *latest);

/* page_server.c */
enum { TOKEN_LENGTH = 32 };

/* Starts as {0}. */
typedef struct page_server {
    rn_node *node;
    const news *latest;
    unsigned port;
    char token[TOKEN_LENGTH + 1];
    struct MHD_Daemon *daemon;
    struct listener *listeners;
    uv_poll_t poll;
    uv_timer_t deadline, herald;
    int open_handles;
    bool news_is_due, stopping;
} page_server;

/* Port 0 is any free one. Stop the server even if this fails. */
int start_server(page_server *server, rn_node *node, const news *latest, unsigned port,
                 rn_error *error);
/* Tells the browsers soon, however often it is called. */
void announce_news(page_server *server);
/* Ends with rn_node_closed. */
void stop_server(page_server *server);

#endif
