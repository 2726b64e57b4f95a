/* The fixes of an array, with what they cost. */
#include "access/banks.h"

#include "occupancy/occupancy.h"

#include <inttypes.h>

enum { STATIC_SHARED_LIMIT = 48 * 1024 };

/* The block's shared memory, or unknown if the length of an array is. */
static double shared_bytes(const rf_pattern *pattern) {
    double bytes = pattern->query.other_shared;
    for (size_t i = 0; i < pattern->scope.array_count; i++) {
        int64_t size = pattern->scope.arrays[i]->type->size;
        bytes += size ? (double)size : ROOF_UNKNOWN;
    }
    return bytes;
}

/* Unknown without a device that has an SM, or without the size. */
static roof_occupancy_result occupancy_with(const rf_pattern *pattern, const roof_device *device,
                                            double shared) {
    roof_occupancy_result result = roof_occupancy_result_init();
    if (!device || !rf_has_occupancy(device) || isnan(shared))
        return result;
    roof_launch launch = roof_launch_init();
    launch.threads = (int32_t)rf_shape_volume(pattern->query.block);
    launch.registers = pattern->query.registers;
    launch.dynamic_shared = (int32_t)fmin(shared, INT32_MAX);
    return roof_occupancy_compute(device, &launch, &result, NULL) == ROOF_OK
               ? result
               : roof_occupancy_result_init();
}

static void add_rewritten(roof_value *record, const rf_rewritten_access *access) {
    rf_text(record, "expression", NULL, access->text);
    rf_number(record, "wavefronts", NULL, ROOF_UNIT_NUMBER,
              access->tally.wavefronts / access->tally.weight);
    rf_number(record, "ways", NULL, ROOF_UNIT_NUMBER, rf_tally_ways(&access->tally));
}

static void add_occupancy(roof_value *record, const char *occupancy_key, const char *blocks_key,
                          roof_occupancy_result occupancy) {
    rf_number(record, occupancy_key, NULL, ROOF_UNIT_SHARE, occupancy.occupancy);
    rf_number(record, blocks_key, NULL, ROOF_UNIT_COUNT,
              occupancy.blocks_per_sm < 0 ? ROOF_UNKNOWN : occupancy.blocks_per_sm);
}

void rf_add_fix_records(rf_access_call *call, roof_value *list, const rf_array_fixes *fixes,
                        size_t access, const roof_device *device) {
    const rf_pattern *pattern = &call->pattern;
    double before = shared_bytes(pattern);
    for (const rf_bank_fix *fix = fixes->items; fix < fixes->items + fixes->count; fix++) {
        roof_value *record = rf_record(list, NULL, NULL);
        rf_vocabulary(rf_text(record, "id", NULL, fix->id), rf_bank_fix_ids);
        rf_text(record, "declaration", NULL, fix->declaration);
        add_rewritten(record, rf_rewritten(fix, access));
        rf_boolean(record, "conflict_free", NULL, fix->conflict_free);
        roof_value *accesses = rf_list(record, "accesses", NULL);
        for (size_t i = 0; i < fix->access_count; i++)
            add_rewritten(rf_record(accesses, NULL, NULL), &fix->accesses[i]);
        double after = before + (double)fix->extra_bytes;
        rf_number(record, "extra_shared", NULL, ROOF_UNIT_BINARY_BYTES, (double)fix->extra_bytes);
        rf_number(record, "shared", NULL, ROOF_UNIT_BINARY_BYTES, after);
        add_occupancy(record, "occupancy", "blocks_per_sm", occupancy_with(pattern, device, after));
        add_occupancy(record, "occupancy_before", "blocks_per_sm_before",
                      occupancy_with(pattern, device, before));
    }
}

static void describe_occupancy(rf_buffer *text, const rf_pattern *pattern,
                               const roof_device *device, const rf_bank_fix *fix) {
    double shared = shared_bytes(pattern);
    roof_occupancy_result before = occupancy_with(pattern, device, shared);
    roof_occupancy_result after =
        occupancy_with(pattern, device, shared + (double)fix->extra_bytes);
    rf_buffer_printf(text, " On %s, occupancy ", device->name);
    if (isnan(after.occupancy))
        rf_buffer_printf(text, "is not known without %s.",
                         isnan(shared) ? "every array's length" : "the limits of an SM");
    else if (after.blocks_per_sm == before.blocks_per_sm)
        rf_buffer_printf(text, "stays at %s.", RF_SHOW(after.occupancy, SHARE));
    else
        rf_buffer_printf(text, "falls from %s to %s (%d to %d blocks per SM).",
                         RF_SHOW(before.occupancy, SHARE), RF_SHOW(after.occupancy, SHARE),
                         before.blocks_per_sm, after.blocks_per_sm);
}

static void describe_cost(rf_buffer *text, const rf_access_call *call, const rf_array_fixes *fixes,
                          const rf_bank_fix *fix) {
    double before = shared_bytes(&call->pattern), extra = (double)fix->extra_bytes;
    if (!fix->extra_bytes)
        rf_buffer_puts(text, "no more shared memory.");
    else if (fixes->array->type->size)
        rf_buffer_printf(text, "%s more shared memory (%s of the array).",
                         RF_SHOW(extra, BINARY_BYTES),
                         RF_SHOW(extra / (double)fixes->array->type->size, SHARE));
    else
        rf_buffer_printf(text, "%s more shared memory for the part that is used.",
                         RF_SHOW(extra, BINARY_BYTES));
    if (before <= STATIC_SHARED_LIMIT && before + extra > STATIC_SHARED_LIMIT)
        rf_buffer_puts(text,
                       " That passes 48 KiB, and so needs dynamic shared memory and the opt-in.");
    for (size_t i = 0; i < call->device_count; i++)
        describe_occupancy(text, &call->pattern, call->devices[i], fix);
}

static void list_code(rf_buffer *text, const rf_pattern *pattern, const rf_bank_fix *fix) {
    size_t width = 0;
    for (size_t i = 0; i < fix->access_count; i++) {
        size_t own = rf_str_width(rf_str_of(fix->accesses[i].text));
        width = own > width ? own : width;
    }
    if (fix->declaration)
        rf_buffer_printf(text, "\n    %s;", fix->declaration);
    for (size_t i = 0; i < fix->access_count; i++) {
        const rf_rewritten_access *access = &fix->accesses[i];
        rf_buffer_printf(text, "\n    %-*s  // %s: ", (int)width, access->text,
                         rf_access_names[pattern->accesses[access->index].kind]);
        if (rf_tally_conflicts(&access->tally))
            rf_buffer_printf(text, "%s-way conflict", RF_MEAN(rf_tally_ways(&access->tally)));
        else
            rf_buffer_puts(text, "no conflict");
    }
}

static void add_fix_note(rf_access_call *call, roof_value *section, const rf_array_fixes *fixes,
                         const rf_bank_fix *fix) {
    rf_buffer text = {0};
    bool swizzles = fix->layout.swizzle_count > 0;
    rf_buffer_printf(&text, "%s %s %s for ", swizzles ? "Swizzling" : "Padding",
                     fixes->array->label,
                     fix->conflict_free ? "removes every conflict," : "removes some conflicts,");
    describe_cost(&text, call, fixes, fix);
    if (swizzles || fix->layout.period)
        rf_buffer_puts(&text, " Every access to the array must change alike.");
    list_code(&text, &call->pattern, fix);
    rf_advice(section, "%s", rf_take_phrase(section, &text));
}

void rf_add_fix_notes(rf_access_call *call, roof_value *section, const rf_array_fixes *fixes) {
    const char *name = fixes->array->label;
    if (fixes->obstacle)
        rf_advice(section, "No fix was searched for %s, because %s.", name, fixes->obstacle);
    else if (!fixes->count)
        rf_advice(section,
                  "No padding or swizzle of %s that was tried has fewer conflicts. Change "
                  "which lane takes which element.",
                  name);
    else if (!fixes->items[0].conflict_free)
        rf_note(section, "No padding or swizzle of %s that was tried is free of conflicts.", name);
    for (size_t i = 0; i < fixes->count; i++)
        add_fix_note(call, section, fixes, &fixes->items[i]);
    if (fixes->count && call->device_count && call->pattern.query.registers < 0 &&
        !isnan(shared_bytes(&call->pattern)))
        rf_note(section, "These occupancies do not count registers; give those with --registers.");

    const rf_bank_fix *best = fixes->items;
    for (size_t i = 0; fixes->count && i < best->access_count; i++) {
        const rf_rewritten_access *access = &best->accesses[i];
        rf_step(section, "with the %s: ways of %s = %s wavefronts / %s ideal = %s", best->id,
                access->text, RF_MEAN(access->tally.wavefronts / access->tally.weight),
                RF_MEAN(access->tally.ideal_wavefronts / access->tally.weight),
                RF_MEAN(rf_tally_ways(&access->tally)));
    }
}
