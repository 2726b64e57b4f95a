/* The names and values of a report's metrics. Values are in base units, and no unit is stored. */
#include "base/utf8.h"
#include "profile/report/report.h"

enum { MAX_NAMES = 1 << 20, MAX_READINGS = 1 << 16, MAX_DEVICES = 1024, MAX_TEXT = 1 << 16 };

/* With the names that earlier versions gave them. */
static const char *const counter_names[RF_COUNTER_STALLS] = {
    [RF_COUNTER_SAMPLES] = "smsp__pcsamp_sample_count",
    [RF_COUNTER_INSTRUCTIONS] = "inst_executed",
    [RF_COUNTER_LANES] = "thread_inst_executed",
    [RF_COUNTER_LOCAL] = ("memory_l2_theoretical_sectors_local|memory_l2_sectors_local|"
                          "memory_l2_transactions_local"),
};

/* The other counters of instructions, by the fact that is their sum. */
static const rf_fact counter_sums[RF_COUNTER_STALLS] = {
    [RF_COUNTER_SECTORS] = RF_GLOBAL_SECTORS,
    [RF_COUNTER_IDEAL_SECTORS] = RF_GLOBAL_IDEAL_SECTORS,
    [RF_COUNTER_WAVEFRONTS] = RF_SHARED_WAVEFRONTS,
    [RF_COUNTER_IDEAL_WAVEFRONTS] = RF_SHARED_IDEAL_WAVEFRONTS,
};

static rf_counter counter_of(rf_str text, const rf_metric *metric) {
    for (rf_counter counter = 0; counter < RF_COUNTER_STALLS; counter++)
        if (counter_names[counter] ? rf_str_is_one_of(text, counter_names[counter])
                                   : metric && metric->slot == counter_sums[counter])
            return counter;
    if (!rf_str_take(&text, "smsp__pcsamp_warps_issue_stalled_") ||
        rf_str_ends(text, "_not_issued"))
        return RF_COUNTER_COUNT;
    for (size_t stall = 0; stall < RF_STALL_COUNT; stall++)
        if (rf_str_starts(text, rf_stalls[stall].id))
            return (rf_counter)(RF_COUNTER_STALLS + stall);
    return RF_COUNTER_COUNT;
}

void rf_ncu_report_add_name(rf_ncu_report *report, rf_str text) {
    rf_ncu *ncu = report->ncu;
    if (report->names.count == MAX_NAMES) {
        ncu->status = rf_fail_limit(ncu->error, ncu->input->name, 0,
                                    "the report names more than %d metrics", MAX_NAMES);
        return;
    }
    rf_metric_name *name = rf_push(&report->names);
    if (!name) {
        rf_ncu_out_of_memory(ncu);
        return;
    }
    bool plain = text.length < 256;
    for (size_t i = 0; plain && i < text.length; i++)
        plain = text.data[i] > ' ' && text.data[i] < 127;
    name->metric = plain ? rf_ncu_find_metric(ncu, text, rf_str_of("")) : NULL;
    name->counter = plain ? counter_of(text, name->metric) : RF_COUNTER_COUNT;
    name->is_entry_point = rf_str_equals(text, "launch__function_pcs");
    if (name->metric || name->counter != RF_COUNTER_COUNT || name->is_entry_point)
        name->text = rf_arena_copy(&report->arena, text);
}

double rf_ncu_report_number(rf_ncu_report *report, rf_str value) {
    enum { FLOAT = 2, DOUBLE, UNSIGNED_32, UNSIGNED_64 };
    for (rf_wire field = {value, &report->damaged}; rf_wire_next(&field);) {
        uint32_t low = (uint32_t)field.integer;
        float narrow;
        double wide;
        memcpy(&narrow, &low, sizeof narrow);
        memcpy(&wide, &field.integer, sizeof wide);
        if (field.number >= FLOAT && field.number <= UNSIGNED_64)
            return field.number == FLOAT    ? narrow
                   : field.number == DOUBLE ? wide
                                            : (double)field.integer;
    }
    return NAN;
}

uint64_t rf_ncu_report_address(rf_ncu_report *report, rf_str value) {
    rf_wire field = {value, &report->damaged};
    return rf_wire_next(&field) ? field.integer : 0;
}

const char *rf_ncu_report_text(rf_ncu_report *report, rf_str text) {
    rf_buffer clean = {0};
    for (text = rf_str_head(text, MAX_TEXT); text.length;) {
        uint32_t code = rf_utf8_take(&text);
        char bytes[RF_UTF8_MAX];
        if (!rf_is_printable(code))
            code = code == '\t' ? ' ' : RF_REPLACEMENT;
        rf_buffer_add(&clean, (rf_str){bytes, rf_utf8_put(code, bytes)});
    }
    rf_arena *arena = &report->ncu->profiles->arena;
    const char *copy = rf_arena_copy(arena, rf_buffer_str(&clean));
    arena->failed |= clean.failed;
    rf_buffer_free(&clean);
    return copy;
}

static void store(rf_ncu_report *report, const rf_metric *metric, rf_str value) {
    rf_ncu *ncu = report->ncu;
    double number = rf_ncu_report_number(report, value);
    if (metric->slot == RF_NCU_DEVICE_NAME && !ncu->profile.device) {
        rf_str name = rf_wire_find(value, 1, &report->damaged).bytes;
        ncu->profile.device = name.length ? rf_ncu_report_text(report, name) : NULL;
    } else if (!isfinite(number)) {
        ncu->profile.failed |= metric->slot == RF_TIME;
    } else {
        rf_ncu_put(ncu, metric,
                   number / (metric->unit == ROOF_UNIT_SECONDS ? 1e9
                             : metric->unit == ROOF_UNIT_SHARE ? 100
                                                               : 1));
    }
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const rf_reading *)left)->name->text, ((const rf_reading *)right)->name->text);
}

void rf_ncu_report_metrics(rf_ncu_report *report, rf_str result, uint64_t number) {
    enum { NAME = 1, VALUE };
    report->readings.count = 0;
    for (rf_wire field = {result, &report->damaged}; !report->damaged && rf_wire_next(&field);) {
        if (field.number != number)
            continue;
        uint64_t index = rf_wire_find(field.bytes, NAME, &report->damaged).integer;
        report->damaged |= index >= MAX_NAMES || report->readings.count == MAX_READINGS;
        if (index >= report->names.count) {
            if (!report->unnamed_end || index < report->first_unnamed)
                report->first_unnamed = index;
            report->unnamed_end = index < report->unnamed_end ? report->unnamed_end : index + 1;
            continue;
        }
        if (report->damaged || !report->names.items[index].text)
            continue;
        rf_reading *reading = rf_push(&report->readings);
        if (reading)
            *reading = (rf_reading){&report->names.items[index], field.bytes};
        else
            rf_ncu_out_of_memory(report->ncu);
    }
    /* In the raw page's order, so that of several names for one figure the same one counts. */
    if (!rf_sort(report->readings.items, report->readings.count, sizeof(rf_reading), by_name))
        rf_ncu_out_of_memory(report->ncu);
    for (size_t i = 0; i < report->readings.count; i++) {
        const rf_reading *reading = &report->readings.items[i];
        if (reading->name->metric)
            store(report, reading->name->metric,
                  rf_wire_find(reading->message, VALUE, &report->damaged).bytes);
    }
}

void rf_ncu_report_device(rf_ncu_report *report, rf_str message) {
    enum { INDEX = 1, NAME, ATTRIBUTES };
    rf_ncu *ncu = report->ncu;
    double index = (double)rf_wire_find(message, INDEX, &report->damaged).integer;
    rf_str key = {(const char *)&index, sizeof index};
    if (rf_map_find(&report->devices, key) != RF_NOT_FOUND ||
        report->devices.keys.count == MAX_DEVICES)
        return;
    rf_ncu_open(ncu, rf_str_of(""));
    for (rf_wire field = {message, &report->damaged}; rf_wire_next(&field);) {
        rf_str name = field.number == ATTRIBUTES
                          ? rf_wire_find(field.bytes, 1, &report->damaged).bytes
                          : rf_str_of("");
        const rf_metric *metric = rf_str_starts(name, "device__attribute_")
                                      ? rf_ncu_find_metric(ncu, name, rf_str_of(""))
                                      : NULL;
        if (metric)
            store(report, metric, rf_wire_find(field.bytes, 2, &report->damaged).bytes);
    }
    rf_str name = rf_wire_find(message, NAME, &report->damaged).bytes;
    if (!ncu->profile.device && name.length)
        ncu->profile.device = rf_ncu_report_text(report, name);
    rf_ncu_make_facts(ncu);
    ncu->open = false;
    rf_profile *facts = rf_push(&report->device_facts);
    if (!facts || rf_map_add(&report->devices, key) == RF_NOT_FOUND)
        rf_ncu_out_of_memory(ncu);
    else
        *facts = ncu->profile;
}

void rf_ncu_report_apply_devices(rf_ncu_report *report) {
    rf_ncu *ncu = report->ncu;
    for (size_t i = 0; ncu->status == ROOF_OK && i < report->launch_devices.count; i++) {
        rf_profile *launch = &ncu->profiles->launches.items[ncu->first_launch + i];
        rf_str key = {(const char *)&report->launch_devices.items[i], sizeof(double)};
        size_t device = report->devices.keys.count == 1 ? 0 : rf_map_find(&report->devices, key);
        if (device == RF_NOT_FOUND || (launch->device && launch->capability))
            continue;
        const rf_profile *facts = &report->device_facts.items[device];
        launch->device = launch->device ? launch->device : facts->device;
        launch->capability = facts->capability;
        launch->gpu = facts->gpu;
        if (!launch->failed)
            rf_profile_set(launch, RF_SMS, rf_profile_get(facts, RF_SMS), ROOF_ORIGIN_MEASURED);
    }
}
