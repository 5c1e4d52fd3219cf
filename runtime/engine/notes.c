/* Notes, and the record of a run. Notes are kept by node, so their order never depends on which
 * node was faster. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/engine/engine.h"

/* For each node. Further notes are told, but a run of weeks does not keep them. */
enum { KEPT_NOTES = 1000, NOTE_SIZE = 2048 };

static bool keep(rn_node *node, const char *text, bool from_work)
{
    if (node->notes.count == KEPT_NOTES)
        return true;
    char *copy = strdup(text);
    rn_remark *added = copy ? RN_APPEND(node->notes) : NULL;
    if (added)
        *added = (rn_remark){copy, from_work};
    else
        free(copy);
    return added != NULL;
}

void rn_note_locked(rn_node *node, const char *text, bool from_work)
{
    for (size_t i = 0; i < node->notes.count; i++)
        if (strcmp(node->notes.items[i].text, text) == 0)
            return;
    rn_packer *packer = rn_pack_begin("note");
    rn_pack_text(packer, "node", rn_node_name(node));
    rn_pack_text(packer, "message", text);
    if (rn_tell_host(node->engine, rn_pack_end(packer), node->own_sender) != RN_OK ||
        !keep(node, text, from_work))
        rn_stop(node->engine, node, &(rn_error){.code = RN_ERROR_MEMORY});
}

void rn_drop_notes(rn_node *node, bool from_work_only)
{
    size_t kept = 0;
    for (size_t i = 0; i < node->notes.count; i++) {
        if (from_work_only && !node->notes.items[i].from_work)
            node->notes.items[kept++] = node->notes.items[i];
        else
            free(node->notes.items[i].text);
    }
    node->notes.count = kept;
}

RN_PRINTF(3, 0)
static void note(rn_node *node, bool from_work, const char *format, va_list arguments)
{
    char text[NOTE_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    pthread_mutex_lock(&node->engine->lock);
    rn_note_locked(node, text, from_work);
    pthread_mutex_unlock(&node->engine->lock);
}

void rn_note(rn_node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note(node, false, format, arguments);
    va_end(arguments);
}

void rn_job_note(rn_job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (job && job->final)
        note(job->node, true, format, arguments);
    va_end(arguments);
}

static void pack_notes_of(const rn_node *node, rn_packer *packer)
{
    for (size_t i = 0; i < node->notes.count; i++)
        rn_pack_text(packer, NULL, node->notes.items[i].text);
}

rn_frame *rn_pack_notes(rn_engine *engine)
{
    rn_packer *packer = rn_pack_begin("notes");
    pthread_mutex_lock(&engine->lock);
    rn_pack_number(packer, "number", ++engine->notes_packed);
    rn_pack_open_map(packer, "nodes");
    for (size_t i = 0; i < engine->node_count; i++) {
        if (engine->nodes[i]->elsewhere)
            continue;
        rn_pack_open_list(packer, rn_node_name(engine->nodes[i]));
        pack_notes_of(engine->nodes[i], packer);
        rn_pack_close(packer);
    }
    pthread_mutex_unlock(&engine->lock);
    return rn_pack_end(packer);
}

int rn_adopt_notes(rn_engine *engine, const rn_frame *frame)
{
    double number = rn_frame_number(frame, "number");
    if (!(number > engine->notes_adopted))
        return RN_OK;
    engine->notes_adopted = number;
    bool kept = true;
    pthread_mutex_lock(&engine->lock);
    for (size_t i = 0; i < engine->node_count; i++) {
        rn_node *node = engine->nodes[i];
        if (!node->elsewhere)
            continue;
        rn_drop_notes(node, false);
        const rn_value *notes = rn_value_get(rn_frame_get(frame, "nodes"), rn_node_name(node));
        for (size_t n = 0; rn_value_text(rn_value_at(notes, n)); n++)
            kept &= keep(node, rn_value_text(rn_value_at(notes, n)), false);
    }
    pthread_mutex_unlock(&engine->lock);
    return kept ? RN_OK : RN_ERROR_MEMORY;
}

rn_frame *rn_node_run_record(rn_node *node)
{
    rn_engine *engine = node->engine;
    rn_packer *packer = rn_pack_begin("run");
    rn_pack_text(packer, "version", RN_VERSION);
    rn_pack_text(packer, "graph", engine->plan.name);
    rn_pack_integer(packer, "seed", engine->seed);
    rn_pack_value(packer, "options", rn_frame_get(engine->options, "options"));
    rn_pack_open_list(packer, "notes");
    pthread_mutex_lock(&engine->lock);
    for (size_t i = 0; i < engine->node_count; i++)
        pack_notes_of(engine->nodes[i], packer);
    pthread_mutex_unlock(&engine->lock);
    return rn_pack_end(packer);
}
