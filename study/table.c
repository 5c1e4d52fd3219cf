#include "study/table.h"

#include <math.h>
#include <string.h>

#include "study/values.h"

static void pack_column(rn_packer *packer, const rn_column *column, size_t rows, bool keep_codes)
{
    if (!column->texts) {
        rn_pack_vector(packer, column->name, column->numbers, rows);
    } else if (column->codes && keep_codes) {
        rn_pack_open_map(packer, column->name);
        rn_pack_texts(packer, "levels", column->texts, column->level_count);
        rn_pack_bytes(packer, "codes", column->codes, rows * sizeof *column->codes);
        rn_pack_close(packer);
    } else {
        rn_pack_open_list(packer, column->name);
        for (size_t row = 0; row < rows; row++)
            rn_pack_text(packer, NULL, rn_column_text(column, row));
        rn_pack_close(packer);
    }
}

void rn_table_pack(rn_packer *packer, const rn_table *table, bool keep_codes)
{
    rn_pack_open_list(packer, "columns");
    for (size_t i = 0; i < table->column_count; i++)
        rn_pack_text(packer, NULL, table->columns[i].name);
    rn_pack_close(packer);
    for (size_t i = 0; i < table->column_count; i++)
        pack_column(packer, &table->columns[i], table->row_count, keep_codes);
}

rn_frame *rn_table_frame(const rn_job *job, const char *type, const rn_table *table)
{
    rn_packer *packer = rn_job_result(job, type, table->name);
    rn_table_pack(packer, table, !strcmp(type, "table") || !strcmp(type, "truth"));
    return rn_pack_end(packer);
}

bool rn_frame_has_table(const rn_frame *frame)
{
    return rn_frame_get(frame, "columns") != NULL;
}

/* Strings and nils. NULL if the list holds anything else. */
static const char **read_texts(const rn_value *list, rn_arena *arena)
{
    size_t count = rn_value_count(list);
    const char **texts = rn_value_kind(list) == RN_LIST ? RN_NEW(arena, const char *, count) : NULL;
    for (size_t i = 0; texts && i < count; i++) {
        texts[i] = rn_value_text(rn_value_at(list, i));
        if (!texts[i] && rn_value_kind(rn_value_at(list, i)) != RN_NOTHING)
            return NULL;
    }
    return texts;
}

static size_t read_levels(const rn_value *value, rn_arena *arena, rn_column *column)
{
    size_t size = 0;
    const void *codes = rn_value_bytes(rn_value_get(value, "codes"), &size);
    size_t rows = size / sizeof *column->codes;
    column->texts = read_texts(rn_value_get(value, "levels"), arena);
    column->level_count = rn_value_count(rn_value_get(value, "levels"));
    bool in_place = codes && (uintptr_t)codes % sizeof *column->codes == 0;
    column->codes = in_place ? codes : RN_COPY(arena, uint32_t, codes, rows);
    if (!column->texts || !column->codes || size % sizeof *column->codes != 0)
        return RN_NONE;
    uint32_t highest = 0;
    for (size_t row = 0; row < rows; row++)
        highest = column->codes[row] > highest ? column->codes[row] : highest;
    return rows == 0 || highest < column->level_count ? rows : RN_NONE;
}

/* The column's length, or RN_NONE. */
static size_t read_column(const rn_value *value, rn_arena *arena, rn_column *column)
{
    if (rn_value_kind(value) == RN_MAP)
        return read_levels(value, arena, column);
    column->texts = read_texts(value, arena);
    if (!column->texts)
        column->numbers = rn_numbers_of(value, arena);
    return column->texts || column->numbers ? rn_value_count(value) : RN_NONE;
}

/* The frame's value for each name, found by hashing, as a table may have a million columns. */
static const rn_value **find_columns(const rn_frame *frame, const char **names, size_t count,
                                     rn_arena *arena)
{
    const rn_value *root = rn_frame_root(frame);
    const rn_value **by_key = RN_NEW(arena, const rn_value *, rn_value_count(root));
    const rn_value **values = RN_NEW(arena, const rn_value *, count);
    rn_names keys = {0};
    for (size_t i = 0; i < rn_value_count(root) && !arena->failed; i++) {
        size_t key = rn_names_add(&keys, rn_value_key(root, i) ? rn_value_key(root, i) : "");
        arena->failed = key == RN_NONE;
        if (key != RN_NONE && !by_key[key])
            by_key[key] = rn_value_at(root, i);
    }
    for (size_t i = 0; i < count && !arena->failed; i++) {
        size_t key = rn_names_find(&keys, names[i]);
        values[i] = key == RN_NONE ? NULL : by_key[key];
    }
    rn_names_free(&keys);
    return arena->failed ? NULL : values;
}

int rn_table_read(const rn_frame *frame, rn_arena *arena, rn_table *table, rn_error *error)
{
    const rn_value *listed = rn_frame_get(frame, "columns");
    size_t count = rn_value_count(listed);
    const char **names = rn_texts_of(listed, arena);
    const rn_value **values = names ? find_columns(frame, names, count, arena) : NULL;
    rn_column *columns = RN_NEW(arena, rn_column, count);
    *table = (rn_table){.name = rn_frame_text(frame, "key"), .columns = columns};
    if (!table->name || !values || !columns)
        return rn_fail_key(error, arena, frame, table->name ? "columns" : "key");
    for (size_t i = 0; i < count; i++) {
        columns[i].name = names[i];
        size_t rows = read_column(values[i], arena, &columns[i]);
        if (arena->failed || rows == RN_NONE || (i > 0 && rows != table->row_count))
            return rn_fail_key(error, arena, frame, names[i]);
        table->row_count = rows;
        table->column_count++;
    }
    return RN_OK;
}

const rn_column *rn_table_column(const rn_table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, name) == 0)
            return &table->columns[i];
    return NULL;
}

rn_column rn_table_codes(const rn_table *table, const char *name, rn_arena *arena)
{
    const rn_column *column = rn_table_column(table, name);
    if (column && column->codes)
        return *column;
    /* Level 0 stands for the missing cells. */
    uint32_t *codes = RN_NEW(arena, uint32_t, table->row_count);
    const char **levels = RN_NEW(arena, const char *, table->row_count + 1);
    rn_names names = {0};
    for (size_t row = 0; row < table->row_count && !arena->failed; row++) {
        const char *text = rn_column_text(column, row);
        size_t code = text ? rn_names_add(&names, text) + 1 : 0;
        arena->failed = text && code == 0;
        codes[row] = (uint32_t)code;
        levels[code] = text;
    }
    rn_column coded = {
        .name = name, .texts = levels, .codes = codes, .level_count = names.count + 1};
    rn_names_free(&names);
    return coded;
}

const char *rn_column_text(const rn_column *column, size_t row)
{
    if (!column || !column->texts)
        return NULL;
    return column->texts[column->codes ? column->codes[row] : row];
}

double rn_column_number(const rn_column *column, size_t row)
{
    return column && column->numbers ? column->numbers[row] : NAN;
}
