#include "formats/obo.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_ID = 127, MOST_REPLACEMENTS = 16 };

/* A [Term] stanza, whose tags may come in any order. */
typedef struct stanza {
    size_t line; /* 0 outside one */
    size_t number;
    rn_term term;
} stanza;

typedef struct obo_file {
    rn_reader *reader;
    rn_ontology *ontology;
    stanza current;
    size_t defined;
    size_t *aliases, alias_count, alias_capacity; /* the stanza's alt_ids */
    rn_buffer text;
    rn_error *error;
} obo_file;

static char *skip_blanks(char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

/* The text after "tag:", or NULL. */
static inline char *value_of(char *line, const char *tag)
{
    size_t length = strlen(tag);
    if (line[0] != tag[0] || strncmp(line, tag, length) != 0 || line[length] != ':')
        return NULL;
    return skip_blanks(line + length + 1);
}

static bool starts_with_word(const char *text, const char *word)
{
    return strncmp(text, word, strlen(word)) == 0 && strchr(" \t!{", text[strlen(word)]);
}

static int take_id(obo_file *file, char *id, size_t line, size_t *number)
{
    rn_ontology *ontology = file->ontology;
    size_t length = strcspn(id, " \t!{");
    if (length == 0 || length > LONGEST_ID)
        return rn_fail_at(file->error, rn_reader_path(file->reader), line,
                          "a term's id should stand here");
    id[length] = '\0';
    size_t known = ontology->ids.count;
    *number = RN_NAME_ITEM(&ontology->ids, id, ontology->terms, ontology->term_capacity);
    if (*number == RN_NONE)
        return RN_ERROR_MEMORY;
    return *number < known ? RN_OK : rn_reader_check_name(file->reader, line, id, file->error);
}

static int take_parent(obo_file *file, char *value, size_t line)
{
    rn_ontology *ontology = file->ontology;
    if (!RN_GROW(ontology->parents, ontology->parent_capacity, ontology->parent_count + 1))
        return RN_ERROR_MEMORY;
    file->current.term.parent_count++;
    return take_id(file, value, line, &ontology->parents[ontology->parent_count++]);
}

/* Without its comment, and with its escapes undone. */
static int take_name(obo_file *file, char *name, size_t line)
{
    rn_buffer *names = &file->ontology->names;
    char *end = name;
    for (const char *value = name; *value && !(value[0] == ' ' && value[1] == '!'); value++) {
        value += value[0] == '\\' && value[1];
        *end++ = *value;
    }
    while (end > name && end[-1] == ' ')
        end--;
    *end = '\0';
    file->current.term.name = name[0] ? names->size + 1 : 0;
    rn_buffer_add(names, name, (size_t)(end - name) + 1);
    return names->failed ? RN_ERROR_MEMORY
                         : rn_reader_check_name(file->reader, line, name, file->error);
}

static int take_tag(obo_file *file, char *text, size_t line)
{
    rn_term *term = &file->current.term;
    char *value = NULL;
    if ((value = value_of(text, "id")))
        return take_id(file, value, line, &file->current.number);
    if ((value = value_of(text, "is_a")))
        return take_parent(file, value, line);
    if ((value = value_of(text, "name")))
        return take_name(file, value, line);
    if ((value = value_of(text, "relationship")) && starts_with_word(value, "part_of"))
        return take_parent(file, skip_blanks(value + strlen("part_of")), line);
    if ((value = value_of(text, "alt_id"))) {
        if (!RN_GROW(file->aliases, file->alias_capacity, file->alias_count + 1))
            return RN_ERROR_MEMORY;
        return take_id(file, value, line, &file->aliases[file->alias_count++]);
    }
    if ((value = value_of(text, "replaced_by")) && !term->replacement) {
        int status = take_id(file, value, line, &term->replacement);
        term->replacement++;
        return status;
    }
    if ((value = value_of(text, "namespace")))
        term->foreign = !starts_with_word(value, "biological_process");
    if ((value = value_of(text, "is_obsolete")))
        term->obsolete = starts_with_word(value, "true");
    return RN_OK;
}

static int end_stanza(obo_file *file)
{
    const stanza *current = &file->current;
    rn_term *terms = file->ontology->terms;
    if (current->line == 0)
        return RN_OK;
    if (current->number == RN_NONE)
        return rn_fail_at(file->error, rn_reader_path(file->reader), current->line,
                          "the term has no id");
    /* An id may be obsolete as well as another term's alt_id. */
    size_t successor = terms[current->number].replacement;
    terms[current->number] = current->term;
    if (successor)
        terms[current->number].replacement = successor;
    for (size_t i = 0; i < file->alias_count; i++) {
        rn_term *alias = &terms[file->aliases[i]];
        if (!alias->defined || alias->obsolete)
            alias->replacement = current->number + 1;
    }
    file->defined++;
    return RN_OK;
}

static int take_line(obo_file *file, const rn_record *record)
{
    /* Most of the file is definitions, synonyms and cross-references. */
    char first = record->text[0];
    if (first == 'd' || first == 's' || first == 'x' || first == 'c')
        return RN_OK;
    file->text.size = 0;
    rn_buffer_add(&file->text, record->text, record->size);
    if (file->text.failed)
        return RN_ERROR_MEMORY;
    char *text = skip_blanks(file->text.bytes);
    if (text[0] != '[')
        return file->current.line ? take_tag(file, text, record->line) : RN_OK;
    int status = end_stanza(file);
    file->alias_count = 0;
    file->current = (stanza){
        .line = strncmp(text, "[Term]", 6) == 0 ? record->line : 0,
        .number = RN_NONE,
        .term = {.defined = true, .first_parent = file->ontology->parent_count},
    };
    return status;
}

int rn_obo_read(const char *path, const rn_reading *reading, rn_ontology *ontology, rn_error *error)
{
    rn_reading lines = *reading;
    lines.separator = '\n';
    obo_file file = {.ontology = ontology, .error = error};
    int status = rn_reader_open(path, &lines, &file.reader, error);
    const rn_record *records = NULL;
    size_t count = 0;
    while (!status && !(status = rn_reader_batch(file.reader, &records, &count, error)) &&
           count > 0)
        for (size_t i = 0; !status && i < count; i++)
            status = take_line(&file, &records[i]);
    if (!status)
        status = end_stanza(&file);
    if (!status && file.defined == 0)
        status = rn_remedy(error, rn_fail_at(error, path, 0, "the file has no [Term]"),
                           "--obo takes the ontology in the OBO format, such as go-basic.obo");
    rn_reader_close(file.reader);
    rn_buffer_free(&file.text);
    free(file.aliases);
    return status;
}

size_t rn_ontology_resolve(const rn_ontology *ontology, size_t term)
{
    for (size_t step = 0; term != RN_NONE && step < MOST_REPLACEMENTS; step++) {
        if (ontology->terms[term].defined && !ontology->terms[term].obsolete)
            return term;
        term = ontology->terms[term].replacement ? ontology->terms[term].replacement - 1 : RN_NONE;
    }
    return RN_NONE;
}

const char *rn_ontology_name(const rn_ontology *ontology, size_t term)
{
    size_t name = ontology->terms[term].name;
    return name ? ontology->names.bytes + name - 1 : ontology->ids.items[term];
}

void rn_ontology_free(rn_ontology *ontology)
{
    rn_names_free(&ontology->ids);
    free(ontology->terms);
    free(ontology->parents);
    rn_buffer_free(&ontology->names);
    *ontology = (rn_ontology){0};
}
