/* Which columns of a table are samples, and which only describe the genes or other columns. */
#include <ctype.h>
#include <string.h>

#include "formats/expression/formats.h"
#include "formats/expression/sheet.h"
#include "formats/expression/times.h"

/* Whole headings of columns that may hold numbers, but are no samples. */
#define ANNOTATION_WORDS \
    "name gid gweight gorder description identifier chr chrom chromosome seqnames start end stop " \
    "strand length genelength width efflength effectivelength gc gccontent entrez entrezid " \
    "entrezgene entrezgeneid geneid genename symbol genesymbol id index rank mean average avg " \
    "median sum total sd stdev variance basemean aveexpr logfc log2fc log2foldchange foldchange " \
    "lfcse logcpm stat pvalue pval padj adjpval fdr qvalue"

/* What a word in a heading says that the column holds. Of the measures, the first is preferred. */
typedef enum content {
    UNSAID,
    COUNTS,
    TPM,
    CPM,
    FPKM,
    MEAN,
    LOG_CHANGE,
    CHANGE,
    BY_PRODUCT,
    MAYBE_CONDITION, /* Fc is a control and "stat" a phase, unless other statistics are there */
    MAYBE_STATISTIC, /* SD is also a medium */
    STATISTIC,
    CONTENTS,
} content;

static const char *const content_words[CONTENTS] = {
    [COUNTS] = "count counts readcount readcounts rawcount rawcounts reads numreads unstranded",
    [TPM] = "tpm",
    [CPM] = "cpm",
    [FPKM] = "fpkm rpkm",
    [MEAN] = "mean avg average median",
    [LOG_CHANGE] = "logfc log2fc lfc log2foldchange log2ratio logratio",
    [CHANGE] = "foldchange",
    [BY_PRODUCT] = "coverage stranded basemean aveexpr logcpm",
    [MAYBE_CONDITION] = "conf lower upper stat fc uq",
    [MAYBE_STATISTIC] = "sd se sem std err error var cv ci",
    [STATISTIC] = "pval pvalue padj adjp fdr qval qvalue stdev stddev stderr lfcse",
};

typedef struct column {
    content content;
    const char *subject; /* the heading's other words */
    bool is_candidate;
} column;

static column read_heading(const char *heading, rn_arena *arena)
{
    char *subject = rn_arena_text(arena, heading);
    column read = {.subject = subject, .is_candidate = true};
    bool follows_p = false;
    size_t length = 0;
    for (size_t at = rn_name_word(heading, 0, &length); subject && length > 0;
         at = rn_name_word(heading, at + length, &length)) {
        content kind = isalpha((unsigned char)heading[at]) ? STATISTIC : UNSAID;
        while (kind > UNSAID && !rn_span_in(heading + at, length, content_words[kind]))
            kind--;
        if (follows_p && rn_span_in(heading + at, length, "val value"))
            kind = STATISTIC;
        if (length == 2 && strncmp(heading + at, "FC", 2) == 0)
            kind = MAYBE_STATISTIC;
        follows_p = rn_span_in(heading + at, length, "p q");
        if (kind == UNSAID && !rn_span_in(heading + at, length, "lo hi"))
            subject = mempcpy(subject, heading + at, length);
        read.content = kind > read.content ? kind : read.content;
    }
    if (subject)
        *subject = '\0';
    return read;
}

/* "6h SD" is a statistic if there is also "6h" or "6h mean". */
static bool settle_doubts(column *columns, size_t count)
{
    rn_names measured = {0};
    bool sound = true;
    for (size_t i = 0; sound && i < count; i++)
        if (columns[i].is_candidate && columns[i].content < MAYBE_CONDITION)
            sound = rn_names_add(&measured, columns[i].subject) != RN_NONE;
    size_t doubtful = 0;
    size_t matched = 0;
    for (size_t i = 0; i < count; i++) {
        doubtful += columns[i].content == MAYBE_STATISTIC;
        matched += columns[i].content == MAYBE_STATISTIC &&
                   rn_names_find(&measured, columns[i].subject) != RN_NONE;
    }
    for (size_t i = 0; i < count; i++)
        if (columns[i].content == MAYBE_STATISTIC)
            columns[i].content = matched > 0 && 3 * matched >= doubtful ? STATISTIC : UNSAID;
    rn_names_free(&measured);
    return sound;
}

/* A table may give each sample in several measures, with means and tests beside them. Keeps one. */
static int keep_one_measure(column *columns, size_t count)
{
    size_t tally[CONTENTS] = {0};
    for (size_t i = 0; i < count; i++)
        tally[columns[i].content] += columns[i].is_candidate;
    size_t others = 0;
    for (content kind = COUNTS; kind < CONTENTS; kind++)
        others += kind == MAYBE_CONDITION ? 0 : tally[kind];
    /* Bounds come two to a column. */
    bool has_statistics = others > 0 || tally[MAYBE_CONDITION] >= 2 * tally[UNSAID];
    for (size_t i = 0; i < count; i++)
        if (columns[i].content == MAYBE_CONDITION)
            columns[i].content = has_statistics ? MAYBE_STATISTIC : UNSAID;
    if (!settle_doubts(columns, count))
        return RN_ERROR_MEMORY;
    content best = COUNTS;
    while (best < BY_PRODUCT && tally[best] == 0)
        best++;
    /* Means are fewer than their replicates. AVG is also a drug. */
    bool is_derived = best >= MEAN && tally[UNSAID] >= tally[best] + (best == MEAN);
    for (size_t i = 0; i < count; i++)
        columns[i].is_candidate &=
            columns[i].content == UNSAID || (columns[i].content == best && !is_derived);
    return RN_OK;
}

static bool may_be_sample(const rn_row *header, const rn_column_look *looks, size_t id, size_t i)
{
    const char *heading = header->cells[i];
    if (i == id || rn_time_find(heading).sign > RN_TIME_LOOSE)
        return i != id;
    return (i > id || looks[i].fractions > 0) && !rn_holds_text(&looks[i]) &&
           (header->count == 2 || !rn_word_in(heading, ANNOTATION_WORDS));
}

/* Columns may be genes instead, and CPM is one. */
static bool names_samples(const rn_intake *intake, const column *columns, size_t id)
{
    size_t unsaid = 0;
    size_t said = 0;
    for (size_t i = 0; i < intake->header.count; i++) {
        if (columns[i].content != UNSAID &&
            rn_time_find(intake->header.cells[i]).sign > RN_TIME_LOOSE)
            return true;
        unsaid += columns[i].is_candidate && columns[i].content == UNSAID;
        said += columns[i].content != UNSAID;
    }
    const char *corner = intake->header.cells[id];
    return said > 0 &&
           (rn_is_gene_heading(corner) || (said > unsaid && !rn_is_sample_heading(corner)));
}

/* A condition or replicate for each row, beside columns that are times. */
static bool is_design(const rn_intake *intake, const rn_column_look *looks, size_t i)
{
    const rn_row *header = &intake->header;
    return intake->matrix->purpose == RN_FOR_SERIES && looks[i].fractions == 0 &&
           intake->design_row_count == 0 && rn_sheet_knows(header->cells[i]) &&
           rn_time_find(header->cells[header->count - 1]).sign > RN_TIME_LOOSE;
}

int rn_choose_samples(rn_intake *intake, const rn_column_look *looks, size_t id, size_t *count,
                      rn_examples *others)
{
    const rn_row *header = &intake->header;
    const rn_sheet *sheet = intake->hints->sheet;
    rn_arena arena = {0};
    column *columns = RN_NEW(&arena, column, header->count);
    for (size_t i = 0; columns && i < header->count; i++)
        if (i != id && is_design(intake, looks, i))
            intake->roles[i] = RN_ROLE_LABEL;
        else if (may_be_sample(header, looks, id, i))
            columns[i] = read_heading(header->cells[i], &arena);
    /* What the sheet lists is a sample, whatever its name. */
    for (size_t i = 0; columns && sheet && i < header->count; i++)
        if (columns[i].content != UNSAID && rn_sheet_find(sheet, header->cells[i], false, &arena))
            columns[i] = (column){.subject = header->cells[i], .is_candidate = true};
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    if (!status && header->count > 2 && names_samples(intake, columns, id))
        status = keep_one_measure(columns, header->count);
    *count = 0;
    for (size_t i = 0; !status && i < header->count; i++) {
        if (columns[i].is_candidate) {
            intake->roles[i] = RN_ROLE_NUMBER;
            ++*count;
        } else if (i != id && header->cells[i][0] && intake->roles[i] == RN_ROLE_SKIP) {
            rn_examples_add(others, header->cells[i]);
        }
    }
    rn_arena_free(&arena);
    return status;
}
