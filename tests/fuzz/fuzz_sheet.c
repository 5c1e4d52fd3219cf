/* Any bytes as a sample sheet and as a map, applied to a small table. */
#include "formats/expression/design.h"
#include "formats/expression/id_map.h"
#include "tests/fuzz/memory_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char text[] = "id\ta.bam\tb_6h.bam\tX1.c.bam\nENST01.1\t1\t2\t3\np1\t4\t5\t6\n";
    memory_file table = open_memory_file(text, sizeof text - 1);
    memory_file file = open_memory_file(bytes, size);
    const rn_hints hints = {0};
    rn_matrix matrix = {0};
    rn_matrix *list = &matrix;
    rn_sheet sheet = {0};
    rn_design design = {0};
    rn_id_map map = {0};
    rn_error error;
    if (rn_matrix_read(table.path, RN_FOR_SERIES, &hints, NULL, &matrix, &error))
        abort();
    if (!rn_sheet_read(file.path, &hints, NULL, &sheet, &error) &&
        !rn_orient_by_sheet(&matrix, &sheet))
        rn_design_files(&list, 1, &sheet, &hints, true, &design);
    if (!rn_id_map_read(file.path, &hints, NULL, &map, &error))
        rn_id_map_apply(&map, &matrix, &error);
    rn_id_map_free(&map);
    rn_design_free(&design);
    rn_sheet_free(&sheet);
    rn_matrix_free(&matrix);
    close(file.descriptor);
    close(table.descriptor);
    return 0;
}
