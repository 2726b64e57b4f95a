/* Which device a GPU of the run is. */
#include "device/catalogue.h"
#include "timeline/sections.h"

static double memory_difference(const rf_device_facts *facts, const roof_device *product) {
    return fabs(facts->memory_size / product->memory_size - 1);
}

/* The driver keeps some memory back, and AMD's gigabytes as sold are binary. */
static bool resembles(const rf_device_facts *facts, bool is_rocm, const roof_device *product) {
    bool same_vendor = is_rocm == rf_str_starts(rf_str_of(product->architecture), "gfx");
    return same_vendor && (is_rocm || facts->compute_capability == product->compute_capability) &&
           facts->sms == product->sms && memory_difference(facts, product) < 0.1;
}

static bool is_pcie(rf_str name) {
    return rf_str_contains_nocase(name, "PCIe");
}

/* A PyTorch trace tells neither clocks nor bandwidth, and its name for the GPU may be empty or a
 * vendor's own, such as "A100-PG509-200". */
static roof_status find_substitute(const rf_device_facts *facts, bool is_rocm, roof_device *device,
                                   bool *found, roof_error *error) {
    const rf_catalogue_entry *entry;
    double nearest = INFINITY;
    for (size_t i = 0; (entry = rf_catalogue_at(i)) && entry->kind == RF_ENTRY_PRODUCTS; i++) {
        roof_device product;
        RF_TRY(rf_device_builtin(rf_str_of(entry->id), &product, error));
        double distance = memory_difference(facts, &product) +
                          (is_pcie(facts->name) != is_pcie(rf_str_of(product.name)));
        if (resembles(facts, is_rocm, &product) && distance < nearest) {
            *device = product;
            nearest = distance;
        }
    }
    *found = isfinite(nearest);
    return ROOF_OK;
}

roof_status rf_run_device(const rf_run *run, const rf_traced_gpu *gpu, roof_device *device,
                          bool *is_substitute, roof_error *error) {
    *is_substitute = false;
    RF_TRY(rf_device_from_facts(&gpu->facts, device, error));
    if (!run->torch.source || !isnan(device->peak_bandwidth) || isnan(gpu->facts.sms) ||
        rf_str_contains(gpu->facts.name, " MIG "))
        return ROOF_OK;
    return find_substitute(&gpu->facts, run->torch.is_rocm, device, is_substitute, error);
}
