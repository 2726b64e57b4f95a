#include "roofline/section.h"

static void add_level_steps(roof_value *section, const rf_place *place) {
    for (size_t i = 0; i < RF_LEVEL_COUNT; i++) {
        const rf_level *level = &place->levels[i];
        if (!isnan(level->bytes))
            rf_step(section, "%s time = bytes / bandwidth = %s / %s = %s", rf_level_labels[i],
                    RF_SHOW(level->bytes, BYTES), RF_SHOW(level->bandwidth, BYTES_PER_SECOND),
                    RF_SHOW(level->time, SECONDS));
    }
}

static void add_measured_steps(roof_value *section, const rf_place *place) {
    const roof_kernel *kernel = &place->kernel;
    const roof_roofline_result *r = &place->roofline;
    rf_short_text time = rf_quantity_show(kernel->time, ROOF_UNIT_SECONDS);
    rf_step(section, "achieved rate = FLOPs / time = %s / %s = %s", RF_SHOW(kernel->flops, FLOPS),
            time.text, RF_SHOW(r->achieved_flops, FLOPS_PER_SECOND));
    rf_step(section, "achieved bandwidth = bytes / time = %s / %s = %s",
            RF_SHOW(kernel->bytes, BYTES), time.text,
            RF_SHOW(r->achieved_bandwidth, BYTES_PER_SECOND));
    rf_step(section, "share of the roof = least time / time = %s / %s = %s",
            RF_SHOW(r->min_time, SECONDS), time.text, RF_SHOW(r->roof_share, SHARE));
    if (!isnan(r->max_speedup))
        rf_step(section, "most to gain = time / least time = %s / %s = %s", time.text,
                RF_SHOW(r->min_time, SECONDS), RF_SHOW(r->max_speedup, FACTOR));
}

void rf_roofline_steps(roof_value *section, const rf_place *place) {
    const roof_kernel *kernel = &place->kernel;
    const roof_roofline_result *r = &place->roofline;
    if (kernel->bytes > 0)
        rf_step(section, "intensity = FLOPs / bytes = %s / %s = %s", RF_SHOW(kernel->flops, FLOPS),
                RF_SHOW(kernel->bytes, BYTES), RF_SHOW(r->intensity, FLOPS_PER_BYTE));
    rf_step(section, "ridge = peak rate / peak bandwidth = %s / %s = %s",
            RF_SHOW(r->peak_flops, FLOPS_PER_SECOND), RF_SHOW(r->peak_bandwidth, BYTES_PER_SECOND),
            RF_SHOW(r->ridge, FLOPS_PER_BYTE));
    rf_step(section, "compute time = FLOPs / peak rate = %s / %s = %s",
            RF_SHOW(kernel->flops, FLOPS), RF_SHOW(r->peak_flops, FLOPS_PER_SECOND),
            RF_SHOW(r->compute_time, SECONDS));
    add_level_steps(section, place);
    rf_step(section, "least time = the longest of these = %s, so it is %s",
            RF_SHOW(r->min_time, SECONDS), rf_bound_phrase(place));
    rf_step(section, "attainable rate = FLOPs / least time = %s / %s = %s",
            RF_SHOW(kernel->flops, FLOPS), RF_SHOW(r->min_time, SECONDS),
            RF_SHOW(r->attainable_flops, FLOPS_PER_SECOND));
    if (!isnan(kernel->time))
        add_measured_steps(section, place);
}

static void add_likely_memory(roof_value *section, const rf_place *place) {
    const rf_likely *likely = &place->likely;
    const char *bytes = "bytes";
    if (likely->dram_bytes < place->kernel.bytes)
        bytes = "(bytes - writes still in L2 at the end)";
    if (place->effort.refetched > 0)
        bytes = "(bytes + refetched - writes still in L2 at the end)";
    if (likely->dram_bytes > 0)
        rf_step(section, "likely DRAM time = %s / achievable bandwidth = %s / %s = %s", bytes,
                RF_SHOW(likely->dram_bytes, BYTES),
                RF_SHOW(likely->dram_bytes / likely->dram_time, BYTES_PER_SECOND),
                RF_SHOW(likely->dram_time, SECONDS));
    if (likely->l2_time > 0)
        rf_step(section, "likely memory time = that + %s / L2 bandwidth = %s + %s / %s = %s",
                place->effort.reread > 0 ? "(those writes + reread)" : "those writes",
                RF_SHOW(likely->dram_time, SECONDS), RF_SHOW(likely->l2_bytes, BYTES),
                RF_SHOW(likely->l2_bytes / likely->l2_time, BYTES_PER_SECOND),
                RF_SHOW(likely->dram_time + likely->l2_time, SECONDS));
    if (likely->scattered_time > 0)
        rf_step(section,
                "likely memory time = max(that, scattered / L2 bandwidth for single sectors) = "
                "max(%s, %s) = %s",
                RF_SHOW(likely->dram_time + likely->l2_time, SECONDS),
                RF_SHOW(likely->scattered_time, SECONDS), RF_SHOW(likely->memory, SECONDS));
}

static void add_likely_math(roof_value *section, const rf_place *place) {
    const rf_likely *likely = &place->likely;
    const rf_effort *effort = &place->effort;
    if (effort->flops == 0)
        return;
    const char *words = "", *numbers = "";
    if (likely->busy_share < 1) {
        words = " / busy share of the SMs";
        numbers = rf_phrase(section, " / %s", RF_SHOW(likely->busy_share, SHARE));
    }
    if (likely->instruction_time > 0) {
        words = rf_phrase(section, "%s + instructions / FP32 instruction rate", words);
        numbers =
            rf_phrase(section, "%s + %s", numbers, RF_SHOW(likely->instruction_time, SECONDS));
    }
    rf_step(section, "likely compute time = %sFLOPs / achievable rate%s = %s / %s%s = %s",
            effort->flops > place->kernel.flops ? "padded " : "", words,
            RF_SHOW(effort->flops, FLOPS), RF_SHOW(likely->rate, FLOPS_PER_SECOND), numbers,
            RF_SHOW(likely->math, SECONDS));
}

void rf_likely_steps(roof_value *section, const rf_place *place) {
    const rf_likely *likely = &place->likely;
    if (isnan(likely->time))
        return;
    add_likely_memory(section, place);
    add_likely_math(section, place);
    double sum = likely->launch + fmax(likely->memory, likely->math) + likely->ramp;
    bool ramps = likely->ramp > 0;
    rf_step(section, "likely time = %s + max(memory, compute)%s = %s + max(%s, %s)%s%s = %s%s",
            place->effort.launches > 1 ? "launches" : "launch",
            ramps ? " + first loads and last stores" : "", RF_SHOW(likely->launch, SECONDS),
            RF_SHOW(likely->memory, SECONDS), RF_SHOW(likely->math, SECONDS), ramps ? " + " : "",
            ramps ? RF_SHOW(likely->ramp, SECONDS) : "", RF_SHOW(sum, SECONDS),
            sum < likely->time ? ", raised to the least time" : "");
}
