#include "access/coalesce.h"
#include "access/picture.h"
#include "access/section.h"

#include <inttypes.h>

enum { LONGEST_FIX = 400 };

typedef struct answer {
    rf_sweep sweep;
    rf_sector_tally tally;
    rf_sector_verdict verdict;
} answer;

static void add_counts(roof_value *result, const answer *a) {
    const rf_sector_tally *tally = &a->tally;
    double sectors = tally->sectors / tally->weight;
    bool varies = tally->most_sectors != sectors;
    rf_remark(rf_number(result, "sectors", "Sectors per request", ROOF_UNIT_NUMBER, sectors),
              "%sof 32 bytes", varies ? "the mean, " : "");
    rf_number(result, "worst_sectors", varies ? "Most in a request" : NULL, ROOF_UNIT_COUNT,
              tally->most_sectors);
    rf_remark(rf_number(result, "ideal_sectors", "Ideal", ROOF_UNIT_NUMBER,
                        tally->ideal_sectors / tally->weight),
              "for %s distinct byte%s", RF_MEAN(tally->bytes / tally->weight),
              rf_plural(tally->bytes / tally->weight));
    rf_number(result, "bytes", NULL, ROOF_UNIT_BYTES, tally->bytes / tally->weight);
    rf_remark(rf_number(result, "cache_lines", "Cache lines", ROOF_UNIT_NUMBER,
                        tally->lines / tally->weight),
              "of 128 bytes");
    rf_number(result, "efficiency", "Efficiency", ROOF_UNIT_SHARE, rf_tally_efficiency(tally));
    rf_vocabulary(rf_text(result, "cause", NULL, rf_sector_causes[a->verdict.cause]),
                  rf_sector_causes);
}

/* The sectors that DRAM delivers if every load misses in L2, which fetches more than one. */
static double fetched_sectors(const rf_sector_tally *tally, double fetch_size) {
    if (fetch_size == RF_SECTOR_BYTES)
        return tally->sectors;
    if (fetch_size == 2 * RF_SECTOR_BYTES)
        return 2 * tally->half_lines;
    return fetch_size == RF_LINE_BYTES ? 4 * tally->lines : ROOF_UNKNOWN;
}

static void add_bandwidth(roof_value *result, const answer *a, const roof_device *device) {
    double peak = device ? device->peak_bandwidth : ROOF_UNKNOWN;
    double efficiency = rf_tally_efficiency(&a->tally), useful = peak * efficiency;
    rf_number(result, "peak_bandwidth", NULL, ROOF_UNIT_BYTES_PER_SECOND, peak);
    roof_value *field = rf_number(result, "useful_bandwidth", device ? "Useful bandwidth" : NULL,
                                  ROOF_UNIT_BYTES_PER_SECOND, useful);
    if (!isnan(peak))
        rf_remark(field, "of %s, if the wasted bytes go unused", RF_SHOW(peak, BYTES_PER_SECOND));

    bool fetches = device && a->sweep.access->kind == ROOF_ACCESS_LOAD;
    double fetch_size = fetches ? device->l2_fetch_size : ROOF_UNKNOWN;
    double isolated = peak * a->tally.ideal_sectors / fetched_sectors(&a->tally, fetch_size);
    bool matters = isolated < useful && a->tally.lines > a->tally.ideal_sectors;
    field = rf_number(result, "isolated_bandwidth", matters ? "With whole fetches" : NULL,
                      ROOF_UNIT_BYTES_PER_SECOND, isolated);
    rf_remark(field, "L2 reads %s from DRAM at a time", RF_SHOW(fetch_size, BYTES));
}

static bool is_name_char(char c) {
    return rf_is_letter(c) || rf_is_digit(c) || c == '_' || c == '.';
}

static const char *exchange_x_and_y(roof_value *section, rf_str text) {
    static const char *const PAIRS[] = {"threadIdx.x", "threadIdx.y", "blockDim.x", "blockDim.y",
                                        "tx",          "ty",          NULL};
    const char *changed = "";
    while (text.length) {
        size_t length = 0, pair = 0;
        while (length < text.length && is_name_char(text.data[length]))
            length++;
        rf_str word = rf_str_head(text, length ? length : 1);
        while (PAIRS[pair] && !rf_str_equals(word, PAIRS[pair]))
            pair++;
        text = rf_str_skip(text, word.length);
        word = PAIRS[pair] ? rf_str_of(PAIRS[pair ^ 1]) : word;
        changed = rf_phrase(section, "%s%.*s", changed, RF_STR_ARGS(word));
    }
    return changed;
}

/* The access to ask about in the fix's block, or NULL if the fix changes more than those two. */
static const char *fixed_expression(roof_value *section, const answer *a,
                                    const rf_sector_fix *fix) {
    const rf_access *access = a->sweep.access;
    if (!access->text || !fix->keeps_layout || a->sweep.pattern->form != RF_FORM_EXPRESSION)
        return NULL;
    if (!fix->exchanged)
        return access->text;
    const roof_access_query *query = &a->sweep.pattern->query;
    bool plain = !query->condition_count && access->expanded.length <= LONGEST_FIX;
    for (size_t i = 0; plain && i < query->define_count + query->loop_count; i++) {
        rf_str text = rf_str_of(i < query->define_count ? query->defines[i]
                                                        : query->loops[i - query->define_count]);
        plain = text.length <= LONGEST_FIX && rf_str_equals(text, exchange_x_and_y(section, text));
    }
    return plain ? exchange_x_and_y(section, access->expanded) : NULL;
}

static void add_fixes(roof_value *result, const answer *a) {
    roof_value *fixes = rf_vocabulary(rf_list(result, "fixes", NULL), rf_sector_fix_ids);
    for (size_t i = 0; i < a->verdict.fix_count; i++) {
        const rf_sector_fix *fix = &a->verdict.fixes[i];
        const char *expression = fixed_expression(result, a, fix);
        roof_shape block = fix->block;
        if (fix->exchanged)
            block = (roof_shape){block.y, block.x, block.z};
        roof_value *record = rf_record(fixes, NULL, NULL);
        rf_vocabulary(rf_text(record, "id", NULL, fix->id), rf_sector_fix_ids);
        rf_text(record, "advice", NULL, fix->advice);
        rf_number(record, "sectors", NULL, ROOF_UNIT_NUMBER, fix->sectors);
        rf_number(record, "efficiency", NULL, ROOF_UNIT_SHARE, fix->efficiency);
        rf_text(record, "expression", NULL, expression);
        rf_text(record, "block", NULL, expression ? rf_shape_show(block).text : NULL);
    }
}

static void add_advice(roof_value *section, const answer *a) {
    for (size_t i = 0; i < a->verdict.fix_count; i++) {
        const rf_sector_fix *fix = &a->verdict.fixes[i];
        rf_advice(section, "%s: %s Each request then takes %s sector%s (%s efficient).",
                  i ? "Another fix" : "Fix", fix->advice, RF_MEAN(fix->sectors),
                  rf_plural(fix->sectors), RF_SHOW(fix->efficiency, SHARE));
    }
    if (a->verdict.remark)
        (a->verdict.fix_count ? rf_note : rf_advice)(section, "%s", a->verdict.remark);
}

static void add_steps(roof_value *result, const answer *a, const roof_device *device) {
    const rf_sector_tally *tally = &a->tally;
    rf_sector_count count = tally->worst_count;
    const roof_warp_access *warp = &tally->worst.warp;
    int64_t starts[RF_WARP_SIZE];
    size_t elements = rf_touched_blocks(warp, warp->width, starts);
    rf_step(result, "In %s, %s take %zu distinct element%s, at bytes %" PRId64 " to %" PRId64,
            rf_request_name(result, &a->sweep, &tally->worst), rf_lanes_show(warp->active).text,
            elements, rf_plural(elements), starts[0], starts[elements - 1] + (warp->width - 1));
    rf_step(result, "sectors = distinct values of address / 32 = %" PRIu32, count.sectors);
    rf_step(result, "cache lines = distinct values of address / 128 = %" PRIu32, count.lines);
    rf_step(result, "ideal sectors = ceil(%zu x %" PRIu32 " bytes / 32) = %" PRIu32, elements,
            warp->width, count.ideal_sectors);
    if (a->sweep.requests > 1)
        rf_step(result, "mean sectors = %s sectors / %s requests = %s",
                RF_SHOW(round(tally->sectors), COUNT), RF_SHOW(round(tally->weight), COUNT),
                RF_MEAN(tally->sectors / tally->weight));
    rf_step(result, "efficiency = ideal sectors / sectors = %s / %s = %s",
            RF_MEAN(tally->ideal_sectors / tally->weight), RF_MEAN(tally->sectors / tally->weight),
            RF_SHOW(rf_tally_efficiency(tally), SHARE));
    if (device && !isnan(device->peak_bandwidth))
        rf_step(result, "useful bandwidth = peak x efficiency = %s x %s = %s",
                RF_SHOW(device->peak_bandwidth, BYTES_PER_SECOND),
                RF_SHOW(rf_tally_efficiency(tally), SHARE),
                RF_SHOW(device->peak_bandwidth * rf_tally_efficiency(tally), BYTES_PER_SECOND));
}

static void add_headline(roof_value *result, const answer *a) {
    const rf_sector_tally *tally = &a->tally;
    double sectors = tally->sectors / tally->weight;
    if (a->verdict.cause == RF_COALESCED)
        rf_headline(result, "Coalesced: %s sector%s per request, the fewest possible.",
                    RF_MEAN(sectors), rf_plural(sectors));
    else
        rf_headline(result,
                    "Each request takes %s sectors, and the ideal is %s, so it is %s efficient. %s",
                    RF_MEAN(sectors), RF_MEAN(tally->ideal_sectors / tally->weight),
                    RF_SHOW(rf_tally_efficiency(tally), SHARE), a->verdict.reason);
}

/* Advice and the picture do not depend on the device, so an access has each once. */
static void add_results(rf_access_call *call, const answer *a) {
    for (size_t d = 0; d == 0 || d < call->device_count; d++) {
        const roof_device *device = call->device_count ? call->devices[d] : NULL;
        roof_value *result = rf_access_result(call, a->sweep.access, device);
        add_headline(result, a);
        add_counts(result, a);
        add_bandwidth(result, a, device);
        rf_access_describe(call, result, &a->sweep);
        add_fixes(result, a);
        add_steps(result, a, device);
        if (d == 0)
            add_advice(result, a);
        if (d + 1 >= call->device_count)
            rf_sector_picture(result,
                              rf_picture_title(result, "Sectors", &a->sweep, &a->tally.worst),
                              &a->tally.worst.warp);
    }
}

static void add_summary(rf_access_call *call, const answer *worst, size_t wasteful) {
    roof_value *summary = rf_summary(call->report);
    size_t count = call->pattern.access_count;
    if (!wasteful) {
        rf_headline(summary, "All %zu accesses are coalesced.", count);
        return;
    }
    rf_headline(summary,
                "%zu of the %zu accesses waste%s sectors. The worst is %s, which is %s efficient.",
                wasteful, count, wasteful == 1 ? "s" : "", worst->sweep.access->text,
                RF_SHOW(rf_tally_efficiency(&worst->tally), SHARE));
    const char *advice =
        worst->verdict.fix_count ? worst->verdict.fixes[0].advice : worst->verdict.remark;
    if (advice)
        rf_advice(summary, "%s %s", worst->verdict.reason, advice);
}

static roof_status fill(rf_access_call *call) {
    rf_pattern *pattern = &call->pattern;
    answer worst = {0};
    size_t wasteful = 0;
    for (size_t i = 0; i < pattern->access_count; i++) {
        answer a = {0};
        a.sweep = rf_sweep_of(pattern, &pattern->accesses[i], rf_tally_sectors, &a.tally);
        RF_TRY(rf_sweep_run(&a.sweep, call->error));
        a.verdict = rf_judge_sectors(&a.sweep, &a.tally, &pattern->scope.arena);
        add_results(call, &a);
        wasteful += a.verdict.cause != RF_COALESCED;
        if (i == 0 || rf_tally_efficiency(&a.tally) < rf_tally_efficiency(&worst.tally))
            worst = a;
    }
    if (pattern->access_count > 1)
        add_summary(call, &worst, wasteful);
    return ROOF_OK;
}

roof_status roof_coalesce_report(const roof_device *const *devices, size_t device_count,
                                 const roof_access_query *query, roof_report **report,
                                 roof_error *error) {
    rf_access_call call = {.devices = devices, .device_count = device_count, .error = error};
    return rf_access_report(&call, query, false, fill, report);
}
