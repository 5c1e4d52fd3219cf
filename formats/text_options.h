/* The options of every node that reads files. */
#ifndef RN_FORMATS_TEXT_OPTIONS_H
#define RN_FORMATS_TEXT_OPTIONS_H

#include "formats/reader.h"

typedef struct rn_text_options {
    const char *encoding;
    int decimal;
} rn_text_options;

/* Two rows of an option table, given the offset of an rn_text_options in the node's state. */
#define RN_TEXT_OPTIONS(start) \
    {.name = "encoding", \
     .help = "The files' text encoding.", \
     .offset = (start) + offsetof(rn_text_options, encoding), \
     .initial = "UTF-8", \
     .placeholder = "NAME", \
     .type = RN_OPTION_TEXT}, \
    { \
        .name = "decimal", .help = "The decimal mark, where a file leaves it open.", \
        .offset = (start) + offsetof(rn_text_options, decimal), .initial = "auto", \
        .choices = "auto point comma", .type = RN_OPTION_CHOICE \
    }

static inline rn_reading rn_reading_of(const rn_text_options *options, rn_job *job)
{
    return (rn_reading){
        .encoding = options->encoding, .decimal = (rn_decimal)options->decimal, .job = job};
}

#endif
