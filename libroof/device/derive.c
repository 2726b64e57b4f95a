/* What follows from an edit. A figure that the edit does not state moves in proportion to those it
 * depends on, so a datasheet's rounding is kept, and comes from its formula if it was unknown. */
#include "device/edit.h"

#include "base/quantity.h"

static bool differs(double a, double b) {
    return isnan(a) ? !isnan(b) : a != b;
}

static double growth(double after, double before) {
    return isnan(after) || !(before > 0) ? 1 : after / before;
}

/* "PCIe 4.0 x16", "PCIe Gen4 x8", "pcie5 x16"; NaN for any other text. */
static double pcie_bandwidth(const char *link) {
    static const double X16_ONE_WAY[] = {4e9, 8e9, 15.75e9, 31.5e9, 63e9, 121e9};
    rf_str text = rf_str_of(link);
    if (!rf_str_starts_nocase(text, "pci"))
        return NAN;
    while (text.length && !rf_is_digit(text.data[0]))
        text = rf_str_skip(text, 1);
    size_t generation = text.length ? (size_t)(text.data[0] - '0') : 0;
    size_t x = rf_str_find_nocase(text, "x");
    double lanes = 16;
    if (x != RF_NOT_FOUND) {
        text = rf_str_skip(text, x + 1);
        if (!rf_number_take(&text, &lanes))
            return NAN;
    }
    bool real = generation >= 1 && generation <= RF_COUNT(X16_ONE_WAY) && lanes >= 1 && lanes <= 32;
    return real ? X16_ONE_WAY[generation - 1] * lanes / 16 : NAN;
}

static void derive_identity(const rf_edit *edit, roof_device *device) {
    const roof_device *stated = &edit->after;
    if (rf_edit_states(edit, &stated->compute_capability) && device->compute_capability > 0 &&
        !rf_edit_states(edit, stated->architecture))
        rf_format(device->architecture, RF_NAME_SIZE, "sm_%d", device->compute_capability);
    device->integrated = rf_str_equals_nocase(rf_str_of(device->link), "integrated");
    if (rf_edit_states(edit, stated->link) && !rf_edit_states(edit, &stated->link_bandwidth))
        device->link_bandwidth = pcie_bandwidth(device->link);
    if (rf_edit_states(edit, stated->gpu_link) &&
        !rf_edit_states(edit, &stated->gpu_link_bandwidth)) {
        device->gpu_link_bandwidth =
            rf_str_equals_nocase(rf_str_of(device->gpu_link), "none") ? 0 : NAN;
        if (!rf_edit_states(edit, &stated->gpu_link_gpus))
            device->gpu_link_gpus = NAN;
    }
}

static void derive_memory(const rf_edit *edit, roof_device *device) {
    const roof_device *before = &edit->before;
    if (rf_edit_states(edit, &edit->after.peak_bandwidth))
        return;
    double formula = rf_bus_bandwidth(device->memory_clock, device->memory_bus_bits);
    double old_formula = rf_bus_bandwidth(before->memory_clock, before->memory_bus_bits);
    if (!isnan(formula) && (isnan(old_formula) || isnan(before->peak_bandwidth)) &&
        differs(formula, old_formula))
        device->peak_bandwidth = formula;
    else
        device->peak_bandwidth *= growth(device->memory_clock, before->memory_clock) *
                                  growth(device->memory_bus_bits, before->memory_bus_bits);
}

/* Hopper's tensor peaks hold at less than the boost clock, for want of power. Locking the clock
 * lower costs the tensor cores nothing until it passes theirs. */
static void derive_tensor_clock(const rf_edit *edit, roof_device *device) {
    if (rf_edit_states(edit, &edit->after.tensor_clock))
        return;
    if (device->clock > edit->before.clock)
        device->tensor_clock *= device->clock / edit->before.clock;
    else
        device->tensor_clock = fmin(device->tensor_clock, device->clock);
}

static double pipe_clock(const roof_device *device, size_t precision, size_t pipe) {
    return pipe == RF_CUDA_CORES || precision == RF_FP64 ? device->clock : device->tensor_clock;
}

static void derive_peak(const rf_edit *edit, roof_device *device, size_t precision, size_t pipe) {
    const roof_device *before = &edit->before;
    double rate = device->flops_per_cycle[precision][pipe];
    double old_rate = before->flops_per_cycle[precision][pipe];
    double clock = pipe_clock(device, precision, pipe);
    double old_clock = pipe_clock(before, precision, pipe);
    double *peak = &device->peak_flops[precision][pipe];
    double formula = rate == 0 ? 0 : device->sms * rate * clock;
    double old_formula = old_rate == 0 ? 0 : before->sms * old_rate * old_clock;
    if (differs(formula, old_formula) && (isnan(formula) || !(*peak > 0)))
        *peak = formula;
    else
        *peak *=
            growth(device->sms, before->sms) * growth(rate, old_rate) * growth(clock, old_clock);
}

/* A tensor core that takes BF16 runs FP16 at the same rate, on every NVIDIA GPU. */
static void derive_fp16_from_bf16(roof_device *device) {
    double *peak = &device->peak_flops[RF_FP16][RF_TENSOR_CORES];
    if (device->compute_capability < 0 || !isnan(*peak) || !rf_device_has_tensor(device, RF_BF16))
        return;
    *peak = device->peak_flops[RF_BF16][RF_TENSOR_CORES];
}

static void derive_peaks(const rf_edit *edit, roof_device *device) {
    device->flops_per_cycle[RF_FP64][RF_CUDA_CORES] = 2 * device->fp64_lanes;
    device->flops_per_cycle[RF_FP32][RF_CUDA_CORES] = 2 * device->fp32_lanes;
    device->flops_per_cycle[RF_FP16][RF_CUDA_CORES] = 2 * device->fp16_lanes;
    bool any_stated = false;
    for (size_t p = 0; p < RF_PRECISION_COUNT; p++) {
        for (size_t pipe = 0; pipe < RF_PIPE_COUNT; pipe++) {
            if (rf_edit_states(edit, &edit->after.peak_flops[p][pipe]))
                any_stated = true;
            else
                derive_peak(edit, device, p, pipe);
        }
    }
    derive_fp16_from_bf16(device);
    if (rf_edit_states(edit, &edit->after.given_peak_flops))
        return;
    device->given_peak_flops *= any_stated ? NAN
                                           : growth(device->sms, edit->before.sms) *
                                                 growth(device->clock, edit->before.clock);
}

static bool is_pageable(size_t ceiling) {
    return ceiling == RF_H2D_PAGEABLE_BANDWIDTH || ceiling == RF_D2H_PAGEABLE_BANDWIDTH;
}

static void derive_ceilings(const rf_edit *edit, roof_device *device) {
    bool other_chip = differs(device->sms, edit->before.sms);
    bool other_link = differs(device->link_bandwidth, edit->before.link_bandwidth);
    for (size_t i = 0; i < RF_CEILING_COUNT; i++) {
        rf_ceiling *ceiling = &device->ceilings[i];
        double basis = rf_device_basis(device, rf_ceilings[i].basis);
        if (rf_edit_states(edit, &edit->after.ceilings[i])) {
            if (isnan(ceiling->share))
                ceiling->share = ceiling->value / basis;
            else
                ceiling->value = ceiling->share * basis;
        } else if (differs(basis, rf_device_basis(&edit->before, rf_ceilings[i].basis))) {
            if (isnan(ceiling->share))
                ceiling->share = ceiling->value / basis;
            ceiling->value = ceiling->share * basis;
            ceiling->measured = false;
        } else if (other_chip || (other_link && is_pageable(i))) {
            ceiling->measured = false;
        }
    }
}

/* A pageable copy is staged through pinned memory, so a slow link slows it too. */
static void cap_pageable(roof_device *device, rf_ceiling_id pageable, rf_ceiling_id pinned) {
    rf_ceiling *ceiling = &device->ceilings[pageable];
    if (ceiling->value > device->ceilings[pinned].value && !ceiling->measured)
        ceiling->value = device->ceilings[pinned].value;
}

/* A new size of shared memory is the largest carveout, and all that a block may opt in to. */
static void derive_shared(const rf_edit *edit, rf_sm_limits *limits) {
    const rf_sm_limits *before = &edit->before.limits, *stated = &edit->after.limits;
    if (limits->shared_per_sm != before->shared_per_sm &&
        !rf_edit_states(edit, stated->carveouts)) {
        int32_t count = limits->carveout_count > 1 ? limits->carveout_count - 1 : 0;
        while (count && limits->carveouts[count - 1] >= limits->shared_per_sm)
            count--;
        limits->carveouts[count] = limits->shared_per_sm;
        limits->carveout_count = count + 1;
    }
    int32_t room = limits->shared_per_sm - limits->shared_reserved;
    bool took_all =
        before->shared_per_block_opt_in == before->shared_per_sm - before->shared_reserved;
    if (!rf_edit_states(edit, &stated->shared_per_block_opt_in) &&
        (took_all || limits->shared_per_block_opt_in > room))
        limits->shared_per_block_opt_in = room;
    if (!rf_edit_states(edit, &stated->shared_per_block) && limits->shared_per_block > room)
        limits->shared_per_block = room;
}

static bool is_power_of_two(int32_t value) {
    return (value & (value - 1)) == 0;
}

static roof_status check_limits(const rf_sm_limits *limits, roof_error *error) {
    const struct {
        bool holds;
        const char *rule;
    } rules[] = {
        {limits->threads_per_sm % RF_WARP_SIZE == 0 &&
             limits->threads_per_block % RF_WARP_SIZE == 0,
         "threads_per_sm and threads_per_block must be multiples of 32"},
        {limits->threads_per_block <= limits->threads_per_sm,
         "threads_per_block must be at most threads_per_sm"},
        {limits->registers_per_block <= limits->registers_per_sm,
         "registers_per_block must be at most registers_per_sm"},
        {is_power_of_two(limits->shared_unit) && is_power_of_two(limits->register_unit) &&
             is_power_of_two(limits->sub_partitions),
         "shared_unit, register_unit and sub_partitions must be powers of two"},
        {limits->shared_per_block > 0 &&
             limits->shared_per_block <= limits->shared_per_block_opt_in,
         "shared_per_block must be above 0 and at most shared_per_block_opt_in"},
        {limits->shared_per_block_opt_in + limits->shared_reserved <= limits->shared_per_sm,
         "shared_per_block_opt_in and shared_reserved together must fit in shared_per_sm"},
        {limits->carveouts[limits->carveout_count - 1] == limits->shared_per_sm,
         "the last of the carveouts must be shared_per_sm"},
    };
    for (size_t i = 0; i < RF_COUNT(rules); i++)
        if (!rules[i].holds)
            return rf_fail(error, "under limits, %s", rules[i].rule);
    return ROOF_OK;
}

static roof_status derive_limits(const rf_edit *edit, roof_device *device, roof_error *error) {
    const char *missing = NULL;
    device->has_limits = false;
    for (const rf_spec *spec = rf_specs; spec < rf_specs + rf_spec_count; spec++) {
        if (spec->kind != RF_SPEC_LIMIT)
            continue;
        if (!isnan(rf_spec_number(device, spec)))
            device->has_limits = true;
        else if (!missing)
            missing = spec->key;
    }
    if (!device->has_limits)
        return ROOF_OK;
    if (missing)
        return rf_fail(error,
                       "%s is missing; give every limit, or extend an architecture such as sm_90",
                       missing);
    derive_shared(edit, &device->limits);
    device->limits.warp_size = RF_WARP_SIZE;
    device->limits.warps_per_sm = device->limits.threads_per_sm / RF_WARP_SIZE;
    return check_limits(&device->limits, error);
}

roof_status rf_edit_finish(const rf_edit *edit, roof_device *device, roof_error *error) {
    *device = edit->after;
    derive_identity(edit, device);
    derive_memory(edit, device);
    derive_tensor_clock(edit, device);
    derive_peaks(edit, device);
    derive_ceilings(edit, device);
    cap_pageable(device, RF_H2D_PAGEABLE_BANDWIDTH, RF_H2D_BANDWIDTH);
    cap_pageable(device, RF_D2H_PAGEABLE_BANDWIDTH, RF_D2H_BANDWIDTH);
    RF_TRY(derive_limits(edit, device, error));
    rf_sm_tables_fill(&device->tables, &device->limits);
    return ROOF_OK;
}
