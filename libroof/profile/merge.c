#include "profile/merge.h"

#include "base/quantity.h"

bool rf_pairing_start(rf_pairing *pairing, const rf_profile *launches, size_t count) {
    pairing->first = calloc(2 * count + 1, sizeof *pairing->first);
    if (!pairing->first)
        return false;
    pairing->next = pairing->first + count;
    for (size_t i = count; i-- > 0;) {
        size_t known = pairing->stems.keys.count;
        size_t stem = rf_map_add(&pairing->stems, rf_profile_stem(&launches[i]));
        if (stem == RF_NOT_FOUND)
            return false;
        pairing->next[i] = stem == known ? RF_NOT_FOUND : pairing->first[stem];
        pairing->first[stem] = i;
    }
    return true;
}

size_t rf_pairing_take(rf_pairing *pairing, const rf_profile *profile) {
    size_t stem = rf_map_find(&pairing->stems, rf_profile_stem(profile));
    size_t launch = stem == RF_NOT_FOUND ? RF_NOT_FOUND : pairing->first[stem];
    if (launch != RF_NOT_FOUND)
        pairing->first[stem] = pairing->next[launch];
    return launch;
}

void rf_pairing_free(rf_pairing *pairing) {
    rf_map_free(&pairing->stems);
    free(pairing->first);
}

static bool shapes_differ(roof_shape a, roof_shape b) {
    return a.x && b.x && rf_shape_volume(a) != rf_shape_volume(b);
}

/* Two exports of one run agree on the time to their rounding. Two runs that collect different
 * metrics agree roughly. Two runs that collect the same are a repeat, or a before and an after. */
static bool same_launch(const rf_profile *a, const rf_profile *b) {
    if (shapes_differ(a->grid, b->grid) || shapes_differ(a->block, b->block) ||
        a->failed != b->failed ||
        (a->capability && b->capability && a->capability != b->capability))
        return false;
    bool complementary = false, conflicting = false;
    for (rf_fact fact = 0; fact < RF_FACT_COUNT; fact++) {
        complementary |= rf_profile_has(a, fact) != rf_profile_has(b, fact);
        conflicting |= fabs(rf_profile_get(a, fact) - rf_profile_get(b, fact)) > 0;
    }
    double gap = fabs(rf_profile_get(a, RF_TIME) / rf_profile_get(b, RF_TIME) - 1);
    if (complementary)
        return !(gap > 0.1);
    return !conflicting || gap < 1e-9;
}

static void merge(rf_profile *into, const rf_profile *from) {
    for (rf_fact fact = 0; fact < RF_FACT_COUNT; fact++)
        if (rf_profile_has(from, fact) &&
            (!rf_profile_has(into, fact) || from->origins[fact] < into->origins[fact])) {
            into->values[fact] = from->values[fact];
            into->origins[fact] = from->origins[fact];
        }
    double ours = 0, theirs = 0;
    for (size_t i = 0; i < RF_STALL_COUNT; i++) {
        ours += into->stalls[i];
        theirs += from->stalls[i];
    }
    if (theirs > ours + 0.01)
        memcpy(into->stalls, from->stalls, sizeof into->stalls);
    if (!into->line_count) {
        into->lines = from->lines;
        into->line_count = from->line_count;
    }
    into->device = into->device ? into->device : from->device;
    into->gpu = into->gpu.clock > 0 ? into->gpu : from->gpu;
    into->tensor_type = into->tensor_type ? into->tensor_type : from->tensor_type;
    into->capability = into->capability ? into->capability : from->capability;
    into->grid = into->grid.x ? into->grid : from->grid;
    into->block = into->block.x ? into->block : from->block;
}

bool rf_profiles_merge(roof_profiles *profiles, size_t first) {
    if (!first)
        return true;
    rf_profile *launches = profiles->launches.items;
    rf_pairing pairing = {0};
    bool started = rf_pairing_start(&pairing, launches, first);
    size_t kept = first;
    for (size_t i = first; started && i < profiles->launches.count; i++) {
        size_t twin = rf_pairing_take(&pairing, &launches[i]);
        /* With a before and an after of one kernel, each source page goes to its own. */
        while (twin != RF_NOT_FOUND && launches[i].line_count && launches[twin].line_count)
            twin = rf_pairing_take(&pairing, &launches[i]);
        if (twin != RF_NOT_FOUND && same_launch(&launches[twin], &launches[i]))
            merge(&launches[twin], &launches[i]);
        else
            launches[kept++] = launches[i];
    }
    profiles->launches.count = kept;
    rf_pairing_free(&pairing);
    return started;
}
