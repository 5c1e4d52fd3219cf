/* The GAF and OBO readers, and the selection of processes. An input is a GAF, then an OBO from
 * its first '['. */
#include <string.h>

#include "nodes/sets/go.h"
#include "tests/fuzz/memory_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const uint8_t *stanza = memchr(bytes, '[', size);
    size_t cut = stanza ? (size_t)(stanza - bytes) : size;
    memory_file gaf = open_memory_file(bytes, cut), obo = open_memory_file(bytes + cut, size - cut);
    rn_go_options options = {.gaf = gaf.path, .obo = obo.path, .threshold = 1, .overlap = 0.5};
    rn_collection collection = {0};
    rn_error error = {0};
    rn_sets sets;
    rn_members members;
    int status = rn_sets_from_go(&options, &(rn_reading){0}, &collection, &error);
    if (status != RN_OK && (status != RN_ERROR_INPUT || !error.file[0]))
        abort();
    if (status == RN_OK && rn_collection_view(&collection, &sets) == RN_OK)
        rn_sets_match(&sets, sets.genes, sets.gene_count, 1, &collection.arena, &members, NULL);
    rn_collection_free(&collection);
    close(gaf.descriptor);
    close(obo.descriptor);
    return 0;
}
