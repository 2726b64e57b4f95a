/* A prediction beside an earlier one. */
#include "predict/tuning.h"

#include "diagnose/diagnose.h"
#include "input/json.h"
#include "report/tree.h"

static const double OTHER_WORK = 1.5; /* as a factor of FLOPs */

static const struct {
    const char *key, *label;
} compared[] = {
    {"likely_time", "Likely time"},
    {"registers", "Registers"},
    {"occupancy", "Occupancy"},
    {"warp_instructions", "Warp instructions"},
    {"global_sectors", "Global sectors"},
    {"local_sectors", "Local sectors"},
    {"shared_wavefronts", "Shared wavefronts"},
    {"dram_bytes", "DRAM traffic"},
};

static void add_row(roof_value *table, const char *label, const char *before, const char *after) {
    roof_value *row = rf_record(table, NULL, NULL);
    rf_text(row, NULL, "Figure", label);
    rf_text(row, NULL, "Before", before);
    rf_text(row, NULL, "After", after);
}

static bool lists(const roof_value *list, const char *id) {
    for (size_t i = 0; i < roof_value_count(list); i++)
        if (strcmp(rf_item_name(roof_value_at(list, i)), id) == 0)
            return true;
    return false;
}

/* A finding that cannot be checked now is not known to be gone. Being at a roof is no fault. */
static const char *add_fixed(roof_value *record, const roof_value *result,
                             const rf_json *findings) {
    roof_value *fixed = rf_vocabulary(rf_list(record, "fixed", NULL), rf_cause_ids);
    const char *words = "";
    for (const rf_json *finding = findings ? findings->first : NULL; finding;
         finding = finding->next) {
        const char *id = rf_json_string(finding, "id");
        size_t cause = 0;
        while (id && cause < RF_NEAR_ROOF && strcmp(id, rf_cause_ids[cause]) != 0)
            cause++;
        if (!id || cause == RF_NEAR_ROOF || lists(roof_value_find(result, "findings"), id) ||
            lists(roof_value_find(result, "unchecked_findings"), id))
            continue;
        rf_text(fixed, NULL, NULL, id);
        words = rf_phrase(record, "%s The finding %s is gone.", words, id);
    }
    return words;
}

static const char *change_of(const roof_value *result, double speedup) {
    if (!isfinite(speedup))
        return "The change from the baseline is unknown.";
    if (fabs(speedup - 1) < 0.01)
        return "The kernel is likely as fast as the baseline, to within 1%.";
    return rf_phrase(result, "The kernel is likely %s %s than the baseline.",
                     RF_SHOW(fmax(speedup, 1 / speedup), FACTOR),
                     speedup > 1 ? "faster" : "slower");
}

/* Code that was written for another block or tile does only a part of the work at this launch. */
static void check_work(const roof_value *result, const rf_json *before) {
    static const char *const kinds[] = {"fp16_flops", "fp32_flops", "fp64_flops", "tensor_flops"};
    double was = 0, is = 0;
    for (size_t i = 0; i < RF_COUNT(kinds); i++) {
        was += rf_json_number(before, kinds[i]);
        is += roof_value_number(roof_value_find(result, kinds[i]));
    }
    if (fmax(was, is) > OTHER_WORK * fmin(was, is))
        rf_textf(
            result->report->warnings, NULL, NULL,
            "the baseline does %s and this kernel %s, so they may not solve the same problem; if "
            "the baseline needs another grid or block, save its answer with -o FILE.json and give "
            "that",
            RF_SHOW(was, FLOPS), RF_SHOW(is, FLOPS));
}

/* Returns the change in words. */
static const char *compare(roof_value *result, const rf_json *before, bool alone) {
    const roof_value *time = roof_value_find(result, "likely_time");
    double was = rf_json_number(before, "likely_time"),
           speedup = was > 0 ? was / roof_value_number(time) : NAN;
    roof_value *field =
        rf_number(result, "speedup", alone ? NULL : "Speedup", ROOF_UNIT_FACTOR, speedup);
    if (time && rf_details_of(time)->assumed)
        rf_assumed(field, rf_details_of(time)->assumed);
    roof_value *record = rf_record(result, "baseline", NULL);
    roof_value *table = alone ? rf_list(result, NULL, "Against the baseline") : NULL;
    rf_text(record, "kernel", NULL, rf_json_string(before, "kernel"));
    for (size_t i = 0; i < RF_COUNT(compared); i++) {
        const roof_value *now = roof_value_find(result, compared[i].key);
        roof_unit unit = roof_value_unit(now);
        was = rf_json_number(before, compared[i].key);
        rf_number(record, compared[i].key, NULL, unit, was);
        if (fmax(was, roof_value_number(now)) > 0)
            add_row(table, compared[i].label, rf_quantity_show(was, unit).text,
                    rf_quantity_show(roof_value_number(now), unit).text);
    }
    check_work(result, before);
    const rf_json *findings = rf_json_get(before, "findings");
    const char *leading = rf_json_string(findings ? findings->first : NULL, "id");
    rf_text(record, "verdict", NULL, rf_json_string(before, "verdict"));
    rf_text(record, "bottleneck", NULL, rf_json_string(before, "bottleneck"));
    rf_text(record, "finding", NULL, leading);
    add_row(table, "Leading finding", leading,
            roof_value_text(roof_value_find(result, "findings.0.id")));
    return rf_phrase(result, "%s%s", change_of(result, speedup),
                     add_fixed(record, result, findings));
}

static roof_status find_before(const rf_json *root, const char *device, const char *name,
                               const rf_json **found, roof_error *error) {
    const rf_json *results = rf_json_get(root, "results");
    size_t predictions = 0, matches = 0;
    for (const rf_json *result = results ? results->first : NULL; result; result = result->next) {
        const char *theirs = rf_json_string(result, "device");
        if (!theirs || !rf_json_get(result, "likely_time") ||
            !rf_json_get(result, "warp_instructions"))
            continue;
        predictions++;
        if (strcmp(theirs, device) == 0 && matches++ == 0)
            *found = result;
    }
    if (predictions == 0)
        return rf_fail_at(error, name, 0,
                          "this is not the answer of `roofcalc predict --json` for a launch");
    if (matches != 1)
        return rf_fail_at(error, name, 0, "it has %zu predictions for %s, and a baseline has one",
                          matches, device);
    return ROOF_OK;
}

static void put_first(roof_value *section, const char *words) {
    const char *headline = rf_details_of(section)->headline;
    rf_headline(section, "%s %s", words, headline ? headline : "");
}

roof_status rf_predict_compare(roof_report *report, const char *name, rf_str answer,
                               roof_error *error) {
    rf_arena arena = {0};
    const rf_json *root, *before = NULL;
    roof_status status = rf_json_parse(name, answer, &arena, &root, error);
    size_t count = roof_value_count(report->results);
    for (size_t i = 0; status == ROOF_OK && i < count; i++) {
        roof_value *result = report->results->items[i];
        const char *device = roof_value_text(roof_value_find(result, "device"));
        status = find_before(root, device, name, &before, error);
        const char *change = status == ROOF_OK ? compare(result, before, count == 1) : "";
        if (count == 1)
            put_first(result, change);
        else if (i == 0)
            put_first(rf_summary(report),
                      rf_phrase(result, "On %s, t%s", device, change + (change[0] != '\0')));
    }
    rf_arena_free(&arena);
    return status == ROOF_OK && report->arena.failed ? rf_fail_memory(error) : status;
}
