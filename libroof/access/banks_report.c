#include "access/banks.h"
#include "access/picture.h"

#include "occupancy/occupancy.h"

#include <inttypes.h>

typedef enum cause { NONE, STRIDE, COLUMN, STRUCTS, SCATTERED } cause;
static const char *const causes[] = {"none",      "stride", "column", "array-of-structs",
                                     "scattered", NULL};

const char *const rf_bank_fix_ids[] = {"padding", "swizzle", NULL};

typedef struct answer {
    rf_counted_access counted;
    const rf_array_fixes *fixes; /* NULL unless they were searched for */
} answer;

/* Whether lanes that were all `step` apart would conflict as badly as these do. */
static bool step_explains(const roof_warp_access *warp, int64_t step, uint32_t wavefronts) {
    roof_warp_access even = *warp;
    rf_phase phases[RF_MAX_PHASES];
    for (uint64_t lane = 0; lane < RF_WARP_SIZE; lane++)
        even.addresses[lane] = lane * (uint64_t)imaxabs(step);
    uint32_t even_wavefronts = 0;
    for (size_t i = rf_schedule(&even, phases); i-- > 0;)
        even_wavefronts += phases[i].wavefronts;
    return even_wavefronts >= wavefronts;
}

static cause cause_of(const rf_counted_access *counted) {
    const rf_access *access = counted->sweep.access;
    const rf_c_array *array = access->place.array;
    int64_t step = rf_lane_step(&counted->tally.worst.warp);
    if (!rf_tally_conflicts(&counted->tally))
        return NONE;
    if (!step ||
        !step_explains(&counted->tally.worst.warp, step, counted->tally.worst_count.wavefronts))
        return SCATTERED;
    if (array && array->dimensions > 1 &&
        step % (array->extents[array->dimensions - 1] * array->element->size) == 0)
        return COLUMN;
    if (imaxabs(step) <= access->width)
        return SCATTERED;
    return access->place.in_member || access->pieces > 1 ? STRUCTS : STRIDE;
}

static void add_headline(roof_value *result, const rf_counted_access *counted) {
    static const char *const openings[] = {[STRIDE] = "Neighbouring lanes are",
                                           [COLUMN] = "The lanes run down a column,",
                                           [STRUCTS] = "The lanes take one field of structs"};
    const rf_bank_tally *tally = &counted->tally;
    double wavefronts = tally->wavefronts / tally->weight;
    cause why = cause_of(counted);
    if (why == NONE) {
        rf_headline(result, "No bank conflict: %s wavefront%s per request, the fewest possible.",
                    RF_MEAN(wavefronts), rf_plural(wavefronts));
        return;
    }
    rf_phase phases[RF_MAX_PHASES];
    const rf_phase *worst = phases;
    for (size_t i = rf_schedule(&tally->worst.warp, phases); i-- > 0;)
        worst = phases[i].wavefronts > worst->wavefronts ? &phases[i] : worst;
    const char *opening =
        why == SCATTERED ? "The addresses collide:"
                         : rf_phrase(result, "%s %s%s bytes apart, so", openings[why],
                                     rf_lanes_are_even(&tally->worst.warp) ? "" : "mostly ",
                                     RF_SHOW(imaxabs(rf_lane_step(&tally->worst.warp)), COUNT));
    const char *where = "";
    if (tally->most_wavefronts != wavefronts)
        where = rf_phrase(result, " in %s, the worst",
                          rf_request_name(result, &counted->sweep, &tally->worst));
    rf_headline(result,
                "%s-way bank conflict: each request takes %s wavefronts, and the ideal is %s. %s "
                "%s ask bank %" PRIu32 " for %" PRIu32 " different words%s.",
                RF_MEAN(rf_tally_ways(tally)), RF_MEAN(wavefronts),
                RF_MEAN(tally->ideal_wavefronts / tally->weight), opening,
                rf_lanes_show(worst->busiest_lanes).text, worst->busiest_bank, worst->wavefronts,
                where);
}

static uint32_t phase_lanes(const roof_warp_access *warp) {
    return rf_phase_lanes(warp->addresses, warp->active, warp->width,
                          (roof_access_kind)warp->access);
}

static bool has_doubled_phases(const roof_warp_access *warp) {
    return warp->width > RF_BANK_BYTES && phase_lanes(warp) * warp->width > RF_LINE_BYTES;
}

static void add_counts(roof_value *result, const rf_counted_access *counted) {
    const rf_bank_tally *tally = &counted->tally;
    double wavefronts = tally->wavefronts / tally->weight;
    bool varies = tally->most_wavefronts != wavefronts;
    roof_value *field =
        rf_number(result, "wavefronts", "Wavefronts per request", ROOF_UNIT_NUMBER, wavefronts);
    if (varies)
        rf_remark(field, "the mean");
    rf_number(result, "worst_wavefronts", varies ? "Most in a request" : NULL, ROOF_UNIT_COUNT,
              tally->most_wavefronts);
    rf_remark(rf_number(result, "ideal_wavefronts", "Ideal", ROOF_UNIT_NUMBER,
                        tally->ideal_wavefronts / tally->weight),
              "one for each phase of %" PRIu32 " lanes", phase_lanes(&tally->worst.warp));
    rf_number(result, "ways", "Ways", ROOF_UNIT_NUMBER, rf_tally_ways(tally));
    rf_number(result, "worst_ways", NULL, ROOF_UNIT_NUMBER,
              (double)tally->worst_count.wavefronts / tally->worst_count.ideal_wavefronts);
    rf_vocabulary(rf_text(result, "cause", NULL, causes[cause_of(counted)]), causes);
}

/* An SM serves one wavefront of 128 bytes in a cycle. */
static void add_bandwidth(roof_value *result, const rf_bank_tally *tally,
                          const roof_device *device) {
    double peak = device ? device->sms * device->clock * RF_LINE_BYTES : ROOF_UNKNOWN;
    roof_value *field = rf_number(result, "useful_bandwidth", "Useful bandwidth",
                                  ROOF_UNIT_BYTES_PER_SECOND, peak / rf_tally_ways(tally));
    rf_remark(rf_optional(field), "at most, of the banks' %s", RF_SHOW(peak, BYTES_PER_SECOND));
}

static void add_steps(roof_value *result, const rf_counted_access *counted) {
    const rf_bank_tally *tally = &counted->tally;
    const roof_warp_access *warp = &tally->worst.warp;
    rf_step(result, "word = address / 4, and bank = word mod 32");
    rf_step(result,
            "A lane moves %" PRIu32 " byte%s, so the warp is served in phases of %" PRIu32
            " lanes%s",
            warp->width, rf_plural(warp->width), phase_lanes(warp),
            has_doubled_phases(warp) ? ", twice the usual because the lanes load in pairs" : "");
    rf_phase phases[RF_MAX_PHASES];
    size_t count = rf_schedule(warp, phases);
    for (const rf_phase *phase = phases; phase < phases + count; phase++)
        rf_step(result,
                "%s of %s: most distinct words in one bank = %" PRIu32 " (bank %" PRIu32 ", %s)",
                rf_lanes_show(phase->lanes).text,
                rf_request_name(result, &counted->sweep, &tally->worst), phase->wavefronts,
                phase->busiest_bank, rf_lanes_show(phase->busiest_lanes).text);
    rf_step(result, "wavefronts = the sum over %zu phase%s = %" PRIu32, count, rf_plural(count),
            tally->worst_count.wavefronts);
    if (counted->sweep.requests > 1)
        rf_step(result, "mean wavefronts = %s wavefronts / %s requests = %s",
                RF_SHOW(round(tally->wavefronts), COUNT), RF_SHOW(round(tally->weight), COUNT),
                RF_MEAN(tally->wavefronts / tally->weight));
    rf_step(result, "ways = wavefronts / ideal = %s / %s = %s",
            RF_MEAN(tally->wavefronts / tally->weight),
            RF_MEAN(tally->ideal_wavefronts / tally->weight), RF_MEAN(rf_tally_ways(tally)));
}

static void draw_fixed(roof_value *result, const rf_bank_fix *fix, size_t index) {
    const rf_rewritten_access *access = rf_rewritten(fix, index);
    const char *title = rf_phrase(result, "Banks of %s after the %s", access->text, fix->id);
    rf_figure *figure = rf_bank_picture(result, title, &access->tally.worst.warp);
    if (figure)
        figure->svg_only = true;
}

static const char *remedy(const rf_pattern *pattern, cause why) {
    static const char *const REMEDIES[] = {
        [STRIDE] = "Let neighbouring lanes take neighbouring elements, or make the stride an odd "
                   "number of them.",
        [COLUMN] = "Pad each row so that a column crosses the banks, or swizzle the column with "
                   "the row.",
        [STRUCTS] = "Keep each field in an array of its own, or give the struct an odd number of "
                    "words.",
        [SCATTERED] = "Arrange the indices so that the lanes of a warp fall in different banks.",
    };
    return pattern->query.fix && why != STRUCTS ? NULL : REMEDIES[why];
}

static void add_advice(rf_access_call *call, roof_value *result, const answer *a) {
    const rf_pattern *pattern = &call->pattern;
    const char *general = remedy(pattern, cause_of(&a->counted));
    bool can_search = !pattern->query.fix && pattern->form != RF_FORM_ADDRESSES;
    if (pattern->access_count == 1 && a->fixes)
        rf_add_fix_notes(call, result, a->fixes);
    if (general)
        rf_advice(result, "%s%s", general,
                  can_search ? " Add --fix to search for a padding or a swizzle." : "");
}

/* Among several accesses, only conflicts are drawn as text. */
static void add_pictures(rf_access_call *call, roof_value *result, const answer *a) {
    const rf_pattern *pattern = &call->pattern;
    const rf_counted_access *counted = &a->counted;
    bool conflicts = rf_tally_conflicts(&counted->tally), alone = pattern->access_count == 1;
    if (has_doubled_phases(&counted->tally.worst.warp))
        rf_note(
            result,
            "The lanes load in pairs, which halves the phases. That is measured on Hopper only.");
    rf_figure *figure = rf_bank_picture(
        result, rf_picture_title(result, "Banks", &counted->sweep, &counted->tally.worst),
        &counted->tally.worst.warp);
    if (figure)
        figure->svg_only = !alone && !conflicts;
    if (a->fixes && a->fixes->count)
        draw_fixed(result, a->fixes->items, (size_t)(counted->sweep.access - pattern->accesses));
}

static void add_results(rf_access_call *call, const answer *a, size_t index) {
    for (size_t d = 0; d == 0 || d < call->device_count; d++) {
        const roof_device *device = call->device_count ? call->devices[d] : NULL;
        roof_value *result = rf_access_result(call, a->counted.sweep.access, device);
        add_headline(result, &a->counted);
        add_counts(result, &a->counted);
        add_bandwidth(result, &a->counted.tally, device);
        rf_access_describe(call, result, &a->counted.sweep);
        add_steps(result, &a->counted);
        roof_value *list = rf_vocabulary(rf_list(result, "fixes", NULL), rf_bank_fix_ids);
        if (a->fixes && rf_tally_conflicts(&a->counted.tally))
            rf_add_fix_records(call, list, a->fixes, index, device);
        if (d == 0)
            add_advice(call, result, a);
        if (d + 1 >= call->device_count)
            add_pictures(call, result, a);
    }
}

/* Searches once for each array that has a conflict, and shares the outcome among its accesses. */
static roof_status find_fixes(rf_access_call *call, answer *answers) {
    rf_pattern *pattern = &call->pattern;
    for (size_t a = 0; a < pattern->scope.array_count; a++) {
        rf_c_array *array = pattern->scope.arrays[a];
        rf_array_fixes *fixes = NULL;
        for (size_t i = 0; i < pattern->access_count; i++) {
            if (pattern->accesses[i].place.array != array ||
                !rf_tally_conflicts(&answers[i].counted.tally))
                continue;
            if (!fixes) {
                fixes = rf_arena_new(&pattern->scope.arena, rf_array_fixes, 1);
                RF_TRY(fixes ? rf_find_fixes(pattern, array, fixes, call->error)
                             : rf_fail_memory(call->error));
                if (pattern->access_count > 1)
                    rf_add_fix_notes(call, rf_summary(call->report), fixes);
            }
            answers[i].fixes = fixes;
        }
    }
    return ROOF_OK;
}

static void add_summary(rf_access_call *call, const answer *answers) {
    size_t count = call->pattern.access_count, conflicts = 0;
    const rf_counted_access *worst = &answers[0].counted;
    for (size_t i = 0; i < count; i++) {
        conflicts += rf_tally_conflicts(&answers[i].counted.tally);
        if (rf_tally_ways(&answers[i].counted.tally) > rf_tally_ways(&worst->tally))
            worst = &answers[i].counted;
    }
    roof_value *summary = rf_summary(call->report);
    if (!conflicts)
        rf_headline(summary, "None of the %zu accesses has a bank conflict.", count);
    else
        rf_headline(summary, "%zu of the %zu accesses %s. The worst is %s, which is %s-way.",
                    conflicts, count,
                    conflicts == 1 ? "has a bank conflict" : "have bank conflicts",
                    worst->sweep.access->text, RF_MEAN(rf_tally_ways(&worst->tally)));
    if (conflicts && !call->pattern.query.fix)
        rf_advice(summary, "%s Add --fix to search for a padding or a swizzle.",
                  remedy(&call->pattern, cause_of(worst)));
}

static roof_status check_kernel(const rf_access_call *call) {
    const roof_access_query *query = &call->pattern.query;
    if (query->other_shared < 0)
        return rf_fail(call->error, "the other shared memory cannot be negative");
    roof_launch launch = roof_launch_init();
    roof_occupancy_result occupancy = roof_occupancy_result_init();
    launch.threads = RF_WARP_SIZE;
    launch.registers = query->registers;
    for (size_t i = 0; i < call->device_count; i++)
        if (rf_has_occupancy(call->devices[i]))
            RF_TRY(roof_occupancy_compute(call->devices[i], &launch, &occupancy, call->error));
    return ROOF_OK;
}

static roof_status fill(rf_access_call *call) {
    rf_pattern *pattern = &call->pattern;
    RF_TRY(check_kernel(call));
    answer *answers = rf_arena_new(&pattern->scope.arena, answer, pattern->access_count);
    if (!answers)
        return rf_fail_memory(call->error);
    for (size_t i = 0; i < pattern->access_count; i++)
        RF_TRY(rf_count_access(pattern, &pattern->accesses[i], &answers[i].counted, call->error));
    if (pattern->query.fix)
        RF_TRY(find_fixes(call, answers));
    if (pattern->access_count > 1)
        add_summary(call, answers);
    for (size_t i = 0; i < pattern->access_count; i++)
        add_results(call, &answers[i], i);
    return ROOF_OK;
}

roof_status roof_banks_report(const roof_device *const *devices, size_t device_count,
                              const roof_access_query *query, roof_report **report,
                              roof_error *error) {
    rf_access_call call = {.devices = devices, .device_count = device_count, .error = error};
    return rf_access_report(&call, query, true, fill, report);
}
