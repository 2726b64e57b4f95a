/* Where the time of inference goes, and how it was worked out. */
#include "base/known.h"
#include "model/answer.h"

static const char *const BOUNDS[] = {"memory", "compute", "latency", "link", NULL};
static const char *const PHASES[] = {"prefill", "decode", NULL};

static int slower_first(const void *left, const void *right) {
    return rf_larger_first(((const rf_pass_operator *)left)->time,
                           ((const rf_pass_operator *)right)->time);
}

static const char *bound_of(const rf_pass_operator *op) {
    if (2 * op->latency > op->time)
        return "latency";
    if (op->kind == RF_PART_ALLREDUCE)
        return "link";
    return op->compute_time > op->memory_time ? "compute" : "memory";
}

static void add_operators(roof_report *report, roof_value *list, rf_pass pass,
                          rf_inference_phase phase) {
    if (!rf_sort(pass.operators, pass.count, sizeof *pass.operators, slower_first))
        rf_report_out_of_memory(report);
    for (const rf_pass_operator *op = pass.operators; op < pass.operators + pass.count; op++) {
        roof_value *row = rf_record(list, NULL, NULL);
        rf_text(row, "name", "Operator", op->name);
        rf_vocabulary(rf_text(row, "phase", "Phase", PHASES[phase]), PHASES);
        rf_number(row, "calls", "Calls", ROOF_UNIT_COUNT, op->calls);
        bool counted = op->kind != RF_PART_POINTWISE && op->kind != RF_PART_ALLREDUCE;
        rf_shown_as(
            rf_number(row, "flops", "Work", ROOF_UNIT_FLOPS, counted ? op->flops : ROOF_UNKNOWN),
            counted ? NULL : "not counted");
        rf_number(row, "bytes", "Traffic", ROOF_UNIT_BYTES, op->bytes);
        rf_vocabulary(rf_text(row, "bound", "Bound", bound_of(op)), BOUNDS);
        rf_number(row, "time", "Time", ROOF_UNIT_SECONDS, op->time);
        rf_number(row, "share", "Share", ROOF_UNIT_SHARE, op->time / pass.time);
    }
}

static void add_steps(roof_value *result, const rf_serving *serving) {
    const rf_memory_need *need = &serving->memory;
    rf_step(
        result,
        "memory on each GPU = weights + KV cache + state + activations = %s + %s + %s + %s = %s",
        RF_SHOW(need->weights, BYTES), RF_SHOW(need->kv, BYTES), RF_SHOW(need->state, BYTES),
        RF_SHOW(need->activations, BYTES), RF_SHOW(need->total, BYTES));
    for (rf_inference_phase phase = RF_PREFILL; phase <= RF_DECODE; phase++) {
        const rf_pass *pass = phase == RF_PREFILL ? &serving->prefill : &serving->decode;
        double bandwidth = serving->deployment.device->peak_bandwidth;
        rf_step(result, "%s: compute time = each operator's FLOPs / its peak rate, for %s = %s",
                PHASES[phase], RF_SHOW(pass->flops, FLOPS), RF_SHOW(pass->compute_floor, SECONDS));
        rf_step(result,
                "%s: DRAM time = (weights and cache that must be read - L2) / peak bandwidth = %s "
                "/ %s = %s",
                PHASES[phase], RF_SHOW(pass->memory_floor * bandwidth, BYTES),
                RF_SHOW(bandwidth, BYTES_PER_SECOND), RF_SHOW(pass->memory_floor, SECONDS));
        rf_step(result, "%s: floor = max(compute, DRAM, links) = max(%s, %s, %s) = %s",
                PHASES[phase], RF_SHOW(pass->compute_floor, SECONDS),
                RF_SHOW(pass->memory_floor, SECONDS), RF_SHOW(pass->link_floor, SECONDS),
                RF_SHOW(pass->min_time, SECONDS));
        rf_step(result,
                "%s: likely time = work at achievable rates + kernel latency + all-reduces = %s + "
                "%s + %s = %s",
                PHASES[phase], RF_SHOW(pass->time - pass->latency - pass->link_time, SECONDS),
                RF_SHOW(pass->latency, SECONDS), RF_SHOW(pass->link_time, SECONDS),
                RF_SHOW(pass->time, SECONDS));
    }
    rf_step(result, "tokens a second = batch / time per token = %.0f / %s = %s",
            serving->deployment.batch, RF_SHOW(serving->decode.time, SECONDS),
            rf_rate_show(serving->deployment.batch / serving->decode.time).text);
}

void rf_serving_breakdown(roof_report *report, roof_value *result, const rf_serving *serving,
                          bool shown) {
    const char *caption =
        serving->deployment.gpus > 1 ? "Where the time goes, on each GPU" : "Where the time goes";
    roof_value *list = rf_list(result, "operators", shown ? caption : NULL);
    add_operators(report, list, serving->decode, RF_DECODE);
    add_operators(report, list, serving->prefill, RF_PREFILL);
    add_steps(result, serving);
}
