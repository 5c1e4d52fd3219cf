/* The readers of pairs, regulator lists, gene sets and known answers. */
#include <string.h>

#include "formats/collection.h"
#include "formats/edges.h"
#include "nodes/truth/tables.h"
#include "tests/fuzz/memory_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void check_outcome(int status, const rn_error *error)
{
    if (status != RN_OK && (status != RN_ERROR_INPUT || !error->file[0] || !error->message[0]))
        abort();
}

static void read_edges(const char *path, bool keep_empty_cells)
{
    rn_error error = {0};
    rn_edges edges = {.keep_empty_cells = keep_empty_cells, .ranked = keep_empty_cells};
    int status = rn_edges_read(path, &(rn_reading){0}, &edges, &error);
    check_outcome(status, &error);
    rn_arena arena = {0};
    const uint32_t *places = rn_edges_order(&edges, &arena);
    for (size_t i = 1; status == RN_OK && i < edges.count; i++) {
        const char **names = edges.names.items;
        size_t last = places[i - 1], next = places[i];
        int order = strcmp(names[edges.regulators[last]], names[edges.regulators[next]]);
        if ((order ? order : strcmp(names[edges.targets[last]], names[edges.targets[next]])) >= 0)
            abort();
    }
    rn_arena_free(&arena);
    rn_edges_free(&edges);
}

static void read_sets(const char *path)
{
    rn_error error = {0};
    rn_collection collection = {0};
    rn_sets sets;
    rn_members members;
    int status = rn_collection_read(path, &(rn_reading){0}, &collection, &error);
    check_outcome(status, &error);
    if (status == RN_OK && rn_collection_view(&collection, &sets) == RN_OK &&
        rn_sets_match(&sets, sets.genes, sets.gene_count, 1, &collection.arena, &members, &error) &&
        !strstr(error.message, "stand in columns"))
        abort();
    rn_collection_free(&collection);
}

static void read_regulators(const char *path)
{
    rn_error error = {0};
    rn_names names = {0};
    check_outcome(rn_regulators_read(path, &(rn_reading){0}, &names, &error), &error);
    rn_names_free(&names);
}

static void read_answers(const char *path)
{
    rn_error error = {0};
    rn_reader *reader = NULL;
    rn_rows *rows[RN_TRUTH_KINDS] = {0};
    bool taken = false;
    int status = rn_reader_open(path, &(rn_reading){0}, &reader, &error);
    if (status == RN_OK)
        status = rn_truth_take_table(reader, false, rows, &taken, &error);
    check_outcome(status, &error);
    rn_reader_close(reader);
    for (size_t k = 0; k < RN_TRUTH_KINDS; k++)
        rn_frame_release(rn_rows_end(rows[k], NULL, "truth"));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    memory_file file = open_memory_file(bytes, size);
    read_edges(file.path, size % 2);
    read_sets(file.path);
    read_regulators(file.path);
    read_answers(file.path);
    close(file.descriptor);
    return 0;
}
