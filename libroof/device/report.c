/* The answers of `roofcalc devices`: the list, and everything about one device. */
#include "report/report.h"
#include "device/catalogue.h"
#include "device/folders.h"
#include "device/import.h"
#include "device/spec.h"

enum { MOST_SIDE_BY_SIDE = 4 };

static const char ROW_KEYS[] =
    "name architecture peak_bandwidth peak_flops ridge tensor_peak_flops tensor_ridge";

static const char *known(const char *text) {
    return text[0] ? text : NULL;
}

static double peak_of(const roof_device *device, rf_precision precision, roof_cores cores) {
    rf_peak peak;
    return rf_device_peak(device, precision, cores, RF_FP32, &peak, NULL) == ROOF_OK ? peak.flops
                                                                                     : NAN;
}

static roof_value *add_figure(roof_value *record, const roof_device *device, const char *key) {
    const rf_spec *spec = rf_spec_find(rf_str_of(key));
    if (spec->kind == RF_SPEC_TEXT)
        return rf_optional(rf_text(record, key, spec->label, known(rf_spec_field(device, spec))));
    return rf_optional(
        rf_number(record, key, spec->label, spec->unit, rf_spec_number(device, spec)));
}

/* The fields that the list has too. */
static roof_value *add_result(roof_report *report, const roof_device *device, bool brief) {
    roof_value *result = rf_result(report);
    double fp32 = peak_of(device, RF_FP32, ROOF_CORES_CUDA);
    double tensor = rf_device_has_tensor(device, RF_FP16)
                        ? peak_of(device, RF_FP16, ROOF_CORES_TENSOR)
                        : ROOF_UNKNOWN;
    rf_title(result, "%s", device->name);
    rf_text(result, "name", brief ? "Device" : NULL, device->name);
    rf_text(result, "device", NULL, device->name);
    rf_optional(rf_number(result, "compute_capability", NULL, ROOF_UNIT_NUMBER,
                          roof_device_figure(device, "compute_capability")));
    rf_remark(rf_optional(rf_text(result, "architecture", brief ? "Arch" : "Architecture",
                                  known(device->architecture))),
              "%s", brief ? "" : device->family);
    add_figure(result, device, "sms");
    rf_number(result, "peak_bandwidth", "Bandwidth", ROOF_UNIT_BYTES_PER_SECOND,
              device->peak_bandwidth);
    rf_number(result, "peak_flops", "FP32 peak", ROOF_UNIT_FLOPS_PER_SECOND, fp32);
    rf_number(result, "ridge", "Ridge", ROOF_UNIT_FLOPS_PER_BYTE, fp32 / device->peak_bandwidth);
    rf_optional(
        rf_number(result, "tensor_peak_flops", "FP16 tensor", ROOF_UNIT_FLOPS_PER_SECOND, tensor));
    rf_optional(rf_number(result, "tensor_ridge", brief ? "Ridge" : "Tensor ridge",
                          ROOF_UNIT_FLOPS_PER_BYTE, tensor / device->peak_bandwidth));
    return result;
}

/* The keys of a kind of figure without `prefix`, for rf_vocabulary(). */
static const char *const *keys_of(const roof_value *result, rf_spec_kind kind, const char *prefix) {
    const char **keys = rf_arena_new(rf_value_arena(result), const char *, rf_spec_count + 1);
    for (size_t i = 0, count = 0; keys && i < rf_spec_count; i++)
        if (rf_specs[i].kind == kind && rf_str_starts(rf_str_of(rf_specs[i].key), prefix))
            keys[count++] = rf_specs[i].key + strlen(prefix);
    return keys;
}

static void add_peaks(roof_value *result, const roof_device *device) {
    const char *const *names = keys_of(result, RF_SPEC_RATE, "peak_flops.");
    roof_value *peaks = rf_vocabulary(rf_optional(rf_list(result, "peaks", "Dense peaks")), names);
    for (const rf_spec *spec = rf_specs; spec < rf_specs + rf_spec_count; spec++) {
        rf_str name = rf_str_of(spec->key);
        double flops = rf_spec_number(device, spec);
        if (!rf_str_take(&name, "peak_flops.") || !(flops > 0) || !isnan(device->given_peak_flops))
            continue;
        roof_value *row = rf_record(peaks, NULL, NULL);
        rf_vocabulary(rf_text(row, "name", NULL, name.data), names);
        rf_text(row, NULL, "Precision", spec->label);
        rf_number(row, "peak_flops", "Peak", ROOF_UNIT_FLOPS_PER_SECOND, flops);
        rf_number(row, "ridge", "Ridge", ROOF_UNIT_FLOPS_PER_BYTE, flops / device->peak_bandwidth);
    }
}

/* A comparison has room for the main limits only. */
static void add_limits(roof_value *result, const roof_device *device, bool alone) {
    static const char *const MAIN[] = {"limits.threads_per_sm", "limits.blocks_per_sm",
                                       "limits.registers_per_sm", "limits.shared_per_sm"};
    for (size_t i = 0; i < RF_COUNT(MAIN) && !alone; i++) {
        const rf_spec *spec = rf_spec_find(rf_str_of(MAIN[i]));
        rf_optional(rf_number(result, NULL, spec->label, spec->unit, rf_spec_number(device, spec)));
    }
    if (!device->has_limits) {
        rf_text(result, "limits", NULL, NULL);
        return;
    }
    roof_value *limits = rf_record(result, "limits", alone ? "Occupancy limits" : NULL);
    for (const rf_spec *spec = rf_specs; spec < rf_specs + rf_spec_count; spec++) {
        rf_str key = rf_str_of(spec->key);
        if (!rf_str_take(&key, "limits."))
            continue;
        if (spec->kind == RF_SPEC_LIMIT) {
            double value = rf_spec_number(device, spec);
            bool no_pool = value == 0 && spec->unit == ROOF_UNIT_COUNT;
            rf_number(limits, key.data, no_pool ? NULL : spec->label, spec->unit, value);
            continue;
        }
        roof_value *sizes = rf_list(limits, key.data, spec->label);
        for (int32_t i = 0; i < device->limits.carveout_count; i++)
            rf_number(sizes, NULL, NULL, spec->unit, device->limits.carveouts[i]);
    }
}

static void add_ceiling(roof_value *ceilings, const roof_device *device, rf_ceiling_id id,
                        const char *const *names) {
    const rf_ceiling *ceiling = &device->ceilings[id];
    const rf_ceiling_info *info = &rf_ceilings[id];
    if (isnan(ceiling->value))
        return;
    roof_value *row = rf_record(ceilings, NULL, NULL);
    rf_vocabulary(rf_text(row, "name", NULL, info->key), names);
    rf_text(row, "meaning", "Ceiling", info->meaning);
    roof_value *value = rf_number(row, "value", "Value", info->unit, ceiling->value);
    rf_optional(rf_number(row, "peak_share", "Of peak", ROOF_UNIT_SHARE,
                          info->basis == RF_BASIS_SM_BYTES ? NAN : ceiling->share));
    static const char *const ORIGINS[] = {"assumed", "measured", NULL};
    rf_vocabulary(rf_text(row, "origin", "Origin", ORIGINS[ceiling->measured]), ORIGINS);
    if (!ceiling->measured)
        rf_assumed(value, "it is taken from a related GPU");
}

/* People see the main ones. */
static void add_ceilings(roof_value *result, const roof_device *device) {
    static const rf_ceiling_id MAIN[] = {
        RF_DRAM_BANDWIDTH,         RF_L2_BANDWIDTH,    RF_L1_BANDWIDTH,    RF_FP32_FLOPS,
        RF_GEMM_FP32_FLOPS,        RF_GEMM_FP16_FLOPS, RF_GEMM_BF16_FLOPS, RF_H2D_BANDWIDTH,
        RF_H2D_PAGEABLE_BANDWIDTH, RF_LAUNCH_COST,     RF_L1_LATENCY,      RF_L2_LATENCY,
        RF_DRAM_LATENCY,
    };
    const char *const *names = keys_of(result, RF_SPEC_CEILING, "");
    roof_value *ceilings =
        rf_vocabulary(rf_optional(rf_list(result, "ceilings", "What it achieves")), names);
    if (rf_device_is_architecture(device))
        return;
    bool added[RF_CEILING_COUNT] = {false};
    for (size_t i = 0; i < RF_COUNT(MAIN); i++) {
        add_ceiling(ceilings, device, MAIN[i], names);
        added[MAIN[i]] = true;
    }
    rf_at_most(ceilings, roof_value_count(ceilings));
    for (rf_ceiling_id id = 0; id < RF_CEILING_COUNT; id++)
        if (!added[id])
            add_ceiling(ceilings, device, id, names);
}

static void explain(roof_value *result, const roof_device *device) {
    double fp32 = peak_of(device, RF_FP32, ROOF_CORES_CUDA);
    double flops = device->sms * device->fp32_lanes * 2 * device->clock;
    double bandwidth = rf_bus_bandwidth(device->memory_clock, device->memory_bus_bits);
    if (!isnan(flops))
        rf_step(result, "SMs x FP32 lanes x 2 x clock = %g x %g x 2 x %s = %s", device->sms,
                device->fp32_lanes, RF_SHOW(device->clock, HERTZ),
                RF_SHOW(flops, FLOPS_PER_SECOND));
    if (!isnan(bandwidth))
        rf_step(result, "memory clock x 2 x bus / 8 = %s x 2 x %g / 8 = %s",
                RF_SHOW(device->memory_clock, HERTZ), device->memory_bus_bits,
                RF_SHOW(bandwidth, BYTES_PER_SECOND));
    if (!isnan(fp32 / device->peak_bandwidth))
        rf_step(result, "ridge = peak / bandwidth = %s / %s = %s", RF_SHOW(fp32, FLOPS_PER_SECOND),
                RF_SHOW(device->peak_bandwidth, BYTES_PER_SECOND),
                RF_SHOW(fp32 / device->peak_bandwidth, FLOPS_PER_BYTE));
}

static void warn_of_gaps(roof_report *report, const roof_device *device) {
    bool cuda = device->compute_capability > 0;
    if (rf_device_is_architecture(device))
        return;
    if (isnan(device->peak_bandwidth))
        rf_warn(report, "the bandwidth of %s is not known%s; give peak_bandwidth in its file",
                device->name,
                device->integrated ? ", as an integrated GPU's memory clock and bus do not give it"
                                   : "");
    if (cuda && isnan(device->sms * device->clock) &&
        isnan(peak_of(device, RF_FP32, ROOF_CORES_CUDA)))
        rf_warn(report, "the peaks of %s are not known; give %s in its file", device->name,
                isnan(device->clock) ? "clock" : "sms");
    else if (cuda && !device->has_limits)
        rf_warn(report, "%s is not built in, so %s has no occupancy limits", device->architecture,
                device->name);
    else if (cuda && !isnan(device->sms) && isnan(device->given_peak_flops) &&
             isnan(device->peak_flops[RF_BF16][RF_TENSOR_CORES]))
        rf_warn(report,
                "the tensor peaks of %s are not known; give them under peak_flops in its file",
                device->name);
}

static void add_sources(roof_value *result, const roof_device *device) {
    bool shows_ceilings = roof_value_count(roof_value_find(result, "ceilings"));
    rf_text(result, "source", NULL, known(device->source));
    rf_text(result, "ceiling_source", NULL, known(device->ceiling_source));
    if (device->note[0])
        rf_note(result, "%s", device->note);
    if (device->source[0])
        rf_note(result, "Figures: %s", device->source);
    if (device->ceiling_source[0] && shows_ceilings)
        rf_note(result, "Ceilings: %s", device->ceiling_source);
}

static void add_gpu_link(roof_value *result, const roof_device *device) {
    add_figure(result, device, "gpu_link");
    if (device->gpu_link_bandwidth == 0)
        rf_number(result, "gpu_link_bandwidth", NULL, ROOF_UNIT_BYTES_PER_SECOND, 0);
    else
        add_figure(result, device, "gpu_link_bandwidth");
    add_figure(result, device, "gpu_link_gpus");
}

static void add_headline(roof_value *result, const roof_device *device) {
    double fp32 = peak_of(device, RF_FP32, ROOF_CORES_CUDA), ridge = fp32 / device->peak_bandwidth;
    if (!isnan(ridge))
        rf_headline(
            result, "With %s in FP32 and %s of bandwidth, a kernel is memory-bound below %s.",
            RF_SHOW(fp32, FLOPS_PER_SECOND), RF_SHOW(device->peak_bandwidth, BYTES_PER_SECOND),
            RF_SHOW(ridge, FLOPS_PER_BYTE));
}

static void describe(roof_report *report, const roof_device *device, size_t of) {
    static const char *const FIGURES[] = {
        "clock",   "memory_size", "memory_clock", "memory_bus_bits",
        "l2_size", "l1_size",     "link",         "link_bandwidth"};
    roof_value *result = add_result(report, device, of > MOST_SIDE_BY_SIDE);
    if (rf_device_is_architecture(device))
        rf_headline(result,
                    "This is an architecture, which is enough for occupancy but has no peaks.");
    else if (of == 1)
        add_headline(result, device);
    for (size_t i = 0; i < RF_COUNT(FIGURES); i++)
        add_figure(result, device, FIGURES[i]);
    add_gpu_link(result, device);
    add_peaks(result, device);
    add_limits(result, device, of == 1);
    add_ceilings(result, device);
    add_sources(result, device);
    explain(result, device);
    warn_of_gaps(report, device);
}

roof_status rf_device_report(const roof_device *const *devices, size_t device_count,
                             const rf_ledger *ledger, roof_report **report, roof_error *error) {
    if (report)
        *report = NULL;
    bool given = devices && device_count && report;
    for (size_t i = 0; given && i < device_count; i++)
        given = devices[i];
    if (!given)
        return rf_fail_null(error);
    roof_report *made = rf_report_new("devices");
    if (ledger)
        rf_ledger_merge(rf_report_ledger(made), ledger);
    for (size_t i = 0; i < device_count; i++)
        describe(made, devices[i], device_count);
    if (device_count > MOST_SIDE_BY_SIDE)
        rf_layout_rows(made, ROW_KEYS);
    else
        rf_layout_side_by_side(made);
    return rf_report_finish(made, ROOF_OK, report, error);
}

roof_status roof_device_report(const roof_device *const *devices, size_t device_count,
                               roof_report **report, roof_error *error) {
    return rf_device_report(devices, device_count, NULL, report, error);
}

typedef RF_VECTOR(roof_device) device_list;

/* NVIDIA's from the oldest architecture on, then the others. */
static int compare_devices(const void *left, const void *right) {
    const roof_device *a = left, *b = right;
    if (a->compute_capability == b->compute_capability)
        return strcmp(a->name, b->name);
    return (uint32_t)a->compute_capability < (uint32_t)b->compute_capability ? -1 : 1;
}

static roof_status list_products(roof_report *report, device_list *products, roof_error *error) {
    for (const rf_catalogue_entry *entry = rf_catalogue_at(0); entry->kind == RF_ENTRY_PRODUCTS;
         entry++) {
        roof_device *device = rf_push(products);
        if (!device)
            return rf_fail_memory(error);
        RF_TRY(rf_device_builtin(rf_str_of(entry->id), device, error));
    }
    if (!rf_sort(products->items, products->count, sizeof(roof_device), compare_devices))
        return rf_fail_memory(error);
    for (size_t i = 0; i < products->count; i++)
        explain(add_result(report, &products->items[i], true), &products->items[i]);
    return ROOF_OK;
}

/* One broken file must not hide the rest. */
static roof_status list_files(roof_report *report, const char *search_path, rf_device_files *files,
                              roof_error *error) {
    RF_TRY(rf_device_files_list(search_path, files, error));
    for (size_t i = 0; i < files->paths.count; i++) {
        roof_device *device = NULL;
        roof_error why;
        roof_status status = roof_device_search(files->paths.items[i], search_path, &device, &why);
        if (status == ROOF_ERROR_MEMORY)
            return rf_fail_memory(error);
        if (device)
            explain(add_result(report, device, true), device);
        else
            rf_warn(report, "%s", why.message);
        roof_device_free(device);
    }
    return ROOF_OK;
}

static void add_listing_notes(roof_value *summary) {
    rf_note(summary,
            "Give --device any of these names, or the one that CUDA reports. v100 is the "
            "SXM2, a100 the SXM4 40GB and h100 the SXM5. `roofcalc devices NAME` shows one "
            "in full. For occupancy, an architecture is enough.");
    roof_value *names = rf_list(summary, "architectures", "Architectures");
    /* Shorter names first, so that sm_90 comes before sm_100. */
    for (size_t length = strlen("sm_90"); length <= strlen("sm_100"); length++)
        for (const rf_catalogue_entry *entry = rf_catalogue_at(0); entry->kind != RF_ENTRY_DEFAULTS;
             entry++)
            if (entry->kind == RF_ENTRY_ARCHITECTURES && strlen(entry->id) == length)
                rf_text(names, NULL, NULL, entry->id);
}

roof_status roof_catalogue_report(const char *search_path, roof_report **report,
                                  roof_error *error) {
    if (!report)
        return rf_fail_null(error);
    roof_report *made = rf_report_new("devices");
    device_list products = {0};
    rf_device_files files = {0};
    roof_status status = list_products(made, &products, error);
    if (status == ROOF_OK)
        status = list_files(made, search_path, &files, error);
    free(products.items);
    rf_device_files_free(&files);
    rf_headline(rf_summary(made),
                "%zu GPUs are built in. A kernel is memory-bound if its intensity is below the "
                "GPU's ridge.",
                products.count);
    add_listing_notes(rf_summary(made));
    rf_layout_rows(made, ROW_KEYS);
    return rf_report_finish(made, status, report, error);
}
