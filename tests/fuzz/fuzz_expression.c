/* Any bytes as an expression file, for each purpose, through to the design and the values. */
#include "formats/expression/categories.h"
#include "formats/expression/design.h"
#include "formats/expression/id_map.h"
#include "tests/fuzz/memory_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void use_samples(const rn_matrix *matrix)
{
    double *values = malloc(matrix->gene_count * sizeof *values);
    for (size_t i = 0; values && i < matrix->sample_count; i++) {
        const rn_sample *sample = &matrix->samples[i];
        rn_matrix_copy_sample(matrix, sample, values);
        bool lacks_time = matrix->purpose == RN_FOR_SERIES && sample->time != sample->time;
        if (sample->series && (!sample->key || lacks_time))
            abort();
    }
    free(values);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    memory_file file = open_memory_file(bytes, size);
    const rn_hints hints = {0};
    for (rn_purpose purpose = RN_FOR_SERIES; purpose <= RN_FOR_KNOCKOUTS; purpose++) {
        rn_matrix matrix = {0};
        rn_matrix *list = &matrix;
        rn_design design = {0};
        rn_error error = {0};
        int status = rn_matrix_read(file.path, purpose, &hints, NULL, &matrix, &error);
        if (status == RN_ERROR_INPUT && !error.message[0])
            abort();
        if (!status && !rn_id_map_apply(NULL, &matrix, &error) &&
            !rn_design_files(&list, 1, NULL, &hints, true, &design) &&
            !rn_code_categories(&list, 1, &error))
            use_samples(&matrix);
        rn_design_free(&design);
        rn_matrix_free(&matrix);
    }
    close(file.descriptor);
    return 0;
}
