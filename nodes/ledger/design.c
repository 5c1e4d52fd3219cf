#include "nodes/ledger/design.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "study/units.h"

enum { STATIC = 1, CATEGORIES = 2 };

/* Times can be compared if they have one clock: units that we can convert, no unit, or a word of
 * the user's own. */
static const char *clock_of(const rn_ledger_design *design, const rn_frame *sample)
{
    const char *unit = rn_frame_text(sample, "unit");
    if (!unit || !unit[0])
        unit = design->time_unit;
    if (rn_frame_flag(sample, "static") || (!unit && rn_frame_number(sample, "time") == 0))
        return NULL;
    return !unit ? "" : rn_unit_parse(unit, strlen(unit)) != RN_UNIT_NONE ? "s" : unit;
}

static int refuse_clock(const char *ours, const char *theirs, const rn_frame *sample,
                        rn_error *error)
{
    const char *id = rn_frame_text(sample, "id");
    const char *series = rn_frame_text(sample, "series");
    if (!ours[0] || !theirs[0]) {
        rn_fail(error, RN_ERROR_INPUT,
                "some times have a unit and others are bare numbers, as sample %s of %s shows", id,
                series);
        return rn_remedy(error, RN_ERROR_INPUT, "name the bare numbers' unit with --time-unit");
    }
    rn_fail(error, RN_ERROR_INPUT,
            "times in '%s' cannot be compared with the others, as sample %s of %s shows",
            strcmp(ours, "s") != 0 ? ours : theirs, id, series);
    return rn_remedy(error, RN_ERROR_INPUT, "use one unit, or any of s, min, h, d and wk");
}

int rn_ledger_cast(rn_ledger_design *design, const rn_frame *sample, bool categories,
                   const rn_ledger_role *old, rn_ledger_role *role, rn_error *error)
{
    const char *series = rn_frame_text(sample, "series");
    const char *clock = clock_of(design, sample);
    role->series = rn_names_add(&design->series, series);
    role->kind = (rn_frame_flag(sample, "static") ? STATIC : 0U) | (categories ? CATEGORIES : 0U);
    role->clock = clock ? rn_names_add(&design->clocks, clock) : RN_NONE;
    if (role->series == RN_NONE || (clock && role->clock == RN_NONE) ||
        !RN_GROW(design->kinds, design->kind_capacity, role->series + 1))
        return RN_ERROR_MEMORY;

    rn_ledger_tally kind = design->kinds[role->series];
    if (kind.count > (old != NULL) && kind.value != role->kind) {
        rn_fail(error, RN_ERROR_INPUT, "with sample %s, series %s would mix %s",
                rn_frame_text(sample, "id"), series,
                (kind.value ^ role->kind) & STATIC ? "static samples and samples with a time"
                                                   : "categories and measurements");
        return rn_remedy(error, RN_ERROR_INPUT, "give each kind a series of its own");
    }
    if (clock && design->clock.count > (old && old->clock != RN_NONE) &&
        design->clock.value != role->clock)
        return refuse_clock(clock, design->clocks.items[design->clock.value], sample, error);
    return RN_OK;
}

void rn_ledger_count_in(rn_ledger_design *design, const rn_ledger_role *old, rn_ledger_role role)
{
    rn_ledger_tally *kind = &design->kinds[role.series];
    *kind = (rn_ledger_tally){kind->count + (old == NULL), role.kind};
    design->clock.count -= old && old->clock != RN_NONE;
    if (role.clock != RN_NONE)
        design->clock = (rn_ledger_tally){design->clock.count + 1, role.clock};
}

void rn_ledger_count_out(rn_ledger_design *design, rn_ledger_role role)
{
    design->kinds[role.series].count--;
    design->clock.count -= role.clock != RN_NONE;
}

void rn_ledger_design_free(rn_ledger_design *design)
{
    rn_names_free(&design->series);
    rn_names_free(&design->clocks);
    free(design->kinds);
}
