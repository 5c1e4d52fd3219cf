#include "study/curves.h"

#include <math.h>
#include <string.h>

#include "numerics/vectorize.h"
#include "study/values.h"

rn_frame *rn_curves_frame(const rn_job *job, const rn_curves *curves)
{
    size_t size = curves->time_count * curves->gene_count * sizeof(rn_curve_cell);
    rn_packer *packer = rn_job_result(job, "curves", curves->name);
    rn_pack_text(packer, "unit", curves->unit);
    rn_pack_texts(packer, "genes", curves->genes, curves->gene_count);
    rn_pack_vector(packer, "times", curves->times, curves->time_count);
    rn_pack_vector(packer, "centres", curves->centres, curves->gene_count);
    rn_pack_bytes(packer, "levels", curves->levels, size);
    rn_pack_bytes(packer, "slopes", curves->slopes, size);
    rn_pack_bytes(packer, "observed", curves->observed, size);
    rn_pack_number(packer, "freedom", curves->freedom);
    rn_pack_number(packer, "noise", curves->noise);
    rn_pack_flag(packer, "absolute", curves->absolute);
    return rn_pack_end(packer);
}

static const rn_curve_cell *read_cells(const rn_frame *frame, const char *key,
                                       const rn_curves *curves)
{
    size_t size = 0;
    const rn_curve_cell *cells = rn_value_bytes(rn_frame_get(frame, key), &size);
    return size == curves->time_count * curves->gene_count * sizeof *cells ? cells : NULL;
}

/* The first key that is absent or wrong, or NULL. */
static const char *find_fault(const rn_curves *curves)
{
    if (!curves->name)
        return "key";
    if (!curves->genes)
        return "genes";
    for (size_t g = 1; g < curves->gene_count; g++)
        if (strcmp(curves->genes[g - 1], curves->genes[g]) >= 0)
            return "genes";
    if (!curves->times || curves->time_count == 0)
        return "times";
    for (size_t t = 0; t < curves->time_count; t++)
        if (!isfinite(curves->times[t] - curves->times[0]) ||
            (t > 0 && curves->times[t] <= curves->times[t - 1]))
            return "times";
    if (!curves->centres)
        return "centres";
    if (!curves->levels)
        return "levels";
    if (!curves->slopes)
        return "slopes";
    if (!curves->observed)
        return "observed";
    if (!isfinite(curves->freedom) || curves->freedom <= 0)
        return "freedom";
    return isfinite(curves->noise) && curves->noise >= 0 ? NULL : "noise";
}

int rn_curves_read(const rn_frame *frame, rn_arena *arena, rn_curves *curves, rn_error *error)
{
    const rn_value *genes = rn_frame_get(frame, "genes"), *times = rn_frame_get(frame, "times");
    *curves = (rn_curves){
        .name = rn_frame_text(frame, "key"),
        .unit = rn_frame_text(frame, "unit"),
        .gene_count = rn_value_count(genes),
        .time_count = rn_value_count(times),
        .genes = rn_texts_of(genes, arena),
        .times = rn_numbers_of(times, arena),
        .freedom = rn_frame_number(frame, "freedom"),
        .noise = rn_frame_number(frame, "noise"),
        .absolute = rn_frame_flag(frame, "absolute"),
    };
    const rn_value *centres = rn_frame_get(frame, "centres");
    if (rn_value_count(centres) == curves->gene_count)
        curves->centres = rn_numbers_of(centres, arena);
    curves->levels = read_cells(frame, "levels", curves);
    curves->slopes = read_cells(frame, "slopes", curves);
    curves->observed = read_cells(frame, "observed", curves);
    const char *fault = find_fault(curves);
    return fault ? rn_fail_key(error, arena, frame, fault) : RN_OK;
}

RN_VECTORIZED static void interpolate(const rn_curves *curves, double time, size_t first,
                                      size_t count, double *levels)
{
    size_t low = 0, high = curves->time_count - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(curves->times[middle] <= time ? &low : &high) = middle;
    }
    double step = curves->times[high] - curves->times[low];
    double u = (time - curves->times[low]) / step, v = 1 - u;
    double share = step / (curves->times[curves->time_count - 1] - curves->times[0]);
    double rise = u * u * (3 - 2 * u), leave = share * u * v * v, arrive = -share * u * u * v;
    size_t next = curves->gene_count;
    const rn_curve_cell *level = curves->levels + low * next + first;
    const rn_curve_cell *slope = curves->slopes + low * next + first;
    for (size_t g = 0; g < count; g++)
        levels[g] = level[g] + rise * ((double)level[next + g] - level[g]) + leave * slope[g] +
                    arrive * slope[next + g];
}

void rn_curves_at(const rn_curves *curves, double time, size_t first, size_t count, double *levels)
{
    interpolate(curves, time, first, count, levels);
}
