/* Counting an access over a launch, before and after a fix. */
#include "access/banks.h"

#include <inttypes.h>

static void tally_banks(const rf_warp_request *request, void *context) {
    rf_bank_tally *tally = context;
    const roof_warp_access *warp = &request->warp;
    rf_bank_count count =
        rf_count_banks(warp->addresses, warp->active, warp->width, (roof_access_kind)warp->access);
    rf_bank_count worst = tally->worst_count;
    if (tally->weight == 0 ||
        count.wavefronts * worst.ideal_wavefronts > worst.wavefronts * count.ideal_wavefronts) {
        tally->worst = *request;
        tally->worst_count = count;
    }
    if (count.wavefronts > tally->most_wavefronts)
        tally->most_wavefronts = count.wavefronts;
    tally->weight += request->weight;
    tally->wavefronts += request->weight * count.wavefronts;
    tally->ideal_wavefronts += request->weight * count.ideal_wavefronts;
}

roof_status rf_count_access(const rf_pattern *pattern, const rf_access *access,
                            rf_counted_access *counted, roof_error *error) {
    *counted = (rf_counted_access){rf_sweep_of(pattern, access, tally_banks, &counted->tally)};
    return rf_sweep_run(&counted->sweep, error);
}

static roof_status count_text(rf_pattern *pattern, const char *text, roof_access_kind kind,
                              rf_bank_tally *tally, roof_error *error) {
    rf_access access;
    rf_counted_access counted;
    RF_TRY(rf_pattern_access(pattern, text, kind, &access));
    RF_TRY(rf_count_access(pattern, &access, &counted, error));
    *tally = counted.tally;
    return ROOF_OK;
}

/* A pointer may run on past its row, which shows when its subscripts are written out. */
static bool leaves_its_row(rf_pattern *pattern, const rf_access *access) {
    if (!access->place.added || access->place.array->dimensions == 1)
        return false;
    rf_bank_tally tally;
    const char *text = rf_rewrite_access(&pattern->scope.arena, access, &(rf_layout){0}, false);
    return count_text(pattern, text, access->kind, &tally, NULL) != ROOF_OK;
}

static roof_status rewrite_all(rf_pattern *pattern, const rf_c_array *array, rf_bank_fix *fix,
                               roof_error *error) {
    rf_arena *arena = &pattern->scope.arena;
    fix->accesses = rf_arena_new(arena, rf_rewritten_access, pattern->access_count);
    if (!fix->accesses)
        return rf_fail_memory(error);
    for (size_t i = 0; i < pattern->access_count; i++) {
        const rf_access *access = &pattern->accesses[i];
        if (access->place.array == array)
            fix->accesses[fix->access_count++] = (rf_rewritten_access){
                i, rf_rewrite_access(arena, access, &fix->layout, leaves_its_row(pattern, access))};
    }
    return pattern->scope.status;
}

static roof_status recount(rf_pattern *pattern, rf_bank_fix *fix, roof_error *error) {
    fix->conflict_free = true;
    for (size_t i = 0; i < fix->access_count; i++) {
        rf_rewritten_access *access = &fix->accesses[i];
        RF_TRY(count_text(pattern, access->text, pattern->accesses[access->index].kind,
                          &access->tally, error));
        fix->conflict_free &= !rf_tally_conflicts(&access->tally);
        fix->wavefronts += access->tally.wavefronts / access->tally.weight;
    }
    return ROOF_OK;
}

/* CUDA aligns an array only as its element is, which is too little for a vector. */
static const char *declare(rf_arena *arena, const rf_layout_search *search) {
    const rf_c_array *array = search->array;
    bool is_aligned = search->granule == 1 || rf_str_contains(array->specifiers, "align") ||
                      rf_str_ends(array->specifiers, "}");
    const char *alignment =
        rf_arena_printf(arena, " __align__(%" PRId64 ")", search->granule * array->element->size);
    return rf_arena_printf(arena, "%.*s%s %s", RF_STR_ARGS(array->specifiers),
                           is_aligned ? "" : alignment, array->label);
}

/* The array takes its new shape only while the rewritten accesses are read. */
static roof_status add_fix(rf_pattern *pattern, rf_c_array *array, const rf_layout_search *search,
                           rf_bank_fix fix, rf_array_fixes *fixes, roof_error *error) {
    RF_TRY(rewrite_all(pattern, array, &fix, error));
    const rf_c_array original = *array;
    int64_t *length = &array->extents[array->dimensions - 1];
    fix.extra_bytes =
        (fix.layout.columns - (*length ? *length : search->columns)) * array->element->size;
    for (size_t i = 0; i + 1 < array->dimensions; i++)
        fix.extra_bytes *= array->extents[i] ? array->extents[i] : search->outermost;
    *length = *length ? fix.layout.columns : 0;
    rf_c_shape_array(&pattern->scope, array);
    fix.declaration = array->declared ? declare(&pattern->scope.arena, search) : NULL;
    roof_status status = recount(pattern, &fix, error);
    *array = original;
    if (status != ROOF_OK)
        rf_error_prefix(error, "recounting the %s of %.60s", fix.id, array->name);
    fixes->items[fixes->count++] = fix;
    return status;
}

static roof_status search_fixes(rf_pattern *pattern, rf_c_array *array, rf_layout_search *search,
                                rf_array_fixes *fixes, roof_error *error) {
    for (size_t i = 0; i < pattern->access_count && !search->obstacle; i++) {
        const rf_access *access = &pattern->accesses[i];
        if (access->place.array != array)
            continue;
        RF_TRY(rf_search_add(search, pattern, access, error));
        if (!search->obstacle &&
            !rf_rewrite_access(&pattern->scope.arena, access, &(rf_layout){0}, false))
            search->obstacle = "a field is reached through a pointer; write it with subscripts";
    }
    fixes->obstacle = search->obstacle;
    rf_layout layout;
    if (!search->obstacle && rf_search_padding(search, &layout))
        RF_TRY(add_fix(pattern, array, search, (rf_bank_fix){"padding", layout}, fixes, error));
    if (!search->obstacle && rf_search_swizzle(search, &layout))
        RF_TRY(add_fix(pattern, array, search, (rf_bank_fix){"swizzle", layout}, fixes, error));
    return ROOF_OK;
}

roof_status rf_find_fixes(rf_pattern *pattern, rf_c_array *array, rf_array_fixes *fixes,
                          roof_error *error) {
    *fixes = (rf_array_fixes){array};
    rf_layout_search search = {array};
    roof_status status = search_fixes(pattern, array, &search, fixes, error);
    rf_search_free(&search);
    /* Between equals padding leads, as the simpler change. */
    if (fixes->count == 2 && fixes->items[1].wavefronts < fixes->items[0].wavefronts * (1 - 1e-9)) {
        rf_bank_fix better = fixes->items[1];
        fixes->items[1] = fixes->items[0];
        fixes->items[0] = better;
    }
    return status;
}
