#include "study/genes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static size_t count_digits(const char *text)
{
    size_t count = 0;
    while (text[count] >= '0' && text[count] <= '9')
        count++;
    return count;
}

/* The length of the "ENS", letters and digits that start an Ensembl id, or 0. */
static size_t ensembl_length(const char *id)
{
    if ((id[0] != 'E' && id[0] != 'e') || strncasecmp(id, "ENS", 3) != 0)
        return 0;
    size_t letters = 3;
    while (isalpha((unsigned char)id[letters]))
        letters++;
    size_t digits = count_digits(id + letters);
    return letters > 3 && digits >= 6 ? letters + digits : 0;
}

/* Passes over the mark and the number after it, if they are there. */
static const char *skip_number(const char *text, char mark)
{
    size_t digits = *text == mark ? count_digits(text + 1) : 0;
    return digits > 0 ? text + 1 + digits : text;
}

size_t rn_gene_stem(const char *id)
{
    size_t length = ensembl_length(id);
    if (length == 0)
        return strlen(id);
    /* GENCODE's GRCh37 releases add a second version: ENSG00000223972.5_2. */
    const char *rest = skip_number(id + length, '.');
    if (rest > id + length)
        rest = skip_number(rest, '_');
    return *rest == '\0' || strcasecmp(rest, "_PAR_Y") == 0 ? length : strlen(id);
}

bool rn_gene_undo_date(const char *id, char gene[RN_DATE_GENE_SIZE])
{
    static const char *const months[][2] = {
        {"Mar", "MARCH"}, {"Sep", "SEPT"}, {"Oct", "OCT"}, {"Dec", "DEC"}, {"Apr", "APR"}};
    size_t digits = count_digits(id);
    if (digits == 0 || digits > 2 || id[digits] != '-')
        return false;
    int day = digits == 1 ? id[0] - '0' : 10 * (id[0] - '0') + id[1] - '0';
    for (size_t i = 0; day <= 31 && i < RN_COUNT(months); i++) {
        if (strcasecmp(id + digits + 1, months[i][0]) == 0 && (i > 0 || day > 2)) {
            snprintf(gene, RN_DATE_GENE_SIZE, "%s%d", months[i][1], day);
            return true;
        }
    }
    return false;
}

/* Ids that differ only in case or version share a chain. Links are places plus one. */
struct rn_gene_index {
    const char *const *ids;
    size_t *first, *next;
    size_t bucket_count;
};

static size_t bucket_of(const rn_gene_index *index, const char *id, size_t stem)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < stem; i++)
        hash = (hash ^ ((unsigned char)id[i] | 0x20U)) * 0x100000001b3;
    return (size_t)(hash % index->bucket_count);
}

const rn_gene_index *rn_gene_index_new(const char *const *ids, size_t count, rn_arena *arena)
{
    rn_gene_index *index = RN_NEW(arena, rn_gene_index, 1);
    size_t *first = RN_NEW(arena, size_t, 2 * count + 1);
    size_t *next = RN_NEW(arena, size_t, count);
    if (arena->failed)
        return NULL;
    *index = (rn_gene_index){ids, first, next, 2 * count + 1};
    for (size_t i = count; i-- > 0;) {
        size_t bucket = bucket_of(index, ids[i], rn_gene_stem(ids[i]));
        next[i] = first[bucket];
        first[bucket] = i + 1;
    }
    return index;
}

static rn_gene_match compare_ids(const char *name, size_t stem, const char *id)
{
    if (strcmp(name, id) == 0)
        return RN_GENE_EXACT;
    if (strncasecmp(name, id, stem) != 0 || rn_gene_stem(id) != stem)
        return RN_GENE_ABSENT;
    return strncmp(name, id, stem) == 0 ? RN_GENE_BY_STEM : RN_GENE_BY_CASE;
}

size_t rn_gene_find(const rn_gene_index *index, const char *name, rn_gene_match *how)
{
    size_t stem = rn_gene_stem(name);
    size_t found = RN_NONE;
    rn_gene_match best = RN_GENE_ABSENT;
    for (size_t link = index->first[bucket_of(index, name, stem)]; link && best != RN_GENE_EXACT;
         link = index->next[link - 1]) {
        const char *id = index->ids[link - 1];
        rn_gene_match match = compare_ids(name, stem, id);
        if (match < best) {
            best = match;
            found = link - 1;
        } else if (match == best && match == RN_GENE_BY_STEM) {
            /* Versions and the Y copy are one gene, for which the first by bytes stands. */
            found = strcmp(id, index->ids[found]) < 0 ? link - 1 : found;
        } else if (match == best && found != RN_NONE && strcmp(id, index->ids[found]) != 0) {
            found = RN_NONE;
        }
    }
    char restored[RN_DATE_GENE_SIZE];
    if (best == RN_GENE_ABSENT && rn_gene_undo_date(name, restored))
        return rn_gene_find(index, restored, how);
    if (how)
        *how = found == RN_NONE ? RN_GENE_ABSENT : best;
    return found;
}

typedef enum id_kind {
    SYMBOL,
    GENE,
    TRANSCRIPT,
    ENTREZ,
    PROBE,
    REFSEQ,
    ORF,
    OTHER,
    KIND_COUNT
} id_kind;

static const char *const kind_names[KIND_COUNT] = {
    [SYMBOL] = "gene symbols",
    [GENE] = "Ensembl gene ids",
    [TRANSCRIPT] = "Ensembl transcript ids",
    [ENTREZ] = "Entrez ids or probe numbers",
    [PROBE] = "probe ids",
    [REFSEQ] = "RefSeq transcript ids",
    [ORF] = "yeast ORF names",
    [OTHER] = "not gene symbols",
};

/* Of most symbols. */
enum { LONGEST_SYMBOL = 12, MOST_SYMBOL_DIGITS = 4 };

static id_kind kind_of(const char *id)
{
    size_t length = strlen(id), ensembl = ensembl_length(id);
    if (ensembl > 0)
        return toupper((unsigned char)id[strcspn(id, "0123456789") - 1]) == 'T' ? TRANSCRIPT : GENE;
    if (count_digits(id) == length)
        return ENTREZ;
    if ((length > 3 && strcmp(id + length - 3, "_at") == 0) || strncmp(id, "ILMN_", 5) == 0 ||
        strncmp(id, "A_", 2) == 0)
        return PROBE;
    if (length > 3 && strchr("NX", id[0]) && strchr("MR", id[1]) && id[2] == '_')
        return REFSEQ;
    if (length >= 7 && id[0] == 'Y' && strchr("LR", id[2]) && count_digits(id + 3) == 3)
        return ORF;
    bool accession = count_digits(id + strcspn(id, "0123456789")) > MOST_SYMBOL_DIGITS;
    return accession || length > LONGEST_SYMBOL ? OTHER : SYMBOL;
}

const char *rn_genes_describe(const char *const *ids, size_t count, char *text, size_t size)
{
    if (count == 0) {
        snprintf(text, size, "no ids");
        return text;
    }
    size_t votes[KIND_COUNT] = {0};
    size_t likely = SYMBOL;
    for (size_t i = 0; i < count; i++)
        votes[kind_of(ids[i])]++;
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        likely = votes[kind] > votes[likely] ? kind : likely;
    snprintf(text, size, "%.40s%s%.40s%s%.40s%s (likely %s)", ids[0], count > 1 ? ", " : "",
             count > 1 ? ids[count / 2] : "", count > 2 ? ", " : "",
             count > 2 ? ids[count - 1] : "", count > 3 ? ", ..." : "", kind_names[likely]);
    return text;
}
