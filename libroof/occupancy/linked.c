/* With separate compilation a kernel's needs are final only once it is linked with what it calls.
 */
#include "base/map.h"
#include "occupancy/entries.h"

/* The compiler's latest entry for each kernel, by symbol and architecture. */
typedef struct compiled {
    rf_map keys;
    rf_entry *entries;
    RF_VECTOR(ptrdiff_t) latest;
    rf_buffer key;
} compiled;

static rf_str key_of(compiled *known, const rf_entry *entry, int32_t compute_capability) {
    rf_buffer_truncate(&known->key, 0);
    rf_buffer_printf(&known->key, "%d %s", compute_capability, entry->symbol);
    return rf_str_of(rf_buffer_text(&known->key));
}

static bool remember(compiled *known, const rf_entry *entry, int32_t compute_capability) {
    size_t slot = rf_map_add(&known->keys, key_of(known, entry, compute_capability));
    if (slot == RF_NOT_FOUND || (slot == known->latest.count && !rf_push(&known->latest)))
        return false;
    known->latest.items[slot] = entry - known->entries;
    return true;
}

static void hand_over(compiled *known, rf_entry *linked) {
    size_t slot = rf_map_find(&known->keys, key_of(known, linked, linked->compute_capability));
    rf_entry *entry = linked;
    if (slot < known->latest.count) {
        entry = &known->entries[known->latest.items[slot]];
        entry->launch = linked->launch;
        entry->from_file = linked->from_file;
        entry->stack = linked->stack;
        linked->from_file = 0;
    }
    /* nvlink 13.0 counts the reserve for 9.0, and not for later architectures. */
    entry->holds_reserve = entry->compute_capability < 100;
}

roof_status rf_merge_linked(rf_entry *entries, size_t count, roof_error *error) {
    compiled known = {.entries = entries};
    bool fits = true;
    for (rf_entry *entry = entries; entry < entries + count && fits; entry++) {
        if (entry->kernel && entry->linked)
            hand_over(&known, entry);
        else if (entry->kernel) /* nvlink names its target only when there are several */
            fits =
                remember(&known, entry, entry->compute_capability) && remember(&known, entry, -1);
    }
    fits = fits && !known.key.failed;
    rf_buffer_free(&known.key);
    free(known.latest.items);
    rf_map_free(&known.keys);
    return fits ? ROOF_OK : rf_fail_memory(error);
}
