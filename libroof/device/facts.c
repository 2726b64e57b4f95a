/* A device from what a profile, deviceQuery or the probe says about it. */
#include "device/catalogue.h"
#include "device/edit.h"

/* The product of that name, if the other facts agree. Every Jetson Orin is called "Orin", and a
 * laptop's chip may share its name with a larger one. */
static roof_status find_product(const rf_device_facts *facts, rf_str name, bool slice,
                                roof_device *product, bool *found, roof_error *error) {
    const rf_catalogue_entry *entry = rf_catalogue_find(name);
    *found = false;
    if (!entry || entry->kind != RF_ENTRY_PRODUCTS)
        return ROOF_OK;
    RF_TRY(rf_device_builtin(rf_str_of(entry->id), product, error));
    bool same_sms = facts->sms == product->sms || (isnan(facts->sms) && !product->integrated);
    *found = (slice || same_sms) && (facts->compute_capability < 0 ||
                                     facts->compute_capability == product->compute_capability);
    return ROOF_OK;
}

/* Makes a figure the file's, unless no GPU could have it. */
static void set_if_known(rf_edit *edit, const char *key, double value) {
    if (!isnan(value))
        (void)rf_edit_set(edit, key, value, NULL);
}

static void scale_tensor_rates(rf_edit *edit, bool fp32_sums_only, double factor) {
    for (const rf_spec *spec = rf_specs; spec < rf_specs + rf_spec_count; spec++) {
        rf_str key = rf_str_of(spec->key);
        if (!rf_str_take(&key, "flops_per_cycle.tensor_") ||
            rf_spec_number(&edit->after, spec) == 0)
            continue;
        if (!fp32_sums_only || rf_str_is_one_of(key, "tf32|fp16|bf16|fp8"))
            (void)rf_edit_number(edit, spec, rf_spec_number(&edit->after, spec) * factor, NULL);
    }
}

/* A compute capability does not fix the tensor rates: GeForce halves FP32 accumulation, a GTX has
 * no tensor cores, and parts such as the L40, A10G and H20 are cut down. On Hopper and Blackwell
 * FP64 may be cut too. */
static void adjust_rates(rf_edit *edit, rf_str name) {
    int32_t version = edit->after.compute_capability;
    bool always_full = version < 75 || version == 80 || edit->after.integrated;
    if (rf_str_contains_nocase(name, "GTX"))
        scale_tensor_rates(edit, false, 0);
    else if (rf_str_contains_nocase(name, "GeForce RTX"))
        scale_tensor_rates(edit, true, 0.5);
    else if (!rf_str_contains_nocase(name, "RTX") && !always_full)
        scale_tensor_rates(edit, false, NAN);
    if (name.length && (version == 90 || version == 100))
        (void)rf_edit_set(edit, "lanes.fp64", NAN, NULL);
}

/* A slice has none of its parent's size, so what the file does not say is unknown. */
static void forget_size(rf_edit *edit) {
    static const char *const KEYS[] = {"sms", "memory_size", "memory_bus_bits", "peak_bandwidth",
                                       "l2_size"};
    for (size_t i = 0; i < RF_COUNT(KEYS); i++)
        (void)rf_edit_set(edit, KEYS[i], NAN, NULL);
}

static void set_facts(rf_edit *edit, const rf_device_facts *facts) {
    set_if_known(edit, "sms", facts->sms);
    set_if_known(edit, "clock", facts->clock);
    set_if_known(edit, "memory_size", facts->memory_size);
    set_if_known(edit, "l2_size", facts->l2_size);
    /* An integrated GPU's memory clock and bus do not give its bandwidth. */
    bool old_tegra = facts->compute_capability == 32 || facts->compute_capability == 53;
    if (!edit->after.integrated && !facts->integrated && !old_tegra) {
        set_if_known(edit, "memory_clock", facts->memory_clock);
        set_if_known(edit, "memory_bus_bits", facts->memory_bus_bits);
        set_if_known(edit, "peak_bandwidth",
                     rf_bus_bandwidth(facts->memory_clock, facts->memory_bus_bits));
    } else {
        rf_edit_describe(edit, "link", "integrated");
    }
    set_if_known(edit, "peak_bandwidth", facts->peak_bandwidth);
}

roof_status rf_device_from_facts(const rf_device_facts *facts, roof_device *device,
                                 roof_error *error) {
    bool product = false;
    RF_TRY(find_product(facts, facts->name, false, device, &product, error));
    size_t mig = product ? RF_NOT_FOUND : rf_str_find(facts->name, " MIG ");
    if (mig != RF_NOT_FOUND)
        RF_TRY(find_product(facts, rf_str_head(facts->name, mig), true, device, &product, error));
    bool architecture = !product && rf_catalogue_architecture(facts->compute_capability);
    if (architecture)
        RF_TRY(rf_device_architecture(facts->compute_capability, device, error));

    rf_edit edit;
    rf_edit_begin(&edit, product || architecture ? device : NULL);
    if (mig != RF_NOT_FOUND)
        forget_size(&edit);
    if (architecture)
        adjust_rates(&edit, facts->name);
    if (!product && !architecture) {
        rf_edit_describe(&edit, "name", "unknown GPU");
        set_if_known(&edit, "compute_capability", facts->compute_capability / 10.0);
        set_if_known(&edit, "lanes.fp32", facts->fp32_lanes);
    }
    if (facts->name.length && (!product || mig != RF_NOT_FOUND))
        rf_edit_text(&edit, rf_spec_find(rf_str_of("name")), facts->name);
    set_facts(&edit, facts);
    return rf_edit_finish(&edit, device, error);
}
