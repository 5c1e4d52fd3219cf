/* Lists of words, and help with a mistyped one. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "runtime/graph/plan.h"

enum { LONGEST_COMPARED = 63 };

size_t rn_next_word(const char **words)
{
    *words += strspn(*words, " |");
    return strcspn(*words, " |");
}

size_t rn_word_place(const char *words, const char *word, size_t length)
{
    for (size_t place = 0, found = 0; (found = rn_next_word(&words)) > 0; place++, words += found)
        if (found == length && memcmp(words, word, length) == 0)
            return place;
    return RN_NONE;
}

bool rn_has_word(const char *words, const char *word)
{
    return rn_word_place(words, word, strlen(word)) != RN_NONE;
}

/* Edits between two words, where a swap of neighbours is one. */
static size_t distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_COMPARED);
    size_t columns = strnlen(b, LONGEST_COMPARED);
    uint8_t edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {0};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
                best = rn_min(rn_min(edits[i - 1][j], edits[i][j - 1]) + 1,
                              (size_t)edits[i - 1][j - 1] + differ);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = rn_min(best, (size_t)edits[i - 2][j - 2] + 1);
            edits[i][j] = (uint8_t)best;
        }
    }
    return edits[rows][columns];
}

static const char *name_at(const char *const *first, size_t stride, size_t index)
{
    return first[index * stride / sizeof *first];
}

static const char *closest(const char *word, const char *const *first, size_t stride, size_t count)
{
    const char *best = NULL;
    size_t fewest = strlen(word) / 4 + 2;
    for (size_t i = 0; i < count; i++) {
        size_t edits = distance(word, name_at(first, stride, i));
        if (edits < fewest) {
            fewest = edits;
            best = name_at(first, stride, i);
        }
    }
    return best;
}

const char *rn_closest_name(const char *word, const char *const *names, size_t count)
{
    return closest(word, names, sizeof *names, count);
}

int rn_offer_names(rn_error *error, int code, const char *word, const char *const *first,
                   size_t stride, size_t count)
{
    const char *likely = closest(word, first, stride, count);
    if (likely)
        return rn_remedy(error, code, "did you mean \"%s\"?", likely);
    char list[sizeof error->remedy] = "";
    size_t size = 0;
    for (size_t i = 0; i < count && size < sizeof list; i++)
        if (i == 0 || strcmp(name_at(first, stride, i), name_at(first, stride, i - 1)) != 0)
            size += (size_t)snprintf(list + size, sizeof list - size, "%s%s", i > 0 ? ", " : "",
                                     name_at(first, stride, i));
    return rn_remedy(error, code, "%s%s", count > 0 ? "choose from " : "there are none", list);
}
